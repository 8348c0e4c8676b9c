"""unit_report: which of a network's units still learn from a data set, and which have stopped."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .activations import FLAT, Firing, Status, activations_in, status_of
from .dropout import never_dropping
from .nested import Array, as_values
from .nn import MLP
from .text.document import Block, Document, Heading
from .text.equations import Equation
from .text.formulas import Name
from .text.notation import counted
from .tracing.rows import Rows
from .tracing.trace import flat
from .training import columns_of, predict


@dataclass(frozen=True)
class Unit:
    layer: int  # the unit is model.layers[layer].neurons[index]
    index: int
    label: str
    active: float  # the share of rows on which its slope is at least FLAT
    status: str  # a Status


@dataclass(frozen=True, repr=False)
class UnitReport(Document):
    """What `unit_report` returns."""

    units: list[Unit]

    @property
    def dead(self) -> list[Unit]:
        return [unit for unit in self.units if unit.status == Status.DEAD]

    @property
    def saturated(self) -> list[Unit]:
        return [unit for unit in self.units if unit.status == Status.SATURATED]

    def blocks(self) -> Iterator[Block]:
        units = counted(len(self.units), "unit")
        yield Heading(f"{units}: {len(self.dead)} dead, {len(self.saturated)} saturated")
        for unit in self.units:
            if unit.status == Status.DEAD:
                yield Equation([Name(unit.label)], "dead: its slope is 0 on every row")
            elif unit.status == Status.OFF:
                yield Equation([Name(unit.label)], "off for this input")
            elif unit.status == Status.SATURATED:
                remark = f"saturated on {1 - unit.active:.0%} of the rows"
                yield Equation([Name(unit.label)], remark)


def unit_report(model: MLP, X: Any) -> UnitReport:
    """Look at the slope of each activation on every row of X.

    A unit is dead if that slope is 0 on all the rows, and saturated if it is tiny, but not 0, on
    nine rows in ten.

    >>> from micrograd_course import lecture
    >>> unit_report(lecture.worked_example().model, [[1, 2], [0, 1]])
    2 units: 1 dead, 0 saturated
      h₁    dead: its slope is 0 on every row
    """
    if not isinstance(model, MLP):
        raise TypeError(f"unit_report needs an nn.MLP but got {type(model).__name__}.")
    slopes = _slopes_on_every_row(model, X)
    units = []
    for i, layer in enumerate(model.layers):
        for j, neuron in enumerate(layer.neurons):
            if found := slopes.get((neuron.h_label, neuron.w[0])):
                slope = np.concatenate(found)
                active = float(np.mean(np.abs(slope) >= FLAT))
                units.append(Unit(i, j, neuron.h_label, active, status_of(slope).value))
    return UnitReport(units)


def _slopes_on_every_row(model: MLP, X: Any) -> dict[tuple[str, Any], list[Array]]:
    """By a neuron's label and first weight: a column of slopes for each time that it runs."""

    def activations(x: Any) -> list[Firing]:
        return activations_in(flat(model(x)))

    X = Rows.in_order({"X": X}, columns_of(model))["X"]
    (first_row,) = Rows({"X": X}).row(0)
    with never_dropping():
        known = activations(as_values(first_row))
    slopes = defaultdict(list)
    if known:
        table = predict(lambda x: [each.slope_as_value() for each in activations(x)], X)
        for each, column in zip(known, table.T, strict=True):
            if each.z.inputs:
                slopes[each.h.label, each.z.inputs[0]].append(column)
    return slopes
