"""Draw a box that sets a student's numbers beside the right ones."""

from . import measure, palette
from .markup import Colours, caption_span, line_of, name_span, tag, text, tinted_cell
from .measure import COLUMN_TITLES, HEADING, INSET, ROW, SIDE, SIGN, TEXT_SIZE
from .scene import Box, Comparison, Verdict

FLAG = "▲ look here"


def compared_box(box: Box) -> str:
    width, height = measure.box_size(box)
    left, top = box.x - width / 2, box.y - height / 2
    frame = {"x": left, "y": top, "width": width, "height": height, "rx": 7, "fill": "white"}
    if box.is_flagged:
        shapes = tag("rect", **frame, stroke=palette.BACKWARD, stroke_width=3)
    else:
        shapes = tag("rect", **frame, stroke=palette.LINE)
    heading = name_span(box.name) + caption_span(measure.caption(box))
    shapes += line_of(heading, box.x - measure.heading_width(box) / 2, top + 19)

    cell = (width - SIDE - SIGN - 2 * INSET) / 2
    theirs, right = left + SIDE, left + SIDE + cell + SIGN
    y = top + HEADING + COLUMN_TITLES
    for title, x in [("yours", theirs), ("right", right)]:
        shapes += text(title, x + cell / 2, y - 5, TEXT_SIZE, palette.MUTED)
    for line in box.comparisons:
        shapes += _line(line, left, y, cell)
        y += ROW
        if line.verdict is Verdict.FIRST_WRONG:
            look = {"font_weight": "bold", "text_anchor": "start", "class_": "flag"}
            shapes += text(FLAG, theirs + 8, y + 11, TEXT_SIZE, palette.BACKWARD, **look)
            y += COLUMN_TITLES
    return tag("g", shapes, class_="node flagged" if box.is_flagged else "node")


def _line(line: Comparison, left: float, y: float, cell: float) -> str:
    """As in `grad  3 ≠ 6`. Red means wrong here, so a gradient that is right is not red."""
    colours = {
        Verdict.RIGHT: Colours.VALUE,
        Verdict.UNKNOWN: Colours.ZERO,
        Verdict.WRONG: Colours.GRADIENT,
        Verdict.FIRST_WRONG: Colours.ALARM,
    }[line.verdict]
    ink = palette.MUTED if line.verdict is Verdict.RIGHT else palette.BACKWARD
    x = left + SIDE
    shapes = text(line.label, left + 7, y + 15, TEXT_SIZE, palette.MUTED, text_anchor="start")
    shapes += tinted_cell(line.theirs, x, y, cell, colours, class_="theirs")
    if line.sign:
        shapes += text(line.sign, x + cell + SIGN / 2, y + 16, measure.NAME_SIZE, ink)
    shapes += tinted_cell(line.right, x + cell + SIGN, y, cell, Colours.VALUE, class_="right")
    return tag("g", shapes, class_=f"comparison {line.verdict}")
