"""grad, for derivatives of derivatives, and gradcheck, which tests slopes against small nudges."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .engine import Operand, Value, order, record
from .nested import as_list, values
from .notation import number
from .ops import Op
from .record import Record, check_root, check_unchanged

# Stands for a slope that is known as a number but has no derivative, such as sqrt's at 0.
SINGULAR = Op("singular", lambda *inputs: math.nan, lambda *xs: (math.nan,) * (len(xs) - 1))


def grad(y: Value, xs: Iterable[Value] | Value) -> list[Value]:
    """dy/dx for each x, as Values that can be differentiated again. No .grad is touched.

    This is backward() run on Values in place of floats, with the same rules.

    >>> x = Value(2.0)
    >>> (slope,) = grad(x**3, [x])
    >>> slope.data, grad(slope, [x])[0].data
    (12.0, 12.0)
    """
    check_root(y, "grad")
    wanted = as_list(xs)
    if not all(isinstance(x, Value) for x in wanted):
        raise TypeError("grad(y, [a, b]) needs a flat list of the Values to differentiate by.")
    nodes = order([y])
    involved = set(wanted)
    for node in nodes:
        if any(x in involved for x in node._prev):
            involved.add(node)

    gradient: dict[Value, Operand] = {y: 1.0}
    for node in reversed(nodes):
        if node in gradient and any(x in involved for x in node._prev):
            for x, slope in zip(node.inputs, _slopes_as_values(node)):
                if x in involved and not (isinstance(slope, float) and slope == 0.0):
                    share = _times(gradient[node], slope)
                    gradient[x] = gradient[x] + share if x in gradient else share
    found = [gradient.get(x, 0.0) for x in wanted]
    return [g if isinstance(g, Value) else Value(g) for g in found]


def _slopes_as_values(node: Value) -> Sequence[Operand]:
    assert node.op
    for x, then in zip(node.inputs, node.numbers):
        if isinstance(x, Value):
            check_unchanged(x, then, "grad")
    try:
        return node.op.slopes(*node.inputs, node)
    except (ArithmeticError, ValueError):
        unknown = SINGULAR.slopes(*node.numbers, math.nan)
        return [record(s, SINGULAR, node.inputs, node.numbers, unknown) for s in node.slopes]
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
    if isinstance(product, Value) and math.isnan(product._data) and slope == 0.0:
        return record(0.0, SINGULAR, product.inputs, product.numbers, (math.nan, math.nan))
    return product


@dataclass(frozen=True)
class SlopeCheck:
    """One input's slope, found both ways."""

    backprop: float
    numeric: float  # the central difference; NaN if f is undefined on one side
    left: float
    right: float
    verdict: str  # "ok", "kink" or "wrong"


@dataclass(frozen=True)
class GradCheck:
    """The result of gradcheck: true unless a slope is wrong."""

    slopes: list[SlopeCheck]

    def __bool__(self) -> bool:
        return not self.wrong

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
            sides = f": {number(s.left)} on the left, {number(s.right)} on the right"
            verdict = s.verdict + (sides if s.verdict == "kink" else "")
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
    inputs = [Value(x) for x in numbers]
    result = f(*inputs)
    if not isinstance(result, Value):
        raise TypeError(f"gradcheck needs f to return one Value, not {type(result).__name__}.")
    graph = Record(result, "gradcheck")
    # Rounding moves each node by up to 1e-16 of its size, and f by that times its gradient.
    sizes = [abs(graph.value[node] * graph.gradient[node]) for node in graph.nodes if node.op]
    noise = 1e-15 * sum(filter(math.isfinite, sizes))

    def along(i: int) -> Callable[[float], float]:
        def nudged(x: float) -> float:
            try:
                moved = [*numbers[:i], x, *numbers[i + 1 :]]
                return float(values(f(*map(Value, moved))))
            except (ArithmeticError, ValueError):
                return math.nan

        return nudged

    return GradCheck(
        [
            _check(along(i), x.data, result.data, graph.gradient.get(x, 0.0), tolerance, noise)
            for i, x in enumerate(inputs)
        ]
    )


def _check(
    f: Callable[[float], float], x: float, y: float, slope: float, tolerance: float, noise: float
) -> SlopeCheck:
    """Shrink the nudge until the left, right and central slopes agree. At a kink they never do."""
    nudges = [max(abs(x), 1.0) * 10.0**-k for k in range(4, 9)]
    nudges += [abs(x) * 10.0**-k for k in (4, 5, 6) if 1e-100 < abs(x) < 1e-5]
    tries: list[tuple[float, float, float]] = []
    spreads = [math.inf]
    for nudge in nudges:
        h = (x + nudge) - x
        if tries and 100 * noise / h > spreads[-1]:
            break  # rounding would drown the disagreement, not settle it
        below, above = f(x - h), f(x + h)
        central = (above - below) / (2 * h)
        # The one-sided slopes are corrected for curvature, so that only a kink parts them.
        left = (3 * y - 4 * f(x - h / 2) + below) / h
        right = (4 * f(x + h / 2) - 3 * y - above) / h
        allowed = tolerance * abs(central) + 4 * noise / h
        tries.append((central, left, right))
        spreads.append(abs(left - central) + abs(right - central))
        if settled := spreads[-1] <= allowed < math.inf:
            break
    # Where the slope is 0 no relative tolerance is ever met, but the disagreement dies away.
    if not settled and not (len(tries) > 1 and spreads[-1] < spreads[-2] / 5):
        return SlopeCheck(slope, *tries[0], "kink")
    agrees = abs(slope - central) <= allowed + spreads[-1]
    return SlopeCheck(slope, central, left, right, "ok" if agrees else "wrong")
