"""An equation as outlines in SVG, set by matplotlib's TeX-like typesetter. It needs no fonts."""

import functools
import unicodedata
import warnings
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from micrograd_course.text.equations import Equation
from micrograd_course.text.latex import Latex
from micrograd_course.text.styles import TEXT

from .. import palette
from ..scene import Frame

if TYPE_CHECKING:
    from matplotlib.path import Path

SIZE, GAP, LEADING = 30.0, 10.0, 10.0
MOVE, LINE, QUADRATIC, CUBIC, CLOSE = 1, 2, 3, 4, 79  # matplotlib's codes for a path's points


class _ForMatplotlib(Latex):
    """Within \\text, matplotlib knows none of TeX's commands, and takes each sign as it is."""

    def prose(self, words: str) -> str:
        return "".join(map(self._sign, unicodedata.normalize("NFC", words)))

    def _sign(self, sign: str) -> str:
        if sign in "\\{}$":
            return f"\\{sign}"
        in_tex = super().prose(sign)
        return in_tex if in_tex.startswith("(U+") else sign  # the fonts lack that one


class _Side(NamedTuple):
    """One side of an equation, set on a baseline at y = 0."""

    outline: str  # as the d of an SVG <path>
    width: float
    above: float  # how far it reaches above the baseline
    below: float


def typeset(equation: Equation, room: Frame) -> str:
    """In one line or two, whichever can be set larger in the room."""
    sides: list[_Side] = []
    for tex, plain in zip(_ForMatplotlib().sides(equation), TEXT.sides(equation)):
        sides.append(_side("= " if sides else "", tex, plain))

    def scale_of(lines: list[list[_Side]]) -> float:
        width = max(map(_line_width, lines))
        height = sum(map(_line_height, lines))
        return min(1.0, room.width / width, room.height / height)

    in_two_lines = [[sides[:k], sides[k:]] for k in range(2, len(sides))]
    lines = max([[sides], *in_two_lines], key=scale_of)
    shapes, y = "", 0.0
    for line in lines:
        x, baseline = 0.0, y + max(side.above for side in line)
        for side in line:
            shapes += f'<path transform="translate({x:.1f} {baseline:.1f})" d="{side.outline}"/>'
            x += side.width + GAP
        y += _line_height(line)
    place = f"translate({room.left} {room.top}) scale({scale_of(lines):.3f})"
    return f'<g class="formula" fill="{palette.INK}" transform="{place}">{shapes}</g>'


def _line_width(line: list[_Side]) -> float:
    return sum(side.width + GAP for side in line)


def _line_height(line: list[_Side]) -> float:
    return max(side.above for side in line) + max(side.below for side in line) + LEADING


@functools.lru_cache(256)
def _side(sign: str, tex: str, plain: str) -> _Side:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    font = FontProperties(family="DejaVu Sans", math_fontfamily="stix")
    displayed = tex.replace(r"\frac", r"\dfrac")
    with warnings.catch_warnings(action="ignore"):  # of a letter that these fonts lack
        try:
            path = TextPath((0, 0), f"${sign}{displayed}$", SIZE, font)
        except ValueError:  # a label with signs that only real TeX can set
            path = TextPath((0, 0), sign + plain.replace("$", r"\$"), 0.8 * SIZE, font)
    xs, ys = np.asarray(path.vertices).T
    return _Side(_outline(path), width=xs.max(), above=ys.max(), below=-ys.min())


def _outline(path: "Path") -> str:
    """Each run of like segments becomes one SVG command. Matplotlib's y points up."""
    letters = {MOVE: "M", LINE: "L", QUADRATIC: "Q", CUBIC: "C"}
    codes, points = np.asarray(path.codes).tolist(), np.asarray(path.vertices).tolist()
    outline, previous = "", None
    for code, (x, y) in zip(codes, points):
        if code == CLOSE:
            outline += "Z"
        else:
            continues = code == previous and code != MOVE
            outline += f"{' ' if continues else letters[code]}{x:.2f} {-y:.2f}"
        previous = code
    return outline
