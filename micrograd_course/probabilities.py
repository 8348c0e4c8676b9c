"""Recognise an output that is a probability already, so that a loss does not squash it again."""

from typing import Any

from . import ops
from .engine import Value
from .ops import Op
from .roles import Role


def is_sigmoid(x: Any) -> bool:
    """Whether it is z.sigmoid(), or 1 / (1 + exp(-z)) written out."""
    part, total = _as_quotient(x)
    return _made_by(x, ops.SIGMOID) or (type(part) is float and part == 1 and _sums_exps(total))


def is_softmax(x: Any) -> bool:
    """Whether it comes from losses.softmax, or is exp(z) / (... + exp(z)) written out."""
    part, total = _as_quotient(x)
    is_ours = isinstance(x, Value) and x.role == Role.SOFTMAX
    return is_ours or (_made_by(part, ops.EXP) and _sums_exps(total))


def _as_quotient(x: Any) -> tuple[Any, Any]:
    """a and b, if x is a / b, a * b**-1 or, with a = 1, b**-1."""
    if _made_by(x, ops.DIVIDE):
        return x.inputs[0], x.inputs[1]
    for a, b in (x.inputs, x.inputs[::-1]) if _made_by(x, ops.MULTIPLY) else [(1.0, x)]:
        if _made_by(b, ops.POWER) and b.numbers[1] == -1:
            return a, b.inputs[0]
    return None, None


def _sums_exps(x: Any) -> bool:
    return _made_by(x, ops.ADD) and any(_made_by(term, ops.EXP) for term in x.inputs)


def _made_by(x: Any, op: Op) -> bool:
    return isinstance(x, Value) and x.op is op
