"""Trial: one expression, run on a student's engine and on ours."""

import math
import traceback
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ...engine import Value
from ...text.notation import printable
from .expressions import Expression
from .report import Bug, Node
from .subject import NoNode, Run, Subject


def is_close(got: float | None, right: float | None) -> bool:
    """Loosely enough for an engine in float32. A gradient that was never set is 0."""
    return math.isclose(got or 0.0, right or 0.0, rel_tol=1e-4, abs_tol=1e-6)


@dataclass
class Trial:
    subject: Subject
    expression: Expression
    backward: bool
    right: Run
    got: Run

    def __post_init__(self) -> None:
        self.program = self.subject.program(self.expression, self.backward)

    @property
    def wrong_values(self) -> list[str]:
        right, got = self.right.values, self.got.values
        names = [name for name in self.expression.names if name in got]
        return [name for name in names if not is_close(got[name], right[name])]

    @property
    def wrong_leaves(self) -> list[str]:
        """Those with a wrong gradient. An engine need not keep the gradients of other nodes."""
        right, got = self.right.gradients, self.got.gradients
        leaves = [name for name in self.expression.leaves if name in got]
        return [name for name in leaves if not is_close(got[name], right[name])]

    @property
    def failed(self) -> bool:
        return bool(self.got.error or self.wrong_values or self.wrong_leaves)

    @property
    def passes_nothing(self) -> bool:
        """Whether each gradient that is wrong is 0."""
        return bool(self.wrong_leaves) and not any(map(self.got.gradients.get, self.wrong_leaves))

    @property
    def has_equal_numbers(self) -> bool:
        return len(set(self.right.values.values())) < len(self.right.values)

    @property
    def _their_frames(self) -> list[str]:
        """The places in the student's code that the error came through."""
        error = self.got.error
        return [
            f"{frame.f_code.co_qualname}, line {line}"
            for frame, line in traceback.walk_tb(error.__traceback__ if error else None)
            if frame.f_globals.get("__name__") != Subject.__module__
        ]

    @property
    def is_in_their_code(self) -> bool:
        return bool(self._their_frames)

    @property
    def crash(self) -> str:
        """What went wrong, and where."""
        error, frames = self.got.error, self._their_frames
        if error is None or isinstance(error, NoNode):
            return str(error or "")
        if isinstance(error, RecursionError):
            return f"RecursionError in {Counter(frames).most_common(1)[0][0]}"
        place = f" in {frames[-1]}" if frames else ""
        return f"{type(error).__name__}{place} ({printable(error, 200)})"

    def as_bug(self, kind: str, operation: str, stage: str, sentence: str, hint: str) -> Bug:
        names, got = self.expression.names, self.got
        unfinished = [name for name in self.expression.steps if name not in got.values]
        if wrong := self.wrong_values or unfinished:
            name, attribute = wrong[0], self.subject.data
            expected, found = self.right.values[name], got.values.get(name)
        else:
            name, attribute = self._first_wrong_gradient(kind), self.subject.grad
            expected, found = self.right.gradients[name] or 0.0, got.gradients.get(name)
        asked = f"{name}.{attribute}"
        return Bug(
            kind,
            operation,
            str(stage),
            sentence,
            hint,
            code="\n".join([*self.program, f"print({asked})"]),
            asked=asked,
            expected=expected,
            got=self.crash or ("None" if found is None else found),
            nodes=tuple(map(self._node, names)),
            first_wrong=names.index(name),
        )

    def _first_wrong_gradient(self, kind: str) -> str:
        """Going backward. At an inner node, 0 may only mean that its gradient was not kept."""
        right, got = self.right.gradients, self.got.gradients
        for name in reversed(self.expression.steps):
            if (got.get(name) or kind == "seed") and not is_close(got.get(name), right[name]):
                return name
        return (self.wrong_leaves or self.expression.names)[0]

    def _node(self, name: str) -> Node:
        expression, got = self.expression, self.got
        return Node(
            name,
            self.subject.spelled(expression.steps.get(name, "")),
            tuple(map(expression.names.index, expression.inputs(name))),
            self.right.values[name],
            self.right.gradients.get(name),
            got.values.get(name, expression.leaves.get(name)),
            got.gradients.get(name),
        )


def first_failure(
    subject: Subject, expressions: Iterable[Expression], backward: bool = True
) -> Trial | None:
    """An expression outside an operation's domain, or with an infinite slope, is left out."""
    ours = Subject(Value)
    for expression in expressions:
        right = ours.run(expression, backward=True)
        if right.error or not all(math.isfinite(x or 0.0) for x in right.gradients.values()):
            continue
        if not backward:
            right.gradients.clear()
        trial = Trial(subject, expression, backward, right, subject.run(expression, backward))
        if trial.failed:
            return trial
    return None
