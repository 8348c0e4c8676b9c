"""Write an LLVM function with Python's operators, and compile it for this machine."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from llvmlite import binding, ir

DOUBLE, INT = ir.DoubleType(), ir.IntType(64)
WORD = 8  # bytes in either

# A kernel takes the address of its record, and returns 0 unless it met a number that is not finite.
KERNEL = ir.FunctionType(INT, [INT])
Kernel = tuple[Any, ...]  # the function that writes it, and that function's further arguments

binding.initialize_native_target()
binding.initialize_native_asmprinter()
binding.initialize_native_asmparser()
_FEATURES = binding.get_host_cpu_features()
LANES = 8 if _FEATURES.get("avx512f") else 4 if _FEATURES.get("avx") else 2


class Term:
    """A number or a vector in the function being written. Arithmetic on it adds an instruction."""

    def __init__(self, code: Code, value: Any) -> None:
        self.code, self.value, self.type = code, value, value.type
        self.is_float = getattr(self.type, "element", self.type) == DOUBLE

    def like(self, x: Term | float) -> Term:
        """x, with this term's type if it is a plain number."""
        return x if isinstance(x, Term) else self.code.constant(x, self.type)

    def _apply(self, name: str, a: Term | float, b: Term | float) -> Term:
        method = getattr(self.code.builder, f"f{name}" if self.is_float else name)
        return Term(self.code, method(self.like(a).value, self.like(b).value))

    def __add__(self, other: Term | float) -> Term:
        return self._apply("add", self, other)

    def __sub__(self, other: Term | float) -> Term:
        return self._apply("sub", self, other)

    def __mul__(self, other: Term | float) -> Term:
        return self._apply("mul", self, other)

    def __truediv__(self, other: Term | float) -> Term:
        return self._apply("div" if self.is_float else "sdiv", self, other)

    def __and__(self, other: Term | int) -> Term:
        return self._apply("and_", self, other)

    def __or__(self, other: Term | int) -> Term:
        return self._apply("or_", self, other)

    def __lshift__(self, other: int) -> Term:
        return self._apply("shl", self, other)

    def __rshift__(self, other: int) -> Term:
        return self._apply("lshr", self, other)

    def __neg__(self) -> Term:
        return Term(self.code, self.code.builder.fneg(self.value))

    def compare(self, sign: str, other: Term | float) -> Term:
        """A condition, which is false for a NaN."""
        builder = self.code.builder
        method = builder.fcmp_ordered if self.is_float else builder.icmp_signed
        return Term(self.code, method(sign, self.value, self.like(other).value))

    def choose(self, a: Term, b: Term | float) -> Term:
        """a where this condition holds, and b elsewhere."""
        return Term(self.code, self.code.builder.select(self.value, a.value, a.like(b).value))

    def at_most(self, other: Term | float) -> Term:
        return self.compare("<", other).choose(self, other)

    def at_least(self, other: Term | float) -> Term:
        return self.compare(">", other).choose(self, other)

    def reinterpreted(self) -> Term:
        """The same bits: as integers if these are floats, and the other way round."""
        other = INT if self.is_float else DOUBLE
        if isinstance(self.type, ir.VectorType):
            other = ir.VectorType(other, self.type.count)
        return Term(self.code, self.code.builder.bitcast(self.value, other))

    def intrinsic(self, name: str, *others: Term | float) -> Term:
        """One of LLVM's own functions, such as sqrt."""
        suffix = f"v{self.type.count}f64" if isinstance(self.type, ir.VectorType) else "f64"
        module, full_name = self.code.builder.module, f"llvm.{name}.{suffix}"
        if full_name not in module.globals:
            ir.Function(
                module, ir.FunctionType(self.type, [self.type] * (1 + len(others))), full_name
            )
        arguments = [self.value, *(self.like(x).value for x in others)]
        return Term(self.code, self.code.builder.call(module.globals[full_name], arguments))

    def times_plus(self, factor: Term | float, addend: Term | float) -> Term:
        return self.intrinsic("fmuladd", factor, addend)

    def shuffled(self, other: Term, places: Iterable[int]) -> Term:
        """The entries at these places of this vector followed by the other."""
        chosen = list(places)
        mask = ir.Constant(ir.VectorType(ir.IntType(32), len(chosen)), chosen)
        return Term(self.code, self.code.builder.shuffle_vector(self.value, other.value, mask))


class Variable:
    """A term that a loop can change."""

    def __init__(self, first: Term) -> None:
        self._code = first.code
        with self._code.builder.goto_entry_block():
            self._cell = self._code.builder.alloca(first.type)
        self.set(first)

    def get(self) -> Term:
        return Term(self._code, self._code.builder.load(self._cell))

    def set(self, new: Term) -> None:
        self._code.builder.store(new.value, self._cell)


class Code:
    """One kernel being written. Addresses are plain integers."""

    def __init__(self, function: Any) -> None:
        self.builder = ir.IRBuilder(function.append_basic_block("entry"))
        body = function.append_basic_block("body")
        self.builder.branch(body)
        self.builder.position_at_end(body)
        self.record = Term(self, function.args[0])

    def words(self, address: Term, count: int, start: int = 0) -> list[Term]:
        return [self.load(address + WORD * i) for i in range(start, start + count)]

    def arguments(self, count: int) -> list[Term]:
        """What follows the kernel's own address in its record."""
        return self.words(self.record, count, start=1)

    def constant(self, number: float, type: Any = INT) -> Term:
        if isinstance(type, ir.VectorType):
            return Term(self, ir.Constant(type, [ir.Constant(type.element, number)] * type.count))
        return Term(self, ir.Constant(type, number))

    def load(self, address: Term, type: Any = INT) -> Term:
        pointer = self.builder.inttoptr(address.value, type.as_pointer())
        return Term(self, self.builder.load(pointer, align=WORD))

    def store(self, address: Term, term: Term) -> None:
        pointer = self.builder.inttoptr(address.value, term.type.as_pointer())
        self.builder.store(term.value, pointer, align=WORD)

    def load_from_thread(self, address: Term) -> Term:
        """A word that another thread writes. What that wrote before it can be read too."""
        pointer = self.builder.inttoptr(address.value, INT.as_pointer())
        return Term(self, self.builder.load_atomic(pointer, "acquire", WORD))

    def exchange(self, address: Term, word: Term | int) -> Term:
        """Store a word and give the one that was there, with no other thread in between."""
        pointer = self.builder.inttoptr(address.value, INT.as_pointer())
        new = address.like(word).value
        return Term(self, self.builder.atomic_rmw("xchg", pointer, new, "acq_rel"))

    def idle(self) -> None:
        """Tell the processor that this loop only waits."""
        if _FEATURES.get("sse2"):
            self.builder.asm(ir.FunctionType(ir.VoidType(), []), "pause", "", [], side_effect=True)

    def spread(self, address: Term, lanes: int) -> Term:
        """The number at an address, in every lane."""
        return self.repeated(self.load(address, DOUBLE), lanes)

    def repeated(self, number: Term, lanes: int) -> Term:
        empty = ir.Constant(vector(1, number.type), None)
        one = Term(self, self.builder.insert_element(empty, number.value, INT(0)))
        return one.shuffled(one, [0] * lanes)

    def counting(self, lanes: int) -> Term:
        """The vector 0, 1, 2, ..."""
        return Term(self, ir.Constant(vector(lanes, INT), list(range(lanes))))

    @contextlib.contextmanager
    def as_long_as(self, condition: Callable[[], Term]) -> Iterator[None]:
        test, body, after = (self.builder.append_basic_block() for _ in range(3))
        self.builder.branch(test)
        self.builder.position_at_end(test)
        self.builder.cbranch(condition().value, body, after)
        self.builder.position_at_end(body)
        yield
        self.builder.branch(test)
        self.builder.position_at_end(after)

    @contextlib.contextmanager
    def loop(self, stop: Term, step: Term | int = 1) -> Iterator[Term]:
        """Like range(0, stop, step), but it runs at least once."""
        counter, body = Variable(self.constant(0)), self.builder.append_basic_block("loop")
        self.builder.branch(body)
        self.builder.position_at_end(body)
        i = counter.get()
        yield i
        counter.set(following := i + step)
        after = self.builder.append_basic_block("after")
        self.builder.cbranch(following.compare("<", stop).value, body, after)
        self.builder.position_at_end(after)

    def when(self, condition: Term) -> Any:
        return self.builder.if_then(condition.value)

    def call(self, record: Term) -> Term:
        """Run the kernel that a record starts with."""
        function = self.builder.inttoptr(self.load(record).value, KERNEL.as_pointer())
        return Term(self, self.builder.call(function, [record.value]))

    def give(self, result: Term) -> None:
        """Return a whole number, or whether any bit of a vector is set."""
        if result.type != INT:
            count = result.type.count
            lanes = [self.builder.extract_element(result.value, INT(i)) for i in range(count)]
            result = Term(self, functools.reduce(self.builder.or_, lanes))
        self.builder.ret(result.value)


def vector(lanes: int, element: Any = DOUBLE) -> Any:
    return ir.VectorType(element, lanes)


_addresses: dict[Hashable, int] = {}
_engines: list[Any] = []  # they own the machine code
_lock = threading.Lock()


def compiled(kernels: Iterable[Kernel]) -> list[int]:
    """Each kernel's address. Those that are new are compiled now, together."""
    kernels = list(kernels)
    with _lock:
        if new := [kernel for kernel in dict.fromkeys(kernels) if kernel not in _addresses]:
            engine = _compile(new)
            _engines.append(engine)
            for i, kernel in enumerate(new):
                _addresses[kernel] = engine.get_function_address(f"kernel{i}")
    return [_addresses[kernel] for kernel in kernels]


def _compile(kernels: list[Kernel]) -> Any:
    module = ir.Module()
    module.triple = binding.get_process_triple()
    for i, (write, *arguments) in enumerate(kernels):
        write(Code(ir.Function(module, KERNEL, f"kernel{i}")), *arguments)
    machine = binding.Target.from_triple(module.triple).create_target_machine(
        binding.get_host_cpu_name(), _FEATURES.flatten(), opt=1, jit=True
    )
    parsed = binding.parse_assembly(str(module))
    # The code is vectorized already. It needs only its variables moved into registers.
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.run(parsed, binding.create_pass_builder(machine, binding.PipelineTuningOptions()))
    engine = binding.create_mcjit_compiler(parsed, machine)
    engine.finalize_object()
    return engine


def callable_from_python(kernel: Kernel) -> Callable[[int], int]:
    (address,) = compiled([kernel])
    function: Callable[[int], int] = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(address)
    return function
