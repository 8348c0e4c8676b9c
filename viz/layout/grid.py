"""Lay out the neuron view: columns side by side, each centred, with straight edges between."""

from itertools import pairwise

from ..measure import EDGE_SIZE, PILL, box_size, cell_width, side_width
from ..scene import Arrow, Box, Point, Scene

MOST_LABELS = 5  # weights are written on the edges while either end has at most this many boxes
STACK = PILL + 4  # from one weight to the next below it


def lay_out_grid(scene: Scene) -> None:
    columns: dict[int, list[Box]] = {c: [] for c in sorted({box.column for box in scene.boxes})}
    arriving: dict[int, list[Arrow]] = {c: [] for c in columns}
    for box in scene.boxes:
        columns[box.column].append(box)
    for arrow in scene.arrows:
        arriving[arrow.target.column].append(arrow)
    pitch = {c: _line_up(column) for c, column in columns.items()}
    height = max(pitch[c] * len(column) for c, column in columns.items())
    right = 0.0
    for c, column in columns.items():
        gap = _Gap(arriving[c], column)
        width = max(box_size(box)[0] for box in column)
        step = min(height / len(column), 2 * pitch[c])
        for i, box in enumerate(column):
            box.x, box.y = right + gap.width + width / 2, (i - (len(column) - 1) / 2) * step
        right += gap.width + width
        scene.notes += gap.route()


def _line_up(column: list[Box]) -> float:
    """Give a column's boxes cells of one width. Returns the height that each box needs."""
    cell = max(cell_width(box.rows) for box in column)
    side = max(map(side_width, column))
    for box in column:
        box.rows[0].room, box.room = cell, side
    height = max(box_size(box)[1] for box in column)
    return height + 6 if column[0].compact else max(height, MOST_LABELS * STACK) + 18


class _Gap:
    """The edges into one column. Their weights stand at the end that has more boxes.

    Beside a wide layer they make a table: a row for each of its boxes, and a column for each box
    at the other end. Otherwise they are stacked, each on its own edge.
    """

    def __init__(self, arrows: list[Arrow], targets: list[Box]) -> None:
        self.arrows = arrows
        sources = list(dict.fromkeys(arrow.source for arrow in arrows))
        self.at_source = len(sources) >= len(targets)
        many, few = (sources, targets) if self.at_source else (targets, sources)
        self.slot = {box: i for i, box in enumerate(few)}
        weights = [arrow.weight for arrow in arrows if arrow.weight and len(few) <= MOST_LABELS]
        cell = cell_width(weights, EDGE_SIZE) if weights else 0.0
        for weight in weights:
            weight.room = cell
        self.slot_width = 2 * cell + 6 if weights else 0.0
        self.table = bool(weights) and many[0].compact
        slots = len(few) if self.table else 1
        self.labels_width = 18 + self.slot_width * slots if weights else 0.0
        self.width = self.labels_width + min(260, 60 + 12 * len(arrows))

    def route(self) -> list[tuple[Point, str]]:
        """Give each edge its line and its label's place. Returns a table's column headings."""
        headings: dict[Box, tuple[Point, str]] = {}
        for arrow in self.arrows:
            start = (arrow.source.x + box_size(arrow.source)[0] / 2, arrow.source.y)
            end = (arrow.target.x - box_size(arrow.target)[0] / 2, arrow.target.y)
            bends: list[Point] = []
            if arrow.weight and self.labels_width:
                (x, y), other = (start, arrow.target) if self.at_source else (end, arrow.source)
                left = x + 18 if self.at_source else x - self.labels_width
                middle = left + self.slot_width / 2
                if self.table:
                    middle += self.slot[other] * self.slot_width
                    heading = f"{'to' if self.at_source else 'from'} {other.name}"
                    headings.setdefault(other, ((middle, y - PILL), heading))
                else:
                    y += (self.slot[other] - (len(self.slot) - 1) / 2) * STACK
                arrow.label_at = (middle, y)
                bends = [(left, y), (left + self.labels_width - 18, y)]
            corners = pairwise([start, *bends, end])
            arrow.curve = [start, *(point for a, b in corners for point in (a, b, b))]
        return list(headings.values())
