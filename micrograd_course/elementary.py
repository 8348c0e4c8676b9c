"""exp, log and their kin for whatever a rule is given: a float, a Value or a batch of numbers.

The rules in ops.py use only these functions and Python's operators. That is why one rule serves
the scalar engine (floats), higher derivatives (Values) and training (arrays).
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Number: TypeAlias = Any  # a float, a Value, or an array with one entry for each row of a batch


def _elementary(
    name: str, on_floats: Callable[[float], float], on_arrays: Callable[[Number], Number]
) -> Callable[[Number], Number]:
    def function(x: Number) -> Number:
        if type(x) is float:
            return on_floats(x)
        return getattr(x, name)() if hasattr(x, name) else on_arrays(x)

    return function


def _sign(x: float) -> float:
    return 1.0 if x > 0.0 else -1.0 if x < 0.0 else abs(x)  # what is left is 0 or NaN


def _logistic(x: Number) -> Number:
    return 1.0 / (1.0 + exp(-x))


exp = _elementary("exp", math.exp, np.exp)
log = _elementary("log", math.log, np.log)
log1p = _elementary("log1p", math.log1p, np.log1p)
sqrt = _elementary("sqrt", math.sqrt, np.sqrt)
sin = _elementary("sin", math.sin, np.sin)
cos = _elementary("cos", math.cos, np.cos)
tanh = _elementary("tanh", math.tanh, np.tanh)
sign = _elementary("sign", _sign, np.sign)
sigmoid = _elementary("sigmoid", _logistic, _logistic)
relu = _elementary("relu", lambda x: 0.0 if x <= 0.0 else x, lambda x: np.maximum(x, 0.0))


def is_on(y: Number) -> Number:
    """sign(y) for a y that cannot be negative, which NumPy can find in half the time."""
    return np.ceil(np.minimum(y, 1.0)) if hasattr(y, "shape") else sign(y)


def both_sigmoids(x: Number) -> tuple[Number, Number]:
    """σ(x) and σ(-x). The second is 1 - σ(x), but stays accurate where that would round to 0."""
    y = sigmoid(x)
    if hasattr(x, "after_overflow"):  # a batch, which can reuse the exp(-x) inside y
        return y, (y * exp(-x)).after_overflow(1.0)
    return y, sigmoid(-x)


def is_zero(x: Number) -> Number:
    """1 where x is 0, and 0 elsewhere."""
    return 1.0 - abs(sign(x))


def power(x: Number, p: Number) -> Number:
    """x ** p, but never a complex number, and never 1 in place of a NaN (as NaN ** 0 is)."""
    if type(x) is float and type(p) is float:
        return math.pow(x, p) if x == x and p == p else math.nan
    if hasattr(x, "grad") or hasattr(p, "grad") or (type(p) is float and p):
        return x**p
    return x**p * (1.0 + 0.0 * sign(x) * sign(p))


def high_and_low(a: Number, b: Number) -> tuple[Number, Number]:
    """The larger and the smaller of a and b. If one is NaN, both are."""
    if hasattr(a, "shape") or hasattr(b, "shape"):
        return np.maximum(a, b), np.minimum(a, b)
    return (a, b) if a >= b else (b, a) if b > a else (a + b, a + b)


def require(condition: Number) -> Number:
    """0 where the condition holds and undefined elsewhere: add it to a rule to limit its domain."""
    return 0.0 / condition
