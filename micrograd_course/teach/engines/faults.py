"""Fault: a trial that failed, with its likely cause. One that is a root cause becomes a Bug."""

from dataclasses import dataclass

from .advice import Cause
from .operations import Operation
from .report import Bug, Node, Stage
from .subject import NoNode
from .trials import Trial, is_close


@dataclass(frozen=True)
class Fault:
    cause: Cause
    trial: Trial
    stage: Stage
    operation: Operation | None = None  # if it lies in one

    @property
    def symbol(self) -> str:
        return self.operation.spelling.symbol if self.operation else ""

    def as_bug(self) -> Bug:
        trial = self.trial
        right, got, names = trial.right, trial.got, trial.expression.names
        not_reached = [name for name in trial.expression.steps if name not in got.values]
        if wrong := trial.wrong_values or not_reached:
            name, attribute = wrong[0], trial.subject.data
            expected, found = right.values[name], got.values.get(name)
        else:
            name, attribute = self._first_wrong_gradient(), trial.subject.grad
            expected, found = right.gradients[name] or 0.0, got.gradients.get(name)
        asked = f"{name}.{attribute}"
        return Bug(
            kind=self.cause.kind,
            operation=self.symbol,
            stage=self.stage.value,
            sentence=self.cause.sentence.format(self._culprit()),
            hint=self.cause.hint,
            code="\n".join([*trial.program, f"print({asked})"]),
            asked=asked,
            expected=expected,
            got=self._got(name, found),
            nodes=tuple(_node(trial, each) for each in names),
            first_wrong=names.index(name),
        )

    def _got(self, name: str, found: float | None) -> float | str:
        trial = self.trial
        if trial.crash or found is None:
            return trial.crash or "None"
        if name in trial.stray_nodes:
            return f"a {trial.subject.name} that holds {found:g}"
        return found

    def _culprit(self) -> str:
        if self.operation:
            return self.trial.subject.spelled(self.operation.spelling.first_case.code("a", "b"))
        if self.cause.kind == "crash" and self.trial.backward:
            return "The backward pass"
        return "Every operation"

    def _first_wrong_gradient(self) -> str:
        """Going backward. At an inner node, 0 may only mean that its gradient was not kept."""
        trial = self.trial
        for name in reversed(trial.expression.steps):
            got = trial.got.gradients.get(name)
            is_telling = got or self.cause.kind == "seed"
            if is_telling and not is_close(got, trial.right.gradients[name]):
                return name
        return (trial.stray_nodes or trial.wrong_leaves or trial.expression.names)[0]


def _node(trial: Trial, name: str) -> Node:
    expression = trial.expression
    return Node(
        name,
        formula=trial.subject.spelled(expression.steps.get(name, "")),
        inputs=tuple(expression.names.index(each) for each in expression.inputs(name)),
        value=trial.right.values[name],
        gradient=trial.right.gradients.get(name),
        their_value=trial.got.values.get(name, expression.leaves.get(name)),
        their_gradient=trial.got.gradients.get(name),
    )


def cause_of(trial: Trial, if_no_crash: Cause) -> Cause:
    if trial.got.error is None:
        return if_no_crash
    if f"unhashable type: '{trial.subject.name}'" in trial.crash:
        return Cause.UNHASHABLE
    is_past_forward = trial.expression.names[-1] in trial.got.values
    if isinstance(trial.got.error, RecursionError) and trial.backward and is_past_forward:
        return Cause.ENDLESS_BACKWARD
    causes = {NoNode: Cause.NO_NODE, NameError: Cause.UNKNOWN_NAME, RecursionError: Cause.ENDLESS}
    return causes.get(type(trial.got.error), Cause.CRASH)
