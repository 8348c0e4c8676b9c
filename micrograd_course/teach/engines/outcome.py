"""What is asked about a student's file, and what comes of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...text.document import Block, Document, Heading
from .report import Report, Stage, Status


class CannotCheck(Exception):
    """Its message tells the student why."""


@dataclass(frozen=True)
class Options:
    """The class to check and how it spells things, as for `check_engine`, and the time limit."""

    class_name: str | None = None
    data: str | None = None
    grad: str = "grad"
    backward: str = "backward"
    methods: dict[str, str] = field(default_factory=dict)
    seconds: float = 10.0  # for running the file, and as many again for checking its class


@dataclass(repr=False)
class Outcome(Document):
    """It is true if the file could be checked and has no bug."""

    file: str
    report: Report | None = None
    passed: list[Stage] = field(default_factory=list)  # kept even if a later stage never ends
    problem: str = ""  # why there is no report
    remarks: list[str] = field(default_factory=list)  # such as a line that failed

    def __bool__(self) -> bool:
        return bool(self.report)

    def blocks(self) -> Iterator[Block]:
        if self.report is None:
            how_far = " to the end" if self.passed else ""
            yield Heading(f"{self.file} could not be checked{how_far}")
            for stage in self.passed:
                yield f"{numbered(stage).capitalize()}: {Status.PASSED}"
            yield from self.remarks
            yield self.problem
            return
        yield from self.report.blocks()
        if self.remarks:
            yield Heading(f"About {self.file}")
            yield from self.remarks


def numbered(stage: str) -> str:
    """
    >>> numbered("the order")
    'stage 3, the order'
    """
    return f"stage {list(Stage).index(Stage(stage)) + 1}, {stage}"
