"""Watch what a student's class does during a run, where its results alone cannot tell."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .expressions import Expression
from .spellings import spellings
from .subject import Subject

METHODS = {spelling.method for spelling in spellings()}


class Call(NamedTuple):
    method: str  # by our name for it
    takes_two_values: bool  # as in a * b, but not in a * 2


def calls_in(subject: Subject, expression: Expression, backward: bool) -> list[Call]:
    """Each call of an operation's method, written or not."""
    calls: list[Call] = []

    def watched(ours: str) -> Callable[..., Any]:
        method = getattr(subject.cls, subject.method(ours), None)

        def note_and_call(node: Any, *others: Any, **options: Any) -> Any:
            takes_two_values = len(others) > 0 and isinstance(others[0], subject.cls)
            calls.append(Call(ours, takes_two_values))
            if method is None:
                raise NotImplementedError(ours)
            return method(node, *others, **options)

        return note_and_call

    with _replaced(subject.cls, {subject.method(ours): watched(ours) for ours in METHODS}):
        subject.run(expression, backward)
    return calls


def number_meets_node(subject: Subject, expression: Expression) -> Call | None:
    """The reflected operator that the backward pass calls last, as when it adds a node to 0.0."""
    forward = calls_in(subject, expression, backward=False)
    backward = calls_in(subject, expression, backward=True)[len(forward) :]
    reflected = [call for call in backward if call.method.startswith("__r")]
    return reflected[-1] if reflected else None


def gradient_changes(subject: Subject, expression: Expression) -> list[tuple[float, float]]:
    """Each time that a node's gradient is set: what it was before, and what it is after."""
    changes = []
    set_attribute: Callable[..., None] = subject.cls.__setattr__

    def set_and_note(node: Any, name: str, content: Any) -> None:
        if name != subject.grad:
            return set_attribute(node, name, content)
        before = subject.gradient(node) or 0.0
        set_attribute(node, name, content)
        changes.append((before, subject.gradient(node) or 0.0))

    with _replaced(subject.cls, {"__setattr__": set_and_note}):
        subject.run(expression, backward=True)
    return changes


@contextlib.contextmanager
def _replaced(cls: type, methods: dict[str, Callable[..., Any]]) -> Iterator[None]:
    """Give the class these methods for a while. Then put it back as it was."""
    with contextlib.ExitStack() as restore:
        for name, method in methods.items():
            if name in vars(cls):
                restore.callback(setattr, cls, name, vars(cls)[name])
            else:
                restore.callback(delattr, cls, name)
            setattr(cls, name, method)
        yield
