"""How each built-in operation and its local derivatives are written.

The caller supplies the leaves, so one wording serves for names, for numbers and for matrices.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..ops import Op
from .formulas import (
    ONE,
    TWO,
    ZERO,
    Formula,
    Number,
    Operator,
    call,
    divided,
    entrywise,
    is_positive,
    minus,
    negated,
    plus,
    power,
    some_of,
    sum_of,
    times,
)
from .notation import LONGEST_LABEL, printable

Inputs = Sequence[Formula]
Slope = Callable[[int, Inputs, Formula], Formula]  # from the input's position, the inputs and y


def formula(op: Op, inputs: Inputs) -> Formula:
    """The operation applied to these inputs."""
    written = _wording(op).formula
    if written:
        return written(inputs)
    return call(op.name, *_listed(inputs))


def slope_formula(op: Op, position: int, inputs: Inputs, y: Formula) -> Formula | None:
    """The local derivative to one input, where y is the result; None if it has no formula."""
    written = _wording(op).slope
    if written:
        return written(position, inputs, y)
    if len(inputs) == 1:
        name = printable(op.name, LONGEST_LABEL - 1)  # with room for the prime
        return call(f"{name}′", inputs[0])
    return None


def vector_formula(op: Op, vectors: Inputs) -> Formula:
    """An operation on any number of inputs, written with one term for each whole vector."""
    if op.name == "dot":
        weights, inputs, *bias = vectors
        return sum_of([call("sum", entrywise(weights, inputs)), *bias])
    if op.name in ("squared_error", "half_squared_error"):
        return call("sum", formula(op, vectors))
    return call(symbol(op), *vectors)


def vector_slope(op: Op, position: int, vectors: Inputs, y: Formula) -> Formula | None:
    """The local derivatives to one whole vector."""
    if op.name in ("max", "min"):
        wins = Operator.IS_EQUAL.of(vectors[0], y)
        return divided(wins, call("sum", wins))
    if op.name == "cross_entropy":
        logits, targets = vectors
        p = call("softmax", logits)
        return minus(p, targets) if position == 0 else negated(call("log", p))
    return slope_formula(op, position, vectors, y)


def symbol(op: Op) -> str:
    """What a picture calls the operation."""
    return _wording(op).symbol or printable(op.name)


def is_arithmetic(op: Op) -> bool:
    """Whether it is written with one sign, such as +."""
    return op.built_in and op.name in _ARITHMETIC


@dataclass(frozen=True)
class _Wording:
    formula: Callable[[Inputs], Formula] | None = None  # if not name(inputs)
    slope: Slope | None = None
    symbol: str = ""  # if not the name


_PLAIN = _Wording()


def _wording(op: Op) -> _Wording:
    return _WORDING.get(op.name, _PLAIN) if op.built_in else _PLAIN


def _listed(inputs: Inputs) -> list[Formula]:
    return some_of(inputs, lambda x: x)


def _each(*slopes: Callable[..., Formula]) -> Slope:
    """A Slope from one function for each input. Each takes all the inputs, and then y."""
    return lambda position, inputs, y: slopes[position](*inputs, y)


def _constant(slope: Formula) -> Slope:
    return lambda position, inputs, y: slope


def _slope_to_base(x: Formula, p: Formula, y: Formula) -> Formula:
    """p · xᵖ⁻¹, but 2 · x for a square."""
    return times(p, x if p == TWO else power(x, minus(p, ONE)))


def _share_of_tie(position: int, inputs: Inputs, y: Formula) -> Formula:
    """The inputs that equal the result share its gradient evenly."""

    def wins(x: Formula) -> Formula:
        return Operator.IS_EQUAL.of(x, y)

    return divided(wins(inputs[position]), sum_of(some_of(inputs, wins)))


# The inputs of these operations come in two halves of n: a dot's weights and values, or a loss's
# outputs and targets. A dot may have a bias after them.


def _partner(position: int, inputs: Inputs) -> Formula:
    """The input at the same place in the other half."""
    n = len(inputs) // 2
    return inputs[position + n] if position < n else inputs[position - n]


def _dot(inputs: Inputs) -> Formula:
    n = len(inputs) // 2

    def term(i: int) -> Formula:
        return times(inputs[i], inputs[n + i]) if i < n else inputs[-1]

    return sum_of(some_of(range(len(inputs) - n), term))


def _dot_slope(position: int, inputs: Inputs, y: Formula) -> Formula:
    is_bias = position == 2 * (len(inputs) // 2)
    return ONE if is_bias else _partner(position, inputs)


def _error(position: int, inputs: Inputs) -> Formula:
    return minus(inputs[position], _partner(position, inputs))


def _squared_error(inputs: Inputs) -> Formula:
    return sum_of(some_of(range(len(inputs) // 2), lambda i: power(_error(i, inputs), TWO)))


def _cross_entropy(inputs: Inputs) -> Formula:
    n = len(inputs) // 2
    logits, targets = _listed(inputs[:n]), _listed(inputs[n:])
    return call("cross-entropy", Operator.LIST.of(*logits), Operator.LIST.of(*targets))


def _cross_entropy_slope(position: int, inputs: Inputs, y: Formula) -> Formula:
    n = len(inputs) // 2
    normaliser = sum_of(some_of(range(n), lambda i: call("exp", inputs[i])))
    p = divided(call("exp", inputs[position % n]), normaliser)
    return minus(p, _partner(position, inputs)) if position < n else negated(call("log", p))


def _log_loss_slope(position: int, inputs: Inputs, y: Formula) -> Formula:
    if position < len(inputs) // 2:
        return negated(divided(_partner(position, inputs), inputs[position]))
    return negated(call("log", _partner(position, inputs)))


_HALF, _MINUS_ONE = Number(0.5), Number(-1.0)
_FLAT = _Wording(slope=_constant(ZERO))
_POWER = _Wording(
    lambda inputs: power(*inputs),
    _each(_slope_to_base, lambda x, p, y: times(y, call("log", x))),
    "power",
)
_ARITHMETIC = {
    "add": _Wording(lambda inputs: plus(*inputs), _constant(ONE), "+"),
    "subtract": _Wording(
        lambda inputs: minus(*inputs), _each(lambda a, b, y: ONE, lambda a, b, y: _MINUS_ONE), "−"
    ),
    "multiply": _Wording(
        lambda inputs: times(*inputs), _each(lambda a, b, y: b, lambda a, b, y: a), "×"
    ),
    "divide": _Wording(
        lambda inputs: divided(*inputs),
        _each(lambda a, b, y: divided(ONE, b), lambda a, b, y: negated(divided(y, b))),
        "÷",
    ),
    "negate": _Wording(lambda inputs: negated(*inputs), _constant(_MINUS_ONE)),
    "power": _POWER,
    "pow": _POWER,
}
_WORDING = _ARITHMETIC | {
    "sum": _Wording(lambda inputs: sum_of(_listed(inputs)), _constant(ONE)),
    "dot": _Wording(_dot, _dot_slope, "weighted sum"),
    "exp": _Wording(slope=_each(lambda x, y: y)),
    "log": _Wording(slope=_each(lambda x, y: divided(ONE, x))),
    "log1p": _Wording(slope=_each(lambda x, y: divided(ONE, plus(ONE, x)))),
    "sqrt": _Wording(slope=_each(lambda x, y: divided(_HALF, y))),
    "sin": _Wording(slope=_each(lambda x, y: call("cos", x))),
    "cos": _Wording(slope=_each(lambda x, y: negated(call("sin", x)))),
    "sigmoid": _Wording(slope=_each(lambda x, y: times(y, minus(ONE, y)))),
    "tanh": _Wording(slope=_each(lambda x, y: minus(ONE, power(y, TWO)))),
    "relu": _Wording(
        lambda inputs: call("ReLU", *inputs), _each(lambda x, y: is_positive(x)), "ReLU"
    ),
    "abs": _Wording(slope=_each(lambda x, y: call("sign", x))),
    "max": _Wording(slope=_share_of_tie),
    "min": _Wording(slope=_share_of_tie),
    "sign": _FLAT,
    "step": _FLAT,
    "detach": _FLAT,
    "equals": _FLAT,
    "class": _FLAT,
    "pick": _Wording(lambda inputs: call("index", *inputs), _constant(ZERO), "index"),
    "logaddexp": _Wording(slope=lambda i, inputs, y: call("exp", minus(inputs[i], y))),
    "squared_error": _Wording(
        _squared_error, lambda i, inputs, y: times(TWO, _error(i, inputs)), "squared error"
    ),
    "half_squared_error": _Wording(
        lambda inputs: times(_HALF, _squared_error(inputs)),
        lambda i, inputs, y: _error(i, inputs),
        "half squared error",
    ),
    "hinge": _Wording(
        slope=lambda i, inputs, y: negated(times(_partner(i, inputs), is_positive(y)))
    ),
    "binary_cross_entropy": _Wording(
        slope=_each(lambda z, t, y: minus(call("sigmoid", z), t), lambda z, t, y: negated(z)),
        symbol="cross-entropy",
    ),
    "binary_log_loss": _Wording(
        slope=_each(
            lambda p, t, y: minus(divided(minus(ONE, t), minus(ONE, p)), divided(t, p)),
            lambda p, t, y: minus(call("log", minus(ONE, p)), call("log", p)),
        ),
        symbol="cross-entropy",
    ),
    "cross_entropy": _Wording(_cross_entropy, _cross_entropy_slope, "cross-entropy"),
    "log_loss": _Wording(slope=_log_loss_slope, symbol="cross-entropy"),
    "batch_mean": _Wording(symbol="mean over rows"),
}
