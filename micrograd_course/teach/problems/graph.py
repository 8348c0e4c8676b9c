"""GraphProblem: fill in the value and the gradient of each node of any graph."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ... import ops
from ...engine import Value
from ...nested import Array
from ...record import Record, Use, passed
from ...text import wording
from ...text.document import Block
from ...text.equations import Equation, as_typed
from ...text.formulas import Blank, Formula, Name, sum_of, times
from ...text.notation import label_parts
from ..explanation import Explanation
from ..node_formulas import NodeFormulas
from ..rounding import Numbers, Rule, rounded
from .activations import SLOPE_FROM_OUTPUT
from .line import BACKWARD, FORWARD, HAND_DIGITS, Line, Slip, long_number, with_long_numbers

MOST_NODES = 500
Slope = Callable[[Use, Numbers], float]  # a way to find a local derivative


class GraphProblem:
    def __init__(self, record: Record) -> None:
        if not record.root.op:
            raise ValueError("Worksheet.of needs the result of some operations, not a lone Value.")
        if len(record.nodes) > MOST_NODES:
            raise ValueError(
                f"This graph has {len(record.nodes):,} nodes, and the limit for a sheet is "
                f"{MOST_NODES}. For a network, use Worksheet(model, x, y)."
            )
        self.record = record
        self.name = {node: _as_line_name(record.name[node]) for node in record.nodes}
        names = Counter([*self.name.values(), *(f"d{name}" for name in self.name.values())])
        if (most_used := names.most_common(1)[0])[1] > 1:
            raise ValueError(
                f"Two lines of this sheet would be called {most_used[0]}, as a gradient's line is "
                '"d" and its node\'s name. Give one of the nodes another label.'
            )
        self.numbers: dict[str, Array] = {}
        for node, name in self.name.items():
            self.numbers[name] = np.array([record.value[node]])
            self.numbers[f"d{name}"] = np.array([record.gradient[node]])

    def sections(self) -> dict[str, list[Line]]:
        nodes, formulas = self.record.nodes, NodeFormulas(self.record)
        return {
            FORWARD: [self._value_line(node, formulas) for node in nodes if node.op],
            BACKWARD: [self._gradient_line(node, formulas) for node in nodes[-2::-1]],
        }

    def givens(self, solved: bool, formulas: bool) -> Iterator[Block]:
        written = as_typed if solved else long_number
        for node in self.record.nodes:
            if not node.op:
                yield Equation([Name(self.record.name[node]), written(self.record.value[node])])

    def answer(self, name: str) -> float:
        return float(self.numbers[name].item())

    def gaps(self, name: str) -> Formula:
        return Blank()

    def worked(self, lines: list[Line]) -> Iterator[Equation]:
        explanation = Explanation(self.record)
        node_named = {name: node for node, name in self.name.items()}
        for line in lines:
            if line.name in node_named:
                yield explanation.forward(node_named[line.name])
            else:
                yield explanation.backward(node_named[line.name.removeprefix("d")])

    def _value_line(self, node: Value, formulas: NodeFormulas) -> Line:
        assert node.op
        op = node.op

        def rule(n: Numbers, order: int = 1) -> Array:
            return np.array([op.evaluate(self._inputs(node, n)[::order])[0]])

        formula = with_long_numbers(wording.formula(op, formulas.inputs(node)))
        slips = [("operands swapped", partial(rule, order=-1))] if op is ops.DIVIDE else []
        name = formulas.name(node)
        return Line(self.name[node], name, formula, rule, slips=slips, states_the_problem=True)

    def _gradient_line(self, node: Value, formulas: NodeFormulas) -> Line:
        uses = self.record.uses[node]
        terms = [times(formulas.gradient(use[0]), formulas.slope(*use)) for use in uses]
        ways = [self._from_the_output]
        if any(user.op not in (ops.ADD, ops.SUBTRACT, ops.MULTIPLY) for user, _ in uses):
            ways += [partial(self._rounded, digits) for digits in HAND_DIGITS]
        return Line(
            f"d{self.name[node]}",
            formulas.gradient(node),
            with_long_numbers(sum_of(terms)),
            self._chain_rule(uses, self._from_the_inputs),
            slips=list(self._slips(uses)),
            other_ways=[self._chain_rule(uses, way) for way in ways],
        )

    def _chain_rule(self, uses: Sequence[Use], slope: Slope) -> Rule:
        def rule(n: Numbers) -> Array:
            upstream = [n[f"d{self.name[user]}"].item() for user, _ in uses]
            return np.array([sum(passed(g, slope(use, n)) for g, use in zip(upstream, uses))])

        return rule

    # Ways to find a local derivative

    def _inputs(self, node: Value, n: Numbers) -> list[float]:
        return [n[self.name[x]].item() if isinstance(x, Value) else x for x in node.inputs]

    def _from_the_inputs(self, use: Use, n: Numbers) -> float:
        user, position = use
        assert user.op
        return user.op.evaluate(self._inputs(user, n))[1][position]

    def _from_the_output(self, use: Use, n: Numbers) -> float:
        """As the sheet prints it: y(1 - y) for a sigmoid, with the student's own y."""
        user, position = use
        assert user.op
        y = n[self.name[user]]
        if user.op.built_in and user.op.name in SLOPE_FROM_OUTPUT:
            return float(SLOPE_FROM_OUTPUT[user.op.name](y).item())
        return float(user.op.slopes(*self._inputs(user, n), y.item())[position])

    def _rounded(self, digits: int, use: Use, n: Numbers) -> float:
        slope = self._from_the_output(use, n)
        return slope if slope == round(slope) else rounded(np.array(slope), digits).item()

    # Slips

    def _slips(self, uses: Sequence[Use]) -> Iterator[Slip]:
        slope = self._from_the_inputs
        if len(uses) > 1:
            for i in range(min(len(uses), 8)):
                for kept in ([uses[i]], [*uses[:i], *uses[i + 1 :]]):
                    yield "forgot to add over uses", self._chain_rule(kept, slope)
        yield "forgot the upstream gradient", lambda n: np.array([sum(slope(u, n) for u in uses)])
        for op, (name, wrong_slope) in _WRONG_SLOPES.items():
            if any(user.op is op for user, _ in uses):
                yield name, self._chain_rule(uses, partial(self._wrong_at, op, wrong_slope))

    def _wrong_at(self, op: ops.Op, wrong: Callable[..., float], use: Use, n: Numbers) -> float:
        user, position = use
        if user.op is op:
            return wrong(self._inputs(user, n)[position], self._from_the_inputs(use, n))
        return self._from_the_inputs(use, n)


# What a student takes for an operation's slope, from the input x and the right slope.
_WRONG_SLOPES: dict[ops.Op, tuple[str, Callable[[float, float], float]]] = {
    ops.MULTIPLY: ("a product's slopes swapped", lambda x, slope: x),
    ops.SUBTRACT: ("a difference's minus lost", lambda x, slope: 1.0),
    ops.POWER: ("a power's factor lost", lambda x, slope: x),
    ops.RELU: ("ReLU mask forgotten", lambda x, slope: 1.0),
    ops.SIGMOID: ("z used for h in the slope", lambda x, slope: x * (1 - x)),
    ops.TANH: ("z used for h in the slope", lambda x, slope: 1 - x * x),
}


def _as_line_name(label: str) -> str:
    """A label without its markup: w_{12}^{(1)} is w12_1. One that Python could use is kept."""
    if label.isidentifier():
        return label
    parts = label_parts(label)
    return "".join(f"_{text.strip('()')}" if place == "^" else text for place, text in parts)
