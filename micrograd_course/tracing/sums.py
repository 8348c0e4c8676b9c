"""The traced graph as plain nodes, with each sum in one standard form, however it was written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from .. import ops
from ..engine import Value
from ..ops import Op, halves
from ..picking import INDEX, PICKED, WHOLE_TABLE
from .trace import Trace

LONG_SUM = 4  # terms; a shorter sum stays a chain of additions
_FLAT = (ops.DETACH, ops.STEP, ops.SIGN, INDEX)  # no gradient passes these


@dataclass(eq=False, slots=True)
class Node:
    op: Op | None = None
    inputs: tuple[Node, ...] = ()
    label: str = ""
    per_row: bool = False  # it depends on the data; otherwise all rows share one number
    varies: bool = False  # it depends on a Value that may change between calls
    trains: bool = False  # it depends on a parameter, so it needs a gradient
    constant: float | None = None
    # For w·x + b with the same w and b in every row of data, `inputs` is x alone, and this is w, b.
    weights: Bundle | None = None
    is_padding: bool = False
    index: int = -1  # its line in a buffer

    def __repr__(self) -> str:
        return f"<Node {self.label or self.index}>"


@dataclass(eq=False, slots=True)
class Bundle:
    """Nodes that many sums use together, such as a layer's inputs. Each bundle is made once."""

    nodes: tuple[Node, ...]
    per_row: bool  # as in Node, for any of them
    varies: bool
    trains: bool

    @classmethod
    def of(cls, nodes: tuple[Node, ...]) -> Bundle:
        per_row = varies = trains = False
        for node in nodes:
            per_row |= node.per_row
            varies |= node.varies
            trains |= node.trains
        return cls(nodes, per_row, varies, trains)


class Graph:
    """`computed` has each node after its inputs. `leaves` starts with the parameters."""

    def __init__(self, trace: Trace, parameters: Sequence[Value]) -> None:
        self.leaves = {p: Node(label=p.label, varies=True, trains=True) for p in parameters}
        self.parameter_count = len(parameters)
        self.data = [[Node(label=x.label, per_row=True) for x in row] for row in trace.given]
        self.one = Node(label="1", per_row=True)
        self.constants: dict[str, Node] = {}
        self.computed: dict[Node, None] = {}
        self.node_of = self.leaves | dict(zip(chain(*trace.given), chain(*self.data)))
        self._bundles: dict[tuple[Any, ...], Bundle] = {}
        self._spread: dict[Node, Node] = {}
        self._lifted: dict[Bundle, Bundle] = {}  # with each shared node spread to every row

        steps = trace.steps
        additions = [step.inputs for step in steps if step.op is ops.ADD]
        other_uses = set(trace.outputs).union(*[s.inputs for s in steps if s.op is not ops.ADD])
        terms = {x for x, uses in Counter(chain(*additions)).items() if uses == 1} - other_uses
        self._terms: set[Node] = set()  # used only as a term of a larger sum
        for step in steps:
            node = self._translated(step)
            if step in terms:
                self._terms.add(node)
            elif step.op is ops.ADD:
                node = self._as_one_sum(node)
            node.label = step.label
            self.node_of[step] = node
        # An output that ignores the data, or is the data, still needs a per-row line of its own.
        outputs = map(self._node, trace.outputs)
        self.outputs = [x if x.per_row and x.op else self._to_every_row(x) for x in outputs]

    def _node(self, x: Any) -> Node:
        if type(x) is float:
            return self.constants.setdefault(repr(x), Node(constant=x))
        if x not in self.node_of:
            self.node_of[x] = self.leaves[x] = Node(label=x.label, varies=True)
        return self.node_of[x]

    def _bundle(self, nodes: tuple[Node, ...]) -> Bundle:
        if nodes not in self._bundles:
            self._bundles[nodes] = Bundle.of(nodes)
        return self._bundles[nodes]

    def _bundle_for(self, inputs: tuple[Any, ...]) -> Bundle:
        """The bundle that stands for these Values and constants."""
        bundle = self._bundles.get(inputs)
        if bundle is None:
            bundle = self._bundles[inputs] = self._bundle(tuple(map(self._node, inputs)))
        return bundle

    def _translated(self, step: Value) -> Node:
        assert step.op
        if step.op is ops.DOT and len(step.inputs) > 1:
            w, x, b = map(self._bundle_for, halves(step.inputs))
            if w.per_row and not x.per_row:
                w, x = x, w
            if x.per_row and not w.per_row:
                if x not in self._lifted:
                    self._lifted[x] = self._bundle(self._in_one_buffer(x.nodes))
                return self._weighted_sum(w, self._lifted[x], list(b.nodes))
        inputs = tuple(map(self._node, step.inputs))
        if step.op is WHOLE_TABLE:
            inputs = self._in_one_buffer(inputs)
        elif step.op is PICKED and not inputs[0].per_row:
            inputs = (self._to_every_row(inputs[0]), *inputs[1:])
        return self._new(step.op, inputs)

    def _new(self, op: Op, inputs: tuple[Node, ...]) -> Node:
        if op.vector_rules and len(inputs) > 2:  # each vector has to lie in one buffer
            inputs = tuple(chain(*map(self._in_one_buffer, op.vector_rules.split(inputs))))
        found = Bundle.of(inputs)
        node = Node(op, inputs, "", found.per_row, found.varies, found.trains and op not in _FLAT)
        self.computed[node] = None
        return node

    def _in_one_buffer(self, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        if len({node.per_row for node in nodes}) < 2:
            return nodes
        return tuple(node if node.per_row else self._to_every_row(node) for node in nodes)

    def _to_every_row(self, node: Node) -> Node:
        if node not in self._spread:
            self._spread[node] = self._new(ops.MULTIPLY, (node, self.one))
            self._spread[node].label = node.label
        return self._spread[node]

    def _as_one_sum(self, total: Node) -> Node:
        """A chain of additions as one node. sum(w * x) + b comes out as dot(w, x, b) does."""
        additions, products, others = list[Node](), list[Node](), list[Node]()
        stack = [total]
        while stack:
            term = stack.pop()
            is_open = term is total or term in self._terms
            if is_open and term.op is ops.ADD and term.per_row == total.per_row:
                additions.append(term)
                stack += reversed(term.inputs)
            elif is_open and term.op is ops.MULTIPLY and _weight_and_input(term):
                products.append(term)
            elif term.op is ops.ADD and is_open:  # shared by all rows, as a penalty is
                others.append(self._as_one_sum(term))
            elif term.constant != 0.0:  # as sum() starts with
                others.append(term)
        if len(products) < 2:
            products, others = [], products + others
        is_short = not products and len(others) < LONG_SUM
        if is_short and all(term in self.computed or not term.op for term in _terms_of(additions)):
            return total
        for node in additions + products:
            del self.computed[node]
        if not products:
            return self._sum(others)
        w, x = zip(*filter(None, map(_weight_and_input, products)))
        return self._weighted_sum(self._bundle(w), self._bundle(self._in_one_buffer(x)), others)

    def _weighted_sum(self, weights: Bundle, inputs: Bundle, others: list[Node]) -> Node:
        """w·x plus the other terms, one of which may become the bias."""
        bias = next(((term,) for term in others if not term.per_row), ())
        if bias:
            others.remove(bias[0])
            weights = self._bundle(weights.nodes + bias)
        varies, trains = weights.varies or inputs.varies, weights.trains or inputs.trains
        node = Node(ops.DOT, inputs.nodes, "", True, varies, trains, weights=weights)
        self.computed[node] = None
        return self._sum([node, *others]) if others else node

    def _sum(self, terms: list[Node]) -> Node:
        if len(terms) >= LONG_SUM:
            return self._new(ops.SUM, tuple(terms))
        node, *rest = terms
        for term in rest:
            node = self._new(ops.ADD, (node, term))
        return node


def _terms_of(additions: list[Node]) -> list[Node]:
    return [term for addition in additions for term in addition.inputs]


def _weight_and_input(product: Node) -> tuple[Node, Node] | None:
    a, b = product.inputs
    if a.per_row == b.per_row:
        return None
    return (a, b) if b.per_row else (b, a)
