"""Diagram: a sheet's graph as boxes and arrows that fit a page, ready for either format."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from ...engine import Value
from ...record import Record
from ...text import wording
from ...text.equations import as_typed
from ...text.formulas import ONE, Call, Formula, Name, Number, Omitted, Operation, Operator
from ...text.styles import TEXT, Style
from .layout import Layout, Point, lay_out

if TYPE_CHECKING:
    from ..worksheet import Worksheet

# Lengths are in ems.
ROW = 1.9  # a box has three: its caption, its value and its gradient
BOX_HEIGHT, NARROWEST_BOX = 3 * ROW, 5.8
CHARACTER = 0.52  # the width of a usual one
PAGE_WIDTH, PAGE_HEIGHT = 47.0, 58.0  # the room for a picture
SMALLEST_SCALE = 0.65  # of a picture that can still be read, and written in
GOOD_SCALE = 0.75  # of one that is not worth turning to run down the page
MOST_NODES = 80  # more cannot fit, so they are not even laid out
LONGEST_FORMULA = 24  # characters, for an operation of more than two inputs

LEGEND = "A node's grad is the derivative of the final result with respect to that node."
TOO_LARGE = "This graph is too large to draw on a page. The equations below define it."


@dataclass(frozen=True)
class Gap:
    line: str  # the name of the answer that belongs there


@dataclass(frozen=True)
class Box:
    corner: Point
    width: float
    name: Name
    formula: Formula | None  # a leaf has none
    value: Number | Gap
    gradient: Number | Gap

    def caption(self, style: Style) -> list[str]:
        """The sides of its equation. A quotient is a / b, as a fraction would need two rows."""
        name = style.write(self.name)
        if self.formula is None:
            return [name]
        if isinstance(self.formula, Operation) and self.formula.operator is Operator.DIVIDE:
            return [name, style.in_line(Operator.DIVIDE, self.formula.parts)]
        return [name, style.write(self.formula)]


@dataclass(frozen=True)
class Diagram:
    size: Point
    boxes: list[Box]
    arrows: list[list[Point]]
    runs_down: bool

    @property
    def scale(self) -> float:
        return _scale(self.size)

    def curves(self, arrow: list[Point]) -> Iterator[tuple[Point, Point, Point]]:
        """An arrow as quadratic Bézier curves, two for each bend: a start, a control and an end."""
        for start, end in pairwise(arrow):
            (x1, y1), (x2, y2) = start, end
            middle = ((x1 + x2) / 2, (y1 + y2) / 2)
            yield start, self._ahead(start, middle, 0.6), middle
            yield middle, self._ahead(end, middle, 0.9), end

    def _ahead(self, point: Point, towards: Point, share: float) -> Point:
        """Part of the way towards another point, but only in the direction that the graph runs."""
        (x, y), (far_x, far_y) = point, towards
        if self.runs_down:
            return x, y + share * (far_y - y)
        return x + share * (far_x - x), y


def diagram_of(sheet: Worksheet, graph: Record) -> Diagram | None:
    """None if the graph cannot be read on one page."""
    if len(graph.nodes) > MOST_NODES:
        return None
    formulas = {node: _formula(graph, node) for node in graph.nodes}
    # Only captions count. A box that grew with its numbers would hint at them.
    widths = {node: _width(graph.name[node], formulas[node]) for node in graph.nodes}
    layout, runs_down = _best_layout(graph, widths)
    if _scale(layout.size) < SMALLEST_SCALE:
        return None
    boxes = []
    for node, corner in layout.corners.items():
        name = Name(graph.name[node])
        value, gradient = _numbers(sheet, graph, node)
        boxes.append(Box(corner, widths[node], name, formulas[node], value, gradient))
    return Diagram(layout.size, boxes, layout.arrows, runs_down)


def _formula(graph: Record, node: Value) -> Formula | None:
    """Written out, an operation shows its constants and the order of its inputs."""
    if node.op is None:
        return None
    inputs = [Name(graph.name[x]) if isinstance(x, Value) else as_typed(x) for x in node.inputs]
    formula = wording.formula(node.op, inputs)
    if len(inputs) > 2 and len(TEXT.write(formula)) > LONGEST_FORMULA:
        return Call(wording.symbol(node.op), (Omitted(),))
    return formula


def _width(label: str, formula: Formula | None) -> float:
    caption = TEXT.name(label) + (f" = {TEXT.write(formula)}" if formula else "")
    wide = [c for c in caption if c.isupper() or unicodedata.east_asian_width(c) == "W"]
    characters = len(caption) + len(wide) / 2 + 1  # a wide one is half as much again; 1 is margin
    return max(NARROWEST_BOX, CHARACTER * characters)


def _best_layout(graph: Record, widths: dict[Value, float]) -> tuple[Layout, bool]:
    """From left to right, as in the lecture, unless it is much larger running down the page."""
    across = lay_out(graph, {node: (width, BOX_HEIGHT) for node, width in widths.items()})
    if _scale(across.size) >= GOOD_SCALE:
        return across, False
    down = lay_out(
        graph, {node: (BOX_HEIGHT, width) for node, width in widths.items()}
    ).transposed()
    return (down, True) if _scale(down.size) > _scale(across.size) else (across, False)


def _scale(size: Point) -> float:
    """The factor by which a picture must shrink to fit the page."""
    width, height = size
    return min(1.0, PAGE_WIDTH / width, PAGE_HEIGHT / height)


def _numbers(sheet: Worksheet, graph: Record, node: Value) -> tuple[Number | Gap, Number | Gap]:
    """A node's value and gradient. A blank sheet gives only the leaves, and the root's 1."""
    line = sheet.line_name(node)
    value: Number | Gap = Number(graph.value[node]) if sheet.solved else Gap(line)
    gradient: Number | Gap = Number(graph.gradient[node]) if sheet.solved else Gap(f"d{line}")
    if node.op is None:
        value = as_typed(graph.value[node])
    if node is graph.root:
        gradient = ONE
    return value, gradient
