"""The order in which the page and the slides go through both passes."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from micrograd_course.engine import Value
from micrograd_course.record import Record
from micrograd_course.roles import Role


class Phase(StrEnum):
    START = "Start"
    FORWARD = "Forward"
    BACKWARD = "Backward"


@dataclass(frozen=True)
class Step:
    """Forward, a node gets its value. Backward, its gradient gets the share of one of its uses."""

    phase: Phase
    node: Value | None = None
    use: int | None = None  # a place in record.uses[node]; None for the root, which has none


def steps_of(record: Record) -> list[Step]:
    steps = [Step(Phase.START)]
    steps += [Step(Phase.FORWARD, node) for node in record.nodes if node.op]
    for node in _backward_order(record):
        uses = range(len(record.uses[node])) or [None]
        steps += [Step(Phase.BACKWARD, node, use) for use in uses]
    return steps


def _backward_order(record: Record) -> Iterator[Value]:
    """Each operation, and then the leaves that it completes: w₁, w₂ and b before any input."""
    for node in reversed(record.nodes):
        if node.op or node is record.root:
            yield node
            leaves = [x for x in dict.fromkeys(node.input_nodes) if not x.op]
            complete = [x for x in leaves if record.uses[x][-1][0] is node]
            yield from sorted(complete, key=lambda leaf: leaf.role != Role.PARAMETER)
