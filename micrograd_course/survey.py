"""Survey: run a model on rows of data, and gather what its gradients and activations are like."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import ops
from .dropout import never_dropping
from .engine import Value
from .module import Module
from .record import Record
from .roles import Role
from .state import State
from .tracing.dataset import Dataset
from .training import columns_of

ACTIVATIONS = (ops.RELU, ops.SIGMOID, ops.TANH)
ENOUGH_ROWS, ENOUGH_EDGES = 256, 1_000_000  # whichever comes first
FEWEST_ROWS = 8
PATIENCE = 4  # times as many, while some group has had no gradient: a rare row may give it one


class Survey:
    """It takes the rows in a seeded random order, and changes no .grad."""

    def __init__(self, model: Module, X: Any, Y: Any, loss: Callable[[Any, Any], Value]) -> None:
        self.parameters = model.parameters()
        if not self.parameters:
            raise ValueError(f"This {type(model).__name__} has no parameters, so it cannot learn.")
        self.index = {p: i for i, p in enumerate(self.parameters)}
        self.groups = _groups(model, self.index)  # each is an array of those indexes
        self.sums, self.squares = np.zeros((2, len(self.parameters)))  # of the rows' gradients
        self.first_use = np.full(len(self.parameters), np.inf)  # its place in the forward pass
        self.slopes: dict[int, list[float]] = defaultdict(list)  # for a unit, by its first weight
        self.inputs: dict[int, list[float]] = defaultdict(list)  # for a column that meets a weight
        self.losses: list[float] = []
        self.largest_target = 0.0

        data = Dataset({"X": X, "Y": Y}, columns_of(model))
        self.rows_in_all, edges = data.count, 0
        with never_dropping(), np.errstate(all="ignore"):
            for x, y in _shuffled_rows(data):
                edges += self._add_row(model, x, y, loss)
                done = max(
                    self.rows / ENOUGH_ROWS, min(edges / ENOUGH_EDGES, self.rows / FEWEST_ROWS)
                )
                if done >= 1 and (done >= PATIENCE or all(map(self.gradient, self.groups))):
                    break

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
        inputs = [Value(number) for number in np.ravel(x)]
        cells = np.array(inputs, dtype=object).reshape(np.shape(x))
        output = model(cells[()] if isinstance(x, np.ndarray) else cells.tolist())
        result = loss(output, y)
        record = Record(result if isinstance(result, Value) else Value(result), "diagnose")
        gradient = np.array([record.gradient.get(p, 0.0) for p in self.parameters])
        self.sums += gradient
        self.squares += gradient**2
        self.losses.append(record.root.data)
        self.largest_target = max(self.largest_target, float(np.abs(y).max()))

        outputs = {id(each) for each in np.array(output, dtype=object).flat}
        for place, node in enumerate(record.nodes):
            if (i := self.index.get(node)) is not None:
                self.first_use[i] = min(self.first_use[i], place)
            is_hidden_unit = _is_unit(node, record) and id(node) not in outputs
            if is_hidden_unit and (i := self._nearest_weight(node)) is not None:
                self.slopes[i].append(abs(node.slopes[0]))
        for column, entry in enumerate(inputs):
            if any(self._weighs(user) for user, _ in record.uses.get(entry, ())):
                self.inputs[column].append(entry.data)
        return sum(len(node.inputs) for node in record.nodes)

    def _weighs(self, node: Value) -> bool:
        is_product = node.op in (ops.DOT, ops.MULTIPLY)
        return is_product and any(x in self.index for x in node.input_nodes)

    def _nearest_weight(self, unit: Value) -> int | None:
        """It stands for the unit on every row, and at every position of a convolution."""
        waiting = deque([unit])
        for _ in range(20):
            for x in waiting.popleft().input_nodes if waiting else ():
                if x in self.index:
                    return self.index[x]
                waiting.append(x)
        return None


def _is_unit(node: Value, record: Record) -> bool:
    """An activation through which all of its input's gradient must go, unlike in a leaky ReLU."""
    is_activation = node.op in ACTIVATIONS and node.role != Role.SOFTMAX
    return is_activation and len(record.uses[node.inputs[0]]) == 1


def _groups(model: Module, index: dict[Value, int]) -> dict[str, Any]:
    """The parameters under their names in state_dict. Frozen Values are left out."""
    groups = {}
    for name, cells in State(model).cells.items():
        places = np.array([index.get(cell, -1) for cell in cells.flat]).reshape(cells.shape)
        if (places >= 0).any():
            groups[name] = np.atleast_1d(places) if (places >= 0).all() else places[places >= 0]
    return groups


def _shuffled_rows(data: Dataset) -> Iterator[list[Any]]:
    group, place = data.homes
    for number in np.random.default_rng(0).permutation(data.count):
        yield data.groups[group[number]].row(place[number])
