"""The order in which the page and the slides go through both passes."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from micrograd_course.engine import Value
from micrograd_course.record import Record, passed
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

    def share(self, record: Record) -> float:
        """What a backward step adds to its node's gradient."""
        if self.node is None or self.use is None:
            return record.gradient[record.root]
        user, position = record.uses[self.node][self.use]
        return passed(record.gradient[user], user.slopes[position])


def steps_of(record: Record) -> list[Step]:
    steps = [Step(Phase.START)]
    steps += [Step(Phase.FORWARD, node) for node in record.nodes if node.op]
    for node in _backward_order(record):
        if node is record.root:
            steps.append(Step(Phase.BACKWARD, node))
        steps += [Step(Phase.BACKWARD, node, use) for use in range(len(record.uses[node]))]
    return steps


def _backward_order(record: Record) -> Iterator[Value]:
    """Each operation, and then the leaves that it completes: w₁, w₂ and b before any input."""
    for node in reversed(record.nodes):
        if node.op or node is record.root:
            yield node
            leaves = [x for x in dict.fromkeys(node.input_nodes) if not x.op]
            complete = [x for x in leaves if _last_user(x, record) is node]
            yield from (x for x in complete if x.role == Role.PARAMETER)
            yield from (x for x in complete if x.role != Role.PARAMETER)


def _last_user(node: Value, record: Record) -> Value:
    user, _ = record.uses[node][-1]
    return user
