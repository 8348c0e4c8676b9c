"""paths: the chain rule as a sum over routes, each a product of local derivatives."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from ..checks import check_root
from ..engine import Value
from ..record import Record, passed
from ..text.document import Block, Document, Heading, equal
from ..text.styles import TEXT, Style

SHOWN = 5  # routes, when printing


def paths(loss: Value, w: Value) -> "Paths":
    """Every route along which w affects the loss. There may be 2⁸⁰, so they come one at a time.

    >>> a = Value(3, label="a")
    >>> paths(a * a.exp().log(), a)
    The chain rule: 2 routes
      ∂L/∂a = 3    route 1
      ∂L/∂v₂ · ∂v₂/∂v₁ · ∂v₁/∂a = 3 · 0.04979 · 20.09 = 3    route 2
      ∂L/∂a = 3 + 3 = 6    the sum over all routes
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

    __slots__ = ("of", "to")
    of: str
    to: str

    @classmethod
    def named(cls, slope: float, of: str, to: str) -> Self:
        factor = cls(slope)
        factor.of, factor.to = of, to
        return factor

    @property
    def name(self) -> str:
        return TEXT.derivative(self.of, self.to)

    def __repr__(self) -> str:
        return f"{self.name} = {TEXT.number(self)}"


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

    @functools.cached_property
    def _toward_start(self) -> dict[Value, list[tuple[Value, float]]]:
        """For each node that the start affects, its inputs on the way there, with their slopes."""
        toward: dict[Value, list[tuple[Value, float]]] = {self.start: []}
        for node in self.record.nodes:
            if edges := [(x, slope) for x, slope in zip(node.inputs, node.slopes) if x in toward]:
                toward[node] = edges
        return toward

    def __iter__(self) -> Iterator[Route]:
        name, toward = self.record.name, self._toward_start
        factors: list[Factor] = []  # of the route being walked
        # Edges yet to walk: (the factors before it, its own factor, the node that it leads to).
        stack: list[tuple[int, list[Factor], Value]] = [(0, [], self.record.root)] * bool(
            self.count
        )
        while stack:
            depth, last, node = stack.pop()
            factors[depth:] = last
            if node is self.start:
                yield Route(factors[:], functools.reduce(passed, factors, 1.0))
            for x, slope in reversed(toward[node]):
                stack.append((len(factors), [Factor.named(slope, name[node], name[x])], x))

    def blocks(self, style: Style) -> Iterator[Block]:
        root = self.record.name[self.record.root]
        start = self.record.name.get(self.start) or self.start.label or "w"
        routes = f"{how_many(self.count)} route{'' if self.count == 1 else 's'}"
        yield Heading(f"The chain rule: {routes}")
        shown = list(itertools.islice(self, SHOWN))
        for i, route in enumerate(shown, 1):
            names = style.join("·", route.factors, lambda f: style.derivative(f.of, f.to))
            numbers = [style.join("·", route.factors, style.factor)] * (len(route.factors) > 1)
            yield equal(names or "1", *numbers, style.number(route.product), remark=f"route {i}")
        products = [style.join("+", [route.product for route in shown], style.factor)]
        if self.count > len(shown):
            yield f"… and {how_many(self.count - len(shown))} more"
        yield equal(
            style.derivative(root, start),
            *(products if 1 < self.count == len(shown) else []),
            style.number(self.total),
            remark="the sum over all routes",
        )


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
