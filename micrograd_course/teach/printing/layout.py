"""Place a graph's boxes in columns, from the leaves to the root, and lead arrows between them.

An arrow that skips a column takes a place of its own there, as a box would. Arrows bend only in the
gaps between columns, so none can run through a box. Lengths are in ems, and y grows downwards.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from ...engine import Value
from ...record import Record

GAP, SPACE = 2.4, 0.8  # between columns, and between neighbours in one
STEEPEST = 4  # a gap widens for arrows that would be steeper, and too close to tell apart
SWEEPS = 3  # there and back, each of which untangles the arrows further

Point = tuple[float, float]  # x and y, or a width and a height


class Place(NamedTuple):
    """A node in a column: its box, or its arrow on the way through."""

    node: Value
    column: int


Route = list[Place]  # of one arrow: a place in each column, from a node's box to its user's
Lengths = Mapping[Place, float]
Links = Mapping[Place, list[Place]]


@dataclass(frozen=True)
class Layout:
    size: Point
    corners: dict[Value, Point]  # the top left of each box
    arrows: list[list[Point]]  # at each of its points, an arrow heads the way the graph runs

    def transposed(self) -> "Layout":
        """The same layout, running down the page."""
        corners = {node: (y, x) for node, (x, y) in self.corners.items()}
        arrows = [[(y, x) for x, y in arrow] for arrow in self.arrows]
        width, height = self.size
        return Layout((height, width), corners, arrows)


def _columns_of(graph: Record) -> dict[Value, int]:
    """Each node stands just before the first that uses it, which keeps the arrows short."""
    to_root: dict[Value, int] = {}
    for node in reversed(graph.nodes):
        to_root[node] = max((to_root[user] + 1 for user, _ in graph.uses[node]), default=0)
    last = max(to_root.values())
    return {node: last - to_root[node] for node in graph.nodes}


def lay_out(graph: Record, sizes: Mapping[Value, Point]) -> Layout:
    """From left to right, for boxes of these widths and heights."""
    column = _columns_of(graph)
    box = {node: Place(node, i) for node, i in column.items()}
    routes = []
    for node in graph.nodes:
        for user, _ in graph.uses[node]:
            on_the_way = [Place(node, i) for i in range(column[node], column[user])]
            routes.append([*on_the_way, box[user]])

    widths = {place: 0.0 for route in routes for place in route}  # an arrow takes no room
    heights = dict(widths)
    for node, place in box.items():
        widths[place], heights[place] = sizes[node]
    level = _levels(routes, heights)
    lefts, rights = _column_sides(routes, widths, level)
    corners = {
        node: (lefts[place.column], level[place] - heights[place] / 2)
        for node, place in box.items()
    }

    arrows = []
    for route, arrival in zip(routes, _arrivals(routes, level, heights)):
        source, *passed, target = route
        points = [(lefts[source.column] + widths[source], level[source])]
        points.append((rights[source.column], level[source]))
        for place in passed:
            points += [(lefts[place.column], level[place]), (rights[place.column], level[place])]
        points.append((lefts[target.column], arrival))
        arrows.append(list(dict.fromkeys(points)))  # without repeats

    bottom = max(level[place] + heights[place] / 2 for place in heights)
    return Layout((rights[-1], bottom), corners, arrows)


def _column_sides(
    routes: list[Route], widths: Lengths, level: Lengths
) -> tuple[list[float], list[float]]:
    """The x of each column's left side, and of its right."""
    widest: dict[int, float] = defaultdict(float)
    for place, width in widths.items():
        widest[place.column] = max(widest[place.column], width)
    gap_after = dict.fromkeys(widest, GAP)
    for route in routes:
        for start, end in pairwise(route):
            climb = abs(level[end] - level[start])
            gap_after[start.column] = max(gap_after[start.column], climb / STEEPEST)
    lefts, rights, x = [], [], 0.0
    for i in sorted(widest):
        lefts.append(x)
        rights.append(x + widest[i])
        x += widest[i] + gap_after[i]
    return lefts, rights


def _arrivals(routes: list[Route], level: Lengths, heights: Lengths) -> list[float]:
    """The y of each arrow's head. Those into one box lie side by side, and do not cross."""
    into: dict[Place, list[int]] = defaultdict(list)
    for i, route in enumerate(routes):
        into[route[-1]].append(i)
    arrivals = [0.0] * len(routes)
    for box, arriving in into.items():
        top, step = level[box] - heights[box] / 2, heights[box] / (len(arriving) + 1)
        comes_from = {i: level[routes[i][-2]] for i in arriving}
        for rank, i in enumerate(sorted(arriving, key=comes_from.__getitem__), 1):
            arrivals[i] = top + rank * step
    return arrivals


def _levels(routes: list[Route], heights: Lengths) -> dict[Place, float]:
    """The height of each place's middle: near those that it is linked to, with the top at 0."""
    before: Links = defaultdict(list)
    after: Links = defaultdict(list)
    for route in routes:
        for start, end in pairwise(route):
            after[start].append(end)
            before[end].append(start)
    columns: dict[int, list[Place]] = defaultdict(list)
    for place in heights:
        columns[place.column].append(place)

    level = dict.fromkeys(heights, 0.0)
    forwards = sorted(columns)
    for links, sweep in [(after, forwards[::-1]), (before, forwards)] * SWEEPS:
        for i in sweep:
            wishes = {}
            for place in columns[i]:
                linked = links[place] or [place]  # with no link on this side, it would rather stay
                wishes[place] = fmean([level[other] for other in linked])
            level |= _stacked(wishes, heights)
    top = min(level[place] - heights[place] / 2 for place in heights)
    return {place: y - top for place, y in level.items()}


def _stacked(wishes: Lengths, heights: Lengths) -> dict[Place, float]:
    """One column with no overlaps, in the order wished for, and as high on average."""
    level, floor = {}, 0.0
    for place in sorted(wishes, key=wishes.__getitem__):
        level[place] = floor + heights[place] / 2
        floor += heights[place] + SPACE
    shift = fmean(wishes.values()) - fmean(level.values())
    return {place: y + shift for place, y in level.items()}
