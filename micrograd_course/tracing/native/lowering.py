"""Turn groups of instructions into records: a kernel's address, followed by its arguments."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import kernels
from .code import WORD, compiled
from .fusion import Lines, Work, fused
from .kernels import Body, Statement
from .memory import Memory
from .primitives import PRIMITIVES

RECORD = 9  # words
WIDE = 4  # vectors that an entrywise loop may take at a time
Records = NDArray[np.int64]  # records × RECORD, and a last one of zeros
Call = tuple[Any, ...]  # a Kernel, and then its arguments: numbers, or arrays for their addresses
Operands = list[Lines | float]
Statements = tuple[Statement, ...]
_IN_REGISTERS = Lines.of(-1, range(1))  # stands for a product's result before it is stored


def bits_of(x: Any) -> Any:
    """Floats as the integers that hold the same bits, since a record has only integers."""
    return np.asarray(x, dtype=float).view(np.int64)


class Lowering:
    def __init__(self, memory: Memory, lanes: int) -> None:
        self._memory, self._lanes = memory, lanes
        self._registers = 32 if lanes == 8 else 16

    def records(self, *phases: list[Work]) -> list[Records]:
        """A list of records for each phase. A later phase may read what an earlier one made."""
        memory = self._memory
        groups = [(i, x) for i, works in enumerate(phases) for x in fused(works, memory.buffers)]
        reads = [[x for work in group for x in work.reads] for _, group in groups]
        for turn, read in enumerate(reads):
            memory.note_reads(read, turn)
        calls: list[list[Call]] = [[] for _ in phases]
        for turn, (phase, group) in enumerate(groups):
            calls[phase] += self._calls(group, turn)
            memory.release(reads[turn], turn)
        compiled(call[0] for phase in calls for call in phase)
        return [self._linked(phase) for phase in calls]

    def _linked(self, calls: list[Call]) -> Records:
        records = np.zeros((len(calls) + 1, RECORD), np.int64)
        records[:-1, 0] = compiled(call[0] for call in calls)
        for record, (_, *arguments) in zip(records, calls):
            self._memory.kept += arguments
            words = [x.ctypes.data if isinstance(x, np.ndarray) else x for x in arguments]
            record[1 : 1 + len(words)] = words
        self._memory.kept.append(records)
        return records

    def _calls(self, group: list[Work], turn: int) -> list[Call]:
        work = group[0]
        if work.name in PRIMITIVES:
            return self._entrywise(group, turn)
        if work.name in ("product", "product_back"):
            return [self._product(work, group[1:], turn)]
        if work.name in ("total", "largest"):
            return [self._reduction(work)]
        if work.name == "sum_rows":
            memory, count = self._memory, len(work.output.index)
            table = memory.table([*work.reads, work.output], count)
            return [((kernels.sum_rows, self._lanes), table, count, memory.length)]
        return [self._outer(work) if work.name == "outer" else self._pick(work)]

    def _statements(self, group: list[Work], turn: int) -> tuple[Operands, Operands, Statements]:
        """What a fused loop reads, what it stores, and its statements."""
        made: set[Lines] = set()
        operands: dict[Any, Lines | float] = {}
        for work in group:
            operands |= {_key(x): x for x in work.inputs if x not in made}
            made.add(work.output)
        place = {key: i for i, key in enumerate(operands)}
        statements, stored = list[Statement](), Operands()
        for i, work in enumerate(group, len(operands)):
            is_stored = bool(self._memory.is_needed_after(work.output, turn))
            inputs = tuple(place[_key(x)] for x in work.inputs)
            statements.append(Statement(work.name, inputs, is_stored))
            place[work.output] = i
            if is_stored:
                stored.append(work.output)
        return [*operands.values()], stored, tuple(statements)

    def _entrywise(self, group: list[Work], turn: int) -> list[Call]:
        """Where all the lines are neighbours they make one long line, which is quicker."""
        memory, out = self._memory, group[0].output
        read, stored, statements = self._statements(group, turn)
        count, stride = len(out.index), memory.stride(out)
        table = memory.table(read + stored, count)
        is_shared = np.array([memory.stride(x) == WORD for x in read + stored])
        steps = table[1:] - table[:-1]
        is_single = is_shared & ~steps.any(axis=0)
        is_single[len(read) :] = False
        is_like_out = is_shared == (stride == WORD)
        is_long = (is_single | (is_like_out & (steps == stride).all(axis=0))).all()
        if stride > WORD:
            if is_long:
                table, count, stride = table[:1].copy(), 1, count * stride
            body = Body(tuple(is_shared[: len(read)].tolist()), statements)
            return [((kernels.entrywise, self._lanes_for(stride), body), table, count, stride)]
        # Shared numbers: if they are neighbours, they fill the lanes in place of the rows.
        whole = count - count % self._lanes if is_long else 0
        calls: list[Call] = []
        if whole:
            body = Body(tuple(is_single[: len(read)].tolist()), statements)
            calls.append(
                ((kernels.entrywise, self._lanes, body), table[:1].copy(), 1, whole * WORD)
            )
        if whole < count:
            body = Body((False,) * len(read), statements)
            calls.append(((kernels.entrywise, 1, body), table[whole:].copy(), count - whole, WORD))
        return calls

    def _lanes_for(self, length: int) -> int:
        """Several vectors at a time keep the processor busy while each waits for a result."""
        wide = WIDE * self._lanes
        fits = self._memory.length >= wide * WORD and length % (wide * WORD) == 0
        return wide if fits else self._lanes

    def _reduction(self, work: Work) -> Call:
        memory, (a,), count = self._memory, work.reads, len(work.output.index)
        terms = memory.addresses(a, len(a.index)).reshape(-1, count)
        table = np.column_stack([memory.addresses(work.output, count), *terms])
        lanes = self._lanes if memory.buffers[a.buffer].per_row else 1
        kernel = (kernels.reduction, lanes, "add" if work.name == "total" else "maximum")
        return (kernel, table, count, len(terms), memory.stride(a))

    def _product(self, work: Work, following: list[Work], turn: int) -> Call:
        memory, (m, k, positions), z = self._memory, work.detail, work.output
        strides, length = (k * WORD, WORD), positions * memory.length
        if work.name == "product_back":
            m, k, strides = len(z.index) // positions, m, (WORD, k * WORD)
        read, stored, statements = self._statements(
            [Work("positive", [_IN_REGISTERS], z), *following], turn
        )
        body = Body((False, *(not isinstance(x, Lines) for x in read[1:])), statements)
        table = np.array([0, *map(memory.start, read[1:] + stored)])
        block = self._best_block(m, length // (WORD * self._lanes), widest=6)
        W, x = map(memory.start, work.reads)
        return (
            (kernels.matrix_product, self._lanes, *block, body),
            W,
            *strides,
            x,
            table,
            m,
            k,
            length,
        )

    def _outer(self, work: Work) -> Call:
        memory, (m, k, positions) = self._memory, work.detail
        dz, x, dW = map(memory.start, (*work.reads, work.output))
        kernel = (kernels.outer_product, self._lanes, *self._best_block(m, k, widest=4))
        return (kernel, dz, x, dW, m, k, positions * memory.length)

    def _best_block(self, rows: int, columns: int, widest: int) -> tuple[int, int]:
        """The block that fits the registers and covers rows × columns soonest."""

        def cycles(block: tuple[int, int]) -> float:
            height, width = block
            # Two multiplications or two loads a cycle, and four cycles before a sum is ready.
            each = max(height * width / 2, (height + width) / 2, 4) + 0.2
            return math.ceil(rows / height) * math.ceil(columns / width) * each

        blocks = [
            (height, width)
            for height in range(1, min(rows, 6) + 1)
            for width in range(1, min(columns, widest) + 1)
            if height * width + min(height, width) + 1 <= self._registers
        ]
        return min(reversed(blocks), key=cycles)

    def _pick(self, work: Work) -> Call:
        (width, offsets), is_backward = work.detail, work.name == "pick_back"
        first, indices = work.reads
        cells, picks = (work.output, first) if is_backward else (first, work.output)
        count, stride = len(offsets), self._memory.stride(cells)
        starts = self._memory.start(cells) + np.array(offsets, np.int64) * stride
        table = np.column_stack([self._memory.table([indices, picks], count), starts])
        candidates = (len(cells.index) - 1 - max(offsets)) // width + 1
        kernel = (kernels.pick, stride == WORD, is_backward)
        return (kernel, table, count, self._memory.length, int(bits_of(candidates)), width * stride)


def _key(x: Lines | float) -> Any:
    return x if isinstance(x, Lines) else repr(x)
