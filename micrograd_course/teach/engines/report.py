"""What `check_engine` found. It is plain data, and holds nothing of the student's class."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ...text.document import Block, Code, Document, Heading
from ...text.notation import counted, number


class Stage(StrEnum):
    """The steps of writing an engine, in the course's order."""

    FORWARD = "forward arithmetic"
    SLOPES = "local derivatives"
    ORDER = "the order"
    ACCUMULATION = "accumulation"
    REFLECTED = "reflected operators"
    ACTIVATIONS = "activations"
    LECTURE = "the lecture's example"


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"  # it has a bug
    UNFINISHED = "not finished"  # it has none, but something that the course asks for is missing
    WAITING = "waiting"  # it cannot be checked until an earlier stage is right


@dataclass(frozen=True)
class Node:
    """One step of a failing expression, with the right numbers and the student's."""

    name: str
    formula: str  # as code, such as a * b; empty for a leaf
    inputs: tuple[int, ...]  # the places of earlier nodes
    value: float
    gradient: float | None  # None if this check has no backward pass
    their_value: float | None  # None if the student's engine did not get this far
    their_gradient: float | None


@dataclass(frozen=True)
class Bug:
    """One root cause, with the smallest expression that shows it."""

    kind: str  # order, accumulate, upstream, slope, value, reflected, identity, seed or crash
    operation: str  # as the student writes it, such as * or tanh; empty if it lies in none
    stage: str
    sentence: str
    hint: str
    code: str  # to paste; its last line prints `asked`
    asked: str  # such as a.grad
    expected: float
    got: float | str  # a number, or what happened in its place
    nodes: tuple[Node, ...]  # each after its inputs
    first_wrong: int  # its place in `nodes`

    @property
    def title(self) -> str:
        """Alike for all students who made this mistake."""
        return f"{self.kind} in {self.operation}" if self.operation else self.kind

    def blocks(self) -> Iterator[Block]:
        got = self.got if isinstance(self.got, str) else number(self.got, 7)
        yield self.sentence
        yield Code(self.code)
        yield f"Expected {self.asked} = {number(self.expected, 7)}, but got {got}."
        yield f"Hint: {self.hint}"


@dataclass(repr=False)
class Report(Document):
    """It is true if the engine has no bug."""

    engine: str  # the class's name
    bugs: list[Bug] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # not written, or not working yet
    optional: list[str] = field(default_factory=list)  # those of them that the course leaves out
    notes: list[str] = field(default_factory=list)
    stages: dict[str, str] = field(default_factory=dict)  # a Status for each Stage
    reasons: dict[str, str] = field(default_factory=dict)  # why a written one is in `missing`

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"reasons": {}} | state)  # an older pickle has none

    def __bool__(self) -> bool:
        return not self.bugs

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"{self.engine}: {counted(len(self.bugs), 'bug') if self.bugs else 'no bug'}")
        for i, (stage, status) in enumerate(self.stages.items(), 1):
            yield f"Stage {i}, {stage}: {status}"
        for i, bug in enumerate(self.bugs, 1):
            yield Heading(f"Bug {i}: {bug.title}")
            yield from bug.blocks()
        if unwritten := [name for name in self.missing if name not in self.reasons]:
            yield Heading("Not written yet")
            if asked_for := [name for name in unwritten if name not in self.optional]:
                yield ", ".join(asked_for)
            if optional := [name for name in unwritten if name in self.optional]:
                yield f"Optional: {', '.join(optional)}"
        if self.reasons:
            yield Heading("Written, but not working yet")
            yield from self.reasons.values()
        if self.notes:
            yield Heading("Notes")
            yield from self.notes
