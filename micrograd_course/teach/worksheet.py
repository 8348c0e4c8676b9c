"""Worksheet: both passes through an MLP in the lecture's matrix notation, solved or blank."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from .. import losses
from ..checks import as_list, checked_array
from ..engine import Value
from ..nested import Array, values
from ..nn import MLP, Layer, Neuron
from ..record import Record
from ..text.document import Block, Document, Heading
from ..text.equations import Equation, Question, as_typed, worked
from ..text.formulas import Blank, Name
from ..text.notation import indexed
from .arrays import shown
from .marking import Marks, mark
from .problems.activations import definitions
from .problems.layers import Line, lines_of


class Worksheet(Document):
    """A hand calculation for one input and target. Its numbers come from the engine.

    >>> from micrograd_course import lecture
    >>> sheet = Worksheet(lecture.worked_example().model, x=[1, 2], y=1)
    >>> sheet.answers["dW1"].tolist()
    [[0.0, 0.0], [8.0, 16.0]]
    >>> sheet.check({"z1": [-1, 2], "h1": [0, 2]}).errors
    ['z1']
    """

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
        _check_plain(model, x)
        sizes = "-".join(str(n) for n in [len(x), *(len(layer.neurons) for layer in model.layers)])
        self.title = title or f"Backpropagation through a {sizes} network"

    @property
    def _lines(self) -> list[Line]:
        return lines_of(self.model, self.softmax)

    @property
    def answers(self) -> dict[str, Any]:
        """Each line's result by name, in order. L and a lone output are floats, the rest arrays."""
        answers = {}
        for line in self._lines:
            result = self._numbers[line.name]
            is_float = line.name in ("y_hat", "L", "dy_hat") and result.size == 1
            answers[line.name] = result.item() if is_float else result.copy()
        return answers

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

    def blocks(self) -> Iterator[Block]:
        yield Heading(self.title)
        yield from self._givens()
        yield Heading("Forward pass")
        for line in self._lines:
            if line.name == "dy_hat":
                yield Heading("Backward pass")
            yield self._equation(line)

    def _givens(self) -> Iterator[Block]:
        layers = list(enumerate(self.model.layers, 1))
        labels = {f"{letter}{i}": indexed(letter, layer=i) for i, _ in layers for letter in "Wb"}
        for name, label in (labels | {"x": "x", "y": "y"}).items():
            yield Equation([Name(label), shown(self._numbers[name], as_typed)])
        for i, layer in layers:
            yield from definitions(layer, i, self._numbers[f"z{i}"])

    def _equation(self, line: Line) -> Equation:
        stated, result = [line.symbol, line.formula], self._numbers[line.name]
        if not self.solved:
            gaps = shown(result, lambda x: Blank())
            return Question([*stated, gaps], f"({line.name})", line.name, result.shape)
        working = [line.put_in(self._numbers)] if line.put_in else []
        return worked(stated, working, shown(result))


def _through(layer: Layer, inputs: list[Value]) -> tuple[list[Value], list[Value]]:
    """z and h."""
    z = layer.pre_activations(inputs)
    return z, [neuron.activate(each) for neuron, each in zip(layer.neurons, z)]


def _run(model: MLP, x: Array, y: Array, softmax: bool) -> dict[str, Array]:
    """Every given and every result, under its name, from one pass of the engine."""
    given: dict[str, Any] = {}
    nodes: dict[str, Any] = {}
    h = [Value(number) for number in x]
    for i, layer in enumerate(model.layers, 1):
        z, h = _through(layer, h)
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


def _check_plain(model: MLP, x: Array) -> None:
    """Refuse a model for which the sheet's formulas would be those of some other network."""
    neurons = [neuron for layer in model.layers for neuron in layer.neurons]
    if any(neuron.b is None for neuron in neurons):
        raise ValueError("A Worksheet's layers have biases. For this model, use explain(loss).")
    parameters = [p for neuron in neurons for p in (*neuron.w, neuron.b)]
    if len(set(parameters)) < len(parameters):
        raise ValueError(
            "A Worksheet gives each weight one place, but this model uses some in several. "
            "Use explain(loss), which adds up the uses."
        )
    kinds = {type(part) for part in (model, *model.layers, *neurons)}
    if kinds <= {MLP, Layer, Neuron}:
        return
    by_layers = [Value(number) for number in x]
    for layer in model.layers:
        by_layers = _through(layer, by_layers)[1]
    own = as_list(model([Value(number) for number in x]))
    if not _same_outputs_and_slopes(own, by_layers, parameters):
        raise ValueError(
            f"A Worksheet applies each layer's weights and activation in turn, but this "
            f"{type(model).__name__} computes something else. Use explain(loss), which follows "
            "any code."
        )


def _same_outputs_and_slopes(own: list[Any], plain: list[Value], parameters: list[Value]) -> bool:
    def behaviour(output: Value) -> list[float]:
        gradient = Record(output, "Worksheet").gradient
        return [output.data, *(gradient.get(p, 0.0) for p in parameters)]

    if len(own) != len(plain) or not all(isinstance(output, Value) for output in own):
        return False
    return all(
        np.allclose(behaviour(a), behaviour(b), rtol=1e-9, atol=0) for a, b in zip(own, plain)
    )
