"""Worksheet: a hand calculation of both passes, solved or blank."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import losses
from ..checks import as_list, checked_array, setting, whole_number
from ..engine import Value
from ..nn import MLP
from ..record import Record
from ..text.document import Block, Document, Heading
from ..text.equations import Question
from . import printing
from .marker import mark
from .marking import Marks
from .problems.convention import NOTATIONS
from .problems.graph import GraphProblem
from .problems.line import Line, Problem
from .problems.network import LOSSES, NetworkProblem
from .problems.plain import check_plain
from .rounding import all_whole

ROUNDING = "Round to three significant digits or more. Write 0 only for what is exactly 0."


class Worksheet(Document):
    """A network's calculation for one input and target. Its numbers come from the engine.

    >>> from micrograd_course import lecture
    >>> sheet = Worksheet(lecture.worked_example().model, x=[1, 2], y=1)
    >>> sheet.answers["dW1"].tolist()
    [[0.0, 0.0], [8.0, 16.0]]
    >>> sheet.check({"z1": [-1, 2], "h1": "[0; 2]"}).errors
    ['z1']
    """

    solved, formulas = True, True  # until `blank` makes a copy with its own

    def __init__(
        self,
        model: MLP,
        x: Any,
        y: Any,
        loss: Callable[..., Value] | str = losses.squared_error,
        title: str = "",
        *,
        lr: float | None = None,
        notation: str = "lecture",
    ) -> None:
        """`loss` is one of `losses` or its name. `lr` adds an update, and the loss after it."""
        if not isinstance(model, MLP):
            raise TypeError(
                f"Worksheet needs an nn.MLP but got {type(model).__name__}. For any other graph, "
                "use Worksheet.of(loss)."
            )
        if notation not in NOTATIONS:
            raise ValueError(f"notation is one of {', '.join(NOTATIONS)}; not {notation!r}.")
        self.model, self.x, self.y = model, x, y
        x, y = checked_array(as_list(x), "x").ravel(), checked_array(as_list(y), "y").ravel()
        rate = None if lr is None else setting(lr, "lr")
        with np.errstate(all="ignore"):
            self._set(NetworkProblem.run(model, x, y, _name_of(loss), notation, rate))
        check_plain(model, x)
        widths = [len(x), *(len(layer.neurons) for layer in model.layers)]
        self.title = title or f"Backpropagation through a {'-'.join(map(str, widths))} network"

    @classmethod
    def of(cls, loss: Value, title: str = "") -> Self:
        """A sheet for any graph. A node's name is its value's line, and "d" + name its gradient's.

        >>> a = Value(3, label="a")
        >>> Worksheet.of(a * (a + 1)).answers
        {'v1': 4.0, 'L': 12.0, 'dv1': 3.0, 'da': 7.0}
        """
        sheet = cls.__new__(cls)
        sheet._set(GraphProblem(Record(loss, "Worksheet.of")))
        sheet.title = title or "Backpropagation through a graph"
        return sheet

    def _set(self, problem: Problem) -> None:
        for name, numbers in problem.numbers.items():
            if not np.isfinite(numbers).all():
                raise ValueError(
                    f"On this sheet {name} is not finite, so nobody could work it out."
                )
        self._problem = problem

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_numbers" in state:  # stored by 0.1.0
            loss = "cross_entropy" if state.pop("softmax") else "squared_error"
            numbers = state.pop("_numbers")
            state["_problem"] = NetworkProblem(state["model"], loss, "lecture", numbers)
        vars(self).update(state)

    @property
    def _lines(self) -> list[Line]:
        return [line for lines in self._problem.sections().values() for line in lines]

    @property
    def answers(self) -> dict[str, Any]:
        """Each line's result, in order. L, a lone output and a node are floats, the rest arrays."""
        return {line.name: self._problem.answer(line.name) for line in self._lines}

    @property
    def graph(self) -> Record | None:
        """The graph to draw, on a sheet that `of` made."""
        return self._problem.record if isinstance(self._problem, GraphProblem) else None

    def line_name(self, node: Value) -> str:
        """What the sheet calls a node of its `graph`."""
        assert isinstance(self._problem, GraphProblem)
        return self._problem.name[node]

    def check(self, answers: Mapping[str, Any], digits: int = 1) -> Marks:
        """Mark a hand calculation. Each line is judged against the student's own earlier lines.

        Every number must be right to `digits` significant digits, and to two if it is 1 or more.
        `answers` may be the row that the sheet's page saves, with its id.
        """
        return mark(self._lines, self._problem.numbers, answers, whole_number(digits, "digits"))

    def blank(self, formulas: bool = True) -> Self:
        """The same sheet with the results left to fill in, and perhaps the formulas to recall."""
        return self._with(solved=False, formulas=formulas)

    def solution(self) -> Self:
        """The same sheet, worked."""
        return self._with(solved=True, formulas=True)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """As .html, a page to fill in or print; or as .tex, .md or .txt."""
        printing.save(self, path)
        return Path(path)

    def _with(self, solved: bool, formulas: bool) -> Self:
        sheet = copy.copy(self)
        sheet.solved, sheet.formulas = solved, formulas
        return sheet

    def blocks(self) -> Iterator[Block]:
        problem = self._problem
        yield Heading(self.title)
        yield from problem.givens(self.solved, self.formulas)
        if not self.solved and not all_whole(problem.numbers):
            yield ROUNDING
        for heading, lines in problem.sections().items():
            yield Heading(heading)
            yield from problem.worked(lines) if self.solved else map(self._question, lines)

    def _question(self, line: Line) -> Question:
        formula = [line.formula] if self.formulas or line.states_the_problem else []
        sides = [line.symbol, *formula, self._problem.gaps(line.name)]
        shape = np.shape(self._problem.answer(line.name))
        return Question(sides, f"({line.name})", line.name, shape)


def _name_of(loss: object) -> str:
    for name in LOSSES:
        if loss in (name, getattr(losses, name)):
            return name
    raise ValueError(
        f"A Worksheet's loss is losses.{' or '.join(LOSSES)}. For others, use Worksheet.of(loss)."
    )
