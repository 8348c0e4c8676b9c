"""Plan: the nodes grouped into steps, each of which is one array operation for the whole batch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from ..ops import Op
from ..picking import PICKED, WHOLE_TABLE
from .schedule import PADDING, Task, scheduled
from .sums import Graph, Node


@dataclass(eq=False)
class Entrywise:
    """The same operation on several nodes. `columns[i]` holds each node's i-th input."""

    nodes: list[Node]
    op: Op
    columns: list[Sequence[Node]]


@dataclass(eq=False)
class Reduction(Entrywise):
    """An operation on whole vectors, such as a long sum. Here a column is one of its vectors.

    It holds the first entry for each node, then the second entry for each, and so on.
    """


@dataclass(eq=False)
class Product:
    """W x + b, for one or more x. Both `nodes` and `inputs` run through the x's fastest."""

    nodes: list[Node]
    inputs: list[Node]
    weights: list[Node]  # [W | b], row by row
    has_bias: bool
    positions: int  # how many x's: a convolution's patches, or a sequence's places

    @property
    def shape(self) -> tuple[int, int]:
        """W's."""
        return len(self.nodes) // self.positions, len(self.inputs) // self.positions


@dataclass(eq=False)
class Gather:
    """Node j is cells[offsets[j] + width × its index]. `cells` are one or more whole tables."""

    nodes: list[Node]
    indices: list[Node]
    cells: list[Node]
    width: int
    offsets: tuple[int, ...]


Step = Entrywise | Product | Gather


class Plan:
    """The steps, and a line of a buffer for each node.

    Nodes that differ by row live in one buffer. Shared nodes live in another, which starts with
    the parameters. A step's nodes are neighbours, so a layer is one span; a line of ones follows
    it, so that the bias is a column of the next W.
    """

    def __init__(self, graph: Graph) -> None:
        self.leaves, self.data, self.outputs = graph.leaves, graph.data, graph.outputs
        self.one, self.constants = graph.one, list(graph.constants.values())
        self.parameter_count = graph.parameter_count
        self.steps: list[Step] = []
        self.size = self.shared_size = 0  # of the two buffers, in lines
        self.fixed = {0: 1.0}  # per-row lines that always hold one number
        self._pads: dict[float, Node] = {}
        self._before_bias = {node.inputs[-1] for node in graph.computed if _has_bias(node)}

        for block in [[self.one], *self.data, [*self.leaves.values(), *self.constants]]:
            self._place(block)
        # Shared nodes never depend on the others, so they can all go first.
        self._add_steps([node for node in graph.computed if not node.per_row])
        self._add_steps([node for node in graph.computed if node.per_row])

    def _add_steps(self, nodes: Sequence[Node]) -> None:
        for tasks in scheduled(nodes):
            first = tasks[0].nodes[0]
            if first.op is WHOLE_TABLE:
                continue  # it computes nothing: it only made the picks wait for its cells
            tasks.sort(key=_place_of_input)  # so that the inputs are neighbours, too
            step: Step
            if first.weights:
                step = _product(tasks)
            elif first.op is PICKED:
                step = _gather([task.nodes[0] for task in tasks])
            else:
                step = self._entrywise([task.nodes[0] for task in tasks])
            self.steps.append(step)
            self._place(step.nodes)

    def _entrywise(self, nodes: list[Node]) -> Entrywise:
        op = nodes[0].op
        assert op
        if not (op.vector_rules and len(nodes[0].inputs) > 2):
            return Entrywise(nodes, op, list(zip(*(node.inputs for node in nodes))))
        columns: list[Sequence[Node]] = []
        for vectors in zip(*(op.vector_rules.split(node.inputs) for node in nodes)):
            pad = self._pad(PADDING[op]) if len(set(map(len, vectors))) > 1 else None
            columns.append(list(chain(*zip_longest(*vectors, fillvalue=pad))))
        return Reduction(nodes, op, columns)

    def _pad(self, number: float) -> Node:
        if number not in self._pads:
            self._pads[number] = Node(per_row=True, is_padding=True)
            self.fixed[self.size] = number
            self._place([self._pads[number]])
        return self._pads[number]

    def _place(self, block: Sequence[Node]) -> None:
        if block and block[0].per_row:
            for node in block:
                node.index, self.size = self.size, self.size + 1
            if block[-1] in self._before_bias:
                self.fixed[self.size] = 1.0
                self.size += 1
        else:
            for node in block:
                node.index, self.shared_size = self.shared_size, self.shared_size + 1


def _has_bias(node: Node) -> bool:
    return node.weights is not None and len(node.weights.nodes) > len(node.inputs)


def _place_of_input(task: Task) -> int:
    inputs = task.nodes[0].inputs
    return next((x for x in inputs if x.per_row), inputs[0]).index if inputs else 0


def _product(tasks: list[Task]) -> Product:
    first = tasks[0].nodes
    weights = [w for node in first if node.weights for w in node.weights.nodes]
    nodes = _interleaved(task.nodes for task in tasks)
    inputs = _interleaved(task.nodes[0].inputs for task in tasks)
    return Product(nodes, inputs, weights, _has_bias(first[0]), len(tasks))


def _gather(nodes: list[Node]) -> Gather:
    nodes.sort(key=lambda node: node.inputs[2].constant or 0)  # column by column, as W x wants
    indices, tables, columns, widths = zip(*(node.inputs for node in nodes))
    cells: list[Node] = []
    start = {}
    for table in dict.fromkeys(tables):
        start[table] = len(cells)
        cells += table.inputs
    offsets = tuple(start[table] + int(column.constant) for table, column in zip(tables, columns))
    return Gather(nodes, list(indices), cells, int(widths[0].constant), offsets)


def _interleaved(sequences: Iterable[Sequence[Node]]) -> list[Node]:
    """All their first nodes, then all their second ones, and so on."""
    return list(chain(*zip(*sequences)))
