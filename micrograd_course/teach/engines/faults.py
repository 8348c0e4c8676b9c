"""Fault: a trial that failed, with its likely cause. One that is a root cause becomes a Bug."""

from dataclasses import dataclass

from .advice import Cause
from .operations import Operation
from .report import Stage
from .subject import NoNode
from .trials import Trial


@dataclass(frozen=True)
class Fault:
    cause: Cause
    trial: Trial
    stage: Stage
    operation: Operation | None = None  # if it lies in one


def cause_of_crash(trial: Trial) -> Cause:
    if f"unhashable type: '{trial.subject.name}'" in trial.crash:
        return Cause.UNHASHABLE
    causes = {NoNode: Cause.NO_NODE, NameError: Cause.UNKNOWN_NAME, RecursionError: Cause.ENDLESS}
    return causes.get(type(trial.got.error), Cause.CRASH)
