"""unit_report: which of a network's units still learn from a data set, and which have stopped."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from .calculus import grad
from .engine import Value
from .nested import Array
from .nn import MLP
from .text.document import Block, Document, Heading
from .text.equations import Equation
from .text.formulas import Name
from .text.notation import counted
from .tracing.rows import Rows
from .training import columns_of, predict

FLAT = 0.01  # a slope smaller than this passes next to no gradient
MOSTLY = 0.9  # of the rows


class Status(StrEnum):
    """A Unit holds these as plain strings, which is how users print, compare and pickle them."""

    FINE = "fine"
    SATURATED = "saturated"
    DEAD = "dead"
    OFF = "off"  # its slope is 0, but it was shown only one row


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
    units, table = [], Rows({"X": X}, columns_of(model))
    X = table.arrays[0]
    for i, layer in enumerate(model.layers):
        z = predict(layer.pre_activations, X)

        def outputs_and_slopes(row: list[Value], neurons: Any = layer.neurons) -> list[Value]:
            hs = [neuron.activate(each) for neuron, each in zip(neurons, row)]
            return hs + [grad(h, each) for h, each in zip(hs, row)]

        X, slopes = np.hsplit(predict(outputs_and_slopes, z), 2)
        for j, (neuron, slope) in enumerate(zip(layer.neurons, np.abs(slopes.T))):
            if neuron.nonlin:
                active = float(np.mean(slope >= FLAT))
                units.append(Unit(i, j, neuron.h_label, active, status_of(slope).value))
    return UnitReport(units)


def status_of(slope: Array) -> Status:
    """From the size of a unit's slope on each row."""
    if not slope.any():
        return Status.DEAD if len(slope) > 1 else Status.OFF
    nearly_flat = (slope > 0) & (slope < FLAT)
    return Status.SATURATED if np.mean(nearly_flat) >= MOSTLY else Status.FINE
