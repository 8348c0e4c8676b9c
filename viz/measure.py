"""How much room text, boxes and edge labels take.

No font is at hand when a picture is made, so widths are Arial's and Times's, rounded up.
"""

import unicodedata

from micrograd_course.text.notation import Part, label_parts, typeset_number

from .scene import Arrow, Box, Kind, Row, Share

NAME_SIZE, TEXT_SIZE, NUMBER_SIZE, EDGE_SIZE = 18, 13, 15, 15
LABEL_SIZE = 16  # of the name of a row
SCRIPT = 0.68  # the size of a script, against its base
HEADING, ROW, PILL = 27, 24, 20  # heights
INSET = 3  # between a box's border and its cells
CELL_PADDING = 10  # how much wider a cell is than its number
SIDE, SIGN = 46, 20  # in a comparison, the widths of its label and of its = or ≠
COLUMN_TITLES = 16  # the height of the words above comparisons, and of the flag below one

# The width of each character, as a share of the font's size
_EMS = {
    c: ems
    for ems, characters in [
        (0.29, "fijltI.,:;'|!/\\[] "),
        (0.35, "r()-`{}·"),
        (0.57, '0123456789abcdeghknopqsuvxyzŷ_*?$#"∂JL'),
        (0.61, "+=<>−×÷^~FTZ"),
        (0.8, "ABCDEGHKNOPQRSUVXY&wΣ"),
    ]
    for c in characters
}


def text_width(text: str, size: float) -> float:
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    return 1.3 if unicodedata.east_asian_width(character) == "W" else 1.02


def wrapped(paragraph: str, size: float, room: float) -> list[str]:
    """Its lines. Only a single word can be wider than `room`."""
    lines: list[str] = []
    for word in paragraph.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def label_width(label: str, size: float = NAME_SIZE) -> float:
    return parts_width(label_parts(label), size)


def parts_width(parts: list[Part], size: float) -> float:
    """A subscript and a superscript share their place."""
    total, pending = 0.0, {"_": 0.0, "^": 0.0}
    for position, text in parts:
        if position and not pending[position]:
            pending[position] = text_width(text, size * SCRIPT)
        else:
            total += max(pending.values()) + text_width(text, size * (SCRIPT if position else 1))
            pending = {"_": 0.0, "^": 0.0}
    return total + max(pending.values())


def slope_text(slope: float) -> str:
    written = typeset_number(slope)
    return f"×({written})" if slope < 0 else f"×{written}"


def caption(box: Box) -> list[Part]:
    """What follows the name in a box's heading."""
    if box.kind is Kind.CONSTANT:
        return [("", typeset_number(box.rows[0].value))]
    parts = box.operation
    return [("", " = "), *parts] if box.name and parts else parts


def off_mark(box: Box) -> str:
    """What ends a unit's heading while its slope is 0. It has its room even while it is hidden."""
    if box.output is None:
        return ""
    return " off" if box.compact else " (off)"


def cell_width(rows: list[Row], size: float = NUMBER_SIZE) -> float:
    numbers = [x for row in rows for x in (row.value, row.gradient) if x is not None]
    return max(
        30, rows[0].room, *(text_width(typeset_number(x), size) + CELL_PADDING for x in numbers)
    )


def side_width(box: Box) -> float:
    """The room to the left of the cells: for the rows' labels, or a compact box's name."""
    if box.compact:
        return max(box.room, label_width(box.name) + text_width(off_mark(box), TEXT_SIZE) + 12)
    rows = [*box.rows, *(share.logit for share in box.shares)]
    widest = max(label_width(row.label, LABEL_SIZE) for row in rows)
    return widest + 12 if widest else 0.0


def heading_width(box: Box) -> float:
    words = [*caption(box), ("", off_mark(box))]
    return label_width(box.name) + parts_width(words, TEXT_SIZE)


def box_size(box: Box) -> tuple[float, float]:
    if box.kind is Kind.CONSTANT:
        return parts_width(caption(box), NUMBER_SIZE) + 14, PILL + 2
    if box.grids:
        width, height = box.grids.size
        return max(width, heading_width(box) + 14), HEADING + height
    if box.comparisons:
        return _compared_size(box)
    cells = side_width(box) + 2 * cell_width(box.rows) + 3 * INSET
    if box.compact:
        return cells, ROW + INSET
    if box.shares:
        numbers = [x for share in box.shares for x in share_numbers(share)]
        widest = max(text_width(typeset_number(x), NUMBER_SIZE) for x in numbers)
        cell = max(50, box.rows[0].room, widest + CELL_PADDING)
        columns = len(share_numbers(box.shares[0]))
        cells = max(cells, side_width(box) + columns * (cell + INSET) + INSET)
    height = HEADING + table_height(box) + ROW * len(box.rows)
    return max(72, cells, heading_width(box) + 10), height


def _compared_size(box: Box) -> tuple[float, float]:
    numbers = [x for line in box.comparisons for x in (line.theirs, line.right)]
    cell = max(42, *(text_width(x, NUMBER_SIZE) + CELL_PADDING for x in numbers))
    width = max(SIDE + 2 * cell + SIGN + 2 * INSET, heading_width(box) + 14)
    flag = COLUMN_TITLES if box.is_flagged else 0
    return width, HEADING + COLUMN_TITLES + ROW * len(box.comparisons) + flag + INSET


def share_numbers(share: Share) -> list[float]:
    """p and y, and then p - y if that is the logit's gradient."""
    numbers = [share.p, share.target.value]
    return [*numbers, share.logit.gradient or 0.0] if share.is_gradient else numbers


def table_height(box: Box) -> float:
    """A line of headings, a line for each class, and a little space."""
    return ROW * (1 + len(box.shares)) + 2 * INSET if box.shares else 0


def pill_size(arrow: Arrow) -> tuple[float, float]:
    if arrow.weight:
        return 2 * cell_width([arrow.weight], EDGE_SIZE), PILL
    if arrow.slope is not None:
        return text_width(slope_text(arrow.slope), EDGE_SIZE) + 12, PILL
    return 1, 1
