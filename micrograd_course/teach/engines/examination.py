"""Examination: take a student's class through the course's stages, and gather its faults."""

import contextlib
import io
import warnings
from collections.abc import Iterable, Iterator, Mapping

from . import blame, expressions, limits
from .advice import Cause
from .faults import Fault, cause_of
from .missing import Missing, missing_from
from .operations import Operation, Operations
from .report import Report, Stage, Status
from .subject import Subject
from .traversal import Traversal
from .trials import first_failure

LECTURE_NEEDS = ("{0} + {1}", "{0} * {1}", "{0} - {1}", "{0} ** 3", "{0}.relu()")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """An engine that is being debugged prints, and it is run hundreds of times."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield


class Examination:
    """Call `examine` with each stage in turn, then `report`, then `note_from` with each probe."""

    @_quietly()
    def __init__(
        self,
        cls: type,
        data: str | None,
        grad: str,
        backward: str,
        methods: Mapping[str, str] | None,
    ) -> None:
        self.subject = Subject(cls, data, grad, backward, methods)
        self.operations = Operations(self.subject)
        self.traversal = Traversal(self.operations)
        self.examined: list[Stage] = []
        self.faults: list[Fault] = []  # root causes
        self.symptoms: list[Fault] = []  # failures that a fault elsewhere explains
        self.held_up: set[Stage] = set()  # by a fault that lies elsewhere

    @_quietly()
    def examine(self, stage: Stage) -> None:
        match stage:
            case Stage.FORWARD:
                self._values(stage)
            case Stage.SLOPES:
                self._slopes()
            case Stage.ORDER:
                self._order()
            case Stage.ACCUMULATION:
                self._gradients(Stage.FORWARD)
            case Stage.REFLECTED | Stage.ACTIVATIONS:
                self._values(stage)
                self._gradients(stage)
            case Stage.LECTURE:
                self._lecture()
        self.examined.append(stage)

    def _of(self, stage: Stage) -> list[Operation]:
        return [each for each in self.operations.all if each.spelling.stage is stage]

    def _keep(self, faults: Iterable[Fault | None]) -> None:
        for fault in filter(None, faults):
            if blame.is_its_own(fault, self.traversal):
                self.faults.append(fault)
            else:
                self.held_up.add(fault.stage)
                self.symptoms.append(fault)

    def _values(self, stage: Stage) -> None:
        self._keep(map(blame.value_fault, self._of(stage)))

    def _gradients(self, stage: Stage) -> None:
        if self.traversal.can_go_on:
            self._keep(blame.gradient_fault(each, self.traversal) for each in self._of(stage))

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
            self._keep([traversal.leftovers])
            if not traversal.builders:
                self.held_up |= {Stage.ORDER, Stage.ACCUMULATION}

    def _lecture(self) -> None:
        sound = self.operations.sound(*LECTURE_NEEDS) if self.traversal.can_go_on else []
        is_ready = len(sound) == len(LECTURE_NEEDS)
        trial = first_failure(self.subject, [expressions.LECTURE]) if is_ready else None
        if trial and not self.faults:  # every part is right, so it is how they are put together
            self.faults.append(Fault(cause_of(trial, Cause.ORDER), trial, Stage.LECTURE))
        elif trial or not is_ready:
            self.held_up.add(Stage.LECTURE)

    @_quietly()
    def passed_so_far(self) -> list[Stage]:
        """The stages that have passed, whatever the later ones may show. It tries none of those."""
        tried = [each for each in self.operations.all if each.spelling.stage in self.examined]
        missing = list(missing_from(tried, self.traversal))
        passed = [stage for stage in self.examined if self._status(stage, missing) is Status.PASSED]
        if Stage.SLOPES in passed and Stage.ACCUMULATION not in self.examined:
            # Wrong slopes have not been blamed yet, so look for them here.
            working = [each for each in self._of(Stage.FORWARD) if each.works]
            if any(each.wrong_slope or each.dead_end or each.wrong_upstream for each in working):
                passed.remove(Stage.SLOPES)
        return passed

    @_quietly()
    def report(self) -> Report:
        # If operations only blame one another, the first failure is reported all the same.
        faults = blame.merged(self.faults or self.symptoms[:1], self.operations.all)
        faults.sort(key=lambda fault: list(Stage).index(fault.stage))
        failed = {fault.stage for fault in faults}
        missing = list(missing_from(self.operations.all, self.traversal))
        stages = {}
        for stage in Stage:
            status = Status.FAILED if stage in failed else self._status(stage, missing)
            stages[stage.value] = status.value
        return Report(
            self.subject.name,
            bugs=[fault.as_bug() for fault in faults],
            missing=[each.name for each in missing],
            optional=[each.name for each in missing if each.stage is None],
            notes=list(self._notes()),
            stages=stages,
            reasons={each.name: each.reason for each in missing if each.reason},
        )

    def _status(self, stage: Stage, missing: list[Missing]) -> Status:
        """Any but FAILED, which only `report` can give: a fault may yet merge with another."""
        if any(each.stage is stage for each in missing):
            return Status.UNFINISHED
        if stage in self.held_up or any(fault.stage is stage for fault in self.faults):
            return Status.WAITING
        return Status.PASSED

    def _notes(self) -> Iterator[str]:
        name, data, grad = self.subject.name, self.subject.data, self.subject.grad
        if not hasattr(self.subject.cls, self.subject.backward):
            theirs = self.subject.likely_backward() or "NAME"
            yield (
                f"{name} has no method {self.subject.backward}. If its backward pass has another "
                f'name, say so with --backward {theirs}, or check_engine\'s backward="{theirs}".'
            )
        if self.subject.keeps_nodes:
            yield (
                f"Every gradient is itself a {name}, as in an engine for higher derivatives. "
                f"A training step must read its number, w.{grad}.{data}."
            )

    @_quietly()
    def probes(self) -> list[limits.Probe]:
        return list(limits.probes(self.operations, self.traversal))

    @_quietly()
    def note_from(self, probe: limits.Probe) -> str | None:
        return probe.run()
