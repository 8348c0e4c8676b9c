"""A diagram for the web page: arrows in SVG, under boxes whose gaps are fields."""

from ...text.formulas import Number
from ...text.mathml import MATHML
from .diagram import LEGEND, ROW, Box, Diagram, Gap
from .fields import copy_of_field
from .layout import Point


def diagram_html(diagram: Diagram, prefix: str) -> str:
    width, height = diagram.size
    arrows = "".join(_arrow(diagram, arrow) for arrow in diagram.arrows)
    boxes = "\n".join(_box(box, prefix) for box in diagram.boxes)
    lengths = (
        f"--width: {width:.2f}; --height: {height:.2f}; --scale: {diagram.scale:.3f}; "
        f"--row: {ROW}em"
    )
    return (
        f'<figure><div class="window"><div class="graph" style="{lengths}">\n'
        f'<svg viewBox="0 0 {width:.2f} {height:.2f}" aria-hidden="true">{arrows}</svg>\n'
        f"{boxes}\n</div></div><figcaption>{LEGEND}</figcaption></figure>"
    )


def _arrow(diagram: Diagram, arrow: list[Point]) -> str:
    curves = "".join(f"Q{_at(control)} {_at(end)}" for _, control, end in diagram.curves(arrow))
    head = "l-.2,-.5h.4z" if diagram.runs_down else "l-.5,-.2v.4z"  # a small triangle
    return f'<path d="M{_at(arrow[0])}{curves}"/><path class="head" d="M{_at(arrow[-1])}{head}"/>'


def _at(point: Point) -> str:
    x, y = point
    return f"{x:.2f},{y:.2f}"


def _box(box: Box, prefix: str) -> str:
    left, top = box.corner
    caption = "<mo>=</mo>".join(box.caption(MATHML))
    return (
        f'<div class="node" style="left: {left:.2f}em; top: {top:.2f}em; width: {box.width:.2f}em">'
        f"<div><math>{caption}</math></div>"
        f"{_cell('value', box.value, prefix)}{_cell('grad', box.gradient, prefix)}</div>"
    )


def _cell(label: str, content: Number | Gap, prefix: str) -> str:
    if isinstance(content, Gap):
        written = copy_of_field(prefix, content.line)
    else:
        written = f"<math>{MATHML.write(content)}</math>"
    return f'<div class="cell"><span>{label}</span>{written}</div>'
