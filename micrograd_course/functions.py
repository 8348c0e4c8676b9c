"""Operations on several Values at once, each recorded as a single node."""

from __future__ import annotations

from collections.abc import Iterable

from . import ops
from .engine import Operand, Value, apply, dots


def dot(ws: Iterable[Operand], xs: Iterable[Operand], bias: Operand | None = None) -> Value:
    """w₁x₁ + w₂x₂ + ... + bias, as a single node.

    >>> dot([Value(1), Value(-1)], [1, 2], 0.5).data
    -0.5
    """
    return dots([(ws, bias)], xs)[0]


def maximum(a: Operand, b: Operand) -> Value:
    """The larger of a and b. On a tie each gets half of the gradient."""
    return apply(ops.MAXIMUM, a, b)


def minimum(a: Operand, b: Operand) -> Value:
    """The smaller of a and b. On a tie each gets half of the gradient."""
    return apply(ops.MINIMUM, a, b)
