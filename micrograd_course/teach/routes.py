"""paths: the chain rule as a sum over routes, each a product of local derivatives."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from ..checks import check_root
from ..engine import Value
from ..record import Record, Use, passed
from ..text.document import Block, Document, Heading
from ..text.equations import Equation, worked
from ..text.formulas import Derivative, Formula, Number, leaves, product_of, some_of, sum_of
from ..text.notation import number
from ..text.styles import TEXT
from .node_formulas import NodeFormulas
from .strongest import SHOWN, Link, strongest_routes

ONE_EDGE = "A number after a derivative's bracket names the one input that it goes through."


def paths(loss: Value, w: Value) -> "Paths":
    """Every route along which w affects the loss. There may be 2⁸⁰, so they come one at a time.

    >>> a = Value(3, label="a")
    >>> paths(a * a.exp().log(), a)
    The chain rule: 2 routes
      (∂L/∂a)₁ = 3    route 1
      ∂L/∂v₂ · ∂v₂/∂v₁ · ∂v₁/∂a = 3 · 0.04979 · 20.09 = 3    route 2
      ∂L/∂a = 3 + 3 = 6    the sum over all routes
      A number after a derivative's bracket names the one input that it goes through.
    """
    check_root(loss, "paths")
    if not isinstance(w, Value):
        raise TypeError(
            f"paths needs the one Value that the routes start from but got {type(w).__name__}. "
            "For example: paths(net.loss, net.W1[1][0])."
        )
    record = Record(loss, "paths")
    if w not in record.gradient and loss in Record(w, "paths").gradient:
        raise ValueError("paths(loss, w) takes the loss first: swap the two arguments.")
    return Paths(record, w)


class Factor(float):
    """A local derivative that knows its name: ∂of/∂to, where `of` and `to` are labels."""

    __slots__ = ("of", "through", "to")
    of: str
    to: str
    through: int | None  # which input of `of` it belongs to, if its name has to say so

    @classmethod
    def named(cls, slope: float, name: Derivative) -> Self:
        factor = cls(slope)
        factor.of, factor.to, factor.through = name.of, name.to, name.through
        return factor

    @property
    def name(self) -> str:
        return TEXT.derivative(self.of, self.to, self.through)

    def __repr__(self) -> str:
        return f"{self.name} = {number(self)}"


@dataclass(frozen=True)
class Route:
    """One route's factors, from the loss back to the start, and their product."""

    factors: list[Factor]
    product: float


class Paths(Document):
    """What `paths` returns: `.count` routes to iterate over, whose products add up to `.total`."""

    def __init__(self, record: Record, start: Value) -> None:
        self.record, self.start = record, start
        self.total = record.gradient.get(start, 0.0)
        self.count = _count_routes(record, start)
        self._formulas = NodeFormulas(record)

    @functools.cached_property
    def _toward_start(self) -> dict[Value, list[int]]:
        """For each node that the start affects, the positions of its inputs on the way there."""
        toward: dict[Value, list[int]] = {self.start: []}
        for node in self.record.nodes:
            if positions := [i for i, x in enumerate(node.inputs) if x in toward]:
                toward[node] = positions
        return toward

    def __iter__(self) -> Iterator[Route]:
        if self.count == 0:
            return
        factors: list[Factor] = []  # of the route being walked
        stack: list[tuple[int, Use]] = []  # edges yet to walk, each after so many factors
        node = self.record.root
        while True:
            if node is self.start:
                yield Route(factors[:], functools.reduce(passed, factors, 1.0))
            for position in reversed(self._toward_start[node]):
                stack.append((len(factors), (node, position)))
            if not stack:
                return
            depth, (user, position) = stack.pop()
            name = self._formulas.local(user, position)
            factors[depth:] = [Factor.named(user.slopes[position], name)]
            node = user.inputs[position]

    def blocks(self) -> Iterator[Block]:
        record = self.record
        noun = "route" if self.count == 1 else "routes"
        yield Heading(f"The chain rule: {_how_many(self.count)} {noun}")
        start = record.name.get(self.start) or str(self.start.label or "w")
        gradient = Derivative(record.name[record.root], start)
        links, rest = strongest_routes(record, self.start, self._toward_start)
        routes = [self._equation(link, f"route {i}") for i, link in enumerate(links, 1)]
        yield from routes
        terms = [Number(link.product) for link in links]
        if self.count > SHOWN:
            more = _how_many(self.count - SHOWN)
            yield f"… and {more} more, none of them larger, which add up to {number(rest)}"
            terms.append(Number(rest))
        yield worked([gradient], [sum_of(terms)], Number(self.total), "the sum over all routes")
        if any(map(_names_an_edge, routes)):
            yield ONE_EDGE

    def _equation(self, route: Link, remark: str) -> Equation:
        """The local derivatives = their numbers = their product."""

        def name(edge: Use) -> Formula:
            return self._formulas.local(*edge)

        def slope(edge: Use) -> Formula:
            user, position = edge
            return Number(user.slopes[position])

        edges = route.edges()
        names, slopes = product_of(some_of(edges, name)), product_of(some_of(edges, slope))
        return worked([names], [slopes], Number(route.product), remark)


def _names_an_edge(route: Equation) -> bool:
    """Whether a route's reader needs the sentence ONE_EDGE."""
    return any(isinstance(leaf, Derivative) and leaf.through for leaf in leaves(route.sides[0]))


def _count_routes(record: Record, start: Value) -> int:
    """The exact number of routes from `start` to the root: backpropagation with slopes of 1."""
    counts = {record.root: 1}
    for node in reversed(record.nodes):
        count = counts.pop(node)  # these can be huge, so none is kept longer than needed
        if node is start:
            return count
        for x in node.input_nodes:
            counts[x] = counts.get(x, 0) + count
    return 0


def _how_many(count: int) -> str:
    """A count in full, or its size if it would fill the line."""
    return f"{count:,}" if count < 10**30 else f"about 10^{round(math.log10(count))}"
