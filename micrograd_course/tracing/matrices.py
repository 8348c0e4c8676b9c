"""A plan's nodes as named matrices: one for each step, and one for each array of leaves."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import ops
from ..attribute_paths import arrays_holding
from ..loss_rules import LOSSES
from ..roles import Role
from ..text.formulas import Formula, Name, Number
from ..text.labels import standard_form
from ..text.notation import indexed
from .plan import Entrywise, Gather, Plan, Product, Reduction, Step
from .sums import Node

MOST_OPERANDS = 3  # of one operation, that each get a matrix


@dataclass(eq=False)
class Matrix:
    name: str
    nodes: list[Node]  # row by row
    columns: int = 1
    step: Step | None = None  # that computes it
    sources: list["Matrix"] = field(default_factory=list)  # that the step reads
    is_parameter: bool = False


class Matrices:
    """`all` has each matrix after its sources. The methods name the operands of a formula."""

    def __init__(self, plan: Plan, result: str) -> None:
        """`result` names the plan's output, unless that has a label."""
        self.all: list[Matrix] = []
        self._plan = plan
        self._home: dict[Node, Matrix] = {}
        self._constants: dict[tuple[Node, ...], Matrix] = {}
        self._parts: dict[Matrix, dict[frozenset[Node], int]] = defaultdict(
            dict
        )  # and their numbers
        self._times = Counter[str]()
        self._parameters = {node for x, node in plan.leaves.items() if x.role == Role.PARAMETER}
        self._add_arrays()
        for number, step in enumerate(plan.steps, 1):
            self._add_step(step, result if step.nodes == plan.outputs else indexed("v", [number]))
        self._sources(plan.outputs, result)  # which may be a mere leaf
        self._spread_shapes()
        used = {source for matrix in self.all for source in matrix.sources}
        used.add(self._home[self._original(plan.outputs[0])])
        self.all = [matrix for matrix in self.all if matrix.step or matrix in used]

    def label(self, nodes: Sequence[Node]) -> str:
        """The matrix that these nodes come from, or the several, in brackets."""
        sources = self._sources(nodes)
        if len(sources) > 1:
            names = [matrix.name for matrix in sources]
            return f"[{'; '.join(names if len(names) <= 3 else [*names[:2], '…'])}]"
        (first,) = sources
        entries = frozenset(map(self._original, nodes)).intersection(first.nodes)
        if entries.issuperset(first.nodes):
            return first.name
        parts = self._parts[first]
        return f"{first.name}[part {parts.setdefault(entries, len(parts) + 1)}]"

    def term(self, nodes: Sequence[Node]) -> Formula:
        first = self._original(nodes[0])
        if first.constant is not None and not self._sources(nodes):
            return Number(first.constant)
        return Name(self.label(nodes))

    def weights_and_bias(self, step: Product) -> tuple[str, str]:
        weights, bias = _weights_and_bias(step)
        return self.label(weights), self.label(bias) if bias else ""

    def _add_arrays(self) -> None:
        """The arrays that Modules hold, the other weights, and a batch's data."""
        leaves = self._plan.leaves
        for path, cells in arrays_holding(leaves.keys()).items():
            # A cell that took no part, such as another letter's embedding, is shown all the same.
            nodes = [leaves.get(x) or Node(constant=x.data) for x in cells.flat]
            columns = len(nodes) // len(cells) if cells.ndim else 1
            self._add(Matrix(path, nodes, columns, is_parameter=True))
        for step in self._plan.steps:  # before a penalty, say, takes them all as one vector
            if isinstance(step, Product) and not any(w.op for w in step.weights):
                weights, bias = _weights_and_bias(step)
                self._sources(weights, "W", step.shape[1])
                self._sources(bias, "b")
        for block in self._plan.data:
            if block and not block[0].trains:
                self._add(Matrix(_stem(block[0]) or "x", list(block)))

    def _add_step(self, step: Step, name: str) -> None:
        nodes = [node for node in step.nodes if self._original(node) is node]
        if not nodes:
            return
        sources, columns = [], 1
        if isinstance(step, Product):
            weights, bias = _weights_and_bias(step)
            columns = step.positions
            sources += self._sources(weights, "W", step.shape[1])
            sources += self._sources(step.inputs, "x", columns)
            sources += self._sources(bias, "b")
        elif isinstance(step, Gather):
            sources += self._sources(step.cells, "table", step.width) + self._sources(step.indices)
        elif has_many_operands(step):
            sources += self._sources([node for column in step.columns for node in column])
        else:
            for k, column in enumerate(step.columns):
                width = len(step.nodes) if isinstance(step, Reduction) else 1
                is_target = step.op in LOSSES and k > 0
                sources += self._sources(column, "y" if is_target else "u", width)
        self._add(Matrix(_name(nodes, name), nodes, columns, step, list(dict.fromkeys(sources))))

    def _sources(self, nodes: Sequence[Node], name: str = "u", columns: int = 1) -> list[Matrix]:
        """The matrices that hold these nodes. Leaves that have none yet become one."""
        nodes = [self._original(x) for x in nodes if not x.is_padding and x is not self._plan.one]
        found = [self._home[node] for node in nodes if node in self._home]
        loose = [node for node in nodes if node not in self._home]
        leaves = list(dict.fromkeys(node for node in loose if node.constant is None))
        numbers = tuple(node for node in loose if node.constant is not None)

        def new(cells: list[Node], label: str) -> Matrix:
            is_intact = len(cells) == len(nodes) and len(cells) % columns == 0
            return Matrix(label, cells, columns if is_intact else 1)

        for alike in _by_stem(leaves):
            matrix = new(alike, _name(alike, name))
            matrix.is_parameter = name in ("W", "b") or alike[0] in self._parameters
            if name == "W":
                matrix.name = re.sub(r"^w(?![a-z])", "W", matrix.name)
            found.append(self._add(matrix))
        # One number, such as the 2 of x², is written in the formula.
        differ = len({node.constant for node in numbers}) > 1
        is_operand_of_product = numbers and name in ("W", "x", "b")
        if (differ or is_operand_of_product) and numbers not in self._constants:
            self._constants[numbers] = self._add(new(list(numbers), name))
        if numbers in self._constants:
            found.append(self._constants[numbers])
        return list(dict.fromkeys(found))

    def _add(self, matrix: Matrix) -> Matrix:
        self._times[matrix.name] += 1
        if self._times[matrix.name] > 1:
            matrix.name += f"#{self._times[matrix.name]}"
        self._home |= {node: matrix for node in matrix.nodes if node.constant is None}
        self.all.append(matrix)
        return matrix

    def _original(self, node: Node) -> Node:
        """The plan copies a shared number to every row as a product with 1, which is not shown."""
        is_copy = node.op is ops.MULTIPLY and node.inputs[1] is self._plan.one
        return node.inputs[0] if is_copy else node

    def _spread_shapes(self) -> None:
        """Only a product knows its rows from its columns. Steps before and after it follow suit."""
        for matrix in reversed(self.all):
            if isinstance(matrix.step, Product):
                self._arrange(_weights_and_bias(matrix.step)[0], matrix.step.shape[1])
                self._arrange(matrix.step.inputs, matrix.columns)
            for k in _entrywise_inputs(matrix):
                self._arrange([node.inputs[k] for node in matrix.nodes], matrix.columns)
        for matrix in self.all:
            for k in _entrywise_inputs(matrix):
                made_from = {node.inputs[k]: node for node in matrix.nodes}
                for source in matrix.sources:
                    if made_from.keys() == set(source.nodes):
                        self._arrange([made_from[x] for x in source.nodes], source.columns)
            if isinstance(matrix.step, Reduction):
                self._arrange_as_row(matrix)
            for k in _entrywise_inputs(matrix):
                self._arrange_numbers(matrix, k)

    def _arrange_as_row(self, matrix: Matrix) -> None:
        """One result for each column of its source, such as each column's sum, makes a row."""
        source = matrix.sources[0] if matrix.sources else matrix
        column_of = {node: i % source.columns for i, node in enumerate(source.nodes)}
        at = {column_of.get(node.inputs[0]): node for node in matrix.nodes}
        if at.keys() == set(range(source.columns)):
            self._arrange([at[column] for column in range(source.columns)], source.columns)

    def _arrange_numbers(self, matrix: Matrix, k: int) -> None:
        """Plain numbers, such as targets, take the shape of the step whose k-th input they are."""
        assert isinstance(matrix.step, Entrywise)
        if numbers := self._constants.get(tuple(matrix.step.columns[k])):
            numbers.nodes = [node.inputs[k] for node in matrix.nodes]
            numbers.columns = matrix.columns

    def _arrange(self, nodes: list[Node], columns: int) -> None:
        """If these nodes are all of one vector, set it out in their order, in so many columns."""
        matrix = self._home.get(nodes[0])
        if not matrix or matrix.columns > 1 or columns == 1:
            return
        if len(nodes) == len(matrix.nodes) and set(nodes) == set(matrix.nodes):
            matrix.nodes, matrix.columns = nodes, columns


def has_many_operands(step: Step) -> bool:
    """As a vectorized loss has, which takes every parameter. They are then read as arrays."""
    return isinstance(step, Entrywise) and len(step.columns) > MOST_OPERANDS


def _entrywise_inputs(matrix: Matrix) -> range:
    return range(len(matrix.step.columns) if type(matrix.step) is Entrywise else 0)


def _weights_and_bias(step: Product) -> tuple[list[Node], list[Node]]:
    if not step.has_bias:
        return step.weights, []
    width = step.shape[1] + 1
    weights = [w for i, w in enumerate(step.weights, 1) if i % width]
    return weights, step.weights[width - 1 :: width]


def _stem(node: Node) -> str:
    """Its label without the index: z⁽¹⁾ for z₂⁽¹⁾."""
    return re.sub(r"_\{[\d,]+\}|\d+$", "", standard_form(str(node.label or "").strip()))


def _by_stem(leaves: list[Node]) -> list[list[Node]]:
    """All together, unless they are several labelled arrays, such as all of a network's."""
    arrays: dict[str, list[Node]] = {}
    for node in leaves:
        arrays.setdefault(_stem(node), []).append(node)
    return list(arrays.values()) if 2 * len(arrays) <= len(leaves) else [leaves]


def _name(nodes: Sequence[Node], default: str) -> str:
    """What the labels have in common: z for z₁ and z₂."""
    labels = {standard_form(str(node.label or "").strip()) for node in nodes}
    if len(labels) > 1:
        labels = set(map(_stem, nodes))
    if len(labels) > 1 and "" not in labels:
        return f"[{min(labels)}; …]"
    return min(labels) or default
