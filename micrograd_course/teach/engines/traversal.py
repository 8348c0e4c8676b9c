"""Faults of the backward pass as a whole. Each may look like a fault of every operation."""

from functools import cached_property

from . import expressions
from .advice import Cause
from .faults import Fault, cause_of
from .operations import SIMPLEST, Operation, Operations
from .report import Stage
from .trials import Trial, first_failure, is_close
from .watching import Call, gradient_changes, number_meets_node


class Traversal:
    def __init__(self, operations: Operations) -> None:
        self._operations, self._subject = operations, operations.subject
        self.name = self._subject.backward
        self.is_missing = getattr(self._subject.cls, self.name, None) is None
        self.waits_for: Call | None = None  # an unwritten method that it calls
        self.can_go_on = False  # whether gradients can tell anything about single operations

    def start(self) -> Fault | None:
        """A fault in how the backward pass starts, which the simplest operations all share."""
        subject = self._subject
        simplest = [self._operations[each] for each in SIMPLEST if self._operations[each].works]
        if self.is_missing or not simplest:
            return None
        subject.keeps_nodes = self._keeps_nodes(simplest[0])
        trials = [first_failure(subject, [each.spelling.first_case.alone()]) for each in simplest]
        failures = [trial for trial in trials if trial]
        if failures and subject.gradient(subject.cls(2.0)):
            return Fault(Cause.NOT_FROM_ZERO, failures[0], Stage.SLOPES)
        if reseeded := self._seeds_every_node():
            return Fault(Cause.SEEDS_EVERY_NODE, reseeded, Stage.SLOPES)
        for trial in failures:
            if trial.got.gradients.get("L") != 1.0 and not self._failure_with_a_seed(trial):
                subject.needs_seed = True  # so that the bugs behind this one can be found
                self.can_go_on = True
                return Fault(Cause.NO_SEED, trial, Stage.SLOPES)
        if len(failures) < len(simplest):
            self.can_go_on = True
            return None
        return self._why_all_fail(simplest, failures)

    def _keeps_nodes(self, operation: Operation) -> bool:
        """Whether a gradient is a node even where no rule reads a number: at L, or behind +."""
        run = self._subject.run(operation.spelling.first_case.alone(), backward=True)
        if "L" in run.node_gradients:
            return True
        return operation.spelling.symbol == "+" and run.node_gradients == ["a", "b"]

    def _seeds_every_node(self) -> Trial | None:
        """A chain in which a node is sent its share, and is then set to 1 or given 1 more."""
        for template in ("{0} * {1}", "{0} ** 3"):  # their slopes are not 1
            operation = self._operations[template]
            if not operation.works:
                continue
            chain = operation.spelling.first_case.followed_by(template)
            trial = first_failure(self._subject, [chain])
            if trial is None or trial.got.error:
                continue
            for before, after in gradient_changes(self._subject, chain):
                had_its_share = before not in (0.0, 1.0)
                if had_its_share and after in (1.0, before + 1.0):
                    return trial
        return None

    def _failure_with_a_seed(self, trial: Trial) -> Trial | None:
        """Try it again with L.grad = 1 set for it."""
        self._subject.needs_seed = True
        failure = first_failure(self._subject, [trial.expression])
        self._subject.needs_seed = False
        return failure

    def _why_all_fail(self, simplest: list[Operation], failures: list[Trial]) -> Fault | None:
        first, subject = failures[0], self._subject
        if all(isinstance(trial.got.error, NotImplementedError) for trial in failures):
            self.is_missing = True
            self.waits_for = number_meets_node(subject, first.expression)
            return None
        if first.got.error and len({trial.crash for trial in failures}) == 1:
            return Fault(cause_of(first, Cause.CRASH), first, Stage.SLOPES)
        if len(simplest) > 1 and all(each.passes_a_node for each in simplest):
            return Fault(Cause.NODE_FOR_SLOPE, first, Stage.SLOPES)
        if not first.got.error and not hasattr(subject.cls(2.0), subject.grad):
            subject.check_keeps_gradients(first.got)
        seeded = self._failure_with_a_seed(first)
        if seeded and seeded.got.gradients.get("L") not in (None, 1.0):
            return Fault(Cause.NO_SEED, first, Stage.SLOPES)  # backward() wrote over our 1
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
        dead_ends = [trial for trial in trials if trial]
        if dead_ends and len(dead_ends) == len(trials):
            return Fault(Cause.STOPS_SHORT, dead_ends[0], Stage.ORDER)
        return None

    @cached_property
    def builders(self) -> list[Operation]:
        """Those of * and + that are right anywhere in a chain. Larger graphs are built of them."""
        links = self._operations.links("{0} * {1}", "{0} + {1}")
        return [each for each in links if not each.wrong_upstream]

    @cached_property
    def identity(self) -> Fault | None:
        """Whether two nodes that hold the same number are taken for one."""
        if not self.builders:
            return None
        step, join = _step_and_join(self.builders)
        trial = first_failure(self._subject, expressions.with_equal_numbers(step, join))
        return Fault(Cause.IDENTITY, trial, Stage.ORDER) if trial else None

    def confuses_nodes_in(self, trial: Trial) -> bool:
        """Whether that fault is enough to explain why this trial failed."""
        return self.identity is not None and trial.has_equal_numbers

    @cached_property
    def order(self) -> Fault | None:
        """Whether a shared node takes its turn too early, or more than once."""
        if not self.builders:
            return None
        accumulating = [each for each in self.builders if not each.wrong_second_use]
        if not accumulating:
            return self._order_despite_overwriting()
        step, join = _step_and_join(accumulating)
        graphs = list(expressions.with_a_shared_node(step, join))
        if not any(each.wrong_same_input for each in accumulating):  # a tangle may hold u + u
            graphs += expressions.tangles(step, join)
        for graph in graphs:
            trial = first_failure(self._subject, [graph])
            if trial and not self.confuses_nodes_in(trial):
                return Fault(cause_of(trial, Cause.ORDER), trial, Stage.ORDER)
        return None

    @cached_property
    def leftovers(self) -> Fault | None:
        """Whether one backward pass leaves something behind that spoils the next."""
        if not self.builders:
            return None
        step, _ = _step_and_join(self.builders)
        trial = first_failure(self._subject, [expressions.repeated(step)])
        if trial is None or (trial.got.error and not trial.is_in_their_code):
            return None  # a gradient may be read-only, and reset in some other way
        return Fault(Cause.LEFTOVERS, trial, Stage.ORDER)

    def _order_despite_overwriting(self) -> Fault | None:
        """Whatever the shared node u ends up with, its input a should get that times the slope."""
        step, join = _step_and_join(self.builders)
        for graph in expressions.with_a_shared_node(step, join):
            trial = first_failure(self._subject, [graph])
            if trial and (shared := trial.got.gradients.get("u")):
                right = trial.right.gradients
                slope = (right["a"] or 0.0) / (right["u"] or 1.0)
                if not is_close(trial.got.gradients["a"], shared * slope):
                    return Fault(Cause.ORDER, trial, Stage.ORDER)
        return None


def _step_and_join(builders: list[Operation]) -> tuple[str, str]:
    """The templates of * and +, or the same one twice if only one is sound."""
    return builders[0].spelling.template, builders[-1].spelling.template
