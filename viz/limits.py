"""How large a graph may be drawn, and how large a picture may be saved as PNG or PDF."""

import math
from itertools import pairwise

from micrograd_course.engine import Value, order
from micrograd_course.record import with_leaves
from micrograd_course.text.notation import Part, label_parts, number

from .measure import caption, share_numbers, slope_text
from .scene import Kind, Scene

MOST_NODES, MOST_EDGES = 2_000, 3_000  # in the operations view, constants included
MOST_WEIGHTS = 20_000  # in the neuron view
ONE_ROW = "Draw the loss of one row: viz.draw(losses.squared_error(model(X[0]), Y[0]))."

# The converter's time is estimated from what a picture holds. No clock is read, so every machine
# saves and refuses the same pictures. The rates were measured with vl-convert 1.9.
MOST_SECONDS = 7
SECONDS_PER_TEXT, SECONDS_PER_CHARACTER = 400e-6, 90e-6
SECONDS_PER_PIXEL = 0.01e-6
SECONDS_PER_DASH, DASH_LENGTH = 2.5e-6, 7
SECONDS_PER_ROW, SECONDS_PER_COLUMN = 0.7e-6, 0.15e-6  # of pixels, for each line that crosses it


def check_size(nodes: int, edges: int) -> None:
    if nodes > MOST_NODES or edges > MOST_EDGES:
        raise ValueError(
            f"This graph is too large to draw node by node: the limit is {MOST_NODES:,} nodes and "
            f'{MOST_EDGES:,} edges. For a network, use viz.draw(loss, view="neurons"). {ONE_ROW}'
        )


class _Limited(set[Value]):
    edges = 0

    def add(self, node: Value) -> None:
        super().add(node)
        self.edges += len(node.inputs)
        if self.edges > 2 * MOST_WEIGHTS:  # a weight makes two edges: its own and its input's
            raise ValueError(
                f"This graph is too large to draw: the limit is {MOST_NODES:,} nodes, or about "
                f"{MOST_WEIGHTS:,} weights for one pass through a network. {ONE_ROW}"
            )


def nodes_within_limit(root: Value) -> list[Value]:
    """The graph's nodes. It stops at the limit, so a huge graph is refused at once."""
    return with_leaves(order([root], _Limited()), root)


def size_of(nodes: list[Value]) -> tuple[int, int]:
    """How many boxes and arrows the operations view has."""
    inputs = [x for node in nodes for x in node.inputs]
    return len(nodes) + sum(not isinstance(x, Value) for x in inputs), len(inputs)


def check_export(seconds: float, suffix: str) -> None:
    if seconds > MOST_SECONDS:
        raise ValueError(
            f"This picture is too large to save as {suffix}: that would take about "
            f"{math.ceil(seconds):,} seconds, and the limit is {MOST_SECONDS}. "
            "Save it as .svg, which any browser opens."
        )


def seconds_for_text(scene: Scene) -> float:
    """Nearly all of a PDF's time, and part of a PNG's: each character is shaped on its own."""
    labelled = [arrow for arrow in scene.arrows if arrow.label_at]
    rows = [row for box in scene.boxes if box.kind is not Kind.CONSTANT for row in box.rows]
    rows += [arrow.weight for arrow in labelled if arrow.weight]
    names = [box.name for box in scene.boxes] + [row.label for row in rows if row.label]
    texts = [_characters(label_parts(name)) for name in names]
    texts += [number(x) for row in rows for x in (row.value, row.gradient or 0)]
    texts += [number(x) for box in scene.boxes for s in box.shares for x in share_numbers(s)]
    texts += [slope_text(arrow.slope) for arrow in labelled if arrow.slope is not None]
    # A caption joins its box's name, and so is no text of its own.
    captions = [_characters(caption(box)) for box in scene.boxes if not box.compact]
    return SECONDS_PER_TEXT * len(texts) + SECONDS_PER_CHARACTER * sum(map(len, texts + captions))


def _characters(parts: list[Part]) -> str:
    return "".join(text for _, text in parts)


def seconds_for_paint(scene: Scene, area: float, scale: float) -> float:
    """The rest of a PNG's time. Most goes on the steep lines between two wide layers."""
    across = down = dashed = 0.0
    for arrow in scene.arrows:
        for (x0, y0), (x1, y1) in pairwise(arrow.curve):
            across += abs(x1 - x0)
            down += abs(y1 - y0)
            if arrow.dead:
                dashed += math.hypot(x1 - x0, y1 - y0)
    thickness = max(1, 1.6 * scale)  # in pixels, of a typical line
    return (
        SECONDS_PER_ROW * down * scale * thickness
        + SECONDS_PER_COLUMN * across * scale
        + SECONDS_PER_DASH * dashed / DASH_LENGTH
        + SECONDS_PER_PIXEL * area * scale**2
    )
