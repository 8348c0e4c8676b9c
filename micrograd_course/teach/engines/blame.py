"""Blame: which operation's failures are its own, and which only show another's."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .advice import Cause
from .faults import Fault, cause_of
from .operations import Operation
from .report import Stage
from .traversal import Traversal
from .trials import Trial

EVERYWHERE = (Cause.UPSTREAM, Cause.OVERWRITES, Cause.COUNTED_ONCE)  # may lie in shared code


def value_fault(operation: Operation) -> Fault | None:
    trial, stage = operation.wrong_value, operation.spelling.stage
    if operation.is_missing or not trial:
        return None
    cause = Cause.REFLECTED if stage is Stage.REFLECTED else Cause.VALUE
    if any(name in trial.expression.leaves for name in trial.wrong_values):
        cause = Cause.CHANGES_INPUT
    return Fault(cause_of(trial, cause), trial, stage, operation)


def gradient_fault(operation: Operation, traversal: Traversal) -> Fault | None:
    """The first thing that is wrong with the gradients of an operation whose value is right."""
    if not operation.works or operation.lacks_its_slope:
        return None
    for cause, trial in _gradient_trials(operation):
        if trial is None or traversal.confuses_nodes_in(trial):
            continue
        stage = operation.spelling.stage
        if stage is Stage.FORWARD:  # whose gradients are the work of two later stages
            stage = Stage.ACCUMULATION if cause.kind == "accumulate" else Stage.SLOPES
        if operation.passes_a_node:
            return Fault(Cause.NODE_FOR_SLOPE, trial, stage, operation)
        if cause is Cause.SLOPE and stage is Stage.REFLECTED:
            cause = Cause.REFLECTED
        elif cause is Cause.SLOPE and trial.passes_nothing:
            cause = Cause.NO_SLOPE
        return Fault(cause_of(trial, cause), trial, stage, operation)
    return None


def _gradient_trials(operation: Operation) -> Iterator[tuple[Cause, Trial | None]]:
    """Each assumes that those before it have passed."""
    yield Cause.SLOPE, operation.wrong_slope
    yield Cause.DEAD_END, operation.dead_end
    yield Cause.UPSTREAM, operation.wrong_upstream
    yield Cause.OVERWRITES, operation.wrong_second_use
    yield Cause.COUNTED_ONCE, operation.wrong_same_input


def is_its_own(fault: Fault, traversal: Traversal) -> bool:
    """Whether neither the traversal nor an operation that this one is built from explains it."""
    operation, trial = fault.operation, fault.trial
    if operation is None:
        return True  # it is the traversal's
    if any(value_fault(other) for other in operation.rests_on):
        return False
    if not trial.backward:
        return True
    if traversal.stops_short and (trial.passes_nothing or fault.cause is not Cause.SLOPE):
        return False
    if operation.calls and (traversal.stops_short or traversal.order or traversal.identity):
        return False  # built from others, it is a graph that a faulty traversal can get wrong
    return not any(gradient_fault(other, traversal) for other in operation.rests_on)


def merged(faults: list[Fault], operations: list[Operation]) -> list[Fault]:
    """One fault for a mistake that every operation has, and one for an error that several raise."""
    for cause in EVERYWHERE:
        alike = [fault for fault in faults if fault.cause is cause]
        is_spared = any(_is_spared(operation, cause) for operation in operations)
        if _in_several_operations(alike) and not is_spared:
            rest = [fault for fault in faults if fault.cause is not cause]
            faults = [*rest, replace(alike[0], operation=None)]
    groups: dict[str, list[Fault]] = {}
    for fault in faults:
        if fault.trial.is_in_their_code and fault.cause is not Cause.NODE_FOR_SLOPE:
            sign = fault.trial.crash  # the same error, at the same line
        else:
            sign = f"{fault.cause.kind} in {fault.symbol}"
        groups.setdefault(sign, []).append(fault)
    return [_where_it_lies(group) for group in groups.values()]


def _in_several_operations(faults: list[Fault]) -> bool:
    return len({fault.symbol for fault in faults if fault.operation}) > 1


def _where_it_lies(alike: list[Fault]) -> Fault:
    """An error that several operations raise lies in the one that it names, or else in none."""
    if not _in_several_operations(alike):
        return alike[0]
    for fault in alike:
        operation = fault.operation
        if operation and re.search(rf"\.{operation.spelling.method}\b", fault.trial.crash):
            return fault
    return replace(alike[0], operation=None)


def _is_spared(operation: Operation, cause: Cause) -> bool:
    """Whether an operation with a rule of its own could have had this fault, and does not."""
    spelling = operation.spelling
    if not operation.works or operation.calls or spelling.extends or operation.lacks_its_slope:
        return False
    if cause is Cause.COUNTED_ONCE and not spelling.takes_two_values:
        return False
    for tried, trial in _gradient_trials(operation):
        if trial:
            return False  # it has this fault, or an earlier one that would hide it
        if tried is cause:
            return True
    return False
