"""Worksheet: both passes through an MLP in the lecture's matrix notation, solved or blank."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from .. import losses
from ..checks import as_list, checked_array
from ..engine import Value
from ..nested import Array, values
from ..nn import MLP
from ..record import Record
from ..text.document import Block, Document, Equation, Heading, beside, equal
from ..text.notation import MOST_TERMS
from ..text.styles import LATEX, Style
from .lines import Line, lines_of
from .marking import Marks, mark


class Worksheet(Document):
    """A hand calculation for one input and target. Its numbers come from the engine.

    >>> from micrograd_course import lecture
    >>> sheet = Worksheet(lecture.worked_example().model, x=[1, 2], y=1)
    >>> sheet.answers["dW1"].tolist()
    [[0.0, 0.0], [8.0, 16.0]]
    >>> sheet.check({"z1": [-1, 2], "h1": [0, 2]}).errors
    ['z1']
    """

    markdown_style = LATEX  # for the matrices

    def __init__(
        self,
        model: MLP,
        x: Any,
        y: Any,
        loss: Callable[..., Value] | str = losses.squared_error,
        title: str = "",
    ) -> None:
        """`loss` is losses.squared_error or losses.cross_entropy, or the name of either."""
        if not isinstance(model, MLP):
            raise TypeError(f"Worksheet needs an nn.MLP but got {type(model).__name__}.")
        self.softmax = loss in (losses.cross_entropy, "cross_entropy")
        if not self.softmax and loss not in (losses.squared_error, "squared_error"):
            raise ValueError("A Worksheet's loss is losses.squared_error or losses.cross_entropy.")
        self.model, self.x, self.y, self.solved = model, x, y, True
        x, y = checked_array(as_list(x), "x").ravel(), checked_array(as_list(y), "y").ravel()
        self._numbers = _run(model, x, y, self.softmax)
        sizes = "-".join(str(n) for n in [len(x), *(len(layer.neurons) for layer in model.layers)])
        self.title = title or f"Backpropagation through a {sizes} network"

    @property
    def _lines(self) -> list[Line]:
        return lines_of(self.model, self.softmax)

    @property
    def answers(self) -> dict[str, Any]:
        """Each line's result by name, in order. L and a lone output are floats, the rest arrays."""
        numbers = {line.name: self._numbers[line.name] for line in self._lines}
        floats = ("y_hat", "L", "dy_hat")
        return {
            k: v.item() if k in floats and v.size == 1 else v.copy() for k, v in numbers.items()
        }

    def check(self, answers: Mapping[str, Any]) -> Marks:
        """Mark a hand calculation. Each line is judged against the student's own earlier lines."""
        return mark(self._lines, self._numbers, answers)

    def blank(self) -> Self:
        """The same sheet with the results left to fill in."""
        return self._with(solved=False)

    def solution(self) -> Self:
        """The same sheet, worked."""
        return self._with(solved=True)

    def _with(self, solved: bool) -> Self:
        sheet = copy.copy(self)
        sheet.solved = solved
        return sheet

    def blocks(self, style: Style) -> Iterator[Block]:
        lines = self._lines
        labels = {term: label for line in lines for term, label in line.terms.items()}
        labels |= {line.name: line.label for line in lines}
        yield Heading(self.title)
        for name in [name for name in self._numbers if name[0] in "Wb" or name in ("x", "y")]:
            yield Equation([_symbol(labels[name], style), _array(self._numbers[name], style)])
        yield Heading("Forward pass")
        for line in lines:
            if line.name == "dy_hat":
                yield Heading("Backward pass")
            yield self._equation(line, style)

    def _equation(self, line: Line, style: Style) -> Equation:
        symbols = [_symbol(label, style) for label in line.terms.values()]
        sides = [_symbol(line.label, style), style.fill(line.formula, symbols)]
        result = self._numbers[line.name]
        if not self.solved:
            gap = r"\underline{\rule{0pt}{1.3em}\hspace{2.5em}}" if style is LATEX else "____"
            return Equation([*sides, _array(result, style, gap)], f"({line.name})")
        numbers = line.put_in(self._numbers)
        pieces = [style.signs(n) if isinstance(n, str) else _factor(n, style) for n in numbers]
        working = [beside(pieces)] if pieces else []
        return equal(*sides, *working, _array(result, style))


def _run(model: MLP, x: Array, y: Array, softmax: bool) -> dict[str, Array]:
    """Every given and every result, under its name, from one pass of the engine."""
    given: dict[str, Any] = {}
    nodes: dict[str, Any] = {}
    h = [Value(number) for number in x]
    for i, layer in enumerate(model.layers, 1):
        z = layer.pre_activations(h)
        h = [neuron.activate(each) for neuron, each in zip(layer.neurons, z)]
        given |= {f"W{i}": layer.weight, f"b{i}": layer.bias}
        nodes |= {f"z{i}": z, f"h{i}" if i < len(model.layers) else "y_hat": h}
    loss = (losses.cross_entropy if softmax else losses.squared_error)(h, y)
    gradient = np.vectorize(Record(loss, "Worksheet").gradient.get, otypes=[float])
    numbers = {name: values(cells) for name, cells in (given | nodes).items()}
    for name, cells in (given | nodes).items():
        numbers[f"d{name}"] = gradient(np.array(cells, dtype=object), 0.0)
    if softmax:
        numbers["p"] = values(losses.softmax(h))
    return numbers | {"x": x, "y": np.array(loss.numbers[len(h) :]), "L": values([loss])}


def _symbol(label: str, style: Style) -> str:
    """A label that starts with ∂ stands for the loss's gradient with respect to the rest."""
    if not label.startswith("∂"):
        return style.name(label)
    if style is LATEX:
        return rf"{{\nabla_{style.name(label[1:])} L}}"
    return style.derivative("L", label[1:])


def _factor(array: Array, style: Style) -> str:
    return style.factor(array.item()) if array.size == 1 else _array(array, style)


def _array(array: Array, style: Style, gap: str = "") -> str:
    """A number, a column or a matrix. The middle of a large one is left out."""
    if array.size == 1:
        return gap or style.number(array.item())
    table = array.reshape(len(array), -1)
    rows, columns = (
        range(n) if n <= MOST_TERMS else [0, 1, 2, 3, None, n - 2, n - 1] for n in table.shape
    )

    def cell(i: int | None, j: int | None) -> str:
        return style.signs("…") if i is None or j is None else gap or style.number(table[i, j])

    return style.matrix([[cell(i, j) for j in columns] for i in rows])
