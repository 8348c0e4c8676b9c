"""Plan: the nodes grouped into steps, each of which is one array operation for the whole batch."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from .. import ops
from ..engine import Value, order
from ..nested import Array
from ..ops import Op, halves
from .sums import Node, nodes_of
from .trace import Trace


@dataclass(eq=False)
class Elementwise:
    """The same operation on several nodes. `columns[i]` holds each node's i-th input."""

    nodes: list[Node]
    op: Op
    columns: list[Sequence[Node]]


@dataclass(eq=False)
class Product:
    """Weighted sums of the same inputs: W x + b."""

    nodes: list[Node]
    inputs: Sequence[Node]
    weights: list[Node]  # [W | b], row by row
    has_bias: bool


Step = Elementwise | Product
Buffers = dict[bool, Array]  # by Node.per_row


def rows_of(block: Sequence[Node], buffers: Buffers) -> Array:
    """The slice that holds a step's nodes, or one array of the data."""
    return buffers[block[0].per_row][block[0].index : block[-1].index + 1]


class Plan:
    """The steps, and a row of a buffer for each node.

    Nodes that differ by row live in one buffer, with the batch along each row. Shared nodes live
    in another, a column that starts with the parameters. A step's nodes are neighbours, so a
    layer is one slice; a row of ones follows it, so that the bias is a column of the next W.
    """

    def __init__(self, trace: Trace, parameters: Sequence[Value]) -> None:
        node_of = nodes_of(trace, parameters)
        self.parameters = [node_of[p] for p in parameters]
        self.data = [[node_of[x] for x in row] for row in trace.data]
        self.one = Node(label="1", per_row=True)
        self.outputs = [self._per_row(node_of[output]) for output in trace.outputs]
        roots: Any = self.outputs  # order() needs only .op and .inputs
        nodes: list[Any] = order(roots)
        self.steps = _grouped(nodes)
        self.constants = [x for node in nodes for x in node.inputs if x.constant is not None]
        # The Values to read at each call: the parameters first.
        self.leaves = {v: node for v, node in node_of.items() if not node.op and node.varies}

        shared = [step.nodes for step in self.steps if not step.nodes[0].per_row]
        self.shared_size = 0
        for block in [list(self.leaves.values()), self.constants, *shared]:
            for node in block:
                node.index, self.shared_size = self.shared_size, self.shared_size + 1

        before_bias = {s.inputs[-1] for s in self.steps if isinstance(s, Product) and s.has_bias}
        self.one.index, self.ones, self.size = 0, {0}, 1
        for block in [*self.data, *(step.nodes for step in self.steps if step.nodes[0].per_row)]:
            for node in block:
                node.index, self.size = self.size, self.size + 1
            if block[-1] in before_bias:
                self.ones.add(self.size)
                self.size += 1

    def _per_row(self, output: Node) -> Node:
        """An output that ignores the data, or is the data, still needs a row of its own."""
        return output if output.per_row and output.op else Node.of(ops.MULTIPLY, [output, self.one])


def _grouped(nodes: list[Node]) -> list[Step]:
    """Nodes at the same depth never depend on each other, so those alike can run together."""
    groups: dict[tuple[int, bool, bool, Hashable], list[Node]] = {}
    for node in nodes:
        node.depth = 1 + max((x.depth for x in node.inputs), default=0)
        alike: Hashable
        if is_product := node.is_matrix_row:
            alike = (halves(tuple(node.inputs))[1], len(node.inputs), node.trains)
        else:
            alike = (node.op, *((x.per_row, x.trains) for x in node.inputs))
        # What does not vary is computed earlier, when the data are loaded: it must stand apart.
        groups.setdefault((node.depth, is_product, node.varies, alike), []).append(node)
    return [
        _product(group) if is_product else _elementwise(group)
        for (_, is_product, _, _), group in sorted(groups.items(), key=lambda item: item[0][0])
    ]


def _product(nodes: list[Node]) -> Product:
    rows = [halves(tuple(node.inputs)) for node in nodes]
    _, inputs, bias = rows[0]
    return Product(nodes, inputs, [n for w, _, b in rows for n in (*w, *b)], bool(bias))


def _elementwise(nodes: list[Node]) -> Elementwise:
    assert nodes[0].op
    return Elementwise(nodes, nodes[0].op, list(zip(*(node.inputs for node in nodes))))
