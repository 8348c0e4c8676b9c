"""The losses' entries in the table of operations.

Where a loss has several outputs, its inputs are the outputs and then as many targets.
"""

import sys

from . import elementary as el
from .elementary import Number, Vector, each, equal, exp, log, log1p, sigmoid, total, where
from .operation import Domain, Op, checked_index, on_vectors


def _outputs_and_targets(inputs: Vector) -> tuple[Vector, Vector]:
    return inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]


# Squared error


def _squared_error(y_hat: Vector, y: Vector) -> Number:
    return total(each(lambda out, target: el.power(out - target, 2.0), y_hat, y))


def _squared_error_slopes(y_hat: Vector, y: Vector, loss: Number) -> tuple[Vector, Vector]:
    to_outputs = each(lambda out, target: 2.0 * (out - target), y_hat, y)
    return to_outputs, each(lambda slope: -slope, to_outputs)


SQUARED_ERROR = on_vectors(
    "squared_error", _outputs_and_targets, _squared_error, _squared_error_slopes
)


def _half_squared_error_slopes(y_hat: Vector, y: Vector, loss: Number) -> tuple[Vector, Vector]:
    to_outputs = each(lambda out, target: out - target, y_hat, y)
    return to_outputs, each(lambda slope: -slope, to_outputs)


HALF_SQUARED_ERROR = on_vectors(
    "half_squared_error",
    _outputs_and_targets,
    lambda y_hat, y: 0.5 * _squared_error(y_hat, y),
    _half_squared_error_slopes,
)

# Two classes

HINGE = Op(
    "hinge",
    lambda score, y: el.maximum(1.0 - y * score, 0.0),
    lambda score, y, loss: (-y * el.sign(loss), -score * el.sign(loss)),
    Domain(
        "a target of -1 or 1 (turn 0 and 1 into those with 2 * y - 1)",
        lambda score, y: abs(y) == 1.0,
    ),
)


def _is_share(y: Number) -> Number:
    return (y >= 0.0) & (y <= 1.0)


BINARY_CROSS_ENTROPY = Op(
    "binary_cross_entropy",
    # log(1 + eᶻ) - yz, in a form that cannot overflow
    lambda z, y: el.maximum(z, 0.0) - y * z + log1p(exp(-abs(z))),
    # p - y, without rounding away the last of 1 - p
    lambda z, y, loss: ((1.0 - y) * sigmoid(z) - y * sigmoid(-z), -z),
    Domain("a target from 0 to 1", lambda z, y: _is_share(y)),
)


def _or_one(p: Number, y: Number) -> Number:
    """p, or 1 where p and y are both 0. Then y log p and y / p come out as 0."""
    return where(equal(p, 0.0) * equal(y, 0.0), 1.0, p)


def _surprise(p: Number, y: Number) -> Number:
    """-y log p."""
    return 0.0 - y * log(_or_one(p, y))


def _surprise_slope(p: Number, y: Number) -> Number:
    return -y / _or_one(p, y)


BINARY_LOG_LOSS = Op(
    "binary_log_loss",
    lambda p, y: _surprise(p, y) + _surprise(1.0 - p, 1.0 - y),
    lambda p, y, loss: (
        _surprise_slope(p, y) - _surprise_slope(1.0 - p, 1.0 - y),
        log(1.0 - p) - log(p),
    ),
    Domain(
        "p and y from 0 to 1, and a p that is not sure of the wrong class (logits never are)",
        lambda p, y: _is_share(y),
    ),
)

# Several classes


def _is_distribution(shares: Vector, rounding: float) -> Number:
    return (el.smallest(shares) >= 0.0) & (abs(total(shares) - 1.0) < rounding)


def _finite(logit: Number) -> Number:
    """A logit of -inf rules its class out. As a finite number it does too, and leaves no NaN."""
    return el.maximum(logit, -sys.float_info.max)


def _below_the_top(logits: Vector) -> tuple[Vector, Number]:
    """The logits less the largest, and Σ exp of those, less 1.

    The top logit's own 1 would swamp the other terms, so it is taken off before they are added.
    """
    top = el.largest(logits)
    gaps = each(lambda z: z - top, logits)
    is_top = each(lambda gap: equal(gap, 0.0), gaps)
    rest = total(each(lambda gap, one: exp(gap) - one, gaps, is_top)) + (total(is_top) - 1.0)
    return gaps, rest


def _cross_entropy(logits: Vector, y: Vector) -> Number:
    """-Σ y log p, where log p = gap - log(1 + rest)."""
    gaps, rest = _below_the_top(logits)
    return total(y) * log1p(rest) - el.inner(y, each(_finite, gaps))


def _cross_entropy_slopes(logits: Vector, y: Vector, loss: Number) -> tuple[Vector, Vector]:
    """p - y for the logits, arranged so that 1 - 1 cancels first; -log p for the targets."""
    gaps, rest = _below_the_top(logits)
    mass, share, log_normaliser = total(y), 1.0 / (1.0 + rest), log1p(rest)
    to_logits = each(lambda gap, t: (mass * exp(gap) - t - t * rest) * share, gaps, y)
    return to_logits, each(lambda gap: log_normaliser - gap, gaps)


CROSS_ENTROPY = on_vectors(
    "cross_entropy",
    _outputs_and_targets,
    _cross_entropy,
    _cross_entropy_slopes,
    Domain("targets of 0 or more that sum to 1", lambda logits, y: _is_distribution(y, 1e-4)),
)

LOG_LOSS = on_vectors(
    "log_loss",
    _outputs_and_targets,
    lambda p, y: total(each(_surprise, p, y)),
    lambda p, y, loss: (each(_surprise_slope, p, y), each(lambda share: -log(share), p)),
    Domain(
        "probabilities and targets of 0 or more that each sum to 1, and p above 0 for the target",
        lambda p, y: _is_distribution(y, 1e-4) & _is_distribution(p, 0.05),
    ),
)

# The parts of softmax and one_hot

LOG_ADD_EXP = Op(
    "logaddexp",
    lambda a, b: el.maximum(_finite(a), b) + log1p(exp(-abs(_finite(a) - b))),
    lambda a, b, y: (sigmoid(a - b), sigmoid(-(a - b))),
)
EQUALS = Op("equals", equal, lambda a, b, y: (0.0, 0.0))
CLASS_INDEX = checked_index("class", "the number of logits", "class {} of {}")

# Each of these takes the outputs, and then the targets.
LOSSES = (
    SQUARED_ERROR,
    HALF_SQUARED_ERROR,
    HINGE,
    BINARY_CROSS_ENTROPY,
    BINARY_LOG_LOSS,
    CROSS_ENTROPY,
    LOG_LOSS,
)
