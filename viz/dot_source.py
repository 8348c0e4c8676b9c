"""A scene as DOT with its labels, for Graphviz's own tools."""

import graphviz

from micrograd_course.text.notation import number
from micrograd_course.text.styles import TEXT

from . import palette
from .matrix_box import is_heat_map, shape_text, value_range
from .measure import caption, slope_text
from .scene import Box, Comparison, Grids, Kind, Row, Scene, Verdict


def to_dot(scene: Scene, direction: str) -> str:
    graph = graphviz.Digraph(
        graph_attr={
            "rankdir": direction,
            "label": _label(scene.title, *scene.prose),
            "labelloc": "t",
        },
        node_attr={"shape": "box", "style": "rounded", "fontname": "Helvetica"},
        edge_attr={"fontname": "Helvetica", "color": palette.FORWARD},
    )
    name = {box: f"n{i}" for i, box in enumerate(scene.boxes)}
    for box in scene.boxes:
        look: dict[str, str] = {}
        if box.kind is Kind.PARAMETER:
            look |= {"style": "filled", "fillcolor": palette.PARAMETER}
        if box.is_flagged:
            look |= {"penwidth": "3", "color": palette.BACKWARD}
        graph.node(name[box], _label(*_lines(box)), **look)
    for arrow in scene.arrows:
        look = {"style": "dashed", "color": palette.LINE} if arrow.dead else {}
        if arrow.weight:
            look["label"] = _label(_numbers(arrow.weight))
        elif arrow.slope is not None:
            look["label"] = _label(slope_text(arrow.slope))
        graph.edge(name[arrow.source], name[arrow.target], **look)
    return str(graph.source)


def _lines(box: Box) -> list[str]:
    heading = TEXT.name(box.name) + "".join(TEXT.script(*part) for part in caption(box))
    if box.kind is Kind.INACTIVE:
        heading += " (off)"
    if box.kind is Kind.CONSTANT:
        return [heading]
    if box.grids:
        return [heading, *_matrices(box.grids)]
    shares = [
        f"{TEXT.name(share.logit.label)}: p {number(share.p)} | y {number(share.target.value)}"
        for share in box.shares
    ]
    return [heading, *shares, *map(_numbers, box.rows), *map(_compared, box.comparisons)]


def _matrices(grids: Grids) -> list[str]:
    lines = [shape_text(grids)]
    for word, array in [("value", grids.values), ("grad", grids.gradients)]:
        if array is None:
            continue
        if is_heat_map(grids):
            lines.append(f"{word} {value_range(array)}")
        else:
            rows = (" ".join(map(number, row)) for row in array)
            lines.append(f"{word} [{'; '.join(rows)}]")
    return lines


def _compared(line: Comparison) -> str:
    flag = " ◀ look here" if line.verdict is Verdict.FIRST_WRONG else ""
    return f"{line.label}: yours {line.theirs} {line.sign or '|'} right {line.right}{flag}"


def _numbers(row: Row) -> str:
    gradient = "" if row.gradient is None else f" | grad {number(row.gradient)}"
    return f"{TEXT.name(row.label)} value {number(row.value)}{gradient}".strip()


def _label(*lines: str) -> str:
    r"""Lines that Graphviz takes as text, whatever <, &lt; or \N they hold."""
    escaped = (graphviz.escape(line.replace("&", "&amp;")) for line in lines)
    label: str = graphviz.nohtml(r"\n".join(escaped))
    return label
