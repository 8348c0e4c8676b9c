"""The traced graph as plain nodes, with each weighted sum in one standard form."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import ops
from ..engine import Value
from ..ops import Op, halves
from .trace import Trace


@dataclass(eq=False, slots=True)
class Node:
    op: Op | None = None
    inputs: Sequence[Node] = ()
    label: str = ""
    per_row: bool = False  # it depends on the data; otherwise all rows share one number
    varies: bool = False  # it depends on a Value that may change between calls
    trains: bool = False  # it depends on a parameter, so it needs a gradient
    constant: float | None = None
    depth: int = field(default=0, repr=False)
    index: int = -1  # its row in a buffer

    @classmethod
    def of(cls, op: Op, inputs: Sequence[Node], label: str = "") -> Node:
        per_row, varies = any(x.per_row for x in inputs), any(x.varies for x in inputs)
        return cls(op, inputs, label, per_row, varies, any(x.trains for x in inputs))

    @property
    def is_matrix_row(self) -> bool:
        """Whether it is w·x + b with the same w and b for every row of data."""
        if self.op is not ops.DOT:
            return False
        w, x, b = halves(tuple(self.inputs))
        return bool(x) and all(n.per_row for n in x) and not any(n.per_row for n in (*w, *b))


def nodes_of(trace: Trace, parameters: Sequence[Value]) -> dict[Value, Node]:
    """A Node for each Value. A neuron written as sum(w * x) + b comes out as dot(w, x, b)."""
    nodes = {p: Node(label=p.label, varies=True, trains=True) for p in parameters}
    nodes |= {x: Node(label=x.label, per_row=True) for row in trace.data for x in row}
    values = trace.nodes()
    uses = Counter(x for value in values for x in value.input_nodes) + Counter(trace.outputs)
    inner = {x for v in values if v.op is ops.ADD for x in v.input_nodes if uses[x] == 1}
    open_terms: set[Node] = set()  # used only as a term of a larger sum
    for value in values:
        if value.op and value not in trace.outside:
            inputs = [Node(constant=x) if type(x) is float else nodes[x] for x in value.inputs]
            node = Node.of(value.op, inputs, value.label)
            if value in inner:
                open_terms.add(node)
            if node.per_row and node.op is ops.DOT:
                node = _weights_first(node)
            elif node.per_row and node.op is ops.ADD and value not in inner:
                node = _as_dot(node, open_terms)
            nodes[value] = node
        elif value not in nodes:
            nodes[value] = Node(label=value.label, varies=True)
    return nodes


def _weights_first(node: Node) -> Node:
    """dot(x, w) as dot(w, x), with a bias that differs by row added afterwards."""
    w, x, b = halves(tuple(node.inputs))
    pairs = [(c, d) if d.per_row else (d, c) for c, d in zip(w, x)]
    return _weighted_sum(pairs, list(b), node.label) if all(map(_is_weighted, pairs)) else node


def _as_dot(total: Node, open_terms: set[Node]) -> Node:
    pairs, others = list[tuple[Node, Node]](), list[Node]()
    stack = [total]
    while stack:
        term = stack.pop()
        if term is total or (term.op is ops.ADD and term.per_row and term in open_terms):
            stack += reversed(term.inputs)
            continue
        if term.op is ops.MULTIPLY and term in open_terms:
            c, d = term.inputs
            if _is_weighted(pair := (c, d) if d.per_row else (d, c)):
                pairs.append(pair)
                continue
        if term.constant != 0.0:  # as sum() starts with
            others.append(term)
    return _weighted_sum(pairs, others, total.label) if len(pairs) > 1 else total


def _is_weighted(pair: tuple[Node, Node]) -> bool:
    return pair[1].per_row and not pair[0].per_row


def _weighted_sum(pairs: list[tuple[Node, Node]], others: list[Node], label: str) -> Node:
    others.sort(key=lambda term: term.per_row)
    bias = [others.pop(0)] if others and not others[0].per_row else []
    node = Node.of(ops.DOT, [*(w for w, _ in pairs), *(x for _, x in pairs), *bias])
    for term in others:
        node = Node.of(ops.ADD, [node, term])
    node.label = label
    return node
