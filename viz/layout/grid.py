"""Lay out the neuron view: columns side by side, each centred, with straight edges between.

An edge that skips a column climbs to a lane above the boxes, so that it passes behind none.
"""

from collections import Counter
from itertools import pairwise

from ..measure import EDGE_SIZE, PILL, box_size, cell_width, side_width
from ..scene import Arrow, Box, Point, Scene, straight

MOST_LABELS = 5  # weights are written on the edges while either end has at most this many boxes
STACK = PILL + 4  # from one weight to the next below it
RISER, LANE = 7, STACK  # the room for a skipping edge on its way up, and on its way across


def lay_out_grid(scene: Scene) -> None:
    columns: dict[int, list[Box]] = {c: [] for c in sorted({box.column for box in scene.boxes})}
    arriving: dict[int, list[Arrow]] = {c: [] for c in columns}
    for box in scene.boxes:
        columns[box.column].append(box)
    for arrow in scene.arrows:
        arriving[arrow.target.column].append(arrow)
    pitch = {c: _line_up(column) for c, column in columns.items()}
    height = max(pitch[c] * len(column) for c, column in columns.items())
    before = {c: previous for previous, c in pairwise(columns)}
    skips = [a for a in scene.arrows if a.source.column != before[a.target.column]]
    lanes = _Lanes(skips, top=-height / 2)
    right = 0.0
    for c, column in columns.items():
        gap = _Gap(arriving[c], column)
        width = max(box_size(box)[0] for box in column)
        step = min(height / len(column), 2 * pitch[c])
        for i, box in enumerate(column):
            box.x, box.y = right + gap.width + width / 2, (i - (len(column) - 1) / 2) * step
        scene.notes += lanes.lead(arriving[c], right, gap.source_height)
        scene.notes += gap.route(lanes.corners, right)
        right += gap.width + width
        right += lanes.reserve_risers(column, right)


def _line_up(column: list[Box]) -> float:
    """Give a column's boxes cells of one width. Returns the height that each box needs."""
    cell = max(cell_width(box.rows) for box in column)
    side = max(map(side_width, column))
    for box in column:
        box.rows[0].room, box.room = cell, side
    height = max(box_size(box)[1] for box in column)
    if column[0].compact:
        return height + 6
    return max(height, MOST_LABELS * STACK) + 18  # its weights are stacked beside it


class _Lanes:
    """The way of each skipping edge, from its source to the last gap that it crosses."""

    def __init__(self, skips: list[Arrow], top: float) -> None:
        self.corners: dict[Arrow, list[Point]] = {arrow: [] for arrow in skips}
        self._sources = {arrow.source for arrow in skips}
        self._riser: dict[Box, float] = {}
        self._top = top

    def reserve_risers(self, column: list[Box], right: float) -> float:
        """Choose where this column's skipping edges climb. Returns the width that they take."""
        sources = [box for box in column if box in self._sources]
        for i, box in enumerate(sources, 1):
            self._riser[box] = right + i * RISER
        return RISER * len(sources)

    def lead(self, arrows: list[Arrow], end: float, height: float) -> list[tuple[Point, str]]:
        """Bring those that skip as far as `end`, in a lane for each source. Returns their names."""
        skips = [arrow for arrow in arrows if arrow in self.corners]
        lane: dict[Box, float] = {}
        for source in sorted(dict.fromkeys(a.source for a in skips), key=lambda box: box.y):
            lane[source] = self._top - height / 2
            self._top -= height
        for arrow in skips:
            x, y = self._riser[arrow.source], lane[arrow.source]
            self.corners[arrow] = [(x, arrow.source.y), (x, y), (end, y)]
        return [((end - 40, y - 6), source.name) for source, y in lane.items()]


class _Gap:
    """The edges into one column. Their weights stand at the end that has more boxes.

    Beside a wide layer they make a table: a row for each of its boxes, and a column for each box
    at the other end. Otherwise they are stacked, each on its own edge.
    """

    def __init__(self, arrows: list[Arrow], targets: list[Box]) -> None:
        self.arrows = arrows
        sources = list(dict.fromkeys(arrow.source for arrow in arrows))
        self.at_source = len(sources) >= len(targets)
        many = sources if self.at_source else targets
        self.slot_of = self._slots()
        self.slots = len(set(self.slot_of.values()))
        has_room = self.slots <= MOST_LABELS
        weights = [arrow.weight for arrow in arrows if arrow.weight] if has_room else []
        cell = cell_width(weights, EDGE_SIZE) if weights else 0.0
        for weight in weights:
            weight.room = cell
        self.slot_width = 2 * cell + 6 if weights else 0.0
        self.table = bool(weights) and any(box.compact for box in many)
        side_by_side = self.slots if self.table else 1
        self.labels_width = 18 + self.slot_width * side_by_side if weights else 0.0
        self.width = self.labels_width + min(260, 60 + 12 * len(arrows))
        is_stacked_at_source = weights and self.at_source and not self.table
        self.source_height = STACK * self.slots if is_stacked_at_source else LANE

    def _slots(self) -> dict[Arrow, int]:
        """Each weight's place in its table row or stack: one for each box at the other end."""
        # A neuron may read one box twice, and each of those weights needs a place of its own.
        times: Counter[tuple[Box, Box]] = Counter()
        slots: dict[tuple[Box, int], int] = {}
        slot_of = {}
        for arrow in self.arrows:
            times[arrow.source, arrow.target] += 1
            other = arrow.target if self.at_source else arrow.source
            key = (other, times[arrow.source, arrow.target])
            slot_of[arrow] = slots.setdefault(key, len(slots))
        return slot_of

    def route(self, leads: dict[Arrow, list[Point]], left_side: float) -> list[tuple[Point, str]]:
        """Give each edge its line and its label's place. Returns a table's column headings."""
        headings: dict[int, tuple[Point, str]] = {}
        for arrow in self.arrows:
            corners = [(arrow.source.x + box_size(arrow.source)[0] / 2, arrow.source.y)]
            corners += leads.get(arrow, [])
            end = (arrow.target.x - box_size(arrow.target)[0] / 2, arrow.target.y)
            if arrow.weight and self.labels_width:
                if self.at_source:
                    left, y, heading = left_side + 18, corners[-1][1], f"to {arrow.target.name}"
                else:
                    left, y = left_side + self.width - self.labels_width, end[1]
                    heading = f"from {arrow.source.name}"
                middle, slot = left + self.slot_width / 2, self.slot_of[arrow]
                if not self.table:
                    y += (slot - (self.slots - 1) / 2) * STACK
                else:
                    middle += slot * self.slot_width
                    above = ((middle, y - PILL), heading)
                    headings[slot] = min(above, headings.get(slot, above))  # the topmost
                arrow.label_at = (middle, y)
                corners += [(left, y), (left + self.labels_width - 18, y)]
            arrow.curve = [corners[0]]
            for start, stop in pairwise([*corners, end]):
                arrow.curve += straight(start, stop)
        return list(headings.values())
