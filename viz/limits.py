"""How large a graph may be drawn, and how large a picture may be saved as PNG or PDF."""

import math
from itertools import pairwise
from typing import NamedTuple

from micrograd_course.engine import Value, order
from micrograd_course.record import with_leaves
from micrograd_course.text.notation import Part, label_parts, number
from micrograd_course.tracing.plan import Plan

from .matrix_box import texts_in
from .measure import caption, share_numbers, slope_text
from .scene import Kind, Scene

MOST_NODES, MOST_EDGES = 2_000, 3_000  # in the operations view, constants included
MOST_WEIGHTS = 20_000  # in the neuron view
MOST_NEURON_EDGES = 2 * MOST_WEIGHTS  # a weight makes two edges: its own and its input's
MOST_MATRIX_NODES, MOST_MATRIX_EDGES, MOST_BOXES = 100_000, 1_000_000, 300  # in the matrix view
MATRICES = 'Use viz.draw(loss, view="matrices"), which has a box for each layer.'
LESS = "Draw the loss of one row, a shorter sequence or a smaller model."

# The converter's time is estimated from what a picture holds. No clock is read, so every machine
# saves and refuses the same pictures. The rates were measured with Typst 0.15.
MOST_SECONDS = 7
SECONDS_PER_TEXT, SECONDS_PER_CHARACTER = 60e-6, 14e-6
SECONDS_PER_PIXEL = 0.01e-6
SECONDS_PER_DASH, DASH_LENGTH = 0.6e-6, 7
SECONDS_PER_ROW, SECONDS_PER_COLUMN = 0.18e-6, 0.04e-6  # of pixels, for each line crossing it


class GraphSize(NamedTuple):
    """How many boxes and arrows the operations view has."""

    nodes: int
    edges: int

    @property
    def fits_operations(self) -> bool:
        return self.nodes <= MOST_NODES and self.edges <= MOST_EDGES


def graph_size(nodes: list[Value]) -> GraphSize:
    inputs = [x for node in nodes for x in node.inputs]
    constants = [x for x in inputs if not isinstance(x, Value)]
    return GraphSize(len(nodes) + len(constants), len(inputs))


def check_size(size: GraphSize) -> None:
    if not size.fits_operations:
        raise ValueError(
            f"This graph is too large to draw node by node: the limit is {MOST_NODES:,} nodes and "
            f"{MOST_EDGES:,} edges. {MATRICES}"
        )


def check_boxes(boxes: int) -> None:
    if boxes > MOST_BOXES:
        raise ValueError(
            f"This graph is too large to draw as matrices: it needs {boxes:,} boxes or more, and "
            f"the limit is {MOST_BOXES}. {LESS}"
        )


_TOO_LARGE_FOR_MATRICES = (
    f"This graph is too large to draw: the limit is {MOST_MATRIX_NODES:,} operations with "
    f"{MOST_MATRIX_EDGES:,} inputs in all. {LESS}"
)
_TOO_LARGE_FOR_NODES = (
    f"This graph is too large to draw node by node: the limit is {MOST_NODES:,} nodes, or about "
    f"{MOST_WEIGHTS:,} weights for one pass through a network. {MATRICES}"
)


class _Limited(set[Value]):
    """The nodes that a walk has seen. It ends the walk with an error once there are too many."""

    def __init__(self, most_edges: int, refusal: str) -> None:
        self.edges_left, self.refusal = most_edges, refusal

    def add(self, node: Value) -> None:
        super().add(node)
        self.edges_left -= len(node.inputs)
        if self.edges_left < 0 or len(self) > MOST_MATRIX_NODES:
            raise ValueError(self.refusal)


def nodes_within_limit(root: Value, as_matrices: bool = False) -> list[Value]:
    """The graph's nodes. It stops at the limit, so a huge graph is refused at once."""
    if as_matrices:
        seen = _Limited(MOST_MATRIX_EDGES, _TOO_LARGE_FOR_MATRICES)
    else:
        seen = _Limited(MOST_NEURON_EDGES, _TOO_LARGE_FOR_NODES)
    return with_leaves(order([root], seen), root)


def rows_within_limit(plan: Plan) -> int:
    """How many rows of a batch the matrix view can work through."""
    nodes = [node for step in plan.steps for node in step.nodes]
    edges = sum(len(node.inputs) * (2 if node.weights else 1) for node in nodes)
    rows = min(MOST_MATRIX_NODES // len(nodes), MOST_MATRIX_EDGES // edges)
    if not rows:
        raise ValueError(_TOO_LARGE_FOR_MATRICES)
    return rows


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
    for grids in [box.grids for box in scene.boxes if box.grids]:
        texts += [*texts_in(grids), *map(_characters, grids.rules)]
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
