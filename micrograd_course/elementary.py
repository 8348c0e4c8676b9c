"""exp, log and their kin, for whatever a rule is given: a float, a Value or a stand-in array.

The rules in ops.py use only these functions and Python's operators. That is why one rule serves
the scalar engine (floats), higher derivatives (Values) and training (arrays).
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Number: TypeAlias = Any  # a float, a Value, or a stand-in with an entry for each row of a batch
Vector: TypeAlias = Any  # a tuple of numbers, or one stand-in for them all


def _elementary(name: str, on_floats: Callable[[float], float]) -> Callable[[Number], Number]:
    def function(x: Number) -> Number:
        if type(x) is float:
            return on_floats(x)
        return getattr(x, name)() if hasattr(x, name) else getattr(np, name)(x)

    return function


exp = _elementary("exp", math.exp)
log = _elementary("log", math.log)
log1p = _elementary("log1p", math.log1p)
sqrt = _elementary("sqrt", math.sqrt)
sin = _elementary("sin", math.sin)
cos = _elementary("cos", math.cos)
tanh = _elementary("tanh", math.tanh)


def sigmoid(x: Number) -> Number:
    return 1.0 / (1.0 + exp(-x)) if isinstance(x, float) else x.sigmoid()


def sign(x: Number) -> Number:
    if not isinstance(x, float):
        return x.sign()
    return 1.0 if x > 0.0 else -1.0 if x < 0.0 else abs(x)  # what is left is 0 or NaN


def power(x: Number, p: Number) -> Number:
    """x ** p, but never a complex number, and never 1 in place of a NaN (as NaN ** 0 is)."""
    if type(x) is float and type(p) is float:
        return math.pow(x, p) if x == x and p == p else math.nan
    return x**p


def maximum(a: Number, b: Number) -> Number:
    """The larger of a and b, or NaN if either is."""
    if type(a) is float and type(b) is float:
        return a if a > b or a != a else b
    with np.errstate(invalid="ignore"):
        return np.maximum(a, b)


def equal(a: Number, b: Number) -> Number:
    """1 where a equals b, and 0 elsewhere."""
    if hasattr(a, "grad") or hasattr(b, "grad"):  # == would compare two Values by identity
        return 1.0 - abs(sign(a - b))
    return 1.0 * (a == b)


def where(condition: Number, a: Number, b: Number) -> Number:
    """a where the condition holds, and b elsewhere. Both are worked out, so both must exist."""
    if isinstance(condition, bool | float):
        return a if condition else b
    if hasattr(condition, "grad"):  # a Value, which holds 1 or 0
        return condition * a + (1.0 - condition) * b
    return np.where(condition, a, b)


# Vectors


def each(f: Callable[..., Number], *vectors: Vector) -> Vector:
    """f of the vectors' first entries, f of their second entries, and so on."""
    return tuple(map(f, *vectors)) if type(vectors[0]) is tuple else f(*vectors)


def total(xs: Vector) -> Number:
    return sum(xs, 0.0) if type(xs) is tuple else xs.total()


def inner(a: Vector, b: Vector, more: Vector = ()) -> Number:
    """a₁b₁ + a₂b₂ + ..., and then the entries of `more`."""
    if type(a) is tuple:
        return sum(more, sum(map(operator.mul, a, b), 0.0))
    return total(a * b) + total(more)


def largest(xs: Vector) -> Number:
    return functools.reduce(maximum, xs) if type(xs) is tuple else xs.largest()


def smallest(xs: Vector) -> Number:
    return -largest(each(operator.neg, xs))
