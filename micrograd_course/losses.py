"""Losses for one row of data. Each is one node, whose rules are in loss_rules.py."""

import functools
import numbers
import operator
from typing import Any

import numpy as np

from . import loss_rules as rules
from .checks import as_list
from .engine import Operand, Value, apply
from .interop import real
from .probabilities import is_sigmoid, is_softmax
from .roles import Role
from .text.notation import counted

__all__ = [
    "binary_cross_entropy",
    "cross_entropy",
    "half_squared_error",
    "hinge",
    "one_hot",
    "softmax",
    "squared_error",
]


def squared_error(y_hat: Any, y: Any) -> Value:
    """(ŷ - y)², summed over the outputs, with no factor 1/2.

    >>> squared_error(Value(-3), 1).data
    16.0
    """
    outputs, targets = _paired(y_hat, y, "squared_error")
    return apply(rules.SQUARED_ERROR, *outputs, *targets)


def half_squared_error(y_hat: Any, y: Any) -> Value:
    """½(ŷ - y)², summed over the outputs. Its slope is ŷ - y.

    >>> half_squared_error(Value(-3), 1).data
    8.0
    """
    outputs, targets = _paired(y_hat, y, "half_squared_error")
    return apply(rules.HALF_SQUARED_ERROR, *outputs, *targets)


def binary_cross_entropy(logit: Any, y: Any, from_logits: bool = True) -> Value:
    """-y log p - (1 - y) log(1 - p), where p = sigmoid(logit). Its slope is p - y.

    With `from_logits=False`, the first argument is p itself. Several outputs' losses are summed.

    >>> round(binary_cross_entropy(Value(0), 1).data, 4)
    0.6931
    """
    outputs, targets = _paired(logit, y, "binary_cross_entropy", _SEVERAL_CLASSES)
    if from_logits and all(is_sigmoid(x) or is_softmax(x) for x in outputs):
        raise _squashed_twice("binary_cross_entropy", "sigmoid")
    op = rules.BINARY_CROSS_ENTROPY if from_logits else rules.BINARY_LOG_LOSS
    return functools.reduce(operator.add, [apply(op, *pair) for pair in zip(outputs, targets)])


def hinge(score: Any, y: Any) -> Value:
    """max(0, 1 - y · score), for y = -1 or 1. Its slope at the kink is 0.

    >>> hinge(Value(0.25), 1).data
    0.75
    """
    scores, targets = _paired(score, y, "hinge", _SEVERAL_CLASSES)
    return functools.reduce(
        operator.add, [apply(rules.HINGE, *pair) for pair in zip(scores, targets)]
    )


def cross_entropy(logits: Any, target: Any, from_logits: bool = True) -> Value:
    """-Σ y log p, where p = softmax(logits). Its slopes are p - y.

    The target is a class index, counted from 0, or a distribution y. With `from_logits=False`,
    the first argument is p itself.

    >>> cross_entropy([Value(1000), Value(0)], 1).data
    1000.0
    """
    z, y = as_list(logits), as_list(target)
    if z and np.iterable(z[0]):
        raise TypeError(
            "cross_entropy takes one list of logits, but got several. For a sequence, add up its "
            "positions: sum(cross_entropy(z, y) for z, y in zip(logits, targets))."
        )
    if len(z) < 2:
        raise ValueError(
            f"cross_entropy needs a logit for each of 2 or more classes but got {len(z)}. "
            "For a single logit, use binary_cross_entropy."
        )
    if len(y) == 1:
        y = one_hot(y[0], len(z))
    if len(y) != len(z):
        raise ValueError(f"cross_entropy got {len(z)} logits but a target of length {len(y)}.")
    if from_logits and all(map(is_softmax, z)):
        raise _squashed_twice("cross_entropy", "softmax")
    return apply(rules.CROSS_ENTROPY if from_logits else rules.LOG_LOSS, *z, *y)


def softmax(logits: Any) -> list[Value]:
    """pᵢ = exp(zᵢ) / Σ exp(z).

    It is recorded as the sigmoid of each logit's lead over all the others together, which neither
    overflows nor loses a slope when some p is close to 1.

    >>> [p.data for p in softmax([Value(5), Value(5)])]
    [0.5, 0.5]
    """
    z = [x if isinstance(x, Value) else Value(x) for x in as_list(logits)]
    if not z:
        raise ValueError("softmax needs at least one logit.")
    if len(z) == 1:
        return [(z[0] - z[0]).exp()]  # 1, with a slope of 0
    together = functools.partial(apply, rules.LOG_ADD_EXP)
    before, after = [z[0]], [z[-1]]
    for left, right in zip(z[1:-1], z[-2:0:-1]):
        before.append(together(before[-1], left))
        after.append(together(after[-1], right))
    others = [after[-1], *map(together, before, after[-2::-1]), before[-1]]
    shares = [(logit - rest).sigmoid() for logit, rest in zip(z, others)]
    for share in shares:
        share.role = Role.SOFTMAX
    return shares


def one_hot(index: Operand, classes: int) -> list[Operand]:
    """1 at the index and 0 elsewhere. An index that is a Value stays in the graph."""
    if isinstance(index, Value):
        checked = apply(rules.CLASS_INDEX, index, classes)
        return [apply(rules.EQUALS, checked, j) for j in range(classes)]
    if not (isinstance(index, numbers.Integral) and 0 <= index < classes):
        index, _ = rules.CLASS_INDEX.evaluate((real(index), float(classes)))
    return [float(index == j) for j in range(classes)]


_SEVERAL_CLASSES = " To pick one of several classes, use cross_entropy."


def _paired(output: Any, y: Any, loss: str, advice: str = "") -> tuple[list[Any], list[Any]]:
    outputs, targets = as_list(output), as_list(y)
    if outputs and isinstance(outputs[0], list | tuple):
        raise TypeError(
            f"{loss} takes one list of outputs, but got several. For a sequence, give fit a loss= "
            "of your own that adds up the positions."
        )
    if len(outputs) != len(targets) or not outputs:
        raise ValueError(
            f"{loss} needs a target for each output but got "
            f"{counted(len(outputs), 'output')} and {counted(len(targets), 'target')}.{advice}"
        )
    return outputs, targets


def _squashed_twice(loss: str, squash: str) -> ValueError:
    return ValueError(
        f"{loss} applies {squash} itself, but these outputs are probabilities already, and would "
        f"be squashed twice. Give it the logits from before that step, or call "
        f"{loss}(p, y, from_logits=False)."
    )
