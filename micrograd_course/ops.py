"""The table of operations: for each one, its formula and its local derivatives.

Everything else reads this table: the engine, the explanations, the pictures and the vectorizer.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .elementary import (
    Number,
    both_sigmoids,
    cos,
    exp,
    high_and_low,
    is_on,
    is_zero,
    log,
    log1p,
    power,
    relu,
    sigmoid,
    sign,
    sin,
    sqrt,
    tanh,
)
from .infinite import with_origin
from .text.notation import abridged, number

TABLE: dict[tuple[str, bool], "Op"] = {}  # by (name, built_in); pickles hold these keys


@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class Op:
    """One operation. Its rules take the inputs in order; `slopes` takes the result y as well."""

    name: str
    forward: Callable[..., Number]  # inputs -> y
    slopes: Callable[..., Sequence[Number]]  # inputs, y -> the local derivative to each input
    needs: str = ""  # the domain, for the error message
    written: str = ""  # how that message shows the inputs, if not as name(a, b)
    built_in: bool = True  # as against made by define_op

    def __post_init__(self) -> None:
        TABLE[self.name, self.built_in] = self

    def __deepcopy__(self, memo: object) -> "Op":
        return self

    def evaluate(self, numbers: Sequence[float]) -> tuple[float, Sequence[float]]:
        """The result and the local derivatives, or an error that names the numbers.

        Python raises where IEEE arithmetic gives inf or NaN, so a rule that raises gets a second
        try in IEEE: an infinite slope, or an overflow on the way to a finite result, is no error.
        """
        try:
            y = self.forward(*numbers)
        except (ArithmeticError, ValueError) as error:
            (y,) = _in_ieee(lambda *inputs: [self.forward(*inputs)], numbers) or [math.nan]
            if not math.isfinite(y):
                undefined = self._undefined(numbers, error)
                vars(undefined)["outside_domain"] = True  # as against a mistake in the program
                raise undefined from None
        try:
            return y, self.slopes(*numbers, y)
        except (ArithmeticError, ValueError):
            slopes = _in_ieee(self.slopes, [*numbers, y]) or [math.nan] * len(numbers)
            return y, with_origin(slopes, self.name, numbers)

    def _undefined(self, numbers: Sequence[float], error: Exception) -> Exception:
        shown = [number(x, 15) for x in numbers]
        written = f"{self.name}({', '.join(abridged(shown))})"
        if self.written:
            written = self.written.format(
                *(f"({x})" if x[0] == "-" and self.name != "class" else x for x in shown)
            )
        if isinstance(error, OverflowError):
            return OverflowError(f"{written} is too large for a float: {self.name} overflows.")
        if not self.needs:
            return ValueError(f"{written} has no finite real value.")
        kind = ZeroDivisionError if self is DIVIDE else ValueError
        return kind(f"{written} has no real value: {self.name} needs {self.needs}.")


def _in_ieee(rule: Callable[..., Sequence[Number]], numbers: Sequence[float]) -> list[float]:
    try:
        with np.errstate(all="ignore"):
            return [float(result) for result in rule(*map(np.float64, numbers))]
    except (ArithmeticError, ValueError):
        return []


# Arithmetic

ADD = Op("add", operator.add, lambda a, b, y: (1.0, 1.0))
SUBTRACT = Op("subtract", operator.sub, lambda a, b, y: (1.0, -1.0))
MULTIPLY = Op("multiply", operator.mul, lambda a, b, y: (b, a))
DIVIDE = Op(
    "divide",
    operator.truediv,
    lambda a, b, y: (1.0 / b, -y / b),
    needs="a divisor other than 0",
    written="{} / {}",
)
NEGATE = Op("negate", operator.neg, lambda x, y: (-1.0,))


def _slope_to_base(x: Number, p: Number) -> Number:
    """p · x^(p-1), which is 0 for p = 0 even at x = 0."""
    if isinstance(p, float):
        return p * power(x, p - 1.0) if p else 0.0
    return p * power(x, p - 1.0 + is_zero(x) * is_zero(p))


def _slope_to_exponent(x: Number, y: Number) -> Number:
    """x^p · log x, which is 0 at x = 0."""
    return y * log(x + is_zero(x))


def _power_op(name: str, slopes: Callable[..., Sequence[Number]]) -> Op:
    needs = "a whole exponent for a negative base, and an exponent of 0 or more for the base 0"
    return Op(name, power, slopes, needs=needs, written="{}^{}")


# A constant exponent needs no slope, which spares (-2) ** 3 the logarithm of -2.
POWER = _power_op("power", lambda x, p, y: (_slope_to_base(x, p), 0.0))
VARIABLE_POWER = _power_op("pow", lambda x, p, y: (_slope_to_base(x, p), _slope_to_exponent(x, y)))

# Smooth functions

EXP = Op("exp", exp, lambda x, y: (y,))
LOG = Op("log", log, lambda x, y: (1.0 / x,), needs="a positive input")
LOG1P = Op("log1p", log1p, lambda x, y: (1.0 / (1.0 + x),), needs="an input above -1")
SQRT = Op("sqrt", sqrt, lambda x, y: (0.5 / abs(y),), needs="0 or more")
SIN = Op("sin", sin, lambda x, y: (cos(x),))
COS = Op("cos", cos, lambda x, y: (-sin(x),))


def _bell(x: Number) -> Number:
    """σ(x)(1 - σ(x)). Worked out from y, the next two slopes would round to 0 as y nears 1."""
    return operator.mul(*both_sigmoids(x))


SIGMOID = Op("sigmoid", sigmoid, lambda x, y: (_bell(x),))
TANH = Op("tanh", tanh, lambda x, y: (4.0 * _bell(2.0 * x),))

# Kinks and jumps. sign(0) is 0, so the slope at a kink is 0 and a tie splits evenly.

RELU = Op("relu", relu, lambda x, y: (is_on(y),))
ABS = Op("abs", abs, lambda x, y: (sign(x),))
SIGN = Op("sign", sign, lambda x, y: (0.0,))
STEP = Op("step", lambda x: sign(1.0 + sign(x)), lambda x, y: (0.0,))


def _shares(lead: Number) -> tuple[Number, Number]:
    return 0.5 + 0.5 * sign(lead), 0.5 - 0.5 * sign(lead)


MAXIMUM = Op("max", lambda a, b: high_and_low(a, b)[0], lambda a, b, y: _shares(a - b))
MINIMUM = Op("min", lambda a, b: high_and_low(a, b)[1], lambda a, b, y: _shares(b - a))

# The weighted sum. Its inputs are n weights w, then n values x, then one bias b or none.

Vector = tuple[Number, ...]


def weighted_sum(w: Vector, x: Vector, b: Vector) -> Number:
    total = sum(map(operator.mul, w, x), 0.0)
    return total + b[0] if b else total


def weighted_sum_slopes(w: Vector, x: Vector, b: Vector) -> Vector:
    """A weight's slope is the value that it multiplies, and the other way round."""
    return x + w + (1.0,) * len(b)


def halves(inputs: Vector) -> tuple[Vector, Vector, Vector]:
    """The first half, the second half, and the odd one left over, if any."""
    n = len(inputs) // 2
    return inputs[:n], inputs[n : 2 * n], inputs[2 * n :]


DOT = Op(
    "dot",
    lambda *inputs: weighted_sum(*halves(inputs)),
    lambda *inputs_and_y: weighted_sum_slopes(*halves(inputs_and_y[:-1])),
)
