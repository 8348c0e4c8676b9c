"""What an engine still lacks, and why, if the method is there but does not work yet."""

from collections.abc import Iterator
from typing import NamedTuple

from .operations import Operation
from .report import Stage
from .traversal import Traversal


class Missing(NamedTuple):
    name: str
    stage: Stage | None  # that asks for it; None if it is optional
    reason: str = ""  # a sentence; empty if it is simply not written


def missing_from(operations: list[Operation], traversal: Traversal) -> Iterator[Missing]:
    for operation in operations:
        name, stage = operation.spelling.name, operation.spelling.stage
        if operation.is_missing:
            yield Missing(name, None if operation.spelling.is_optional else stage, _why(operation))
        elif traversal.can_go_on and operation.lacks_its_slope:
            stage = Stage.SLOPES if stage is Stage.FORWARD else stage
            yield Missing(f"the slope of {name}", stage, _why_no_slope(operation))
    if traversal.is_missing:
        yield Missing(traversal.name, Stage.SLOPES, _why_no_backward(traversal))


def _why(operation: Operation) -> str:
    spelling, trial = operation.spelling, operation.wrong_value
    if trial is None or not operation.is_written:
        return ""
    for other in operation.calls:
        if other.is_missing:
            return f"{spelling.name} uses {_lack_of(other)}"
    if spelling.extends and not spelling.takes_two_values:
        return (
            f"{spelling.name} fails on a plain number, with {trial.crash}. "
            f"Is the number made a {trial.subject.name} before it is used as one?"
        )
    return f"{spelling.name} fails with {trial.crash}."


def _lack_of(needed: Operation) -> str:
    name = needed.spelling.name
    if needed.is_written:
        return f"{name}, which does not work yet."
    if needed.spelling.stage is Stage.REFLECTED:
        return f"{name}, which is not written yet. Python calls it for a plain number on the left."
    return f"{name}, which is not written yet."


def _why_no_slope(operation: Operation) -> str:
    for other in operation.calls:
        if other.lacks_its_slope:
            return f"{operation.spelling.name} needs the slope of {other.spelling.name}."
    return ""


def _why_no_backward(traversal: Traversal) -> str:
    if traversal.waits_for is None:
        return ""
    return (
        f"{traversal.name} calls {traversal.waits_for.method}, which is not written yet. "
        "Is a gradient or a slope a node, where a plain number would do?"
    )
