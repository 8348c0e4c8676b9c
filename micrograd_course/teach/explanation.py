"""explain: both passes, a line for each step."""

from collections.abc import Callable, Iterator, Sequence

from ..engine import Value
from ..record import Record
from ..text import wording
from ..text.document import Block, Document, Heading
from ..text.equations import Equation, worked
from ..text.formulas import Call, Formula, Number, leaves, some_of, sum_of
from ..text.notation import DIGITS, counted
from .node_formulas import NodeFormulas

FORWARD = "Forward pass: each value from its inputs"
BACKWARD = "Backward pass: upstream gradient × local derivative, summed over a node's uses"


def explain(loss: Value, limit: int | None = 80) -> "Explanation":
    """The working behind every value and gradient. Each pass shows at most `limit` lines.

    >>> a = Value(3, label="a")
    >>> explain(a * a.relu())
    Given
      a = 3
    <BLANKLINE>
    Forward pass: each value from its inputs
      v₁ = ReLU(a) = ReLU(3) = 3
      L = a · v₁ = 3 · 3 = 9
    <BLANKLINE>
    Backward pass: upstream gradient × local derivative, summed over a node's uses
      ∂L/∂L = 1
      ∂L/∂v₁ = ∂L/∂L · a = 1 · 3 = 3
      ∂L/∂a = ∂L/∂L · v₁ + ∂L/∂v₁ · [a > 0] = 1 · 3 + 3 · 1 = 6    used 2 times
    """
    if limit is not None and (not isinstance(limit, int) or limit < 2):
        raise ValueError(f"limit is a number of lines, 2 or more, or None for all; not {limit!r}.")
    return Explanation(Record(loss, "explain"), limit)


class Explanation(Document):
    """What `explain` returns: print it, or ask for .markdown() or .latex()."""

    def __init__(self, record: Record, limit: int | None = None) -> None:
        self.record, self.limit = record, limit
        self._formulas = NodeFormulas(record)

    def blocks(self) -> Iterator[Block]:
        nodes = self.record.nodes
        forward = list(self._section(FORWARD, [n for n in nodes if n.op], self.forward))
        digits = _digits_needed(forward)

        def given(leaf: Value) -> Equation:
            x = self.record.value[leaf]
            return Equation([self._formulas.name(leaf), Number(x, digits.get(x, DIGITS))])

        yield from self._section("Given", [n for n in nodes if not n.op], given)
        yield from forward
        yield from self._section(BACKWARD, nodes[::-1], self.backward)

    def _section(
        self, title: str, nodes: Sequence[Value], line: Callable[[Value], Equation]
    ) -> Iterator[Block]:
        if nodes:
            yield Heading(title)
        if self.limit is not None and len(nodes) > self.limit:
            half = self.limit // 2
            yield from map(line, nodes[:half])
            left_out = counted(len(nodes) - 2 * half, "more line")
            yield f"… {left_out}: explain(loss, limit=None) shows them all …"
            nodes = nodes[-half:]
        yield from map(line, nodes)

    def forward(self, node: Value) -> Equation:
        """name = formula = the numbers put in = result."""
        assert node.op
        name, result = self._formulas.name(node), Number(self.record.value[node])
        in_names = wording.formula(node.op, self._formulas.inputs(node))
        in_numbers = wording.formula(node.op, [Number(x) for x in node.numbers])
        functions = {in_names.name: node.op.forward} if isinstance(in_names, Call) else {}
        if all(isinstance(x, Value) for x in node.inputs):  # no constant to round
            return worked([name, in_names], [in_numbers], result, functions=functions)
        return worked([name], [in_names, in_numbers], result, functions=functions)

    def backward(self, node: Value) -> Equation:
        """gradient = the chain rule = its local derivatives written out = numbers = result."""
        record, formulas, uses = self.record, self._formulas, self.record.uses[node]
        stated: list[Formula] = [formulas.gradient(node)]
        result = Number(record.gradient[node])
        if not uses:
            return Equation([*stated, result])

        # The chain rule in symbols would mislead if a user is the root, or takes this node twice.
        users = {user for user, _ in uses}
        if record.root not in users and len(users) == len(uses):
            stated.append(sum_of(some_of(uses, formulas.share_in_symbols)))
        written_out = sum_of(some_of(uses, formulas.share_written_out))
        in_numbers = sum_of(some_of(uses, formulas.share_in_numbers))
        remark = f"used {len(uses):,} times" if len(uses) > 1 else ""
        return worked(stated, [written_out, in_numbers], result, remark)


def _digits_needed(blocks: Sequence[Block]) -> dict[float, int]:
    """The numbers that these lines show with extra digits, so that the givens can match them."""
    digits: dict[float, int] = {}
    for block in blocks:
        if isinstance(block, Equation):
            *_, in_numbers, _result = block.sides
            for leaf in leaves(in_numbers):
                if isinstance(leaf, Number) and leaf.digits > digits.get(leaf.value, DIGITS):
                    digits[leaf.value] = leaf.digits
    return digits
