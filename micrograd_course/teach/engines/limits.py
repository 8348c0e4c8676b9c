"""Two limits that an engine for learning may well have. They are notes, and not bugs."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from . import expressions
from .operations import Operations
from .subject import Subject
from .traversal import Traversal
from .trials import first_failure

SATURATING = ("{0}.tanh()", "{0}.sigmoid()")
DEEPEST = 3200  # operations in a chain; a notebook's limit on recursion is 3,000


class Probe(NamedTuple):
    tries: str  # in words, in case it never ends
    run: Callable[[], str | None]  # gives a note, if it finds the limit


def probes(operations: Operations, traversal: Traversal) -> Iterator[Probe]:
    subject = operations.subject
    for template in SATURATING:
        if operations[template].works:
            code = subject.spelled(template.format("a"))
            yield Probe(f"{code} far from 0", partial(_overflow, subject, template))
    if traversal.can_go_on and operations.join:
        length = min(sys.getrecursionlimit() + 100, DEEPEST)
        run = partial(_deep_recursion, subject, length, operations.join)
        yield Probe(f"a chain of {length:,} operations", run)


def _overflow(subject: Subject, template: str) -> str | None:
    far_out = [expressions.Case(template, (x,)).alone() for x in (400.0, 800.0, -800.0)]
    trial = first_failure(subject, far_out, backward=False)
    if trial is None:
        return None
    code = subject.spelled(template.format("a"))
    a, right = trial.right.values["a"], trial.right.values["L"]
    return (
        f"{code} overflows at a = {a:g}, where the right result is {right:g}. "
        "Training can reach such inputs."
    )


def _deep_recursion(subject: Subject, length: int, step: str) -> str | None:
    run = subject.run(expressions.chain(length, step), backward=True)
    if not isinstance(run.error, RecursionError):
        return None
    return (
        f"The backward pass recurses too deeply for a chain of {length:,} operations, "
        "such as a sum over that many rows."
    )
