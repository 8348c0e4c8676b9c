"""Losses for one row of data. Each is a single node, whose slope is the one the lecture writes."""

import functools
import numbers
import operator
import sys
from typing import Any

from . import elementary as el
from .checks import as_list
from .elementary import Number, require
from .engine import Operand, Value, apply, real
from .ops import Op, Vector, halves
from .probabilities import is_sigmoid, is_softmax
from .roles import Role
from .text.notation import counted

__all__ = ["binary_cross_entropy", "cross_entropy", "hinge", "one_hot", "softmax", "squared_error"]


def squared_error(y_hat: Any, y: Any) -> Value:
    """(ŷ - y)², summed over the outputs, with no factor 1/2.

    >>> squared_error(Value(-3), 1).data
    16.0
    """
    outputs, targets = _paired(y_hat, y, "squared_error")
    return apply(SQUARED_ERROR, *outputs, *targets)


def binary_cross_entropy(logit: Any, y: Any, from_logits: bool = True) -> Value:
    """-y log p - (1 - y) log(1 - p), where p = sigmoid(logit). Its slope is p - y.

    With `from_logits=False`, the first argument is p itself. Several outputs' losses are summed.

    >>> round(binary_cross_entropy(Value(0), 1).data, 4)
    0.6931
    """
    outputs, targets = _paired(logit, y, "binary_cross_entropy", _SEVERAL_CLASSES)
    if from_logits and all(is_sigmoid(x) or is_softmax(x) for x in outputs):
        raise _squashed_twice("binary_cross_entropy", "sigmoid")
    op = BINARY_CROSS_ENTROPY if from_logits else BINARY_LOG_LOSS
    return functools.reduce(operator.add, [apply(op, *pair) for pair in zip(outputs, targets)])


def hinge(score: Any, y: Any) -> Value:
    """max(0, 1 - y · score), for y = -1 or 1. Its slope at the kink is 0.

    >>> hinge(Value(0.25), 1).data
    0.75
    """
    scores, targets = _paired(score, y, "hinge", _SEVERAL_CLASSES)
    return functools.reduce(operator.add, [apply(HINGE, *pair) for pair in zip(scores, targets)])


def cross_entropy(logits: Any, target: Any, from_logits: bool = True) -> Value:
    """-Σ y log p, where p = softmax(logits). Its slopes are p - y.

    The target is a class index, counted from 0, or a distribution y. With `from_logits=False`,
    the first argument is p itself.

    >>> cross_entropy([Value(1000), Value(0)], 1).data
    1000.0
    """
    z, y = as_list(logits), as_list(target)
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
    return apply(CROSS_ENTROPY if from_logits else LOG_LOSS, *z, *y)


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
    together = functools.partial(apply, LOG_ADD_EXP)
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
        checked = apply(CLASS_INDEX, index, classes)
        return [apply(EQUALS, checked, j) for j in range(classes)]
    if not (isinstance(index, numbers.Integral) and 0 <= index < classes):
        index, _ = CLASS_INDEX.evaluate((real(index), float(classes)))
    return [float(index == j) for j in range(classes)]


_SEVERAL_CLASSES = " To pick one of several classes, use cross_entropy."


def _paired(output: Any, y: Any, loss: str, advice: str = "") -> tuple[list[Any], list[Any]]:
    outputs, targets = as_list(output), as_list(y)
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


# The losses' entries in the table of operations. Where there are several outputs, the inputs are
# the outputs and then as many targets.


def _errors(inputs: Vector) -> list[Number]:
    outputs, targets, _ = halves(inputs)
    return [y_hat - y for y_hat, y in zip(outputs, targets)]


SQUARED_ERROR = Op(
    "squared_error",
    lambda *inputs: sum(el.power(error, 2.0) for error in _errors(inputs)),
    lambda *inputs_and_y: tuple(s * e for s in (2.0, -2.0) for e in _errors(inputs_and_y)),
)


def _binary_cross_entropy(z: Number, y: Number) -> Number:
    y = y + require((y >= 0.0) & (y <= 1.0))
    return el.relu(z) - y * z + el.log1p(el.exp(-abs(z)))


def _binary_cross_entropy_slopes(z: Number, y: Number, loss: Number) -> Vector:
    p, not_p = el.both_sigmoids(z)
    return (1.0 - y) * p - y * not_p, -z  # p - y, without rounding away the last of 1 - p


BINARY_CROSS_ENTROPY = Op(
    "binary_cross_entropy",
    _binary_cross_entropy,
    _binary_cross_entropy_slopes,
    needs="a target from 0 to 1",
)


def _weighted_log(y: Number, p: Number) -> Number:
    """y log p, which is 0 where y and p are both 0."""
    return y * el.log(p + el.is_zero(p) * el.is_zero(y))


def _weighted_log_slope(y: Number, p: Number) -> Number:
    return y / (p + el.is_zero(p) * el.is_zero(y))


def _binary_log_loss(p: Number, y: Number) -> Number:
    y = y + require((y >= 0.0) & (y <= 1.0))
    return 0.0 - _weighted_log(y, p) - _weighted_log(1.0 - y, 1.0 - p)


BINARY_LOG_LOSS = Op(
    "binary_log_loss",
    _binary_log_loss,
    lambda p, y, loss: (
        _weighted_log_slope(1.0 - y, 1.0 - p) - _weighted_log_slope(y, p),
        el.log(1.0 - p) - el.log(p),
    ),
    needs="p and y from 0 to 1, and a p that is not sure of the wrong class (logits never are)",
)

HINGE = Op(
    "hinge",
    lambda score, y: el.relu(1.0 - y * score) + require(abs(y) == 1.0),
    lambda score, y, loss: (-y * el.sign(loss), -score * el.sign(loss)),
    needs="a target of -1 or 1 (turn 0 and 1 into those with 2 * y - 1)",
)


def _finite(logit: Number) -> Number:
    """A logit of -inf rules its class out. As a finite number it does too, and leaves no NaN."""
    return el.high_and_low(logit, -sys.float_info.max)[0]


def _top_and_rest(logits: Vector) -> tuple[Number, Number]:
    """The top logit, and Σ exp(z - top) over the others: the top's own 1 would swamp that sum."""
    top, others = logits[0], []
    for z in logits[1:]:
        top, low = el.high_and_low(top, z)
        others.append(low)
    return top, sum(el.exp(z - top) for z in others)


def _is_distribution(shares: Vector, rounding: float) -> Number:
    lowest = functools.reduce(lambda a, b: el.high_and_low(a, b)[1], shares)
    return (lowest >= 0.0) & (abs(sum(shares) - 1.0) < rounding)


def _cross_entropy(*inputs: Number) -> Number:
    logits, y, _ = halves(inputs)
    top, rest = _top_and_rest(logits)
    total = sum(y) + require(_is_distribution(y, 1e-4))
    return total * el.log1p(rest) - sum(t * _finite(z - top) for z, t in zip(logits, y))


def _cross_entropy_slopes(*inputs_and_y: Number) -> Vector:
    """p - y for the logits, arranged so that 1 - 1 cancels first; -log p for the targets."""
    logits, y, _ = halves(inputs_and_y)
    top, rest = _top_and_rest(logits)
    total, log_normaliser = sum(y), el.log1p(rest)
    return (
        *((total * el.exp(z - top) - t - t * rest) / (1.0 + rest) for z, t in zip(logits, y)),
        *(log_normaliser - (z - top) for z in logits),
    )


CROSS_ENTROPY = Op(
    "cross_entropy",
    _cross_entropy,
    _cross_entropy_slopes,
    needs="targets of 0 or more that sum to 1",
)


def _log_loss(*inputs: Number) -> Number:
    p, y, _ = halves(inputs)
    zero = require(_is_distribution(y, 1e-4) & _is_distribution(p, 0.05))
    return zero - sum(map(_weighted_log, y, p))


def _log_loss_slopes(*inputs_and_y: Number) -> Vector:
    p, y, _ = halves(inputs_and_y)
    return (*(-_weighted_log_slope(t, q) for q, t in zip(p, y)), *(-el.log(q) for q in p))


LOG_LOSS = Op(
    "log_loss",
    _log_loss,
    _log_loss_slopes,
    needs="probabilities and targets of 0 or more that each sum to 1, and p above 0 for the target",
)


def _log_add_exp(a: Number, b: Number) -> Number:
    top, rest = _top_and_rest((_finite(a), b))
    return top + el.log1p(rest)


LOG_ADD_EXP = Op("logaddexp", _log_add_exp, lambda a, b, y: el.both_sigmoids(a - b))
EQUALS = Op("equals", lambda a, b: el.is_zero(a - b), lambda a, b, y: (0.0, 0.0))
CLASS_INDEX = Op(
    "class",
    lambda i, classes: i + require((i >= 0.0) & (i < classes) & (i % 1.0 == 0.0)),
    lambda i, classes, y: (0.0, 0.0),
    needs="a whole number from 0 to one less than the number of logits",
    written="class {} of {}",
)
