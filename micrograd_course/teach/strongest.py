"""The few strongest routes from a node to the loss, and the sum of all the others.

A strongest route from a node goes on by a strongest route from the next one. So one backward pass
that keeps a few for each node finds them, though there may be 2⁸⁰ routes in all.
"""

from __future__ import annotations

import math
from collections.abc import Container
from typing import NamedTuple

from ..engine import Value
from ..record import Record, Use, passed

SHOWN = 5  # routes


class Link:
    """A route to the root: one edge, and the route `onward` that it then follows.

    Routes share their onward parts. The route from the root to itself has neither.
    """

    __slots__ = ("edge", "onward", "product")

    def __init__(self, product: float, edge: Use | None = None, onward: Link | None = None) -> None:
        self.product, self.edge, self.onward = product, edge, onward

    def edges(self) -> list[Use]:
        """From the root down."""
        edges, link = [], self
        while link.edge and link.onward:
            edges.append(link.edge)
            link = link.onward
        return edges[::-1]


class Strongest(NamedTuple):
    links: list[Link]  # the largest product first
    rest: float  # the sum of the other routes' products


def strongest_routes(record: Record, start: Value, on_the_way: Container[Value]) -> Strongest:
    """The routes from `start`. They pass through the nodes `on_the_way`, of which it is one."""
    # What the users met so far have passed back. Nothing is kept longer than it is needed.
    offered: dict[Value, list[Link]] = {record.root: [Link(1.0)]}
    rests: dict[Value, float] = {}
    for node in reversed(record.nodes):
        if node not in offered:
            continue
        ranked = sorted(offered.pop(node), key=_strength, reverse=True)
        kept, dropped = ranked[:SHOWN], ranked[SHOWN:]
        rest = rests.pop(node, 0.0) + sum(link.product for link in dropped)
        if node is start:
            return Strongest(kept, rest)
        for position, (x, slope) in enumerate(zip(node.inputs, node.slopes)):
            if x in on_the_way:
                edge = (node, position)
                longer = [Link(passed(link.product, slope), edge, link) for link in kept]
                offered.setdefault(x, []).extend(longer)
                if rest:  # where there is no other route, an infinite slope must not make NaN
                    rests[x] = rests.get(x, 0.0) + passed(rest, slope)
    return Strongest([], 0.0)


def _strength(link: Link) -> float:
    """A product that is NaN spoils the whole gradient, so it comes first."""
    return math.inf if math.isnan(link.product) else abs(link.product)
