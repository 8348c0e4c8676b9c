"""The inside of a matrix's box: its values beside its gradients, as numbers or as heat maps."""

import math
from collections import defaultdict

import numpy as np

from micrograd_course.nested import Array
from micrograd_course.text.notation import number, typeset_number

from . import measure, palette
from .markup import Colours, caption_span, line_of, tag, text, tinted_cell
from .measure import INSET, ROW, TEXT_SIZE
from .scene import Grids, Point

MOST_ROWS, MOST_COLUMNS = 6, 4  # of a matrix that is written in numbers
MOST_CELLS = 40  # along a side of a heat map; past that, a cell stands for several entries
MAP_WIDTH, MAP_HEIGHT, LARGEST_CELL = 128, 80, 12
SHADES = 8  # on each side of 0
LINE, SMALL = 17, 11.5  # the height of a line of small text, and its size
GAP, RULE = 8, 20  # between two panels; the height of a formula
WIDEST_PANEL = 150  # past this, the gradients stand below the values
BELOW_ZERO = {Colours.VALUE: palette.SERIES[2], Colours.GRADIENT: palette.SERIES[3]}


def is_heat_map(grids: Grids) -> bool:
    rows, columns = grids.values.shape
    return bool(rows > MOST_ROWS or columns > MOST_COLUMNS)


def shape_text(grids: Grids) -> str:
    rows, columns = grids.values.shape
    return f"{rows:,} × {columns:,}"


def texts_in(grids: Grids) -> list[str]:
    """Each number or range that is written."""
    if is_heat_map(grids):
        return [value_range(array) for array, _ in _panels(grids)]
    return [typeset_number(x) for array, _ in _panels(grids) for x in array.flat]


def grids_size(grids: Grids) -> Point:
    """The room that it takes below the box's heading."""
    (width, height), (x, y) = _panel_size(grids), _second_panel(grids)
    rules = [measure.parts_width(rule, TEXT_SIZE) + GAP for rule in grids.rules]
    return max([x + width + 2 * GAP, *rules]), LINE + y + height + RULE * len(rules) + GAP


def draw_grids(grids: Grids, middle: float, top: float) -> str:
    (width, height), (across, down) = _panel_size(grids), _second_panel(grids)
    left = middle - (across + width) / 2
    shapes = text(shape_text(grids), middle, top + 10, SMALL, palette.MUTED, class_="shape")
    draw = _heat_map if is_heat_map(grids) else _numbers
    for k, (array, colours) in enumerate(_panels(grids)):
        shapes += draw(array, colours, left + k * across, top + LINE + k * down, width)
    for k, rule in enumerate(grids.rules, 1):
        x = middle - measure.parts_width(rule, TEXT_SIZE) * 0.46
        y = top + LINE + down + height + RULE * k - 2
        shapes += line_of(caption_span(rule, palette.BACKWARD), x, y, class_="rule")
    return shapes


def _panels(grids: Grids) -> list[tuple[Array, Colours]]:
    values = (grids.values, Colours.VALUE)
    return [values] if grids.gradients is None else [values, (grids.gradients, Colours.GRADIENT)]


def _second_panel(grids: Grids) -> Point:
    """Where the gradients start, from where the values do."""
    width, height = _panel_size(grids)
    if grids.gradients is None:
        return 0, 0
    return (width + GAP, 0) if width <= WIDEST_PANEL else (0, height + GAP)


def _panel_size(grids: Grids) -> Point:
    if is_heat_map(grids):
        cells = _cells(grids.values)
        (rows, columns), (across, down) = cells.shape, _cell_size(cells)
        ranges = [measure.text_width(words, SMALL) for words in texts_in(grids)]
        return max(columns * across, *ranges), rows * down + LINE - 4
    rows, columns = grids.values.shape
    widest = max(measure.text_width(words, measure.NUMBER_SIZE) for words in texts_in(grids))
    return columns * (max(30, widest + 10) + INSET) - INSET, rows * ROW - INSET


def _numbers(array: Array, colours: Colours, left: float, top: float, width: float) -> str:
    pitch = (width + INSET) / array.shape[1]
    shapes = ""
    for (i, j), x in np.ndenumerate(array):
        tint = Colours.ZERO if colours is Colours.GRADIENT and x == 0 else colours
        place = (left + j * pitch, top + i * ROW, pitch - INSET)
        shapes += tinted_cell(typeset_number(x), *place, tint, class_=colours.name.lower())
    return shapes


def _heat_map(array: Array, colours: Colours, left: float, top: float, width: float) -> str:
    """The darkest shade is for the entry farthest from 0, and black for one that is not finite."""
    cells = _cells(array)
    (rows, columns), (across, down) = cells.shape, _cell_size(cells)
    start = left + (width - columns * across) / 2
    largest = np.abs(cells[np.isfinite(cells)]).max(initial=0.0)
    outlines: dict[tuple[str, int], str] = defaultdict(str)  # one path for each shade
    for (i, j), x in np.ndenumerate(cells):
        if not math.isfinite(x):
            paint = ("black", SHADES)
        elif x:
            ink = colours.ink if x > 0 else BELOW_ZERO[colours]
            paint = (ink, math.ceil(SHADES * (abs(x) / largest)))
        else:
            continue
        outlines[paint] += f"M{start + j * across:.0f} {top + i * down:.0f}"
        outlines[paint] += f"h{across}v{down}h-{across}z"
    size = {"width": columns * across, "height": rows * down}
    shapes = tag("rect", x=round(start), y=round(top), **size, fill="white", stroke=palette.LINE)
    for (ink, shade), outline in outlines.items():
        shapes += tag("path", d=outline, fill=ink, fill_opacity=f"{shade / SHADES:.2f}")
    shapes += text(value_range(array), left + width / 2, top + rows * down + 13, SMALL, colours.ink)
    return tag("g", shapes, class_=f"heat {colours.name.lower()}s")


def _cells(array: Array) -> Array:
    """What a heat map shows. A long vector lies on its side, to save room.

    Where a cell stands for several entries, it shows the one farthest from 0.
    """
    if array.shape[1] == 1:
        array = array.T
    for _ in range(2):  # the rows, and then the columns
        bands = np.array_split(array, min(len(array), MOST_CELLS))
        every = np.arange(array.shape[1])
        array = np.array([band[np.abs(band).argmax(axis=0), every] for band in bands]).T
    return array


def _cell_size(cells: Array) -> tuple[int, int]:
    rows, columns = cells.shape
    return min(LARGEST_CELL, MAP_WIDTH // columns), min(LARGEST_CELL, MAP_HEIGHT // rows)


def value_range(array: Array) -> str:
    least, most = (number(x, 2).replace("-", "−") for x in (array.min(), array.max()))
    return f"all {least}" if least == most else f"{least} to {most}"
