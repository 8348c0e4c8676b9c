"""What a loss compares the outputs with: the targets, and a cross-entropy's probabilities."""

import math
from collections.abc import Mapping

from micrograd_course import loss_rules as rules
from micrograd_course.engine import Value
from micrograd_course.loss_rules import LOSSES
from micrograd_course.ops import halves
from micrograd_course.record import Record
from micrograd_course.text.notation import indexed

from ..scene import NO_NODE, Row, Share


def targets_and_shares(record: Record, index: Mapping[Value, int]) -> tuple[list[Row], list[Share]]:
    """A row for each target; or, if the graph's one loss is a cross-entropy, its table."""

    def row(x: Value | float, label: str = "") -> Row:
        if isinstance(x, Value):
            return Row(index[x], record.value[x], record.gradient[x], record.name[x])
        return Row(NO_NODE, x, None, label)

    losses = [node for node in record.nodes if node.op in LOSSES]
    if len(losses) == 1 and losses[0].op is rules.CROSS_ENTROPY:
        (loss,) = losses
        logits, targets, _ = halves(loss.inputs)
        if all(isinstance(z, Value) for z in logits):
            is_gradient = loss is record.root and all(len(record.uses[z]) == 1 for z in logits)
            classes = zip(logits, _probabilities(loss), targets)
            return [], [Share(row(z), p, row(y), is_gradient) for z, p, y in classes]

    targets = []
    for loss in losses:
        _, own_targets, _ = halves(loss.inputs)
        targets += own_targets
    rows = []
    for i, y in enumerate(targets, 1):
        is_computed = isinstance(y, Value) and y.op is not None
        if not is_computed:
            rows.append(row(y, target_label(i, len(targets))))
    return rows, []


def target_label(number: int, count: int) -> str:
    """y₁, y₂, ..., or just y if there is only one."""
    return indexed("y", [number] if count > 1 else [])


def _probabilities(cross_entropy: Value) -> list[float]:
    """The loss is -Σ y log p, so its local derivative for each target y is -log p."""
    _, to_targets, _ = halves(cross_entropy.slopes)
    return [math.exp(-slope) for slope in to_targets]
