"""A plan in the lecture's matrix notation."""

from collections.abc import Iterator, Sequence

from .. import ops
from ..text import wording
from ..text.document import Block, Document, Heading
from ..text.equations import Equation
from ..text.formulas import (
    ONE,
    Derivative,
    Formula,
    Name,
    Number,
    Operation,
    Operator,
    call,
    divided,
    entrywise,
    matrix_times,
    plus,
    transposed,
)
from ..text.notation import counted
from .matrices import Matrices
from .plan import Entrywise, Gather, Plan, Product, Reduction, Step
from .sums import Node

MEAN = "L"  # of the rows' losses, each of which is ℓ


class MatrixView(Document):
    """Each step of both passes with its shapes. A matrix has a column for each of the n rows."""

    def __init__(self, plan: Plan, root: str = MEAN, is_batch: bool = True) -> None:
        self.plan, self._root, self._is_batch = plan, root, is_batch
        self.matrices = Matrices(plan, "ℓ" if is_batch else root)

    def blocks(self) -> Iterator[Block]:
        steps = [matrix.step for matrix in self.matrices.all if matrix.step]
        seed = self._gradient(self.plan.outputs)
        yield Heading(f"Forward: {counted(len(steps), 'step')}, with a column for each of n rows")
        yield from map(self.forward, steps)
        yield Heading("Backward: a gradient with several lines is their sum")
        yield Equation([seed, divided(ONE, Name("n"))], "each row's share of the mean")
        for step in reversed(steps):
            if step.nodes[0].trains:
                yield from self.backward(step)

    def forward(self, step: Step) -> Equation:
        term = self.matrices.term
        if isinstance(step, Product):
            (W, b), (m, k) = self.matrices.weights_and_bias(step), step.shape
            formula: Formula = matrix_times(Name(W), term(step.inputs))
            if step.has_bias:
                formula = plus(formula, Name(b))
            remark = f"product: ({m} × {k}) @ ({k} × {_columns(step)})"
        elif isinstance(step, Gather):
            formula, remark = call("pick", term(step.cells), term(step.indices)), _shape(step.nodes)
        elif isinstance(step, Reduction):
            formula = wording.vector_formula(step.op, [term(x) for x in step.columns if x])
            terms = len(step.columns[0]) // len(step.nodes)
            remark = f"{_shape(step.nodes)}, each over {counted(terms, 'term')}"
        else:
            formula = wording.formula(step.op, [term(column) for column in step.columns])
            remark = _shape(step.nodes)
        return Equation([term(step.nodes), _on_matrices(formula)], remark)

    def backward(self, step: Step) -> Iterator[Equation]:
        if isinstance(step, Product):
            yield from self._product_back(step)
        elif isinstance(step, Gather):
            scattered = call(
                "scatter", self._gradient(step.nodes), self.matrices.term(step.indices)
            )
            yield Equation([self._gradient(step.cells), scattered], "added to what each row picked")
        else:
            yield from self._entrywise_back(step)

    def _gradient(self, nodes: Sequence[Node]) -> Formula:
        return Derivative(self._root, self.matrices.label(nodes))

    def _product_back(self, step: Product) -> Iterator[Equation]:
        (W, b), (m, k), n = self.matrices.weights_and_bias(step), step.shape, _columns(step)
        dz = self._gradient(step.nodes)
        if any(w.trains for w in step.weights):
            formula = matrix_times(dz, transposed(self.matrices.term(step.inputs)))
            yield Equation(
                [Derivative(self._root, W), formula], f"product: ({m} × {n}) @ ({n} × {k})"
            )
            if step.has_bias:
                total = call("sum", dz) if self._is_batch or step.positions > 1 else dz
                yield Equation([Derivative(self._root, b), total], f"over the {n} rows")
        if any(node.trains for node in step.inputs):
            sides = [self._gradient(step.inputs), matrix_times(transposed(Name(W)), dz)]
            yield Equation(sides, f"product: ({k} × {m}) @ ({m} × {n})")

    def _entrywise_back(self, step: Entrywise) -> Iterator[Equation]:
        columns = [column for column in step.columns if column]
        inputs, result = [self.matrices.term(x) for x in columns], self.matrices.label(step.nodes)
        written = wording.vector_slope if isinstance(step, Reduction) else wording.slope_formula
        for i, column in enumerate(columns):
            if not any(node.trains for node in column):
                continue
            local = written(step.op, i, inputs, Name(result))
            local = local or Derivative(result, self.matrices.label(column))
            formula: Formula = entrywise(self._gradient(step.nodes), _on_matrices(local))
            used = [node for node in column if not node.is_padding]
            remark = _shape(list(dict.fromkeys(used)))
            if self._is_batch and step.nodes[0].per_row and not column[0].per_row:
                formula, remark = call("sum", formula), "over the n rows"
            elif len(set(used)) < len(used):
                formula, remark = call("sum", formula), "over each entry's uses"
            elif step.op is ops.RELU:
                remark = f"mask: {remark}"
            yield Equation([self._gradient(column), formula], remark)


def _on_matrices(formula: Formula) -> Formula:
    """The same with ⊙ between two matrices, where · would mean a matrix product."""
    if not isinstance(formula, Operation):
        return formula
    parts = tuple(map(_on_matrices, formula.parts))
    matrices = [part for part in parts if not isinstance(part, Number)]
    if formula.operator is Operator.TIMES and len(matrices) > 1:
        return entrywise(*parts)
    return Operation(formula.operator, parts)


def _columns(step: Product) -> str:
    return "n" if step.positions == 1 else f"{step.positions}n"


def _shape(nodes: Sequence[Node]) -> str:
    return f"{len(nodes)} × n" if nodes[0].per_row else f"{len(nodes)} × 1, shared by all rows"
