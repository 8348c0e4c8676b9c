"""Examination: take a student's class through the course's stages, and gather its faults."""

import sys
from collections.abc import Callable, Iterable, Iterator

from . import blame, expressions
from .advice import Cause
from .faults import Fault, cause_of_crash
from .operations import Operation, Operations
from .report import Bug, Report, Stage, Status
from .subject import Subject
from .traversal import Traversal
from .trials import first_failure

LECTURE_NEEDS = ("{0} + {1}", "{0} * {1}", "{0} - {1}", "{0} ** 3", "{0}.relu()")
SATURATING = ("{0}.tanh()", "{0}.sigmoid()")
DEEPEST = 3200  # operations in a chain; a notebook's limit on recursion is 3,000


class Examination:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.operations = subject, Operations(subject)
        self.traversal = Traversal(self.operations)
        self.faults: list[Fault] = []
        self.put_down_to_others: list[Fault] = []
        self.held_up: set[Stage] = set()  # by a fault that lies elsewhere

    def stages(self) -> dict[Stage, Callable[[], None]]:
        return {
            Stage.FORWARD: lambda: self._values(Stage.FORWARD),
            Stage.SLOPES: self._slopes,
            Stage.ORDER: self._order,
            Stage.ACCUMULATION: lambda: self._gradients(Stage.FORWARD),
            Stage.REFLECTED: lambda: self._both_passes(Stage.REFLECTED),
            Stage.ACTIVATIONS: lambda: self._both_passes(Stage.ACTIVATIONS),
            Stage.LECTURE: self._lecture,
        }

    def _of(self, stage: Stage) -> list[Operation]:
        return [each for each in self.operations.all if each.spelling.stage is stage]

    def _keep(self, faults: Iterable[Fault | None]) -> None:
        for fault in filter(None, faults):
            if fault.operation is None or blame.is_its_own(fault, self.traversal):
                self.faults.append(fault)
            else:
                self.held_up.add(fault.stage)
                self.put_down_to_others.append(fault)

    def _values(self, stage: Stage) -> None:
        self._keep(map(blame.value_fault, self._of(stage)))

    def _gradients(self, stage: Stage) -> None:
        if self.traversal.can_go_on:
            self._keep(blame.gradient_fault(each, self.traversal) for each in self._of(stage))

    def _both_passes(self, stage: Stage) -> None:
        self._values(stage)
        self._gradients(stage)

    def _slopes(self) -> None:
        """A wrong slope is not blamed yet: the order may turn out to be the cause."""
        self._keep([self.traversal.start()])
        if not self.traversal.can_go_on:
            self.held_up.update(set(Stage) - {Stage.FORWARD})
        elif not all(x.works or x.spelling.is_optional for x in self._of(Stage.FORWARD)):
            self.held_up.add(Stage.SLOPES)

    def _order(self) -> None:
        traversal = self.traversal
        if traversal.can_go_on:
            self._keep([traversal.stops_short, traversal.identity, traversal.order])
            if not traversal.can_check_the_order:
                self.held_up |= {Stage.ORDER, Stage.ACCUMULATION}

    def _lecture(self) -> None:
        needed = [self.operations[template] for template in LECTURE_NEEDS]
        is_ready = self.traversal.can_go_on and all(x.works and not x.wrong_slope for x in needed)
        trial = first_failure(self.subject, [expressions.LECTURE]) if is_ready else None
        if trial and not self.faults:  # every part is right, so it is how they are put together
            cause = cause_of_crash(trial) if trial.got.error else Cause.ORDER
            self.faults.append(Fault(cause, trial, Stage.LECTURE))
        elif trial or not is_ready:
            self.held_up.add(Stage.LECTURE)

    def report(self) -> Report:
        own = self.faults or self.put_down_to_others[:1]  # operations may blame one another
        faults = blame.merged(own, self.operations.all)
        faults.sort(key=lambda fault: list(Stage).index(fault.stage))
        missing = self._missing()
        statuses = dict.fromkeys(Stage, Status.PASSED)
        statuses |= dict.fromkeys(self.held_up | {x.stage for x in self.faults}, Status.WAITING)
        statuses |= dict.fromkeys(filter(None, missing.values()), Status.UNFINISHED)
        statuses |= dict.fromkeys((fault.stage for fault in faults), Status.FAILED)
        return Report(
            self.subject.name,
            bugs=[self._as_bug(fault) for fault in faults],
            missing=list(missing),
            optional=[name for name, stage in missing.items() if stage is None],
            notes=list(self._notes()),
            stages={stage.value: status.value for stage, status in statuses.items()},
        )

    def _missing(self) -> dict[str, Stage | None]:
        """What is not written yet, with the stage that asks for it."""
        missing: dict[str, Stage | None] = {}
        for operation in self.operations.all:
            name, stage = operation.spelling.name, operation.spelling.stage
            if operation.is_missing:
                missing[name] = None if operation.spelling.is_optional else stage
            elif self.traversal.can_go_on and operation.lacks_its_slope:
                missing[f"the slope of {name}"] = Stage.SLOPES if stage is Stage.FORWARD else stage
        if self.traversal.is_missing:
            missing[self.subject.backward] = Stage.SLOPES
        return missing

    def _as_bug(self, fault: Fault) -> Bug:
        cause, symbol = fault.cause, ""
        written = "Every operation"
        if cause.kind == "crash" and fault.trial.backward:
            written = "The backward pass"
        if fault.operation:
            symbol = fault.operation.spelling.symbol
            written = self.subject.spelled(fault.operation.spelling.template.format("a", "b"))
        sentence = cause.sentence.format(written)
        return fault.trial.as_bug(cause.kind, symbol, fault.stage, sentence, cause.hint)

    def _notes(self) -> Iterator[str]:
        """Limits that an engine for learning may well have."""
        for template in SATURATING:
            if self.operations[template].works:
                far_out = (expressions.Case(template, (x,)).alone() for x in (400.0, 800.0, -800.0))
                if trial := first_failure(self.subject, far_out, backward=False):
                    yield (
                        f"{trial.program[-1].removeprefix('L = ')} overflows at a = "
                        f"{trial.expression.leaves['a']:g}, where the right result is "
                        f"{trial.right.values['L']:g}. Training can reach such inputs."
                    )
        if self.traversal.can_go_on and self.operations.join:
            length = min(sys.getrecursionlimit() + 100, DEEPEST)
            outcome = self.subject.run(expressions.chain(length, self.operations.join), True)
            if isinstance(outcome.error, RecursionError):
                yield (
                    f"The backward pass recurses too deeply for a chain of {length:,} operations, "
                    "such as a sum over that many rows."
                )
