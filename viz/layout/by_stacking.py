"""Place a scene's parts in linear time: stack each column, and send long edges over the top."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from statistics import fmean

from ..scene import Arrow, Box, Placement, Point, Scene, bend

GAP, SPACE = 34, 9  # between columns, and between the parts in one
LANES, LANE = 40, 5  # how many, and how far apart. Long edges from one box share a lane


def place_by_stacking(scene: Scene, sizes: Mapping[Box | Arrow, Point]) -> Placement:
    ranks: dict[int, list[Box | Arrow]] = defaultdict(list)  # boxes and labels take turns
    leads_to: dict[Box | Arrow, list[Box | Arrow]] = defaultdict(list)
    for box in scene.boxes:
        ranks[2 * box.column].append(box)
    for arrow in scene.arrows:
        ranks[2 * arrow.target.column - 1].append(arrow)
        leads_to[arrow].append(arrow.target)
        if arrow.source.column + 1 == arrow.target.column:
            leads_to[arrow.source].append(arrow)

    centre: dict[Box | Arrow, Point] = {}
    left_of, right_of = dict[int, float](), dict[int, float]()  # the sides of each rank
    right = 0.0
    for rank in sorted(ranks, reverse=True):  # parts keep the order of those that they lead to
        wish = {}
        for part in ranks[rank]:
            onward = [centre[later][1] for later in leads_to[part]]
            wish[part] = fmean(onward) if onward else 0.0
        ys = _stacked(wish, sizes)
        middle, width = fmean(ys.values()), max(sizes[part][0] for part in ys)
        centre |= {part: (right - width / 2, y - middle) for part, y in ys.items()}
        left_of[rank], right_of[rank] = right - width, right
        right -= width + GAP

    top = min(y - sizes[part][1] / 2 for part, (_, y) in centre.items()) - SPACE
    lane: dict[Box, float] = {}
    to_label = {}
    for arrow in scene.arrows:
        source, (x1, y1) = arrow.source, centre[arrow]
        x0, y0 = centre[source][0] + sizes[source][0] / 2, centre[source][1]
        leave, arrive = right_of[2 * source.column], left_of[2 * arrow.target.column - 1]
        corners = [(x0, y0), (leave, y0)]
        if source.column + 1 < arrow.target.column:
            y = lane.setdefault(source, top - (len(lane) % LANES) * LANE)
            corners += [(leave + GAP, y), (arrive - GAP, y)]
        corners += [(arrive, y1), (x1, y1)]
        to_label[arrow] = [corners[0]]
        for start, end in pairwise(corners):
            to_label[arrow] += bend(start, end)
    return Placement(centre, to_label)


def _stacked(
    wish: dict[Box | Arrow, float], sizes: Mapping[Box | Arrow, Point]
) -> dict[Box | Arrow, float]:
    """From the top down, each part gets the y that it wishes for, or the first free one below."""
    ys, first_free = {}, -math.inf
    for part in sorted(wish, key=lambda part: wish[part]):
        _, height = sizes[part]
        ys[part] = max(wish[part], first_free + height / 2)
        first_free = ys[part] + height / 2 + SPACE
    return ys
