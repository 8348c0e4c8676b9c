"""Work a formula out as a reader would: from its numbers as they are shown."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from .formulas import (
    Call,
    Derivative,
    Formula,
    Matrix,
    Name,
    Number,
    Omitted,
    Operation,
    Operator,
)
from .notation import number

Functions = Mapping[str, Callable[..., Any]]


class Unknown(Exception):
    """The formula holds a name with no number, an unknown function, or terms that are left out."""


def sigmoid(z: Any) -> Any:
    """For arrays of numbers, which the engine's own does not take."""
    return 1 / (1 + np.exp(-z))


def softmax(z: Any) -> Any:
    return np.exp(z - np.logaddexp.reduce(z))


# Operators that stand between their parts, and then those that take all their parts at once.
_BETWEEN: dict[Operator, Callable[[Any, Any], Any]] = {
    Operator.PLUS: operator.add,
    Operator.MINUS: operator.sub,
    Operator.TIMES: operator.mul,
    Operator.DIVIDE: np.divide,
    Operator.POWER: np.power,
    Operator.MATRIX_TIMES: np.dot,
    Operator.BESIDE: np.dot,
    Operator.ENTRYWISE: operator.mul,
    Operator.IS_ABOVE: lambda a, b: np.where(a > b, 1.0, 0.0),
    Operator.IS_AT_LEAST: lambda a, b: np.where(a >= b, 1.0, 0.0),
    Operator.IS_EQUAL: lambda a, b: np.where(a == b, 1.0, 0.0),
}
_AROUND: dict[Operator, Callable[..., Any]] = {
    Operator.NEGATE: operator.neg,
    Operator.TRANSPOSE: np.transpose,
    Operator.LENGTH: np.linalg.norm,
    Operator.LIST: lambda *entries: list(entries),
}
_FUNCTIONS: Functions = {
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "sign": np.sign,
    "sigmoid": sigmoid,
    "ReLU": lambda x: np.maximum(x, 0.0),
    "softmax": softmax,
    "sum": lambda matrix: np.atleast_2d(matrix).sum(axis=1, keepdims=True),  # of its columns
}


def evaluate(formula: Formula, functions: Functions | None = None) -> Any:
    """A float, or an array that has NaN wherever it depends on entries that are left out.

    `functions` says what any call means that is not one of the lecture's functions.

    >>> from .formulas import minus
    >>> evaluate(minus(Number(1000.25), Name("b", 1000.0)))
    0.0
    >>> evaluate(minus(Number(1000.25, digits=6), Name("b", 1000.0)))
    0.25
    """
    with np.errstate(all="ignore"):
        return _value(formula, functions or {})


@lru_cache(4096)
def as_shown(x: float, digits: int) -> float:
    """The number that a reader sees."""
    return float(number(x, digits))


def _value(formula: Formula, functions: Functions) -> Any:
    if isinstance(formula, Number):
        return as_shown(formula.value, formula.digits)
    if isinstance(formula, Operation):
        parts = [_value(part, functions) for part in formula.parts]
        if formula.operator in _BETWEEN:
            return reduce(_BETWEEN[formula.operator], parts)
        return _AROUND[formula.operator](*parts)
    if isinstance(formula, (Name, Derivative)) and formula.value is not None:
        return formula.value
    if isinstance(formula, Call):
        return _called(formula, functions)
    if isinstance(formula, Matrix):
        return np.array([[_entry(cell, functions) for cell in row] for row in formula.rows])
    raise Unknown(formula)


def _entry(cell: Formula, functions: Functions) -> Any:
    return math.nan if isinstance(cell, Omitted) else _value(cell, functions)


def _called(formula: Call, functions: Functions) -> Any:
    function = functions.get(formula.name) or _FUNCTIONS.get(formula.name)
    if function is None:
        raise Unknown(formula)
    arguments = []
    for part in formula.parts:
        value = _value(part, functions)
        arguments += value if isinstance(value, list) else [value]  # a LIST only groups them
    try:
        return function(*arguments)
    except (ArithmeticError, ValueError):  # rounding can carry a number out of the domain
        return math.nan
