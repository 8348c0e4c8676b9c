"""An equation as outlines in SVG, set by matplotlib's TeX-like typesetter. It needs no fonts."""

import functools
import warnings
from typing import TYPE_CHECKING

import numpy as np

from micrograd_course.text.equations import Equation
from micrograd_course.text.latex import LATEX
from micrograd_course.text.styles import TEXT

from .. import palette

if TYPE_CHECKING:
    from matplotlib.path import Path

SIZE, GAP, LEADING = 30.0, 10.0, 10.0


def typeset(equation: Equation, room: tuple[float, float, float, float]) -> str:
    """In one line or two, whichever can be set larger in the room (left, top, width, height)."""
    left, top, width, height = room
    pairs = zip(LATEX.sides(equation), TEXT.sides(equation))
    sides = [_outline("= " * min(i, 1), tex, plain) for i, (tex, plain) in enumerate(pairs)]

    def scale_of(lines: list[list["Path"]]) -> float:
        widest = max(sum(_extent(side)[0] + GAP for side in line) for line in lines)
        return min(1.0, width / widest, height / sum(_line_height(line) for line in lines))

    lines = max([[sides], *([sides[:k], sides[k:]] for k in range(2, len(sides)))], key=scale_of)
    shapes, y = [], 0.0
    for line in lines:
        x, baseline = 0.0, y + max(_extent(side)[1] for side in line)
        for side in line:
            shapes.append(
                f'<path transform="translate({x:.1f} {baseline:.1f})" d="{_data(side)}"/>'
            )
            x += _extent(side)[0] + GAP
        y += _line_height(line)
    place = f"translate({left} {top}) scale({scale_of(lines):.3f})"
    return f'<g class="formula" fill="{palette.INK}" transform="{place}">{"".join(shapes)}</g>'


@functools.lru_cache(256)
def _outline(sign: str, tex: str, plain: str) -> "Path":
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    font = FontProperties(family="DejaVu Sans", math_fontfamily="stix")
    displayed = tex.replace(r"\frac", r"\dfrac")
    with warnings.catch_warnings(action="ignore"):  # of a letter that these fonts lack
        try:
            return TextPath((0, 0), f"${sign}{displayed}$", SIZE, font)
        except ValueError:  # a label with signs that only real TeX can set
            return TextPath((0, 0), sign + plain.replace("$", r"\$"), 0.8 * SIZE, font)


def _extent(outline: "Path") -> tuple[float, float, float]:
    """Its width, and how far it reaches above and below the baseline."""
    points = np.asarray(outline.vertices)
    return points[:, 0].max(), points[:, 1].max(), -points[:, 1].min()


def _line_height(line: list["Path"]) -> float:
    _, above, below = zip(*map(_extent, line))
    return float(max(above) + max(below) + LEADING)


def _data(outline: "Path") -> str:
    letters = {1: "M", 2: "L", 3: "Q", 4: "C"}
    commands = []
    for points, code in outline.iter_segments(simplify=False):
        pairs = " ".join(f"{x:.2f} {-y:.2f}" for x, y in points.reshape(-1, 2))
        commands.append(letters[int(code)] + pairs if int(code) in letters else "Z")
    return "".join(commands)
