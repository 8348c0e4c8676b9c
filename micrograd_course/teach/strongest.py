"""The few strongest routes from each node to the loss, and the sum of all the others.

A strongest route from a node goes on by a strongest route from the next one. So one backward pass
that keeps a few for each node finds them, though there may be 2⁸⁰ routes in all.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from typing import NamedTuple

from ..engine import Value
from ..record import Record, Use, passed
from ..text.formulas import Omitted
from ..text.notation import FIRST_TERMS, LAST_TERMS, MOST_TERMS

SHOWN = 5  # routes


class Link:
    """A route to the root: its first edge, and the route that it then follows."""

    __slots__ = ("edge", "head", "length", "onward", "product")

    def __init__(self, product: float, edge: Use | None = None, onward: Link | None = None) -> None:
        self.product, self.edge, self.onward = product, edge, onward
        self.length: int = onward.length + 1 if onward else 0
        # Its few edges nearest to the root, which can then be shown with no walk along the rest.
        self.head: Link | None = None
        if onward and self.length > FIRST_TERMS:
            self.head = onward.head or onward

    def shown_edges(self) -> list[Use | Omitted]:
        """Its edges from the root down. The middle of a long route is left out."""
        if self.head is None or self.length <= MOST_TERMS:
            return [*self._last(self.length)]
        left_out = Omitted(self.length - FIRST_TERMS - LAST_TERMS)
        return [*self.head._last(FIRST_TERMS), left_out, *self._last(LAST_TERMS)]

    def _last(self, count: int) -> list[Use]:
        if count == 0 or self.onward is None or self.edge is None:
            return []
        return [*self.onward._last(count - 1), self.edge]


_Way = tuple[float, Use | None, Link | None]  # what a Link is made from, if it is strong enough


class Strongest(NamedTuple):
    links: list[Link]  # the largest product first
    rest: float  # the sum of the other routes' products


def strongest_routes(record: Record, nodes: Container[Value]) -> Iterator[tuple[Value, Strongest]]:
    """Each of `nodes`, in backward order. They must hold every node that one of them leads to."""
    # What the users met so far have passed back. Nothing is kept longer than it is needed.
    ways: dict[Value, list[_Way]] = {record.root: [(1.0, None, None)]}
    rests: dict[Value, float] = {}
    for node in reversed(record.nodes):
        if node not in ways:
            continue
        own, rest = ways.pop(node), rests.pop(node, 0.0)
        own.sort(key=_strength, reverse=True)
        for product, _, _ in own[SHOWN:]:
            rest += product
        links = [Link(*way) for way in own[:SHOWN]]
        yield node, Strongest(links, rest)
        for position, (x, slope) in enumerate(zip(node.inputs, node.slopes)):
            if x in nodes:
                edge = (node, position)
                onward = [(passed(link.product, slope), edge, link) for link in links]
                ways.setdefault(x, []).extend(onward)
                if rest:  # where there is no other route, an infinite slope must not make NaN
                    rests[x] = rests.get(x, 0.0) + passed(rest, slope)


def _strength(way: _Way) -> float:
    """A product that is NaN spoils the whole gradient, so it comes first."""
    return math.inf if math.isnan(way[0]) else abs(way[0])
