"""Losses for one row of data. Each is a single node, whose slope is the one the lecture writes."""

import functools
import numbers
import sys
from typing import Any

from . import elementary as el
from .elementary import Number, require
from .engine import Operand, Value, apply, real
from .nested import as_list
from .notation import abridged, counted
from .ops import Op, Vector, halves

__all__ = ["binary_cross_entropy", "cross_entropy", "hinge", "one_hot", "softmax", "squared_error"]


def squared_error(y_hat: Any, y: Any) -> Value:
    """(ŷ - y)², summed over the outputs, with no factor 1/2.

    >>> squared_error(Value(-3), 1).data
    16.0
    """
    outputs, targets = as_list(y_hat), as_list(y)
    if len(outputs) != len(targets) or not outputs:
        raise ValueError(
            f"squared_error needs a target for each output but got "
            f"{counted(len(outputs), 'output')} and {counted(len(targets), 'target')}."
        )
    return apply(SQUARED_ERROR, *outputs, *targets)


def binary_cross_entropy(logit: Any, y: Any) -> Value:
    """-y log p - (1 - y) log(1 - p), where p = sigmoid(logit). Its slope is p - y.

    >>> round(binary_cross_entropy(Value(0), 1).data, 4)
    0.6931
    """
    return apply(BINARY_CROSS_ENTROPY, *_one_each(logit, y, "binary_cross_entropy"))


def hinge(score: Any, y: Any) -> Value:
    """max(0, 1 - y · score), for y = -1 or 1. Its slope at the kink is 0.

    >>> hinge(Value(0.25), 1).data
    0.75
    """
    return apply(HINGE, *_one_each(score, y, "hinge"))


def cross_entropy(logits: Any, target: Any) -> Value:
    """-Σ y log p, where p = softmax(logits). Its slopes are p - y.

    The target is a class index, counted from 0, or a distribution y.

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
    return apply(CROSS_ENTROPY, *z, *y)


def softmax(logits: Any) -> list[Value]:
    """pᵢ = exp(zᵢ) / Σ exp(z).

    It is recorded as the sigmoid of each logit's lead over all the others together, which neither
    overflows nor loses a slope when some p is close to 1.

    >>> [p.data for p in softmax([Value(5), Value(5)])]
    [0.5, 0.5]
    """
    z = [x if isinstance(x, Value) else Value(x) for x in as_list(logits)]
    if len(z) < 2:
        raise ValueError(f"softmax needs 2 or more logits but got {len(z)}; for one, use sigmoid.")
    together = functools.partial(apply, LOG_ADD_EXP)
    before, after = [z[0]], [z[-1]]
    for left, right in zip(z[1:-1], z[-2:0:-1]):
        before.append(together(before[-1], left))
        after.append(together(after[-1], right))
    others = [after[-1], *map(together, before, after[-2::-1]), before[-1]]
    return [(logit - rest).sigmoid() for logit, rest in zip(z, others)]


def one_hot(index: Operand, classes: int) -> list[Operand]:
    """1 at the index and 0 elsewhere. An index that is a Value stays in the graph."""
    if isinstance(index, Value):
        checked = apply(CLASS_INDEX, index, classes)
        return [apply(EQUALS, checked, j) for j in range(classes)]
    if not (isinstance(index, numbers.Integral) and 0 <= index < classes):
        index, _ = CLASS_INDEX.evaluate((real(index), float(classes)))
    return [float(index == j) for j in range(classes)]


def _one_each(output: Any, y: Any, loss: str) -> list[Operand]:
    outputs, targets = as_list(output), as_list(y)
    if len(outputs) != 1 or len(targets) != 1:
        raise ValueError(
            f"{loss} takes one output and one target but got {len(outputs)} and {len(targets)}. "
            "For several classes, use cross_entropy."
        )
    return outputs + targets


# The losses' entries in the table of operations. Where there are several outputs, the inputs are
# the outputs and then as many targets.


def _errors(inputs: Vector) -> list[Number]:
    outputs, targets, _ = halves(inputs)
    return [y_hat - y for y_hat, y in zip(outputs, targets)]


SQUARED_ERROR = Op(
    "squared_error",
    lambda *inputs: sum(el.power(error, 2.0) for error in _errors(inputs)),
    lambda *inputs_and_y: tuple(s * e for s in (2.0, -2.0) for e in _errors(inputs_and_y)),
    lambda *names: " + ".join(abridged(list(map("({} − {})^2".format, *halves(names)[:2])))),
    lambda i, count: f"2 · ({{{i}}} − {{{(i + count // 2) % count}}})",
    "squared error",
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
    slope_formulas=["(sigmoid({0}) − {1})", "(−{0})"],
    symbol="cross-entropy",
    needs="a target from 0 to 1",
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


def _cross_entropy(*inputs: Number) -> Number:
    logits, y, _ = halves(inputs)
    top, rest = _top_and_rest(logits)
    lowest = functools.reduce(lambda a, b: el.high_and_low(a, b)[1], y)
    total = sum(y) + require((lowest >= 0.0) & (abs(sum(y) - 1.0) < 1e-4))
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


def _cross_entropy_slope_formula(position: int, count: int) -> str:
    """Here softmax(z) stands for z's entry in the softmax of all the logits."""
    k = count // 2
    p = f"softmax({{{position % k}}})"
    return f"({p} − {{{k + position}}})" if position < k else f"(−log({p}))"


CROSS_ENTROPY = Op(
    "cross_entropy",
    _cross_entropy,
    _cross_entropy_slopes,
    lambda *names: "cross-entropy([{}], [{}])".format(
        *(", ".join(abridged(half)) for half in halves(names))
    ),
    _cross_entropy_slope_formula,
    symbol="cross-entropy",
    needs="targets of 0 or more that sum to 1",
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
    formula="class {0} of {1}",
    needs="a whole number from 0 to one less than the number of logits",
)
