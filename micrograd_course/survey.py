"""Survey: run a model on rows of data, and gather what its gradients and activations are like."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from . import ops
from .activations import activations_in
from .dropout import never_dropping
from .engine import Value
from .module import Module
from .nested import as_values
from .record import Record
from .state import State
from .tracing.dataset import Dataset
from .tracing.trace import flat
from .training import columns_of, parameters_to_train

ENOUGH_ROWS, ENOUGH_EDGES = 256, 1_000_000  # whichever comes first
FEWEST_ROWS = 8
PATIENCE = 4  # times as many, while some group has had no gradient: a rare row may give it one


class Survey:
    """It takes the rows in a seeded random order, and changes no .grad."""

    def __init__(self, model: Module, X: Any, Y: Any, loss: Callable[[Any, Any], Value]) -> None:
        self.parameters = parameters_to_train(model)
        self.index = {p: i for i, p in enumerate(self.parameters)}
        arrays = State(model).cells
        self.groups = _groups(arrays, self.index)  # each is an array of those indexes
        self.sums, self.squares = np.zeros((2, len(self.parameters)))  # of the rows' gradients
        self.first_use = np.full(len(self.parameters), np.inf)  # its place in the forward pass
        self.slopes: dict[int, list[float]] = defaultdict(list)  # for a unit, by its first weight
        self.inputs: dict[int, list[float]] = defaultdict(list)  # for a column that meets a weight
        self.fed_by: dict[str, set[str]] = defaultdict(set)  # groups whose results a group works on
        self.strays: set[Value] = set()  # leaves that several rows use, and the model does not hold
        self._met: set[Value] = set()
        self._held = {x for cells in arrays.values() for x in cells.flat}
        self.losses: list[float] = []
        self.largest_target = 0.0

        data = Dataset({"X": X, "Y": Y}, columns_of(model))
        self.rows_in_all, edges = data.count, 0
        with never_dropping(), np.errstate(all="ignore"):
            for x, y in _shuffled_rows(data):
                edges += self._add_row(model, x, y, loss)
                if self._has_enough(edges):
                    break

    def _has_enough(self, edges: int) -> bool:
        def reached(times: int) -> bool:
            by_size = edges >= times * ENOUGH_EDGES and self.rows >= times * FEWEST_ROWS
            return by_size or self.rows >= times * ENOUGH_ROWS

        return reached(PATIENCE) or (reached(1) and all(map(self.gradient, self.groups)))

    @property
    def rows(self) -> int:
        return len(self.losses)

    def weight(self, group: str) -> float:
        """The root mean square of its parameters."""
        numbers = [self.parameters[i].data for i in self.groups[group].flat]
        return math.hypot(*numbers) / math.sqrt(len(numbers))

    def gradient(self, group: str) -> float:
        """The root mean square, over the rows too: the rows' gradients may cancel in their mean."""
        return math.sqrt(self.squares[self.groups[group]].mean() / self.rows)

    def _add_row(self, model: Module, x: Any, y: Any, loss: Callable[[Any, Any], Value]) -> int:
        """Returns how large its graph was."""
        inputs = as_values(x)
        output = model(inputs)
        result = loss(output, y)
        record = Record(result if isinstance(result, Value) else Value(result), "diagnose")
        self.losses.append(record.root.data)
        self.largest_target = max(self.largest_target, float(np.abs(y).max()))
        self._add_gradients(record)
        self._add_slopes(record, set(flat(output)))
        self._add_inputs(record, flat(inputs))
        self._add_strays(record)
        if self.rows <= FEWEST_ROWS:
            self._add_feeding(record)
        return sum(len(node.inputs) for node in record.nodes)

    def _add_gradients(self, record: Record) -> None:
        gradient = np.array([record.gradient.get(p, 0.0) for p in self.parameters])
        self.sums += gradient
        self.squares += gradient**2
        place = dict(zip(record.nodes, count()))
        self.first_use = np.minimum(self.first_use, [place.get(p, np.inf) for p in self.parameters])

    def _add_slopes(self, record: Record, outputs: set[Any]) -> None:
        """Of the hidden units. An output that is sure of itself is no fault."""
        for each in activations_in([record.root]):
            weight = each.weight(self.index.__contains__)
            if weight is not None and each.h not in outputs:
                self.slopes[self.index[weight]].append(each.slope())

    def _add_inputs(self, record: Record, inputs: list[Value]) -> None:
        """Those that a weight multiplies, unlike an index or a pixel that the model scales."""
        unseen = set(inputs)
        for node in record.nodes:
            is_product = node.op is ops.DOT or node.op is ops.MULTIPLY
            if is_product and unseen and not self.index.keys().isdisjoint(node.inputs):
                unseen.difference_update(node.inputs)
        for column, entry in enumerate(inputs):
            if entry not in unseen:
                self.inputs[column].append(entry.data)

    def _add_strays(self, record: Record) -> None:
        others = {x for x in record.value.keys() - self._held if not x.op}
        self.strays |= others & self._met
        self._met |= others

    def _add_feeding(self, record: Record) -> None:
        group_of = {
            self.parameters[i]: name for name, cells in self.groups.items() for i in cells.flat
        }
        behind: dict[Value, set[str]] = {}  # the groups that a node was computed from
        for node in record.nodes:
            if node.op:
                own = set(filter(None, map(group_of.get, node.inputs)))
                earlier = set[str]().union(*filter(None, map(behind.get, node.inputs)))
                behind[node] = own | earlier
                for name in own:
                    self.fed_by[name] |= earlier


def _groups(arrays: dict[str, Any], index: dict[Value, int]) -> dict[str, Any]:
    """The parameters under their names in state_dict. Frozen Values are left out."""
    groups = {}
    for name, cells in arrays.items():
        places = np.array([index.get(cell, -1) for cell in cells.flat]).reshape(cells.shape)
        if (places >= 0).any():
            groups[name] = np.atleast_1d(places) if (places >= 0).all() else places[places >= 0]
    return groups


def _shuffled_rows(data: Dataset) -> Iterator[list[Any]]:
    group, place = data.homes
    for number in np.random.default_rng(0).permutation(data.count):
        yield data.groups[group[number]].row(place[number])
