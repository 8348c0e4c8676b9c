"""A plan in the lecture's matrix notation."""

import re
from collections import Counter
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
    call,
    divided,
    entrywise,
    matrix_times,
    plus,
    transposed,
)
from ..text.notation import counted, indexed
from .plan import Entrywise, Plan, Product
from .sums import Node


class MatrixView(Document):
    """Each step of both passes with its shapes. A matrix has a column for each of the n rows."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._home: dict[Node, tuple[str, list[Node]]] = {plan.one: ("1", [plan.one])}  # its block
        self._times: Counter[str] = Counter()
        self._weights: dict[tuple[Node, ...], tuple[str, str]] = {}
        for block in plan.data:
            self._add(block, "x")
        for i, step in enumerate(plan.steps, 1):
            self._add(step.nodes, "L" if step.nodes == plan.outputs else indexed("v", [i]))
            if isinstance(step, Product) and (key := tuple(step.weights)) not in self._weights:
                number = len(self._weights) + 1
                self._weights[key] = (indexed("W", layer=number), indexed("b", layer=number))

    def _add(self, block: list[Node], default: str) -> None:
        name = re.sub(r"_\{[\d,]+\}", "", str(block[0].label)) or default
        self._times[name] += 1
        name += f"#{self._times[name]}" if self._times[name] > 1 else ""
        self._home |= dict.fromkeys(block, (name, block))

    def _label(self, nodes: Sequence[Node]) -> str:
        """The block that these nodes come from, or the several, in brackets."""
        names = list(dict.fromkeys(map(self._label_of_one, nodes)))
        if len(names) > 1:
            return f"[{'; '.join(names[:2] + ['…'] * (len(names) > 2))}]"
        if nodes[0] not in self._home or len(set(nodes)) == len(self._home[nodes[0]][1]):
            return names[0]
        place = nodes[0].index - self._home[nodes[0]][1][0].index
        return f"{names[0]}[{place if len(set(nodes)) == 1 else 'some'}]"

    def _label_of_one(self, node: Node) -> str:
        if node.constant is not None:
            return f"{node.constant:.4g}"
        return self._home[node][0] if node in self._home else str(node.label) or "θ"

    def _term(self, nodes: Sequence[Node]) -> Formula:
        constant = nodes[0].constant
        if constant is not None and all(node.constant == constant for node in nodes):
            return Number(constant)
        return Name(self._label(nodes))

    def blocks(self) -> Iterator[Block]:
        steps = self.plan.steps
        yield Heading(f"Forward: {counted(len(steps), 'step')}, with a column for each of n rows")
        for step in steps:
            name = Name(self._label(step.nodes))
            if isinstance(step, Product):
                W, b = map(Name, self._weights[tuple(step.weights)])
                x = Name(self._label(step.inputs))
                formula = plus(matrix_times(W, x), b) if step.has_bias else matrix_times(W, x)
                m, k = len(step.nodes), len(step.inputs)
                yield Equation([name, formula], f"product: ({m} × {k}) @ ({k} × n)")
            else:
                inputs = [self._term(column) for column in step.columns]
                yield Equation([name, wording.formula(step.op, inputs)], _shape(step.nodes))
        yield Heading("Backward: a gradient with several lines is their sum")
        yield Equation(
            [Derivative("L", "L"), divided(ONE, Name("n"))], "each row's share of the mean"
        )
        for step in reversed(steps):
            if isinstance(step, Product):
                yield from self._product_back(step)
            else:
                yield from self._elementwise_back(step)

    def _product_back(self, step: Product) -> Iterator[Equation]:
        (W, b), x = self._weights[tuple(step.weights)], self._label(step.inputs)
        dz, m, k = Derivative("L", self._label(step.nodes)), len(step.nodes), len(step.inputs)
        if any(w.trains for w in step.weights):
            formula = matrix_times(dz, transposed(Name(x)))
            yield Equation([Derivative("L", W), formula], f"product: ({m} × n) @ (n × {k})")
            if step.has_bias:
                yield Equation([Derivative("L", b), call("sum", dz)], "over the n rows")
        if any(node.trains for node in step.inputs):
            formula = matrix_times(transposed(Name(W)), dz)
            yield Equation([Derivative("L", x), formula], f"product: ({k} × {m}) @ ({m} × n)")

    def _elementwise_back(self, step: Entrywise) -> Iterator[Equation]:
        result, labels = self._label(step.nodes), [self._label(c) for c in step.columns]
        inputs = [self._term(column) for column in step.columns]
        for i, column in enumerate(step.columns):
            if column[0].trains:
                local = wording.slope_formula(step.op, i, inputs, Name(result))
                formula = entrywise(Derivative("L", result), local or Derivative(result, labels[i]))
                remark = ("mask: " if step.op is ops.RELU else "") + _shape(column)
                yield Equation([Derivative("L", labels[i]), formula], remark)


def _shape(nodes: Sequence[Node]) -> str:
    return f"{len(nodes)} × n" if nodes[0].per_row else f"{len(nodes)} × 1, shared by all rows"
