"""grad, for derivatives of derivatives, and gradcheck, which tests slopes against small nudges."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, overload

import numpy as np

from .checks import as_list, check_root
from .engine import Operand, Value, apply, new_node, order
from .interop import REAL
from .nested import values
from .nudges import Judgement, Nudge, judge
from .ops import Op
from .record import Record, check_unchanged
from .text.notation import number

# Stands for a slope that is known as a number but has no derivative, such as sqrt's at 0.
SINGULAR = Op("singular", lambda *inputs: math.nan, lambda *xs: (math.nan,) * (len(xs) - 1))

# Each derivative's graph is several times the last one's. So from the third on, there is a limit.
FREE_ORDERS, MOST_NODES = 2, 50_000


@overload
def grad(y: Value, xs: Value) -> Value: ...
@overload
def grad(y: Value, xs: Iterable[Value]) -> list[Value]: ...
def grad(y: Value, xs: Iterable[Value] | Value) -> list[Value] | Value:
    """dy/dx, as a Value that can be differentiated again; for a list of xs, a list of them.

    This is backward() run on Values in place of floats, with the same rules. No .grad is touched.

    >>> x = Value(2.0)
    >>> slope = grad(x**3, x)
    >>> slope.data, grad(slope, x).data
    (12.0, 12.0)
    """
    check_root(y, "grad")
    wanted = as_list(xs)
    if not all(isinstance(x, Value) for x in wanted):
        raise TypeError("grad(y, [a, b]) needs a flat list of the Values to differentiate by.")
    derivatives = derivatives_through(order([y]), y, wanted)
    return derivatives[0] if isinstance(xs, Value) else derivatives


def derivatives_through(nodes: list[Value], y: Value, wanted: list[Value]) -> list[Value]:
    """dy/dx for each wanted x, by the routes through these nodes, which are in forward order."""
    derivative_order = _next_order(nodes)
    involved = set(wanted)
    for node in nodes:
        if any(x in involved for x in node.input_nodes):
            involved.add(node)

    gradient: dict[Value, Operand] = {y: 1.0}
    for node in reversed(nodes):
        if node in gradient and any(x in involved for x in node.input_nodes):
            for x, slope in zip(node.inputs, _slopes_as_values(node)):
                if x in involved and not (isinstance(slope, float) and slope == 0.0):
                    share = _times(gradient[node], slope)
                    gradient[x] = gradient[x] + share if x in gradient else share
    found = [gradient.get(x, 0.0) for x in wanted]
    derivatives = [g if isinstance(g, Value) else Value(g) for g in found]
    for derivative in derivatives:
        if derivative not in involved:  # it is new, and no node of y's own graph
            vars(derivative)["_derivative_order"] = derivative_order
    return derivatives


def _next_order(nodes: list[Value]) -> int:
    """Which derivative the next one of this graph is: 1 for the first."""
    earlier = max((getattr(node, "_derivative_order", 0) for node in nodes), default=0)
    if earlier >= FREE_ORDERS and len(nodes) > MOST_NODES:
        raise ValueError(
            f"Derivative {earlier} has grown to {len(nodes):,} operations, and the next would be "
            f"several times that. After the second derivative, grad takes at most {MOST_NODES:,}."
        )
    return earlier + 1


def _slopes_as_values(node: Value) -> Sequence[Operand]:
    assert node.op
    for x, then in zip(node.inputs, node.numbers):
        if isinstance(x, Value):
            check_unchanged(x, then, "grad")
    try:
        return node.op.slopes(*node.inputs, node)
    except (ArithmeticError, ValueError):
        unknown = SINGULAR.slopes(*node.numbers, math.nan)
        return [new_node(s, SINGULAR, node.inputs, node.numbers, unknown) for s in node.slopes]
    except TypeError as error:
        if node.op.built_in:
            raise
        raise TypeError(
            f"grad cannot run the slopes of {node.op.name} on Values. Write them with operators "
            "and np.exp, np.log, np.sqrt, np.sin, np.cos or np.tanh."
        ) from error


def _times(upstream: Operand, slope: Operand) -> Operand:
    """upstream × slope, without needless nodes. As in backward(), a slope of 0 passes 0."""
    if isinstance(slope, float) and slope == 1.0:
        return upstream
    if isinstance(upstream, float) and upstream == 1.0:
        return slope
    product = upstream * slope
    if (
        isinstance(product, Value)
        and product.numbers[1] == 0
        and not math.isfinite(product.numbers[0])
    ):
        return new_node(0.0, SINGULAR, product.inputs, product.numbers, (math.nan, math.nan))
    return product


@dataclass(frozen=True)
class SlopeCheck:
    """One input's slope, found both ways."""

    backprop: float
    numeric: float  # the central difference; NaN if f is undefined on one side
    left: float
    right: float
    verdict: str  # "ok", "kink", "wrong", or "unclear" if rounding hides the slope


@dataclass(frozen=True)
class GradCheck:
    """The result of gradcheck: true unless a slope is wrong or unclear."""

    slopes: list[SlopeCheck]

    def __bool__(self) -> bool:
        return all(slope.verdict in ("ok", "kink") for slope in self.slopes)

    @property
    def wrong(self) -> list[int]:
        """The inputs, counted from 0, whose slope disagrees with the nudges."""
        return [i for i, slope in enumerate(self.slopes) if slope.verdict == "wrong"]

    @property
    def kinks(self) -> list[int]:
        """The inputs at which f has no derivative: a kink, a jump or the edge of its domain."""
        return [i for i, slope in enumerate(self.slopes) if slope.verdict == "kink"]

    def __repr__(self) -> str:
        lines = [f"{'input':>5}  {'backprop':>13}  {'nudged':>13}"]
        for i, s in enumerate(self.slopes):
            remarks = {
                "kink": f": {number(s.left)} on the left, {number(s.right)} on the right",
                "unclear": ": cannot tell, as f is too noisy here; a larger tolerance may do",
            }
            verdict = s.verdict + remarks.get(s.verdict, "")
            lines.append(
                f"{i:>5}  {number(s.backprop, 7):>13}  {number(s.numeric, 7):>13}  {verdict}"
            )
        return "\n".join(lines)


def gradcheck(f: Callable[..., Value], point: Any, tolerance: float = 1e-5) -> GradCheck:
    """Compare backprop's slopes of f at a point with central differences.

    f takes one Value for each number of the point. `tolerance` is relative.

    >>> gradcheck(lambda a, b: a.relu() + b**2, [0.0, 3.0])
    input       backprop         nudged
        0              0            0.5  kink: 0 on the left, 1 on the right
        1              6              6  ok
    """
    numbers = values(as_list(point)).ravel().tolist()
    if not numbers or not all(map(math.isfinite, numbers)):
        raise ValueError("gradcheck needs a point of one or more finite numbers.")
    probe = _Probe(f, numbers, tolerance)
    return GradCheck([probe.check(i) for i in range(len(numbers))])


_VERDICTS = {
    Judgement.AGREES: "ok",
    Judgement.INSIDE_KINK: "kink",
    Judgement.TOO_NOISY: "unclear",
    Judgement.DISAGREES: "wrong",
    Judgement.OUTSIDE_KINK: "wrong",
}


class _Probe:
    """f at one point: its slopes by backprop, and by nudging."""

    def __init__(self, f: Callable[..., Value], numbers: list[float], tolerance: float) -> None:
        self.f, self.numbers, self.tolerance = f, numbers, tolerance
        inputs = [Value(x) for x in numbers]
        result = f(*inputs)
        if result is None or isinstance(result, REAL) or np.iterable(result):
            raise TypeError(f"gradcheck needs f to return one Value, not {type(result).__name__}.")
        graph = Record(result, "gradcheck")
        self.steps = [node for node in graph.nodes if node.op]
        self.slopes = [graph.gradient.get(x, 0.0) for x in inputs]
        # Rounding moves each node by up to 1e-16 of its size, and f by that times its gradient.
        sizes = [abs(graph.value[node] * graph.gradient[node]) for node in self.steps]
        self.noise = 1e-15 * sum(filter(math.isfinite, sizes))

    def check(self, i: int) -> SlopeCheck:
        judgement, nudge = self._judge(i)
        if (
            judgement is Judgement.OUTSIDE_KINK
            and self._right_beside(i)
            and self._each_rule_is_fair
        ):
            judgement = Judgement.INSIDE_KINK
        verdict = _VERDICTS[judgement]
        return SlopeCheck(self.slopes[i], nudge.central, nudge.left, nudge.right, verdict)

    def _judge(self, i: int) -> tuple[Judgement, Nudge]:
        along = partial(self._value_at, i)
        return judge(along, self.numbers[i], self.slopes[i], self.tolerance, self.noise)

    def _moved(self, i: int, x: float) -> list[float]:
        return [*self.numbers[:i], x, *self.numbers[i + 1 :]]

    def _value_at(self, i: int, x: float) -> float:
        try:
            return float(values(self.f(*map(Value, self._moved(i, x)))))
        except (ArithmeticError, ValueError):
            return math.nan

    # Where several kinks meet, fair slopes can add up to one that is outside f's own two sides:
    # relu(x) - 2 * relu(-x) has 2 on the left and 1 on the right, but backprop gives 0.

    def _right_beside(self, i: int) -> bool:
        x = self.numbers[i]
        for side in (-1, 1):
            beside = x + side * 1e-3 * max(abs(x), 1.0)
            if math.isfinite(self._value_at(i, beside)):
                judgement, _ = _Probe(self.f, self._moved(i, beside), self.tolerance)._judge(i)
                if judgement is Judgement.DISAGREES:
                    return False
        return True

    @cached_property
    def _each_rule_is_fair(self) -> bool:
        """Whether each operation of the user's own has, on its own, slopes that fit."""
        for node in self.steps:
            if node.op and not node.op.built_in:
                alone = _Probe(partial(apply, node.op), list(node.numbers), self.tolerance)
                taking_part = [i for i, x in enumerate(node.inputs) if isinstance(x, Value)]
                if any(_VERDICTS[alone._judge(i)[0]] == "wrong" for i in taking_part):
                    return False
        return True
