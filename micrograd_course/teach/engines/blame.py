"""Blame: which operation's failures are its own, and which only show another's."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .advice import Cause
from .faults import Finding, cause_of_crash
from .operations import Operation
from .report import Stage
from .traversal import Traversal
from .trials import Trial

EVERYWHERE = (Cause.UPSTREAM, Cause.OVERWRITES, Cause.COUNTED_ONCE)  # may lie in shared code


def wrong_value(operation: Operation) -> Finding | None:
    trial, stage = operation.value, operation.spelling.stage
    if operation.is_missing or not trial:
        return None
    cause = Cause.REFLECTED if stage is Stage.REFLECTED else Cause.VALUE
    return Finding(cause_of_crash(trial) if trial.got.error else cause, trial, stage, operation)


def wrong_gradient(operation: Operation, traversal: Traversal) -> Finding | None:
    """The first thing that is wrong with the gradients of an operation whose value is right."""
    if not operation.works or operation.lacks_its_slope:
        return None
    for cause, trial in _gradient_trials(operation):
        if trial and not (traversal.identity and trial.has_equal_numbers):
            stage = operation.spelling.stage
            if stage is Stage.FORWARD:
                stage = Stage.ACCUMULATION if cause.kind == "accumulate" else Stage.SLOPES
            if trial.got.error:
                cause = cause_of_crash(trial)
            elif cause is Cause.SLOPE and stage is Stage.REFLECTED:
                cause = Cause.REFLECTED
            elif cause is Cause.SLOPE and trial.passes_nothing:
                cause = Cause.NO_SLOPE
            return Finding(cause, trial, stage, operation)
    return None


def _gradient_trials(operation: Operation) -> Iterator[tuple[Cause, Trial | None]]:
    """Each assumes that those before it have passed."""
    yield Cause.SLOPE, operation.slope
    yield Cause.DEAD_END, operation.dead_end
    yield Cause.UPSTREAM, operation.upstream
    yield Cause.OVERWRITES, operation.second_use
    yield Cause.COUNTED_ONCE, operation.same_input


def is_its_own(finding: Finding, traversal: Traversal) -> bool:
    """Whether neither the traversal nor an operation that this one is built from explains it."""
    operation, trial = finding.operation, finding.trial
    assert operation
    if any(wrong_value(other) for other in operation.rests_on):
        return False
    if not trial.backward:
        return True
    if traversal.stops_short and (trial.passes_nothing or finding.cause is not Cause.SLOPE):
        return False
    if operation.calls and (traversal.stops_short or traversal.order or traversal.identity):
        return False  # it is a graph of several nodes
    return not any(wrong_gradient(other, traversal) for other in operation.rests_on)


def merged(findings: list[Finding], operations: list[Operation]) -> list[Finding]:
    """One finding for a fault that every operation has, and one for an error that several raise."""
    for cause in EVERYWHERE:
        alike = [finding for finding in findings if finding.cause is cause]
        symbols = {finding.operation.spelling.symbol for finding in alike if finding.operation}
        is_spared = any(_is_spared(operation, cause) for operation in operations)
        if len(symbols) > 1 and not is_spared:
            rest = [finding for finding in findings if finding.cause is not cause]
            findings = [*rest, replace(alike[0], operation=None)]
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        symbol = finding.operation.spelling.symbol if finding.operation else ""
        key = (
            finding.trial.crash if finding.trial.is_in_their_code else (finding.cause.kind, symbol)
        )
        groups.setdefault(key, []).append(finding)
    return [_where_it_lies(group) for group in groups.values()]


def _where_it_lies(alike: list[Finding]) -> Finding:
    """An error that several operations raise lies in the one that it names, or else in none."""
    placed = [(x, x.operation.spelling) for x in alike if x.operation]
    if len({spelling.symbol for _, spelling in placed}) <= 1:
        return alike[0]
    for finding, spelling in placed:
        if re.search(rf"\.{spelling.method}\b", finding.trial.crash):
            return finding
    return replace(alike[0], operation=None)


def _is_spared(operation: Operation, cause: Cause) -> bool:
    """Whether an operation with a rule of its own could have had this fault, and does not."""
    spelling = operation.spelling
    if not operation.works or operation.calls or spelling.extends or operation.lacks_its_slope:
        return False
    if cause is Cause.COUNTED_ONCE and not spelling.takes_two_values:
        return False
    for tried, trial in _gradient_trials(operation):
        if trial or tried is cause:
            return not trial
    return False
