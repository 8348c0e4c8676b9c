"""Run the user's function on one row of Values, and refuse what another row could not repeat."""

import sys
import traceback
from collections.abc import Callable, Hashable, Sequence, Set
from contextvars import ContextVar
from typing import Any

import numpy as np

from ..checks import as_list
from ..dropout import Stream
from ..engine import Value, operands, order
from ..record import with_leaves
from ..roles import Role
from ..text.notation import indexed
from ..usercode import is_ours
from ..watch import Use, notice, watcher
from . import refusals
from .rows import Rows

Noise = dict[Stream, dict[Value, float]]  # the leaves that stood for dropout's masks, with their p


class Trace:
    def __init__(self, data: list[list[Value]], outputs: list[Value], noise: Noise) -> None:
        self.data = data  # the leaves that stood for one row of each array
        self.outputs, self.noise = outputs, noise
        self.steps = order(outputs)
        self.outside: Set[Value] = frozenset()

    @property
    def given(self) -> list[list[Value]]:
        """The leaves that differ from row to row: the data, and then the masks."""
        return self.data + [list(masks) for masks in self.noise.values()]

    def nodes(self) -> set[Value]:
        """The steps and their leaves."""
        found = set(self.outputs).union(*[step.inputs for step in self.steps])
        return {x for x in found if type(x) is not float}

    def stop_at(self, outside: Set[Value]) -> None:
        """These are Values that the run found and did not make. They count as leaves."""
        self.outside = outside
        if not outside.isdisjoint(self.steps):
            self.steps = order(self.outputs, set(outside))

    def form(self) -> list[Hashable]:
        """The graph without its row's numbers: equal for two runs that did the same thing."""
        steps = self.steps
        place: dict[Any, Hashable] = {x: x for x in self.outside}
        own = [x for row in self.given for x in row] + steps
        place |= {x: i for i, x in enumerate(own)}

        def places(inputs: Sequence[Any]) -> tuple[Hashable, ...]:
            found = tuple(map(place.get, inputs))
            if None in set(found):  # a constant, or a leaf that the run made
                return tuple(_written(x) if at is None else at for x, at in zip(inputs, found))
            return found

        rates = tuple((stream, *masks.values()) for stream, masks in self.noise.items())
        return [*((step.op, places(step.inputs)) for step in steps), places(self.outputs), rates]


def _written(x: Any) -> str:
    _, (number,) = operands([x])
    return repr(number)


class Datum(Value):
    """Stands for a number of the data, or one made from the data alone.

    In the plain loop it would be a float, which is compared and looked up by its number.
    """

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        notice(Use.LOOK, self)
        return self is other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        if not is_ours(sys._getframe(1).f_globals.get("__name__")):
            notice(Use.KEY, self)
        return object.__hash__(self)


_data: ContextVar[list[Value]] = ContextVar("data")  # every Datum of the run in progress


def _as_datum(value: Value) -> Value:
    if (made := _data.get(None)) is not None:
        value.__class__ = Datum
        made.append(value)
    return value


def _staying_data(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(self: Datum, *others: Any) -> Any:
        result = method(self, *others)
        is_data = isinstance(result, Value) and set(map(type, result.inputs)) <= {float, Datum}
        return _as_datum(result) if is_data else result

    return wrapper


_OPERATORS = ["neg", "abs", "add", "radd", "sub", "rsub", "mul", "rmul"]
_OPERATORS += ["truediv", "rtruediv", "pow", "rpow"]
_FUNCTIONS = ["exp", "log", "log1p", "sqrt", "sin", "cos", "tanh", "sign"]  # as in np.exp(x)
for _name in [*map("__{}__".format, _OPERATORS), *_FUNCTIONS]:
    setattr(Datum, _name, _staying_data(getattr(Value, _name)))


class _Watcher:
    """Keeps each refusal, since the function may catch the error and go on."""

    def __init__(self) -> None:
        self.refusals: list[refusals.TraceError] = []
        self.gradients: dict[Value, float] = {}  # as they were before any backward()
        self.tables: dict[tuple[Any, ...], Value] = {}
        self.noise: Noise = {}

    def masks(self, stream: Stream, p: float, count: int) -> list[Value]:
        leaves = [Value(1.0 / (1.0 - p), label="mask") for _ in range(count)]
        for leaf in leaves:
            leaf.role = Role.INPUT
        self.noise.setdefault(stream, {}).update(dict.fromkeys(leaves, p))
        return leaves

    def __call__(self, use: Use, value: Any) -> None:
        where = refusals.line_running(traceback.walk_stack(sys._getframe()))
        self.refusals.append(refusals.refusal(where, refusals.FOR_USE[use]))
        if use is not Use.BACKWARD:
            raise self.refusals[-1]
        # Let it run on, to see whether the function goes on to take a whole training step.
        for node in with_leaves(order([value]), value):
            self.gradients.setdefault(node, node.grad)

    def refusal(self) -> refusals.TraceError:
        return refusals.TraceError("\n".join(list(dict.fromkeys(map(str, self.refusals)))[:2]))


def trace(function: Callable[..., Any], rows: Rows, row: int) -> Trace:
    """A row arrives as an array of Values if the user gave an array."""
    made: list[Value] = []
    watching = _Watcher()
    tokens = _data.set(made), watcher.set(watching)
    try:
        data, arguments = _stand_ins(rows, row)
        result = function(*arguments)
    except Exception:
        if not watching.refusals:
            raise
    finally:
        _data.reset(tokens[0])
        watcher.reset(tokens[1])
        for value in made:
            value.__class__ = Value
        for node, gradient in watching.gradients.items():
            node.grad = gradient
    if watching.refusals:
        raise watching.refusal()
    outputs = flat(result)
    if not outputs or not all(isinstance(output, Value) for output in outputs):
        raise refusals.TraceError(
            f"The function must return what it computed from Values, not {result!r}."
        )
    return Trace(data, outputs, watching.noise)


def flat(result: Any) -> list[Any]:
    """A function's outputs, as one list."""
    outputs: list[Any] = np.array(as_list(result), dtype=object).ravel().tolist()
    return outputs


def _stand_ins(rows: Rows, row: int) -> tuple[list[list[Value]], list[Any]]:
    data, arguments = [], []
    for k, (array, shape) in enumerate(zip(rows.arrays, rows.shapes)):
        letter = "xy"[k] if k < 2 else f"d{k + 1}"
        numbers = enumerate(array[row].tolist(), 1)
        leaves = [_as_datum(Value(x, label=indexed(letter, [i]))) for i, x in numbers]
        for leaf in leaves:
            leaf.role = Role.INPUT
        data.append(leaves)
        cells = np.array(leaves, dtype=object).reshape(shape)
        as_array = rows.given_as_array[k] and shape
        arguments.append(cells if as_array else cells.tolist())
    return data, arguments
