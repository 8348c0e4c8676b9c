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
from ..text.formulas import Derivative, Formula, Number, Omitted, leaves, product_of, sum_of
from ..text.notation import number
from ..text.styles import TEXT
from .node_formulas import NodeFormulas
from .strongest import SHOWN, Link, Strongest, strongest_routes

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
        self.count = next((count for node, count in route_counts(record) if node is start), 0)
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
        yield Heading(f"The chain rule: {how_many_routes(self.count)}")
        start = record.name.get(self.start) or str(self.start.label or "w")
        gradient = Derivative(record.name[record.root], start)
        if self.count == 0:
            yield Equation([gradient, Number(0.0)], "the sum over all routes")
            return
        found = strongest_routes(record, self._toward_start)
        strongest = next(routes for node, routes in found if node is self.start)
        routes = [route_equation(self._formulas, link) for link in strongest.links]
        for i, route in enumerate(routes, 1):
            yield Equation(route.sides, f"route {i}")
        if self.count > SHOWN:
            yield the_rest(self.count, number(strongest.rest))
        total = total_equation(gradient, self.count, strongest, self.total)
        yield Equation(total.sides, "the sum over all routes")
        if any(map(names_an_edge, routes)):
            yield ONE_EDGE


def route_equation(formulas: NodeFormulas, route: Link) -> Equation:
    """The local derivatives = their numbers = their product."""
    names: list[Formula] = []
    numbers: list[Formula] = []
    for edge in route.shown_edges():
        if isinstance(edge, Omitted):
            names.append(edge)
            numbers.append(edge)
        else:
            user, position = edge
            names.append(formulas.local(user, position))
            numbers.append(Number(user.slopes[position]))
    return worked([product_of(names)], [product_of(numbers)], Number(route.product))


def total_equation(gradient: Derivative, count: int, routes: Strongest, total: float) -> Equation:
    """The gradient = the strongest routes' products + all the others together = their sum."""
    terms = [Number(link.product) for link in routes.links]
    if count > SHOWN:
        terms.append(Number(routes.rest))
    return worked([gradient], [sum_of(terms)], Number(total))


def the_rest(count: int, total: str) -> str:
    """A sentence for the routes that are not shown, from the count of all and the rest's total."""
    return f"… and {how_many(count - SHOWN)} more, none of them larger, which add up to {total}"


def names_an_edge(route: Equation) -> bool:
    """Whether a route's reader needs the sentence ONE_EDGE."""
    return any(isinstance(leaf, Derivative) and leaf.through for leaf in leaves(route.sides[0]))


def route_counts(record: Record) -> Iterator[tuple[Value, int]]:
    """Each node with its exact number of routes to the root: backpropagation with slopes of 1."""
    counts = {record.root: 1}
    for node in reversed(record.nodes):
        count = counts.pop(node)  # these can be huge, so none is kept longer than needed
        yield node, count
        for x in node.input_nodes:
            counts[x] = counts.get(x, 0) + count


def how_many(count: int) -> str:
    """A count in full, or its size if it would fill the line."""
    return f"{count:,}" if count < 10**30 else f"about 10^{round(math.log10(count))}"


def how_many_routes(count: int) -> str:
    return "1 route" if count == 1 else f"{how_many(count)} routes"
