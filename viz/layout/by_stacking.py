"""Place a scene's parts in linear time: stack each column, and send long edges over the top."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from statistics import fmean

from ..scene import Arrow, Box, Placement, Point, Scene, bend

GAP, SPACE = 34, 9  # between columns, and between the parts in one
LANES, LANE = 40, 5  # long edges from one box share a lane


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
    edges: dict[int, Point] = {}  # where each rank's left and right sides are
    right = 0.0
    for rank in sorted(ranks, reverse=True):  # parts keep the order of those that they lead to
        wish = {p: fmean([centre[q][1] for q in leads_to[p]] or [0.0]) for p in ranks[rank]}
        ys, floor = {}, -float("inf")
        for part in sorted(wish, key=wish.__getitem__):
            ys[part] = max(wish[part], floor + sizes[part][1] / 2)
            floor = ys[part] + sizes[part][1] / 2 + SPACE
        middle, width = fmean(ys.values()), max(sizes[p][0] for p in ys)
        centre |= {part: (right - width / 2, y - middle) for part, y in ys.items()}
        edges[rank] = (right - width, right)
        right -= width + GAP

    top = min(y - sizes[part][1] / 2 for part, (_, y) in centre.items()) - SPACE
    lane: dict[Box, float] = {}
    to_label = {}
    for arrow in scene.arrows:
        source, (x1, y1) = arrow.source, centre[arrow]
        x0, y0 = centre[source][0] + sizes[source][0] / 2, centre[source][1]
        leave, arrive = edges[2 * source.column][1], edges[2 * arrow.target.column - 1][0]
        corners = [(x0, y0), (leave, y0), (arrive, y1), (x1, y1)]
        if source.column + 1 < arrow.target.column:
            y = lane.setdefault(source, top - len(lane) % LANES * LANE)
            corners[2:2] = [(leave + GAP, y), (arrive - GAP, y)]
        to_label[arrow] = [corners[0]]
        for start, end in pairwise(corners):
            to_label[arrow] += bend(start, end)
    return centre, to_label
