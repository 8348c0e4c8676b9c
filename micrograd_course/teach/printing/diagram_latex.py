"""A diagram in LaTeX's own picture environment, since a basic TeX has no TikZ."""

from collections.abc import Iterator

from ...text.formulas import Number
from ...text.paper import PAPER
from .diagram import BOX_HEIGHT, LEGEND, ROW, Box, Diagram
from .layout import Point

EM = 10  # points


def diagram_latex(diagram: Diagram) -> str:
    width, height = diagram.size
    drawn = [command for box in diagram.boxes for command in _box(box)]
    for arrow in diagram.arrows:
        drawn += [rf"\qbezier{''.join(map(_at, curve))}" for curve in diagram.curves(arrow)]
        direction = "(0,-1)" if diagram.runs_down else "(1,0)"
        drawn.append(rf"\put{_at(arrow[-1])}{{\vector{direction}{{0}}}}")
    return "\n".join(
        [
            rf"\scalebox{{{diagram.scale:.3f}}}{{\setlength{{\unitlength}}{{{EM}pt}}%",
            rf"\begin{{picture}}({width:.2f},{height:.2f}){_at((0, height))}",
            *drawn,
            rf"\end{{picture}}}}\\*[1ex]{{\small {PAPER.prose(LEGEND)}}}",
        ]
    )


def _at(point: Point) -> str:
    """In a picture, y grows upwards."""
    x, y = point
    return f"({x:.2f},{-y:.2f})"


def _box(box: Box) -> Iterator[str]:
    (left, top), width = box.corner, box.width
    caption = _within(width - 0.4, " = ".join(box.caption(PAPER)))
    yield rf"\put{_at((left, top + BOX_HEIGHT))}{{\framebox({width:.2f},{BOX_HEIGHT:.2f}){{}}}}"
    yield rf"\put{_at((left, top + ROW))}{{\makebox({width:.2f},{ROW}){{{caption}}}}}"
    for row, (label, content) in enumerate([("value", box.value), ("grad", box.gradient)], 1):
        above = top + row * ROW
        yield rf"\put{_at((left, above))}{{\line(1,0){{{width:.2f}}}}}"
        yield rf"\put{_at((left + 0.15, above + 0.6))}{{\tiny {label}}}"
        if isinstance(content, Number):
            number = _within(width - 1.9, PAPER.write(content))
            corner = _at((left + 1.6, above + ROW))
            yield rf"\put{corner}{{\makebox({width - 1.6:.2f},{ROW}){{{number}}}}}"


def _within(width: float, formula: str) -> str:
    """The formula, shrunk if it is wider than this."""
    return rf"\fitted[{width * EM:.0f}pt]{{\textstyle {formula}}}"
