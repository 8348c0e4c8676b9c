"""Draw a laid-out scene as SVG.

It has no ids, and its style sheet is the same in every picture and reaches nothing else, so any
number of pictures can share a page. Only pointing needs that sheet.
"""

import math
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from micrograd_course.text.notation import Part, typeset_number

from . import measure, palette
from .comparisons import compared_box
from .header import MARGIN, header_of
from .markup import SANS, Colours, caption_span, line_of, name_span, tag, text, tinted_cell
from .matrix_box import draw_grids
from .measure import HEADING, INSET, LABEL_SIZE, ROW, box_size
from .scene import NO_NODE, Arrow, Box, Frame, Kind, Row, Scene

HIT_WIDTH = 10  # of the unpainted strip along an edge, in which a pointer finds it
AIM_WIDTH, MOST_AIMS = 2, 1_000  # of the narrower strips that _aims lays over crowded edges
STYLE = (
    ".micrograd-picture .edge:hover .hit, .micrograd-picture .aim:hover path "
    f"{{ stroke: {palette.HIGHLIGHT}; stroke-opacity: 0.6 }} "
    ".micrograd-picture .aim:hover path { stroke-width: 6px; stroke-opacity: 0.9 } "
    "@media screen { .micrograd-picture .hint { display: inline } "
    f".micrograd-picture .off {{ fill: {palette.MUTED} }} }}"
)
_HIDDEN = {"display": "none", "fill": "none"}


class _Cell(NamedTuple):
    """One number of a row."""

    words: str
    colours: Colours
    marks: dict[str, object]  # the attributes by which the page and the slides find it


def to_svg(scene: Scene) -> str:
    left, top, right, bottom = _extent(scene)
    pad, headroom = (12, 34) if scene.bands else (0, 4)
    drawing_width = right - left + 2 * pad
    header, header_width, header_height = header_of(scene, drawing_width)
    width = math.ceil(max(drawing_width, header_width) + 2 * MARGIN)
    height = math.ceil(header_height + headroom + bottom - top + pad + MARGIN)
    shift = f"{(width - drawing_width) / 2 + pad - left:.1f} {header_height + headroom - top:.1f}"
    body = [  # from the back to the front
        *_bands(scene, left - pad, top - headroom, right + pad, bottom + pad),
        *(_arrow(arrow) for arrow in scene.arrows if arrow.dead),
        *(_arrow(arrow) for arrow in scene.arrows if not arrow.dead),
        *_aims(scene),
        *(_pill(arrow) for arrow in scene.arrows),
        *(compared_box(box) if box.comparisons else _box(box) for box in scene.boxes),
        *(_note(label, *point) for point, label in scene.notes),
    ]
    content = [
        tag("style", STYLE),
        tag("rect", width=width, height=height, fill="white"),
        tag("g", header, class_="header"),
        tag("g", "\n" + "\n".join(filter(None, body)) + "\n", transform=f"translate({shift})"),
    ]
    picture = tag(
        "svg",
        "\n".join(content),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=SANS,
        text_anchor="middle",
        class_="micrograd-picture",
        role="img",
        aria_label=scene.description,
    )
    return picture + "\n"


def _extent(scene: Scene) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of all that is drawn below the header."""
    if not scene.boxes:
        return 0, 0, 0, 0
    frames = [Frame.around((box.x, box.y), box_size(box)) for box in scene.boxes]
    frames += [Frame.around((x, y - 5), (1, 20)) for (x, y), _ in scene.notes]
    points = [point for arrow in scene.arrows for point in arrow.curve]
    if points:
        xs, ys = zip(*points)
        frames += [
            Frame.around(corner, (4, 4)) for corner in [(min(xs), min(ys)), (max(xs), max(ys))]
        ]
    for arrow in scene.arrows:
        if arrow.label_at:
            frames.append(Frame.around(arrow.label_at, measure.pill_size(arrow)))
    left, top = min(frame.left for frame in frames), min(frame.top for frame in frames)
    return left, top, max(frame.right for frame in frames), max(frame.bottom for frame in frames)


def _bands(scene: Scene, left: float, top: float, right: float, bottom: float) -> Iterator[str]:
    """A band reaches from just after the one before it to just after its own last box."""
    if not scene.bands:
        return
    ends: dict[int, float] = {}
    for box in scene.boxes:
        ends[box.band] = max(ends.get(box.band, -math.inf), box.x + box_size(box)[0] / 2 + 5)
    for band in sorted(ends):
        end = right if band == max(ends) else ends[band]
        title = scene.bands[band]
        size = {"width": end - left, "height": bottom - top}
        shape = tag("rect", x=left, y=top, **size, rx=8, fill=palette.BAND)
        words = text(title, (left + end) / 2, top + 19, 11.5, palette.MUTED, font_weight="bold")
        yield tag("g", shape + words, class_="band")
        left = end + 7


def _note(label: str, x: float, y: float) -> str:
    left = x - measure.label_width(label, LABEL_SIZE) / 2
    return line_of(name_span(label, LABEL_SIZE), left, y)


def _arrow(arrow: Arrow) -> str:
    colour = palette.LINE if arrow.dead or arrow.source.kind is Kind.CONSTANT else palette.FORWARD
    path = _path(arrow)
    is_in_a_crowd = arrow.weight and (arrow.source.compact or arrow.target.compact)
    line = tag(
        "path",
        d=path,
        fill="none",
        stroke=colour,
        stroke_width=min(arrow.thickness, 1.0) if arrow.dead else arrow.thickness,
        stroke_dasharray="4 3" if arrow.dead else None,
        stroke_opacity="0.6" if is_in_a_crowd else None,
    )
    if not arrow.weight:  # many weights meet in one point, where arrowheads would be a blot
        line += _arrowhead(arrow, colour)
    line += _strip(path, HIT_WIDTH, class_="hit")
    return _arrow_group(arrow, line, "edge dead" if arrow.dead else "edge")


def _arrowhead(arrow: Arrow, colour: str) -> str:
    """It points away from the curve's last point that differs from its end."""
    x, y = arrow.curve[-1]
    earlier = (point for point in reversed(arrow.curve) if point != (x, y))
    from_x, from_y = next(earlier, (x - 1, y))
    angle = math.degrees(math.atan2(y - from_y, x - from_x))
    turn = f"translate({x:.1f} {y:.1f}) rotate({angle:.0f})"
    return tag("polygon", points="1,0 -7,-3.4 -7,3.4", fill=colour, transform=turn)


def _path(arrow: Arrow) -> str:
    (x0, y0), *rest = arrow.curve
    return f"M{x0:.1f} {y0:.1f}C" + " ".join(f"{x:.1f} {y:.1f}" for x, y in rest)


def _strip(path: str, width: float, /, **more: object) -> str:
    """A target for the pointer. With no paint at all, it costs a PNG or a PDF nothing."""
    return tag("path", d=path, fill="none", stroke_width=width, pointer_events="stroke", **more)


def _aims(scene: Scene) -> list[str]:
    """Between wide layers the edges' strips overlap, so each gets a narrower one on top."""
    crowded = [arrow for arrow in scene.arrows if arrow.weight and not arrow.label_at]
    if len(crowded) > MOST_AIMS:  # the lines themselves cover each other
        return []
    return [_arrow_group(arrow, _strip(_path(arrow), AIM_WIDTH), "aim") for arrow in crowded]


def _pill(arrow: Arrow) -> str:
    """The label on an arrow: a weight beside its gradient, or a local derivative."""
    if not arrow.label_at or (arrow.weight is None and arrow.slope is None):
        return ""
    (x, y), (width, height) = arrow.label_at, measure.pill_size(arrow)
    size, colour = measure.EDGE_SIZE, palette.MUTED if arrow.dead else palette.BACKWARD
    frame = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
    if arrow.weight:
        shapes = tag("rect", **frame, fill=palette.PARAMETER, stroke=palette.LINE, stroke_width=0.7)
        shapes += tag("path", d=f"M{x:.1f} {y - 5:.1f}v10", stroke=palette.LINE, stroke_width=0.7)
        for middle, cell in zip((x - width / 4, x + width / 4), _cells(arrow.weight)):
            shapes += text(cell.words, middle, y + 5, size, cell.colours.ink, **cell.marks)
    else:
        assert arrow.slope is not None
        shapes = tag(
            "rect", **frame, rx=height / 2, fill="white", stroke=colour, stroke_opacity="0.55"
        )
        shapes += text(measure.slope_text(arrow.slope), x, y + 5, size, colour, class_="slope")
    return _arrow_group(arrow, shapes, "pill")


def _box(box: Box) -> str:
    width, height = box_size(box)
    left, top = box.x - width / 2, box.y - height / 2
    parameter = box.kind is Kind.PARAMETER
    shapes = tag(
        "rect",
        x=left,
        y=top,
        width=width,
        height=height,
        rx=0 if parameter else 7,
        fill=palette.PARAMETER if parameter else "white",
        stroke=palette.LINE,
        stroke_dasharray="4 3" if box.kind is Kind.INACTIVE else None,
    )
    if box.kind is Kind.CONSTANT:
        words = typeset_number(box.rows[0].value)
        shapes += text(words, box.x, box.y + 5, measure.NUMBER_SIZE, palette.MUTED)
        return tag("g", shapes, class_="constant")
    classes = "node" if box.kind is Kind.NODE else f"node {box.kind}"
    if box.grids:
        heading = name_span(box.name) + caption_span(measure.caption(box))
        shapes += line_of(heading, box.x - measure.heading_width(box) * 0.47, top + 19)
        return _box_group(box, shapes + draw_grids(box.grids, box.x, top + HEADING), classes)
    if box.compact:
        caption: list[Part] = []
        x, y, top = left + 7, box.y + 5, top + INSET
    else:
        caption = measure.caption(box)
        x, y, top = box.x - measure.heading_width(box) / 2, top + 19, top + HEADING
    shapes += line_of(name_span(box.name) + caption_span(caption) + _off(box), x, y)
    if box.shares:
        shapes += _table(box, left, top, width)
        top += measure.table_height(box)
    return _box_group(box, shapes + _rows(box, left, top, width), classes)


def _rows(box: Box, left: float, top: float, width: float) -> str:
    side = measure.side_width(box)
    cell_width = (width - side - 3 * INSET) / 2
    shapes = ""
    for i, row in enumerate(box.rows):
        y = top + i * ROW
        line = line_of(name_span(row.label, LABEL_SIZE), left + 8, y + 15) if row.label else ""
        for k, cell in enumerate(_cells(row)):
            x = left + side + INSET + k * (cell_width + INSET)
            line += tinted_cell(cell.words, x, y, cell_width, cell.colours, **cell.marks)
        is_marked = (row.label or box.compact) and row.node != NO_NODE
        shapes += tag("g", line, class_="row", data_node=row.node) if is_marked else line
    return shapes


def _table(box: Box, left: float, top: float, width: float) -> str:
    """A cross-entropy's working: p, the target and p - y, for each class."""
    side = measure.side_width(box)
    headings = ["p", "y", "p − y"][: len(measure.share_numbers(box.shares[0]))]
    cell = (width - side - INSET) / len(headings) - INSET
    xs = [left + side + INSET + k * (cell + INSET) for k in range(len(headings))]
    logits = " ".join(str(share.logit.node) for share in box.shares)
    shapes = "".join(_note(words, x + cell / 2, top + 17) for words, x in zip(headings, xs))
    for i, share in enumerate(box.shares, 1):
        y = top + i * ROW
        shapes += line_of(name_span(share.logit.label, LABEL_SIZE), left + 8, y + 15)
        p = tinted_cell(
            typeset_number(share.p), xs[0], y, cell, Colours.VALUE, class_="probability"
        )
        shapes += tag(
            "g", p, class_="derived", data_softmax_of=share.logit.node, data_logits=logits
        )
        for x, number in zip(xs[1:], [_value_cell(share.target), _gradient_cell(share.logit)]):
            shapes += tinted_cell(number.words, x, y, cell, number.colours, **number.marks)
    return shapes


def _off(box: Box) -> str:
    """The mark of a unit whose slope is 0. It is there but not displayed while the unit is on."""
    if box.output is None:
        return ""
    # LibreOffice ignores a span's display, so a hidden one has no fill either.
    look = {"fill": palette.MUTED} if box.kind is Kind.INACTIVE else _HIDDEN
    return tag("tspan", measure.off_mark(box), class_="off", font_size=measure.TEXT_SIZE, **look)


def _cells(row: Row) -> list[_Cell]:
    """A plain number has no gradient."""
    return [_value_cell(row)] if row.node == NO_NODE else [_value_cell(row), _gradient_cell(row)]


def _value_cell(row: Row) -> _Cell:
    words = typeset_number(row.value)
    if row.node == NO_NODE:
        return _Cell(words, Colours.VALUE, {"class_": "given"})
    return _Cell(words, Colours.VALUE, {"class_": "value", "data_node": row.node})


def _gradient_cell(row: Row) -> _Cell:
    words = "–" if row.gradient is None else typeset_number(row.gradient)
    colours = Colours.GRADIENT if row.gradient else Colours.ZERO
    return _Cell(words, colours, {"class_": "gradient", "data_node": row.node})


def _box_group(box: Box, shapes: str, classes: str) -> str:
    """Marked with the nodes of the graph that it stands for."""
    marks = {"data_nodes": " ".join(map(str, box.nodes)) or None, "data_output": box.output}
    return tag("g", _tooltip(box.tip) + shapes, class_=classes, **marks)


def _arrow_group(arrow: Arrow, shapes: str, classes: str) -> str:
    """Marked with its weight, and with the edges of the graph that it stands for."""
    weight = arrow.weight.node if arrow.weight else None
    marks = {"data_nodes": weight, "data_edges": " ".join(arrow.edges) or None}
    return tag("g", _tooltip(arrow.tip) + shapes, class_=classes, **marks)


def _tooltip(tip: str) -> str:
    return tag("title", escape(tip)) if tip else ""
