"""Operation: what trials show about one spelling of one operation, before anything is blamed."""

from __future__ import annotations

from functools import cached_property

from .report import Stage
from .spellings import Spelling, spellings
from .subject import NoNode, Subject
from .trials import Trial, first_failure
from .watching import METHODS, Call, calls_in, number_meets_node

SIMPLEST = ("{0} + {1}", "{0} * {1}", "{0} ** 3", "{0} - {1}")


class Operations:
    """All of an engine's operations, and the sound ones that can help to try the rest."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.all = [Operation(spelling, self) for spelling in spellings()]
        self._by_template = {each.spelling.template: each for each in self.all}

    def __getitem__(self, template: str) -> Operation:
        return self._by_template[template]

    def sound(self, *templates: str) -> list[Operation]:
        """Those of these that give the right value and slopes when they come last."""
        chosen = [self[template] for template in templates]
        return [each for each in chosen if each.works and not each.wrong_slope]

    def links(self, *templates: str) -> list[Operation]:
        """Those that also let the backward pass go on to what came before them."""
        return [each for each in self.sound(*templates) if not each.dead_end]

    @cached_property
    def inners(self) -> list[str]:
        """Two operations to come before another: a fault may not show behind its own kind."""
        return [each.spelling.template for each in self.sound(*SIMPLEST)[:2]]

    @cached_property
    def join(self) -> str | None:
        """An operation to bring two routes together."""
        return self._first_link("{0} + {1}", "{0} * {1}")

    @cached_property
    def outer(self) -> str | None:
        """An operation whose slope is not 1."""
        return self._first_link("{0} * {1}", "{0} ** 3", "{0} / {1}", "{0}.exp()", "-{0}")

    def _first_link(self, *templates: str) -> str | None:
        """The later ones are not run, as they may belong to a later stage."""
        return next((template for template in templates if self.links(template)), None)


class Operation:
    """Each trial below is the first that failed, or None. It is run when it is first asked for."""

    def __init__(self, spelling: Spelling, others: Operations) -> None:
        self.spelling, self._others, self._subject = spelling, others, others.subject

    @cached_property
    def wrong_value(self) -> Trial | None:
        expressions = (case.alone() for case in self.spelling.cases)
        return first_failure(self._subject, expressions, backward=False)

    @cached_property
    def wrong_slope(self) -> Trial | None:
        """On its own, where the gradients of its inputs are its local derivatives."""
        return first_failure(self._subject, (case.alone() for case in self.spelling.cases))

    @cached_property
    def dead_end(self) -> Trial | None:
        """After another operation: does any gradient get back through that one?"""
        for inner in self._others.inners:
            trial = first_failure(self._subject, self.spelling.first_case.preceded_by(inner))
            if trial and trial.passes_nothing:
                return trial
        return None

    @cached_property
    def wrong_upstream(self) -> Trial | None:
        """Before another operation, where the chain rule's second factor is not 1."""
        outer = self._others.outer
        if outer is None:
            return None
        cases = self.spelling.cases[:4]  # enough to get past a point where the slope is 0
        return first_failure(self._subject, (case.followed_by(outer) for case in cases))

    @cached_property
    def wrong_second_use(self) -> Trial | None:
        """Used twice on one input, as in a * b + a * k."""
        join = self._others.join
        return first_failure(self._subject, self.spelling.first_case.twice(join)) if join else None

    @cached_property
    def wrong_same_input(self) -> Trial | None:
        """With one node on both sides, as in a * a."""
        if not self.spelling.takes_two_values:
            return None
        return first_failure(self._subject, [self.spelling.first_case.on_itself()])

    @cached_property
    def calls(self) -> list[Operation]:
        """The other operations that the student built this one from."""
        calls = calls_in(self._subject, self.spelling.first_case.alone(), backward=False)
        return [
            other
            for other in self._others.all
            if other is not self
            and Call(other.spelling.method, other.spelling.takes_two_values) in calls
        ]

    @property
    def rests_on(self) -> list[Operation]:
        """Those whose faults would show here too."""
        spelling, order = self.spelling, self._others.all
        bases = []
        # 2 - a is no a - b with its sides swapped. It has a formula, and faults, of its own.
        has_own_formula = spelling.stage is Stage.REFLECTED and spelling.symbol in ("-", "/", "**")
        if spelling.extends and not has_own_formula:
            bases.append(self._others[spelling.extends.template])
        for other in self.calls:
            if other.spelling.extends == spelling:
                continue  # it rests on this one
            if self in other.calls and order.index(self) < order.index(other):
                continue  # of two that call each other, the later rests on the earlier
            bases.append(other)
        return bases

    @cached_property
    def is_missing(self) -> bool:
        """Whether it is not written yet, or needs something that is not."""
        subject, spelling = self._subject, self.spelling
        if getattr(subject.cls, subject.method(spelling.method), None) is None:
            return True
        trial = self.wrong_value
        if trial is None:
            return False
        error = trial.got.error
        if isinstance(error, NotImplementedError):
            return True
        if trial.expression != spelling.first_case.alone():
            return False  # it works for some numbers
        if spelling.extends and spelling.takes_two_values:  # a ** b, which few engines offer
            return _is_refusal(error) or isinstance(error, ValueError | NoNode)
        if not _is_refusal(error):
            return False
        if spelling.extends:
            return True  # a + b may be written, but not yet for a plain number
        if isinstance(error, TypeError) and not trial.is_in_their_code:
            return True  # Python's own complaint, as when a method returns NotImplemented
        needed = [other for other in self.rests_on if other.spelling.symbol != spelling.symbol]
        return any(other.is_missing for other in needed)

    @property
    def is_written(self) -> bool:
        """Whether the student has tried to provide it, even if it does not work yet."""
        subject, spelling = self._subject, self.spelling
        if getattr(subject.cls, subject.method(spelling.method), None) is None:
            return False
        if not self.is_missing:
            return True
        if spelling.extends and spelling.takes_two_values:  # a ** b: the method is for a ** 3
            return False
        if any(other.is_missing for other in self.calls):
            return True
        error = self.wrong_value.got.error if self.wrong_value else None
        return not isinstance(error, NotImplementedError)

    @property
    def works(self) -> bool:
        """Whether its forward pass is right."""
        return not self.is_missing and not self.wrong_value

    @property
    def lacks_its_slope(self) -> bool:
        """Whether its backward rule says that it is not written yet."""
        trial = self.wrong_slope if self.works else None
        if trial is None or self.passes_a_node:
            return False
        return isinstance(trial.got.error, NotImplementedError)

    @cached_property
    def passes_a_node(self) -> bool:
        """Whether its backward rule makes a node, in an engine whose gradients are numbers."""
        trial = self.wrong_slope
        if trial is None or self._subject.keeps_nodes:
            return False
        if isinstance(trial.got.error, NotImplementedError | TypeError):  # no __radd__, perhaps
            return number_meets_node(self._subject, trial.expression) is not None
        return bool(trial.stray_nodes)


def _is_refusal(error: Exception | None) -> bool:
    """Whether it may only mean that an operand of this type is not provided for."""
    if isinstance(error, AttributeError):
        return isinstance(error.obj, int | float) or error.name in METHODS
    return isinstance(error, AssertionError | TypeError)
