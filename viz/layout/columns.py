"""Lay out the operations view: choose the columns, have the parts placed, and join them up."""

from collections import Counter, defaultdict
from dataclasses import replace

from ..measure import box_size, pill_size
from ..scene import Arrow, Box, Placement, Point, Scene, bend, straight
from .by_graphviz import place_by_graphviz
from .by_stacking import place_by_stacking
from .fans import Fan, fans_of

DIRECTIONS = ("LR", "TB", "RL", "BT")
# Graphviz's time grows faster than the graph, above all where edges cross many columns, as those
# of a weight in every term of a long sum do. Past either size, the parts are simply stacked.
MOST_ARROWS, MOST_SQUARED_SPANS = 800, 15_000
HEAD = 7  # the length of an arrowhead

Sizes = dict[Box | Arrow, Point]


def lay_out(scene: Scene, timeout: float, direction: str = "LR") -> None:
    """Give each box its place and each arrow its curve."""
    upright = direction in ("TB", "BT")  # laid out left to right, then turned

    def size(width: float, height: float) -> Point:
        """As it is before the picture is turned."""
        return (height, width) if upright else (width, height)

    def turned(x: float, y: float) -> Point:
        if direction in ("RL", "BT"):
            x = -x
        return (y, x) if upright else (x, y)

    sizes: Sizes = {box: size(*box_size(box)) for box in scene.boxes}
    sizes |= {arrow: size(*pill_size(arrow)) for arrow in scene.arrows}
    fans = fans_of(scene, sizes)
    centre, to_label = _place_with_fans(scene, sizes, fans, timeout)

    arriving: dict[Box, list[Arrow]] = {box: [] for box in scene.boxes}
    widest = {box.column: 0.0 for box in scene.boxes}  # of the labels before each column
    for arrow in sorted(scene.arrows, key=lambda arrow: centre[arrow][1]):
        arriving[arrow.target].append(arrow)
        if arrow.target not in fans:
            widest[arrow.target.column] = max(widest[arrow.target.column], sizes[arrow][0])
    for box, arrows in arriving.items():
        (x, y), (width, height) = centre[box], sizes[box]
        box.x, box.y = turned(x, y)
        spacing = min(11, (height - 10) / max(1, len(arrows) - 1))
        label_width = fans[box].label_width if box in fans else widest[box.column]
        for k, arrow in enumerate(arrows):  # from its label on, each arrow has its own port
            start = (centre[arrow][0] + label_width / 2, centre[arrow][1])
            end = (x - width / 2, y + (k - (len(arrows) - 1) / 2) * spacing)
            neck = (end[0] - HEAD, end[1])  # where the arrowhead starts
            curve = [*to_label[arrow], *straight(to_label[arrow][-1], start)]
            curve += [*bend(start, neck), end, end, end]
            arrow.curve = [turned(*point) for point in curve]
            arrow.label_at = turned(*centre[arrow])


def _place_with_fans(scene: Scene, sizes: Sizes, fans: dict[Box, Fan], timeout: float) -> Placement:
    """Have each fan placed as one box, and then unfold it."""
    inside = {box for fan in fans.values() for box in fan.own}
    folded = replace(
        scene,
        boxes=[box for box in scene.boxes if box not in inside],
        arrows=[arrow for arrow in scene.arrows if arrow.source not in inside],
    )
    room: Sizes = {box: fans[box].size if box in fans else sizes[box] for box in folded.boxes}
    for arrow in folded.arrows:  # an arrow into a fan has its label there, and needs room to bend
        fan = fans.get(arrow.target)
        room[arrow] = (min(120, 6 * len(fan.arrows)), 1) if fan else sizes[arrow]
    placed = _place(folded, room, timeout)
    _level_activations(folded, fans, room, placed)
    centre, to_label = placed

    lefts: dict[int, float] = {}  # of each column
    rights: dict[int, float] = {}
    for box in folded.boxes:
        (x, _), (width, _) = centre[box], room[box]
        left, right = x - width / 2, x + width / 2
        lefts[box.column] = min(left, lefts.get(box.column, left))
        rights[box.column] = max(right, rights.get(box.column, right))
    for box, fan in fans.items():
        centre |= fan.places(centre[box])
        for arrow in fan.arrows:
            source, (x, y) = arrow.source, centre[arrow]
            start = (centre[source][0] + sizes[source][0] / 2, centre[source][1])
            entry = (lefts[box.column], y)
            if source in inside:
                curve = [start]
            elif source.column + 1 == box.column:
                clear = (rights[source.column], start[1])
                curve = [start, *bend(start, clear), *bend(clear, entry)]
            else:
                curve = [*to_label[arrow], *bend(to_label[arrow][-1], entry)]
            to_label[arrow] = [*curve, *bend(curve[-1], (x, y))]
    return Placement(centre, to_label)


def _level_activations(scene: Scene, fans: dict[Box, Fan], room: Sizes, placed: Placement) -> None:
    """Put each h level with its z, where a column holds nothing else and leads only to fans."""
    centre, to_label = placed
    crossing: dict[int, list[Arrow]] = defaultdict(list)  # by the column on the gap's right
    for arrow in scene.arrows:
        if arrow.source.column + 1 < arrow.target.column:
            return  # it was led around the boxes as they stand
        crossing[arrow.target.column].append(arrow)
    boxes_in = Counter(box.column for box in scene.boxes)
    for column, arrows in crossing.items():
        sums = {arrow.source for arrow in arrows if arrow.source in fans}
        units = {arrow.target for arrow in arrows if arrow.target not in fans}
        one_to_one = len(sums) == len(units) == len(arrows) == boxes_in[column]
        if one_to_one and all(arrow.target in fans for arrow in crossing.get(column + 1, [])):
            for arrow in arrows:
                x, y = centre[arrow.source]
                centre[arrow] = (centre[arrow][0], y)
                centre[arrow.target] = (centre[arrow.target][0], y)
                start = (x + room[arrow.source][0] / 2, y)
                to_label[arrow] = [start, *bend(start, centre[arrow])]


def _place(scene: Scene, sizes: Sizes, timeout: float) -> Placement:
    """By Graphviz, unless the graph is too large for it or it cannot be run here."""
    _assign_columns(scene)
    spans = [(arrow.target.column - arrow.source.column) ** 2 for arrow in scene.arrows]
    is_small = len(spans) <= MOST_ARROWS and sum(spans) <= MOST_SQUARED_SPANS
    placement = place_by_graphviz(scene, sizes, timeout) if is_small else None
    return placement or place_by_stacking(scene, sizes)


def _assign_columns(scene: Scene) -> None:
    """Put each box as late as its uses allow, within its band, with the bands side by side."""
    before_end = dict.fromkeys(scene.boxes, 0)
    for arrow in reversed(scene.arrows):  # they come in the order of their targets
        if arrow.source.band == arrow.target.band:
            before_end[arrow.source] = max(before_end[arrow.source], before_end[arrow.target] + 1)
    last_column: dict[int, int] = {}
    total = -1
    for band in sorted({box.band for box in scene.boxes}):
        total += 1 + max(n for box, n in before_end.items() if box.band == band)
        last_column[band] = total
    for box in scene.boxes:
        box.column = last_column[box.band] - before_end[box]
