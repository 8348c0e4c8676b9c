"""What a loss compares the outputs with: the targets, and a cross-entropy's probabilities."""

import math
from collections.abc import Mapping

from micrograd_course import loss_rules as rules
from micrograd_course.engine import Value
from micrograd_course.ops import halves
from micrograd_course.record import Record
from micrograd_course.text.notation import indexed

from ..scene import NO_NODE, Row, Share

# Each takes its outputs and then as many targets.
LOSSES = (
    rules.SQUARED_ERROR,
    rules.HALF_SQUARED_ERROR,
    rules.HINGE,
    rules.BINARY_CROSS_ENTROPY,
    rules.BINARY_LOG_LOSS,
    rules.CROSS_ENTROPY,
    rules.LOG_LOSS,
)


def targets_and_shares(record: Record, index: Mapping[Value, int]) -> tuple[list[Row], list[Share]]:
    """A row for each target; or, if the graph's one loss is a cross-entropy, its table."""

    def row(x: Value | float, label: str = "") -> Row:
        if isinstance(x, Value):
            return Row(index[x], record.value[x], record.gradient[x], record.name[x])
        return Row(NO_NODE, x, None, label)

    losses = [node for node in record.nodes if node.op in LOSSES]
    targets = [y for loss in losses for y in halves(loss.inputs)[1]]
    if len(losses) == 1 and losses[0].op is rules.CROSS_ENTROPY:
        logits = halves(losses[0].inputs)[0]
        if all(isinstance(z, Value) for z in logits):
            is_gradient = losses[0] is record.root and all(len(record.uses[z]) == 1 for z in logits)
            shares = _softmax([record.value[z] for z in logits])
            classes = zip(logits, shares, targets)
            return [], [Share(row(z), p, row(y), is_gradient) for z, p, y in classes]
    labels = [indexed("y", [i] if len(targets) > 1 else []) for i in range(1, len(targets) + 1)]
    given = [(y, label) for y, label in zip(targets, labels) if not (isinstance(y, Value) and y.op)]
    return [row(y, label) for y, label in given], []


def _softmax(logits: list[float]) -> list[float]:
    top = max(logits)
    powers = [math.exp(z - top) for z in logits]
    total = sum(powers)
    return [power / total for power in powers]
