"""Operations on several Values at once, each recorded as a single node."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from . import ops
from .checks import as_list
from .engine import Operand, Value, apply, dots


def dot(ws: Iterable[Operand], xs: Iterable[Operand], bias: Operand | None = None) -> Value:
    """w₁x₁ + w₂x₂ + ... + bias, as a single node.

    >>> dot([Value(1), Value(-1)], [1, 2], 0.5).data
    -0.5
    """
    return dots([(ws, bias)], xs)[0]


def maximum(*xs: Any) -> Value:
    """The largest of several Values and numbers, or of one list. A tie shares the gradient evenly.

    >>> maximum(Value(1), 3).data, maximum([Value(1), Value(5), Value(2)]).data
    (3.0, 5.0)
    """
    return apply(ops.MAXIMUM, *_spread_out(xs, "maximum"))


def minimum(*xs: Any) -> Value:
    """The smallest of several Values and numbers, or of one list. A tie shares the gradient."""
    return apply(ops.MINIMUM, *_spread_out(xs, "minimum"))


def _spread_out(xs: Sequence[Any], function: str) -> Sequence[Any]:
    xs = as_list(xs[0]) if len(xs) == 1 else xs
    if not xs:
        raise ValueError(f"{function} needs at least one number.")
    return xs
