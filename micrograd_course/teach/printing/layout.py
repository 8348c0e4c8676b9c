"""Place a graph's boxes in columns, from the leaves to the root, and lead arrows between them.

An arrow that skips a column takes a place of its own there, as a box would. Arrows bend only in the
gaps between columns, so none can run through a box. Lengths are in ems, and y grows downwards.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean

from ...engine import Value
from ...record import Record

GAP, SPACE = 2.4, 0.8  # between columns, and between neighbours in one
STEEPEST = 4  # a gap widens for arrows that would be steeper, and too close to tell apart
SWEEPS = 3  # there and back, each of which untangles the arrows further

Point = tuple[float, float]
Place = tuple[Value, int]  # a node in a column: its box, or its arrow on the way through
Lengths = Mapping[Place, float]
Links = Mapping[Place, list[Place]]


@dataclass(frozen=True)
class Layout:
    size: Point
    corners: dict[Value, Point]  # the top left of each box
    arrows: list[list[Point]]  # each is level at every one of its points

    def transposed(self) -> "Layout":
        """The same layout, running down the page."""
        corners = {node: (y, x) for node, (x, y) in self.corners.items()}
        arrows = [[(y, x) for x, y in arrow] for arrow in self.arrows]
        return Layout((self.size[1], self.size[0]), corners, arrows)


def columns_of(graph: Record) -> dict[Value, int]:
    """Each node stands just before the first that uses it, which keeps the arrows short."""
    to_root: dict[Value, int] = {}
    for node in reversed(graph.nodes):
        to_root[node] = max((to_root[user] + 1 for user, _ in graph.uses[node]), default=0)
    last = max(to_root.values())
    return {node: last - to_root[node] for node in graph.nodes}


def lay_out(graph: Record, sizes: Mapping[Value, Point]) -> Layout:
    """From left to right, for boxes of these widths and heights."""
    column = columns_of(graph)
    routes = [
        [*((node, i) for i in range(column[node], column[user])), (user, column[user])]
        for node in graph.nodes
        for user, _ in graph.uses[node]
    ]
    heights = {place: 0.0 for route in routes for place in route}
    heights |= {(node, i): sizes[node][1] for node, i in column.items()}
    level = _levels(routes, heights)

    widths = [0.0] * (column[graph.root] + 1)
    for node, i in column.items():
        widths[i] = max(widths[i], sizes[node][0])
    gaps = [GAP] * len(widths)  # after each column
    for route in routes:
        for start, end in pairwise(route):
            gaps[start[1]] = max(gaps[start[1]], abs(level[end] - level[start]) / STEEPEST)
    lefts = [0.0, *accumulate(width + gap for width, gap in zip(widths, gaps))]
    corners = {node: (lefts[i], level[node, i] - sizes[node][1] / 2) for node, i in column.items()}

    arrows = []
    for route, arrival in zip(routes, _arrivals(routes, level, heights)):
        source, first = route[0]
        points = [(lefts[first] + sizes[source][0], level[source, first])]
        for node, i in route[:-1]:
            if i > first:
                points.append((lefts[i], level[node, i]))
            points.append((lefts[i] + widths[i], level[node, i]))
        points.append((corners[route[-1][0]][0], arrival))
        arrows.append(list(dict.fromkeys(points)))

    bottom = max(level[place] + heights[place] / 2 for place in heights)
    return Layout((lefts[-1] - GAP, bottom), corners, arrows)


def _arrivals(routes: list[list[Place]], level: Lengths, heights: Lengths) -> list[float]:
    """The arrows into one box arrive side by side, in the order in which they come."""
    into: dict[Place, list[int]] = defaultdict(list)
    for i, route in enumerate(routes):
        into[route[-1]].append(i)
    arrivals = [0.0] * len(routes)
    for box, arriving in into.items():
        top, step = level[box] - heights[box] / 2, heights[box] / (len(arriving) + 1)
        for rank, i in enumerate(sorted(arriving, key=lambda i: level[routes[i][-2]]), 1):
            arrivals[i] = top + rank * step
    return arrivals


def _levels(routes: list[list[Place]], heights: Lengths) -> dict[Place, float]:
    """The height of each place's middle: near those that it is linked to, with the top at 0."""
    before: Links = defaultdict(list)
    after: Links = defaultdict(list)
    for route in routes:
        for start, end in pairwise(route):
            after[start].append(end)
            before[end].append(start)
    columns: dict[int, list[Place]] = defaultdict(list)
    for place in heights:
        columns[place[1]].append(place)

    level = dict.fromkeys(heights, 0.0)
    forwards = sorted(columns)
    for links, sweep in [(after, forwards[::-1]), (before, forwards)] * SWEEPS:
        for i in sweep:
            wishes = {p: fmean([level[q] for q in links[p] or [p]]) for p in columns[i]}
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
