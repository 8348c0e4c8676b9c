"""explain: both passes, a line for each step."""

from collections.abc import Callable, Iterator, Sequence

from ..engine import Value
from ..record import Record
from ..text.document import Block, Document, Equation, Heading, equal
from ..text.notation import counted
from ..text.styles import Style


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

    def blocks(self, style: Style) -> Iterator[Block]:
        nodes = self.record.nodes
        yield from self._section("Given", [n for n in nodes if not n.op], self.forward, style)
        title = "Forward pass: each value from its inputs"
        yield from self._section(title, [n for n in nodes if n.op], self.forward, style)
        title = "Backward pass: upstream gradient × local derivative, summed over a node's uses"
        yield from self._section(title, nodes[::-1], self.backward, style)

    def _section(
        self,
        title: str,
        nodes: Sequence[Value],
        line: Callable[[Value, Style], Equation],
        style: Style,
    ) -> Iterator[Block]:
        if nodes:
            yield Heading(title)
        if self.limit is not None and len(nodes) > self.limit:
            half = self.limit // 2
            yield from (line(node, style) for node in nodes[:half])
            left_out = counted(len(nodes) - 2 * half, "more line")
            yield f"… {left_out}: explain(loss, limit=None) shows them all …"
            nodes = nodes[-half:]
        yield from (line(node, style) for node in nodes)

    def forward(self, node: Value, style: Style) -> Equation:
        """name = formula = the numbers put in = result."""
        name, result = style.name(self.record.name[node]), style.number(self.record.value[node])
        if not node.op:
            return Equation([name, result])
        terms = [
            style.name(self.record.name[x]) if isinstance(x, Value) else style.operand(node.op, x)
            for x in node.inputs
        ]
        formula, numbers = style.formula(node.op, terms), style.with_numbers(node.op, node.numbers)
        return equal(name, formula, numbers, result)

    def backward(self, node: Value, style: Style) -> Equation:
        """gradient = the chain rule = its local derivatives written out = numbers = result."""
        record, uses = self.record, self.record.uses[node]
        name, root = record.name, record.name[record.root]

        def over_uses(term: Callable[[Value, int], list[str]]) -> str:
            return style.join("+", uses, lambda use: style.fill("{0} · {1}", term(*use)))

        def upstream(user: Value) -> str:
            return style.derivative(root, name[user])

        sides = [upstream(node)]
        # ∂user/∂node would mislead if the user is the root, or takes this node twice.
        if len({user for user, _ in uses if user is not record.root}) == len(uses) > 0:
            sides += [over_uses(lambda u, _: [upstream(u), style.derivative(name[u], name[node])])]
        if uses:
            gradient, factor = record.gradient, style.factor
            sides += [over_uses(lambda u, i: [upstream(u), self._local(u, i, style)])]
            sides += [over_uses(lambda u, i: [factor(gradient[u]), factor(u.slopes[i])])]
        remark = f"used {len(uses):,} times" if len(uses) > 1 else ""
        return equal(*sides, style.number(record.gradient[node]), remark=remark)

    def _local(self, node: Value, position: int, style: Style) -> str:
        """The formula of a node's local derivative to one of its inputs."""
        assert node.op
        name = self.record.name

        def term(field: str) -> str:
            x = node if field == "y" else node.inputs[int(field)]
            return style.name(name[x]) if isinstance(x, Value) else style.factor(x)

        written = style.slope_formula(node.op, position, len(node.inputs), term)
        if not written and node is self.record.root:  # ∂L/∂x would seem to be defined by itself
            return style.factor(node.slopes[position])
        return written or style.derivative(name[node], name[node.inputs[position]])
