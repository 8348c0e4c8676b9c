"""The table of operations: for each one, its formula and its local derivatives.

A rule takes the inputs in order, and the rule for the slopes takes the result y as well. Everything
else reads this table: the engine, the explanations, the pictures and the tracer.
"""

import operator

from . import elementary as el
from .elementary import Number, Vector, each, equal, sigmoid, sign, total, where
from .operation import TABLE as TABLE
from .operation import Domain, on_vectors
from .operation import Op as Op

# Arithmetic

ADD = Op("add", operator.add, lambda a, b, y: (1.0, 1.0))
SUBTRACT = Op("subtract", operator.sub, lambda a, b, y: (1.0, -1.0))
MULTIPLY = Op("multiply", operator.mul, lambda a, b, y: (b, a))
NEGATE = Op("negate", operator.neg, lambda x, y: (-1.0,))
DIVIDE = Op(
    "divide",
    operator.truediv,
    lambda a, b, y: (1.0 / b, -y / b),
    Domain("a divisor other than 0", lambda a, b: b != 0.0, "{} / {}", ZeroDivisionError),
)

_REAL_POWERS = Domain(
    "a whole exponent for a negative base, and an exponent of 0 or more for the base 0",
    lambda x, p: ((x >= 0.0) | (p % 1.0 == 0.0)) & ((x != 0.0) | (p >= 0.0)),
    "{}^{}",
)


def _power_slopes(x: Number, p: Number, y: Number) -> Vector:
    """p · x^(p-1), which is 0 for p = 0 even at x = 0.

    A constant exponent needs no slope, which spares (-2) ** 3 the logarithm of -2.
    """
    if isinstance(p, float) and p == 0.0:
        return 0.0, 0.0
    return p * el.power(x, p - 1.0), 0.0


def _variable_power_slopes(x: Number, p: Number, y: Number) -> Vector:
    """p · x^(p-1) and x^p · log x. At x = 0, the first is 0 if p is, and the second is 0."""
    at_zero = equal(x, 0.0)
    to_base = p * el.power(x, where(at_zero * equal(p, 0.0), 0.0, p - 1.0))
    return to_base, y * el.log(where(at_zero, 1.0, x))


POWER = Op("power", el.power, _power_slopes, _REAL_POWERS)
VARIABLE_POWER = Op("pow", el.power, _variable_power_slopes, _REAL_POWERS)

# Smooth functions

EXP = Op("exp", el.exp, lambda x, y: (y,))
LOG = Op("log", el.log, lambda x, y: (1.0 / x,), Domain("a positive input", lambda x: x > 0.0))
LOG1P = Op(
    "log1p",
    el.log1p,
    lambda x, y: (1.0 / (1.0 + x),),
    Domain("an input above -1", lambda x: x > -1.0),
)
SQRT = Op("sqrt", el.sqrt, lambda x, y: (0.5 / abs(y),), Domain("0 or more", lambda x: x >= 0.0))
SIN = Op("sin", el.sin, lambda x, y: (el.cos(x),))
COS = Op("cos", el.cos, lambda x, y: (-el.sin(x),))

# These slopes are y(1 - y) and 1 - y². Written so, they would round to 0 as y nears 1.
SIGMOID = Op("sigmoid", sigmoid, lambda x, y: (y * sigmoid(-x),))
TANH = Op("tanh", el.tanh, lambda x, y: (4.0 * sigmoid(2.0 * x) * sigmoid(-(2.0 * x)),))

# Kinks and jumps. sign(0) is 0, so the slope at a kink is 0.

RELU = Op("relu", lambda x: el.maximum(x, 0.0), lambda x, y: (sign(y),))
ABS = Op("abs", abs, lambda x, y: (sign(x),))
SIGN = Op("sign", sign, lambda x, y: (0.0,))
STEP = Op("step", lambda x: where(x >= 0.0, 1.0, 0.0), lambda x, y: (0.0,))
DETACH = Op("detach", lambda x: x, lambda x, y: (0.0,))

# Operations on any number of inputs. Their rules take whole vectors, and give a vector of slopes
# for each. `whole` and `halves` say how the inputs divide into vectors.


def whole(inputs: Vector) -> tuple[Vector]:
    return (inputs,)


def halves(inputs: Vector) -> tuple[Vector, Vector, Vector]:
    """The first half, the second half, and the odd one left over, if any."""
    n = len(inputs) // 2
    return inputs[:n], inputs[n : 2 * n], inputs[2 * n :]


def _shared_by_winners(xs: Vector, y: Number) -> tuple[Vector]:
    """The inputs that equal the result share its gradient evenly."""
    wins = each(lambda x: equal(x, y), xs)
    winners = total(wins)
    return (each(lambda win: win / winners, wins),)


MAXIMUM = on_vectors("max", whole, el.largest, _shared_by_winners)
MINIMUM = on_vectors("min", whole, el.smallest, _shared_by_winners)
SUM = on_vectors("sum", whole, total, lambda xs, y: (each(lambda x: 1.0, xs),))


# w₁x₁ + ... + wₙxₙ + b, where the vector b holds one bias or none. A weight's slope is the value
# that it multiplies, and the other way round.
DOT = on_vectors("dot", halves, el.inner, lambda w, x, b, y: (x, w, each(lambda bias: 1.0, b)))
