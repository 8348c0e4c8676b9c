"""Lay out the operations view: choose the columns, have the parts placed, and join them up."""

from ..measure import box_size, pill_size
from ..scene import Arrow, Box, Point, Scene
from .by_graphviz import place_by_graphviz
from .by_stacking import place_by_stacking

DIRECTIONS = ("LR", "TB", "RL", "BT")
# Graphviz's time grows faster than the graph, above all where edges cross many columns, as those
# of a weight in every term of a long sum do. Past either size, the parts are simply stacked.
MOST_ARROWS, MOST_SQUARED_SPANS = 800, 15_000


def lay_out(scene: Scene, timeout: float, direction: str = "LR") -> None:
    """Give each box its place and each arrow its curve."""
    upright = direction in ("TB", "BT")  # laid out left to right, then turned

    def size(width: float, height: float) -> Point:
        return (height, width) if upright else (width, height)

    def turned(x: float, y: float) -> Point:
        return size(-x if direction in ("RL", "BT") else x, y)

    sizes: dict[Box | Arrow, Point] = {box: size(*box_size(box)) for box in scene.boxes}
    sizes |= {arrow: size(*pill_size(arrow)) for arrow in scene.arrows}
    _assign_columns(scene)
    spans = [(arrow.target.column - arrow.source.column) ** 2 for arrow in scene.arrows]
    if len(spans) <= MOST_ARROWS and sum(spans) <= MOST_SQUARED_SPANS:
        centre, to_label = place_by_graphviz(scene, sizes, timeout)
    else:
        centre, to_label = place_by_stacking(scene, sizes)

    arriving: dict[Box, list[Arrow]] = {box: [] for box in scene.boxes}
    widest = {box.column: 0.0 for box in scene.boxes}  # of the labels before each column
    for arrow in sorted(scene.arrows, key=lambda arrow: centre[arrow][1]):
        arriving[arrow.target].append(arrow)
        widest[arrow.target.column] = max(widest[arrow.target.column], sizes[arrow][0])
    for box, arrows in arriving.items():
        (x, y), (width, height) = centre[box], sizes[box]
        box.x, box.y = turned(x, y)
        spacing = min(11, (height - 10) / max(1, len(arrows) - 1))
        for k, arrow in enumerate(arrows):  # from its label on, each arrow has its own port
            start = (centre[arrow][0] + widest[box.column] / 2, centre[arrow][1])
            end = (x - width / 2, y + (k - (len(arrows) - 1) / 2) * spacing)
            middle = (start[0] + end[0] - 7) / 2
            curve = [*to_label[arrow], to_label[arrow][-1], start, start]
            curve += [(middle, start[1]), (middle, end[1]), (end[0] - 7, end[1]), end, end, end]
            arrow.curve = [turned(*point) for point in curve]
            arrow.label_at = turned(*centre[arrow])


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
