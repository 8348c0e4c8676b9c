"""NetworkProblem: both passes through an MLP in matrix notation, and perhaps one update."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ... import losses
from ...engine import Value
from ...nested import Array, values
from ...nn import MLP, Layer
from ...record import Record
from ...text.document import Block
from ...text.equations import Equation, as_typed, worked
from ...text.formulas import Blank, Formula, minus
from ..arrays import shown
from . import loss_lines
from .convention import NEW, Convention
from .definitions import activation_of, definitions, function_name
from .layers import LayerLines
from .line import BACKWARD, FORWARD, UPDATE, Line, long_number

LOSSES: dict[str, type[loss_lines.LossLines]] = {
    "squared_error": loss_lines.SquaredError,
    "half_squared_error": loss_lines.HalfSquaredError,
    "cross_entropy": loss_lines.CrossEntropy,
    "binary_cross_entropy": loss_lines.BinaryOfLogits,
}


@dataclass
class NetworkProblem:
    """Make one with `run`, which fills in `numbers`."""

    model: MLP
    loss: str
    notation: str
    numbers: dict[str, Array]

    @classmethod
    def run(
        cls, model: MLP, x: Array, y: Array, loss: str, notation: str, lr: float | None
    ) -> Self:
        problem = cls(model, loss, notation, {"x": x})
        problem._run_both_passes(y)
        if lr is not None:
            problem.numbers["lr"] = np.array([lr])
            for line in problem.sections()[UPDATE]:
                problem.numbers[line.name] = line.rule(problem.numbers)
        return problem

    def _run_both_passes(self, y: Array) -> None:
        """Keep every given and every result under its name, from one pass of the engine."""
        nodes: dict[str, Any] = {}
        h = [Value(number) for number in self.numbers["x"]]
        for i, layer in enumerate(self.model.layers, 1):
            z, h = run_layer(layer, h)
            nodes |= {f"W{i}": layer.weight, f"b{i}": layer.bias, f"z{i}": z}
            nodes[f"h{i}" if i < len(self.model.layers) else "y_hat"] = h
        # From z, a cross-entropy is more exact than from the sigmoid of z.
        loss = getattr(losses, self.loss)(z if self._ends_in_probabilities else h, y)
        gradient = Record(loss, "Worksheet").gradient
        gradients_of = np.vectorize(lambda node: gradient.get(node, 0.0), otypes=[float])
        numbers, matrix = self.numbers, self.convention.matrix
        for name, cells in nodes.items():
            numbers[name] = matrix(values(cells))
            numbers[f"d{name}"] = matrix(gradients_of(np.array(cells, dtype=object)))
        numbers |= {"y": y, "L": values([loss])}

        if self.loss == "cross_entropy":
            # The loss's inputs are the logits and then the target, with a class made one-hot.
            numbers["y"] = np.array(loss.numbers[len(h) :])
            numbers["p"] = values(losses.softmax(h))
        elif self._ends_in_probabilities:  # the loss bypassed ŷ, which so got no gradient
            one_minus_p = values([(-logit).sigmoid() for logit in z])
            numbers["dy_hat"] = loss_lines.binary_slope(numbers["y_hat"], one_minus_p, y)
        elif self.loss == "binary_cross_entropy":
            numbers["p"] = values([logit.sigmoid() for logit in h])

    @property
    def convention(self) -> Convention:
        return Convention(self.notation, len(self.model.layers))

    @property
    def _ends_in_probabilities(self) -> bool:
        is_sigmoid = activation_of(self.model.layers[-1]) == "sigmoid"
        return is_sigmoid and self.loss == "binary_cross_entropy"

    def sections(self) -> dict[str, list[Line]]:
        sections = {FORWARD: self._forward(), BACKWARD: self._backward()}
        if "lr" in self.numbers:
            updates = [line for layer in self._layers() for line in layer.update()]
            sections[UPDATE] = updates + self._forward(NEW)
        return sections

    def _forward(self, suffix: str = "") -> list[Line]:
        lines = [line for layer in self._layers(suffix) for line in layer.forward()]
        return lines + self._loss(suffix).forward()

    def _backward(self) -> list[Line]:
        lines = [line for layer in reversed(self._layers()) for line in layer.backward()]
        if self._ends_in_probabilities:
            lines[0] = self._with_the_short_way(lines[0])
        return [self._loss().backward(), *lines]

    def _layers(self, suffix: str = "") -> list[LayerLines]:
        depth = len(self.model.layers)
        return [LayerLines(self.model, i, self.convention, suffix) for i in range(1, depth + 1)]

    def _loss(self, suffix: str = "") -> loss_lines.LossLines:
        if self._ends_in_probabilities:
            return loss_lines.BinaryOfProbabilities(self.convention, suffix)
        return LOSSES[self.loss](self.convention, suffix)

    def _with_the_short_way(self, dz: Line) -> Line:
        """The sigmoid's slope cancels the loss's denominator, and leaves ŷ - y."""
        c = self.convention
        return replace(
            dz,
            formula=minus(c.symbol("y_hat"), c.symbol("y")),
            rule=lambda n: n["y_hat"] - n["y"],
            put_in=lambda n: minus(c.shown(n["y_hat"]), c.shown(n["y"])),
            other_ways=[dz.rule, *dz.other_ways],
        )

    def givens(self, solved: bool, formulas: bool) -> Iterator[Block]:
        for name in self._given_names():
            array = self.convention.laid_out(self.numbers[name])
            written = shown(array, as_typed) if solved else shown(array, long_number, in_full=True)
            yield Equation([self.convention.symbol(name), written])
        for i, layer in enumerate(self.model.layers, 1):
            if not formulas and activation_of(layer) == "none":
                yield f"Layer {i} has no activation."
            elif not formulas:
                yield f"Layer {i} has the activation {function_name(layer, i)}."
            yield from definitions(layer, i, self.numbers[f"z{i}"])

    def _given_names(self) -> Iterator[str]:
        for i in range(1, len(self.model.layers) + 1):
            yield f"W{i}"
            if self.numbers[f"b{i}"].size > 0:
                yield f"b{i}"
        yield from ["x", "y"]
        if "lr" in self.numbers:
            yield "lr"

    def answer(self, name: str) -> float | Array:
        result = self.numbers[name]
        is_float = name.removesuffix(NEW) in ("y_hat", "L", "dy_hat") and result.size == 1
        return result.item() if is_float else result.copy()

    def gaps(self, name: str) -> Formula:
        return shown(self.convention.laid_out(self.numbers[name]), lambda x: Blank(), in_full=True)

    def worked(self, lines: list[Line]) -> Iterator[Equation]:
        for line in lines:
            working = [line.put_in(self.numbers)] if line.put_in else []
            result = self.convention.shown(self.numbers[line.name])
            yield worked([line.symbol, line.formula], working, result)


def run_layer(layer: Layer, inputs: list[Value]) -> tuple[list[Value], list[Value]]:
    """Its pre-activations z, and its outputs h."""
    z = layer.pre_activations(inputs)
    return z, [neuron.activate(each) for neuron, each in zip(layer.neurons, z)]
