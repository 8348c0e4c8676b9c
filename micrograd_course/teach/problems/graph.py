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
from ...text.formulas import Blank, Formula, Name, sum_of
from ...text.notation import label_parts
from ..explanation import Explanation
from ..node_formulas import NodeFormulas
from ..rounding import Numbers, Rule, rounded
from .activations import SLOPE_FROM_OUTPUT
from .line import BACKWARD, FORWARD, HAND_DIGITS, Line, Slip, long_number, with_long_numbers

MOST_NODES = 500
MOST_USES = 8  # of one node, that are each tried as the one which a student forgot
Slope = Callable[[Use, Numbers], float]  # a way to find a local derivative
WrongSlope = Callable[[float], float]


class GraphProblem:
    """Each number is kept as an array of one entry, since the marker works on arrays."""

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
        if clashes := [name for name, count in names.items() if count > 1]:
            raise ValueError(
                f"Two lines of this sheet would be called {clashes[0]}, as a gradient's line is "
                '"d" and its node\'s name. Give one of the nodes another label.'
            )
        self.numbers: dict[str, Array] = {}
        for node, name in self.name.items():
            self.numbers[name] = np.array([record.value[node]])
            self.numbers[f"d{name}"] = np.array([record.gradient[node]])

    def sections(self) -> dict[str, list[Line]]:
        formulas = NodeFormulas(self.record)
        computed = [node for node in self.record.nodes if node.op]
        below_root = [node for node in self.record.nodes if node is not self.record.root]
        return {
            FORWARD: [self._value_line(node, formulas) for node in computed],
            BACKWARD: [self._gradient_line(node, formulas) for node in reversed(below_root)],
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

        def applied_to(inputs: list[float]) -> Array:
            y, _ = op.evaluate(inputs)
            return np.array([y])

        slips: list[Slip] = []
        if op is ops.DIVIDE:
            slips.append(("operands swapped", lambda n: applied_to(self._inputs(node, n)[::-1])))
        return Line(
            self.name[node],
            formulas.name(node),
            with_long_numbers(wording.formula(op, formulas.inputs(node))),
            rule=lambda n: applied_to(self._inputs(node, n)),
            slips=slips,
            states_the_problem=True,
        )

    def _gradient_line(self, node: Value, formulas: NodeFormulas) -> Line:
        uses = self.record.uses[node]
        terms = [formulas.share_written_out(use) for use in uses]
        ways = [self._from_the_output]
        if any(user.op not in _SLOPES_NEED_NO_ROUNDING for user, _ in uses):
            ways += [partial(self._rounded, digits) for digits in HAND_DIGITS]
        return Line(
            f"d{self.name[node]}",
            formulas.gradient(node),
            with_long_numbers(sum_of(terms)),
            rule=self._chain_rule(uses, self._from_the_inputs),
            slips=list(self._slips(uses)),
            other_ways=[self._chain_rule(uses, way) for way in ways],
        )

    def _chain_rule(self, uses: Sequence[Use], slope: Slope) -> Rule:
        def rule(n: Numbers) -> Array:
            total = 0.0
            for user, position in uses:
                upstream = n[f"d{self.name[user]}"].item()
                total += passed(upstream, slope((user, position), n))
            return np.array([total])

        return rule

    # Ways to find a local derivative

    def _inputs(self, node: Value, n: Numbers) -> list[float]:
        return [n[self.name[x]].item() if isinstance(x, Value) else x for x in node.inputs]

    def _from_the_inputs(self, use: Use, n: Numbers) -> float:
        user, position = use
        assert user.op
        _, slopes = user.op.evaluate(self._inputs(user, n))
        return slopes[position]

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
            for i, use in enumerate(uses[:MOST_USES]):
                the_others = [*uses[:i], *uses[i + 1 :]]
                yield "forgot to add over uses", self._chain_rule([use], slope)
                yield "forgot to add over uses", self._chain_rule(the_others, slope)
        yield "forgot the upstream gradient", lambda n: np.array([sum(slope(u, n) for u in uses)])
        for op, (name, wrong_slope) in _WRONG_SLOPES.items():
            if any(user.op is op for user, _ in uses):
                yield name, self._chain_rule(uses, partial(self._wrong_at, op, wrong_slope))

    def _wrong_at(self, op: ops.Op, wrong: WrongSlope, use: Use, n: Numbers) -> float:
        """The slope as a student finds it who gets only this operation wrong."""
        user, position = use
        if user.op is op:
            return wrong(self._inputs(user, n)[position])
        return self._from_the_inputs(use, n)


_SLOPES_NEED_NO_ROUNDING = (ops.ADD, ops.SUBTRACT, ops.MULTIPLY)  # they are ±1, or on the page

# A slip's name, and what a student then takes for the operation's slope to its input x.
_WRONG_SLOPES: dict[ops.Op, tuple[str, WrongSlope]] = {
    ops.MULTIPLY: ("a product's slopes swapped", lambda x: x),
    ops.SUBTRACT: ("a difference's minus lost", lambda x: 1.0),
    ops.POWER: ("a power's factor lost", lambda x: x),
    ops.RELU: ("ReLU mask forgotten", lambda x: 1.0),
    ops.SIGMOID: ("z used for h in the slope", lambda x: x * (1 - x)),
    ops.TANH: ("z used for h in the slope", lambda x: 1 - x * x),
}


def _as_line_name(label: str) -> str:
    """A label without its markup: w_{12}^{(1)} is w12_1. One that Python could use is kept."""
    if label.isidentifier():
        return label
    parts = label_parts(label)
    return "".join(f"_{text.strip('()')}" if place == "^" else text for place, text in parts)
