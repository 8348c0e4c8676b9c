"""A weighted sum or a loss with its inputs in a fixed order, placed by a layout as a single box.

Left to itself, a layout orders each neuron's inputs so as to save crossings, and so differently in
each neuron.
"""

from collections import Counter
from collections.abc import Mapping

from ..scene import Arrow, Box, Point, Scene

SPACE = 5  # from one input to the next below it
APART = 20  # from one sum's last input to the next one's first
REACH = 12  # from a weight's box to the label on its edge


class Fan:
    """From left to right: the boxes that only this sum uses, each input's label, and the sum."""

    def __init__(
        self, arrows: list[Arrow], own: set[Box], sizes: Mapping[Box | Arrow, Point]
    ) -> None:
        self.arrows, self.own = arrows, own
        self._sizes = sizes
        self._target = arrows[0].target
        self._heights = [
            max(sizes[arrow][1], sizes[arrow.source][1] if arrow.source in own else 0) + SPACE
            for arrow in arrows
        ]
        self.own_width = max((sizes[box][0] + REACH for box in own), default=0.0)
        self.label_width = max(sizes[arrow][0] for arrow in arrows)

    @property
    def size(self) -> Point:
        converging = min(120, 14 + 4 * len(self.arrows))
        width, height = self._sizes[self._target]
        return (
            self.own_width + self.label_width + converging + width,
            max(height, sum(self._heights)) + APART,
        )

    def places(self, centre: Point) -> dict[Box | Arrow, Point]:
        """The centre of each of its parts, given the centre of the whole."""
        left, top = centre[0] - self.size[0] / 2, centre[1] - sum(self._heights) / 2
        target_x = left + self.size[0] - self._sizes[self._target][0] / 2
        places: dict[Box | Arrow, Point] = {self._target: (target_x, centre[1])}
        for arrow, height in zip(self.arrows, self._heights):
            y = top + height / 2
            places[arrow] = (left + self.own_width + self.label_width / 2, y)
            if arrow.source in self.own:
                places[arrow.source] = (left + (self.own_width - REACH) / 2, y)
            top += height
        return places


def fans_of(scene: Scene, sizes: Mapping[Box | Arrow, Point]) -> dict[Box, Fan]:
    """A fan for each box whose arrows keep their order."""
    uses = Counter(arrow.source for arrow in scene.arrows)
    arriving: dict[Box, list[Arrow]] = {}
    for arrow in scene.arrows:
        arriving.setdefault(arrow.target, []).append(arrow)
    fans = {}
    for box, arrows in arriving.items():
        if box.ordered:
            leaves = [arrow.source for arrow in arrows if arrow.source not in arriving]
            own = {leaf for leaf in leaves if uses[leaf] == 1 and leaf.band == box.band}
            fans[box] = Fan(arrows, own, sizes)
    for band in {box.band for box in fans}:  # a layer's neurons line up
        layer = [fan for box, fan in fans.items() if box.band == band]
        widths = max(fan.own_width for fan in layer), max(fan.label_width for fan in layer)
        for fan in layer:
            fan.own_width, fan.label_width = widths
    return fans
