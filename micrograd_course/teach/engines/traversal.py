"""Faults of the backward pass as a whole. Each may look like a fault of every operation."""

from functools import cached_property

from . import expressions
from .advice import Cause
from .faults import Fault, cause_of_crash
from .operations import SIMPLEST, Operation, Operations
from .report import Stage
from .trials import Trial, first_failure, is_close


class Traversal:
    def __init__(self, operations: Operations) -> None:
        self._operations, self._subject = operations, operations.subject
        self.is_missing = getattr(self._subject.cls, self._subject.backward, None) is None
        self.can_go_on = False  # whether gradients can tell anything about single operations

    def start(self) -> Fault | None:
        """A fault in how the backward pass starts, which the simplest operations all share."""
        simplest = [self._operations[each] for each in SIMPLEST if self._operations[each].works]
        if self.is_missing or not simplest:
            return None
        alone = [each.spelling.cases[0].alone() for each in simplest]
        failures = [trial for x in alone if (trial := first_failure(self._subject, [x]))]
        if failures and self._subject.gradient(self._subject.cls(2.0)):
            return Fault(Cause.NOT_FROM_ZERO, failures[0], Stage.SLOPES)
        for trial in failures:
            if trial.got.gradients.get("L") != 1.0 and not self._with_a_seed(trial):
                self.can_go_on = self._subject.needs_seed = True  # the rest get one set by hand
                return Fault(Cause.NO_SEED, trial, Stage.SLOPES)
        if len(failures) < len(alone):
            self.can_go_on = True
            return None
        return self._why_all_fail(failures)

    def _with_a_seed(self, trial: Trial) -> Trial | None:
        self._subject.needs_seed = True
        failure = first_failure(self._subject, [trial.expression])
        self._subject.needs_seed = False
        return failure

    def _why_all_fail(self, failures: list[Trial]) -> Fault | None:
        first, subject = failures[0], self._subject
        if all(isinstance(trial.got.error, NotImplementedError) for trial in failures):
            self.is_missing = True
            return None
        if first.got.error and len({trial.crash for trial in failures}) == 1:
            return Fault(cause_of_crash(first), first, Stage.SLOPES)
        if not first.got.error and not hasattr(subject.cls(2.0), subject.grad):
            subject.check_keeps_gradients(first.got)
        seeded = self._with_a_seed(first)
        if seeded and seeded.got.gradients.get("L") not in (None, 1.0):
            return Fault(Cause.NO_SEED, first, Stage.SLOPES)
        if not all(trial.passes_nothing for trial in failures):
            self.can_go_on = True  # each has a fault of its own
            return None
        if first.got.gradients["L"]:
            return Fault(Cause.NOTHING_PASSED, first, Stage.SLOPES)
        self.is_missing = True  # its backward() does nothing at all
        return None

    @cached_property
    def stops_short(self) -> Fault | None:
        """Whether nothing gets through two operations in a row."""
        trials = [each.dead_end for each in self._operations.sound(*SIMPLEST)]
        if trials and trials[0] and all(trials):
            return Fault(Cause.STOPS_SHORT, trials[0], Stage.ORDER)
        return None

    @cached_property
    def _steps(self) -> list[Operation]:
        """Operations that are right anywhere in a chain."""
        return [x for x in self._operations.links("{0} * {1}", "{0} + {1}") if not x.wrong_upstream]

    @cached_property
    def identity(self) -> Fault | None:
        if not self._steps:
            return None
        step, join = (self._steps[i].spelling.template for i in (0, -1))
        trial = first_failure(self._subject, expressions.with_equal_numbers(step, join))
        return Fault(Cause.IDENTITY, trial, Stage.ORDER) if trial else None

    @property
    def can_check_the_order(self) -> bool:
        return bool(self._steps)

    @cached_property
    def order(self) -> Fault | None:
        adding = [each for each in self._steps if not each.wrong_second_use]
        if not adding:
            return self._order_despite_overwriting() if self._steps else None
        step, join = (adding[i].spelling.template for i in (0, -1))
        tried = list(expressions.with_a_shared_node(step, join))
        if any(each.wrong_same_input for each in adding):
            tried = tried[:3]  # the others may take one node twice in one operation
        for expression in tried:
            trial = first_failure(self._subject, [expression])
            if trial and not (self.identity and trial.has_equal_numbers):
                cause = cause_of_crash(trial) if trial.got.error else Cause.ORDER
                return Fault(cause, trial, Stage.ORDER)
        return None

    def _order_despite_overwriting(self) -> Fault | None:
        """Whatever the shared node u ends up with, its input should get that times the slope."""
        step, join = (self._steps[i].spelling.template for i in (0, -1))
        for expression in list(expressions.with_a_shared_node(step, join))[:3]:
            trial = first_failure(self._subject, [expression])
            if trial and (shared := trial.got.gradients.get("u")):
                right = trial.right.gradients
                slope = (right["a"] or 0.0) / (right["u"] or 1.0)
                if not is_close(trial.got.gradients["a"], shared * slope):
                    return Fault(Cause.ORDER, trial, Stage.ORDER)
        return None
