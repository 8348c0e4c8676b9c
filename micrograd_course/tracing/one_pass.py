"""A graph that has already run, read as a trace of one row so that it can be planned."""

import operator
import re
from typing import Any

from .. import ops
from ..attribute_paths import arrays_holding
from ..engine import Value
from ..ops import Op, halves
from ..record import Record
from ..roles import Role
from .sums import Graph, Node
from .trace import Trace


class OnePass(Graph):
    """A trace knows which leaves are data. Here they are told from the weights by their use.

    Whatever an operation made counts as data, as does whatever a weight multiplies.
    """

    def __init__(self, record: Record) -> None:
        leaves = [x for x in record.nodes if not x.op]
        inputs = [x for x in leaves if x.role == Role.INPUT]
        others = _row_by_row([x for x in leaves if x.role != Role.INPUT])
        self._numbers: dict[str, Node] = {}  # the plain numbers that are data
        super().__init__(Trace([inputs], [record.root], {}), others)
        for x in inputs:
            self.node_of[x].trains = True  # the engine gives every Value a gradient

    def _new(self, op: Op, inputs: tuple[Node, ...]) -> Node:
        node = super()._new(op, inputs)
        node.per_row = node.varies = node.trains = True
        return node

    def _translated(self, step: Value) -> Node:
        if step.op not in (ops.DOT, ops.MULTIPLY) or len(step.inputs) < 2:
            return super()._translated(step)
        w, x, b = halves(step.inputs)
        is_square = all(map(operator.is_, w, x))
        if self._bundle_for(w).per_row or self._bundle_for(x).per_row or is_square:
            return super()._translated(step)
        if _likeness_to_weights(x) > _likeness_to_weights(w):
            w, x = x, w
        weights, inputs = self._bundle_for(w), self._bundle(tuple(map(self._as_data, x)))
        if step.op is ops.MULTIPLY:
            return self._new(ops.MULTIPLY, weights.nodes + inputs.nodes)
        return self._weighted_sum(weights, inputs, list(self._bundle_for(b).nodes))

    def _as_data(self, x: Any) -> Node:
        if type(x) is float:
            return self._numbers.setdefault(repr(x), Node(constant=x, per_row=True))
        return self._to_every_row(self._node(x))

    def _weighted_sum(self, *arguments: Any) -> Node:
        node = super()._weighted_sum(*arguments)
        node.varies = node.trains = True
        return node


def _row_by_row(leaves: list[Value]) -> list[Value]:
    """In the order of the rows of their W, which the pass may have used in any other."""
    cells = [x for array in arrays_holding(set(leaves)).values() for x in array.flat]
    place = {x: i for i, x in enumerate(cells)}

    def row(x: Value) -> int:
        if x in place:
            return place[x]
        index = re.match(r"w_\{(\d+(?=,)|\d)", str(x.label))  # as nn writes it
        return int(index[1]) if index else 0

    return sorted(leaves, key=row)


def _likeness_to_weights(factors: tuple[Any, ...]) -> int:
    """One point for each Value, and another if nn made it as a parameter."""
    values = [x for x in factors if isinstance(x, Value)]
    return len(values) + sum(x.role == Role.PARAMETER for x in values)
