"""Operation: what trials show about one spelling of one operation, before anything is blamed."""

from __future__ import annotations

from functools import cached_property

from .spellings import Spelling, spellings
from .subject import NoNode, Subject
from .trials import Trial, first_failure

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
        return [self[each] for each in templates if self[each].works and not self[each].wrong_slope]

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
        return _first_template(self.links("{0} + {1}", "{0} * {1}"))

    @cached_property
    def outer(self) -> str | None:
        """An operation whose slope is not 1."""
        return _first_template(
            self.links("{0} * {1}", "{0} ** 3", "{0} / {1}", "{0}.exp()", "-{0}")
        )


def _first_template(operations: list[Operation]) -> str | None:
    return operations[0].spelling.template if operations else None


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
        return first_failure(self._subject, (case.alone() for case in self.spelling.cases))

    @cached_property
    def dead_end(self) -> Trial | None:
        for inner in self._others.inners:
            trial = first_failure(self._subject, self.spelling.cases[0].over(inner))
            if trial and trial.passes_nothing:
                return trial
        return None

    @cached_property
    def wrong_upstream(self) -> Trial | None:
        outer = self._others.outer
        cases = self.spelling.cases[:4] if outer else ()
        return first_failure(self._subject, (case.under(outer or "") for case in cases))

    @cached_property
    def wrong_second_use(self) -> Trial | None:
        join = self._others.join
        return first_failure(self._subject, self.spelling.cases[0].twice(join)) if join else None

    @cached_property
    def wrong_same_input(self) -> Trial | None:
        if not self.spelling.takes_two_values:
            return None
        return first_failure(self._subject, [self.spelling.cases[0].on_itself()])

    @cached_property
    def calls(self) -> list[Operation]:
        """The other operations that the student built this one from."""
        operations = self._others.all
        with self._subject.watching({each.spelling.method for each in operations}) as calls:
            self._subject.run(self.spelling.cases[0].alone(), backward=False)
        others = [each for each in operations if each is not self]
        return [x for x in others if (x.spelling.method, x.spelling.takes_two_values) in calls]

    @property
    def rests_on(self) -> list[Operation]:
        """Those whose faults would show here too. Of two that call each other, the first."""
        plainer = [self._others[self.spelling.extends.template]] if self.spelling.extends else []
        if self.spelling.method.startswith("__r") and self.spelling.symbol in ("-", "/", "**"):
            plainer = []  # it may be written from scratch, and have a fault of its own
        order = self._others.all.index
        called = [x for x in self.calls if x.spelling.extends != self.spelling]
        return plainer + [x for x in called if self not in x.calls or order(x) < order(self)]

    @cached_property
    def is_missing(self) -> bool:
        """Whether it is not written yet, or needs something that is not."""
        subject, spelling = self._subject, self.spelling
        if getattr(subject.cls, subject.method(spelling.method), None) is None:
            return True
        error = self.wrong_value.got.error if self.wrong_value else None
        if isinstance(error, NotImplementedError):
            return True
        if self.wrong_value and self.wrong_value.expression != spelling.cases[0].alone():
            return False  # it works for some numbers
        if spelling.extends and spelling.takes_two_values:  # a ** b, which few engines offer
            return _is_refusal(error) or isinstance(error, ValueError | NoNode)
        if not self.wrong_value or not _is_refusal(error):
            return False
        is_declined = isinstance(error, TypeError) and not self.wrong_value.is_in_their_code
        needed = [x for x in self.rests_on if x.spelling.symbol != spelling.symbol]
        return is_declined or bool(spelling.extends) or any(x.is_missing for x in needed)

    @property
    def works(self) -> bool:
        """Whether its forward pass is right."""
        return not self.is_missing and not self.wrong_value

    @property
    def lacks_its_slope(self) -> bool:
        """Whether its backward rule says that it is not written yet."""
        trial = self.wrong_slope if self.works else None
        return trial is not None and isinstance(trial.got.error, NotImplementedError)


def _is_refusal(error: Exception | None) -> bool:
    """Whether it may only mean that an operand of this type is not provided for."""
    if isinstance(error, AttributeError):
        return isinstance(error.obj, int | float) or error.name in _METHODS
    return isinstance(error, AssertionError | TypeError)


_METHODS = {spelling.method for spelling in spellings()}
