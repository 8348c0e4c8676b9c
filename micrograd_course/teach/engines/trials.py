"""Trial: one expression, run on a student's engine and on ours."""

import math
import statistics
import traceback
from collections.abc import Iterable
from dataclasses import dataclass

from ...engine import Value
from ...text.notation import printable
from .expressions import Expression
from .subject import NoNode, Run, Subject


def is_close(got: float | None, right: float | None) -> bool:
    """Loosely enough for an engine in float32. A gradient that was never set is 0."""
    return math.isclose(got or 0.0, right or 0.0, rel_tol=1e-4, abs_tol=1e-6)


@dataclass
class Trial:
    subject: Subject
    expression: Expression
    backward: bool  # whether the backward pass was run too
    right: Run  # on our engine
    got: Run  # on the student's

    def __post_init__(self) -> None:
        # Written out now, as `subject.needs_seed` may change later.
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
    def stray_nodes(self) -> list[str]:
        """Those whose gradient is a node, in an engine whose gradients are plain numbers."""
        return [] if self.subject.keeps_nodes else self.got.node_gradients

    @property
    def failed(self) -> bool:
        return bool(self.got.error or self.wrong_values or self.wrong_leaves or self.stray_nodes)

    @property
    def passes_nothing(self) -> bool:
        """Whether each gradient that is wrong is 0."""
        wrong_gradients = [self.got.gradients[name] for name in self.wrong_leaves]
        return bool(wrong_gradients) and not any(wrong_gradients)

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
            most_repeated = statistics.mode(frames)
            return f"RecursionError in {most_repeated}"
        place = f" in {frames[-1]}" if frames else ""
        return f"{type(error).__name__}{place} ({printable(error, 200)})"


def first_failure(
    subject: Subject, expressions: Iterable[Expression], backward: bool = True
) -> Trial | None:
    """The first expression that the subject gets wrong, or None.

    One that is outside an operation's domain, or has an infinite slope, is left out.
    """
    ours = Subject(Value)
    for expression in expressions:
        right = ours.run(expression, backward=True)
        if right.error or not all(math.isfinite(x or 0.0) for x in right.gradients.values()):
            continue
        if not backward:
            right.gradients.clear()
        trial = Trial(subject, expression, backward, right, got=subject.run(expression, backward))
        if trial.failed:
            return trial
    return None
