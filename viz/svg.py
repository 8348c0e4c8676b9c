"""Draw a laid-out scene as SVG.

It has no ids, and its style sheet is the same in every picture and reaches nothing else, so any
number of pictures can share a page. Only pointing needs that sheet.
"""

import math
from collections.abc import Iterator
from html import escape

from micrograd_course.text.notation import Part, typeset_number

from . import measure, palette
from .comparisons import compared_box
from .header import MARGIN, header_of
from .markup import SANS, Colours, caption_span, line_of, name_span, tag, text, tinted_cell
from .matrix_box import draw_grids
from .measure import HEADING, INSET, LABEL_SIZE, ROW, box_size
from .scene import NO_NODE, Arrow, Box, Kind, Row, Scene

HIT_WIDTH = 10  # of the unpainted strip along an edge, in which a pointer finds it
AIM_WIDTH, MOST_AIMS = 2, 1_000
STYLE = (
    ".micrograd-picture .edge:hover .hit, .micrograd-picture .aim:hover path "
    f"{{ stroke: {palette.HIGHLIGHT}; stroke-opacity: 0.6 }} "
    ".micrograd-picture .aim:hover path { stroke-width: 6px; stroke-opacity: 0.9 } "
    "@media screen { .micrograd-picture .hint { display: inline } "
    f".micrograd-picture .off {{ fill: {palette.MUTED} }} }}"
)
_HIDDEN = {"display": "none", "fill": "none"}


def to_svg(scene: Scene) -> str:
    left, top, right, bottom = _extent(scene)
    pad, headroom = (12, 34) if scene.bands else (0, 4)
    drawing_width = right - left + 2 * pad
    header, header_width, header_height = header_of(scene, drawing_width)
    width = math.ceil(max(drawing_width, header_width) + 2 * MARGIN)
    height = math.ceil(header_height + headroom + bottom - top + pad + MARGIN)
    shift = f"{(width - drawing_width) / 2 + pad - left:.1f} {header_height + headroom - top:.1f}"
    body = [
        *_bands(scene, left - pad, top - headroom, right + pad, bottom + pad),
        *(_arrow(arrow) for arrow in sorted(scene.arrows, key=lambda arrow: not arrow.dead)),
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
    if not scene.boxes:
        return 0, 0, 0, 0
    things = [(box.x, box.y, *box_size(box)) for box in scene.boxes]
    things += [(x, y - 5, 1, 20) for (x, y), _ in scene.notes]
    for arrow in scene.arrows:
        things += [(x, y, 4, 4) for x, y in arrow.curve]
        if arrow.label_at:
            things.append((*arrow.label_at, *measure.pill_size(arrow)))
    xs = [x + side * width / 2 for x, _, width, _ in things for side in (-1, 1)]
    ys = [y + side * height / 2 for _, y, _, height in things for side in (-1, 1)]
    return min(xs), min(ys), max(xs), max(ys)


def _bands(scene: Scene, left: float, top: float, right: float, bottom: float) -> Iterator[str]:
    """A band reaches from just after the one before it to just after its own last box."""
    ends: dict[int, float] = {}
    for box in scene.boxes:
        ends[box.band] = max(ends.get(box.band, -math.inf), box.x + box_size(box)[0] / 2 + 5)
    for band in sorted(ends) if scene.bands else []:
        end, title = right if band == max(ends) else ends[band], scene.bands[band]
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
    line = tag(
        "path",
        d=path,
        fill="none",
        stroke=colour,
        stroke_width=min(arrow.thickness, 1.0) if arrow.dead else arrow.thickness,
        stroke_dasharray="4 3" if arrow.dead else None,
        stroke_opacity="0.6"
        if arrow.weight and (arrow.source.compact or arrow.target.compact)
        else None,
    )
    if not arrow.weight:  # many weights meet in one point, where arrowheads would be a blot
        x, y = arrow.curve[-1]
        before = next((point for point in reversed(arrow.curve) if point != (x, y)), (x - 1, y))
        angle = math.degrees(math.atan2(y - before[1], x - before[0]))
        turn = f"translate({x:.1f} {y:.1f}) rotate({angle:.0f})"
        line += tag("polygon", points="1,0 -7,-3.4 -7,3.4", fill=colour, transform=turn)
    line += _strip(path, HIT_WIDTH, class_="hit")
    return _group(line, "edge dead" if arrow.dead else "edge", arrow.tip, arrow)


def _path(arrow: Arrow) -> str:
    (x0, y0), *rest = arrow.curve
    return f"M{x0:.1f} {y0:.1f}C" + " ".join(f"{x:.1f} {y:.1f}" for x, y in rest)


def _strip(path: str, width: float, /, **more: object) -> str:
    """A target for the pointer. With no paint at all, it costs a PNG or a PDF nothing."""
    return tag("path", d=path, fill="none", stroke_width=width, pointer_events="stroke", **more)


def _aims(scene: Scene) -> list[str]:
    """Between wide layers one edge's strip covers others. Above them all, each line is its own."""
    crowded = [arrow for arrow in scene.arrows if arrow.weight and not arrow.label_at]
    if len(crowded) > MOST_AIMS:  # the lines themselves cover each other
        return []
    return [_group(_strip(_path(arrow), AIM_WIDTH), "aim", arrow.tip, arrow) for arrow in crowded]


def _pill(arrow: Arrow) -> str:
    if not arrow.label_at or not (arrow.weight or arrow.slope is not None):
        return ""
    (x, y), (width, height) = arrow.label_at, measure.pill_size(arrow)
    size, colour = measure.EDGE_SIZE, palette.MUTED if arrow.dead else palette.BACKWARD
    frame = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
    if arrow.weight:
        shapes = tag("rect", **frame, fill=palette.PARAMETER, stroke=palette.LINE, stroke_width=0.7)
        shapes += tag("path", d=f"M{x:.1f} {y - 5:.1f}v10", stroke=palette.LINE, stroke_width=0.7)
        for side, (colours, words, node) in zip((-1, 1), _numbers(arrow.weight)):
            shapes += text(words, x + side * width / 4, y + 5, size, colours.ink, **node)
    else:
        assert arrow.slope is not None
        shapes = tag(
            "rect", **frame, rx=height / 2, fill="white", stroke=colour, stroke_opacity="0.55"
        )
        shapes += text(measure.slope_text(arrow.slope), x, y + 5, size, colour, class_="slope")
    return _group(shapes, "pill", arrow.tip, arrow)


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
        return _group(shapes + draw_grids(box.grids, box.x, top + HEADING), classes, box.tip, box)
    side = measure.side_width(box)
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
    cell = (width - side - 3 * INSET) / 2
    for i, row in enumerate(box.rows):
        y = top + i * ROW
        cells = ""
        if row.label:
            cells += line_of(name_span(row.label, LABEL_SIZE), left + 8, y + 15)
        for k, (colours, words, node) in enumerate(_numbers(row)):
            x = left + side + INSET + k * (cell + INSET)
            cells += tinted_cell(words, x, y, cell, colours, **node)
        is_marked = (row.label or box.compact) and row.node != NO_NODE
        shapes += tag("g", cells, class_="row", data_node=row.node) if is_marked else cells
    return _group(shapes, classes, box.tip, box)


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
        target, gradient = _numbers(share.target)[0], _numbers(share.logit)[1]
        for x, (colours, words, marks) in zip(xs[1:], [target, gradient]):
            shapes += tinted_cell(words, x, y, cell, colours, **marks)
    return shapes


def _off(box: Box) -> str:
    """The mark of a unit whose slope is 0. It is there but not displayed while the unit is on."""
    if box.output is None:
        return ""
    # LibreOffice ignores a span's display, so a hidden one has no fill either.
    look = {"fill": palette.MUTED} if box.kind is Kind.INACTIVE else _HIDDEN
    return tag("tspan", measure.off_mark(box), class_="off", font_size=measure.TEXT_SIZE, **look)


def _numbers(row: Row) -> list[tuple[Colours, str, dict[str, object]]]:
    """The value and the gradient: the colours of each, its text, and what marks it for a reader."""
    gradient = "–" if row.gradient is None else typeset_number(row.gradient)
    if row.node == NO_NODE:
        return [(Colours.VALUE, typeset_number(row.value), {"class_": "given"})]
    return [
        (Colours.VALUE, typeset_number(row.value), {"class_": "value", "data_node": row.node}),
        (
            Colours.GRADIENT if row.gradient else Colours.ZERO,
            gradient,
            {"class_": "gradient", "data_node": row.node},
        ),
    ]


def _group(shapes: str, classes: str, tip: str, thing: Box | Arrow) -> str:
    """One box or arrow, marked with the nodes and edges of the graph that it stands for."""
    if isinstance(thing, Box):
        nodes, edges = [*thing.unseen, *(row.node for row in thing.rows if row.node != NO_NODE)], []
    else:
        nodes, edges = [thing.weight.node] if thing.weight else [], thing.edges
    return tag(
        "g",
        (tag("title", escape(tip)) if tip else "") + shapes,
        class_=classes,
        data_nodes=" ".join(map(str, nodes)) or None,
        data_output=thing.output if isinstance(thing, Box) else None,
        data_edges=" ".join(edges) or None,
    )
