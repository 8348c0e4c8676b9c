"""The operations view: a box for each node, and an arrow for each use of it."""

from collections.abc import Mapping, Sequence

from micrograd_course.engine import Value
from micrograd_course.loss_rules import LOSSES
from micrograd_course.ops import DOT
from micrograd_course.record import passed
from micrograd_course.roles import Role
from micrograd_course.text.notation import typeset_number

from .. import palette
from ..scene import NO_NODE, Arrow, Box, Kind, Row, Scene, edge_key
from .captions import caption_of
from .network import Network

FORWARD = (palette.FORWARD, "Forward: values flow along the arrows.")
BACKWARD = (
    palette.BACKWARD,
    "Backward: multiply the gradient by the local derivative on each edge.",
)
DEAD = "Dashed grey: no gradient flows along this edge."
PARAMETER = "Square corners: a parameter."
PAIRED = (DOT, *LOSSES)  # each input in the first half has a partner in the second


def operations_scene(network: Network) -> Scene:
    record = network.record
    boxes, arrows = boxes_and_arrows(record.nodes, record.name, record.gradient, network.bands())
    has_parameters = any(box.kind is Kind.PARAMETER for box in boxes)
    remark = f"{DEAD} {PARAMETER}" if has_parameters else DEAD
    legend = [FORWARD, BACKWARD, (palette.MUTED, remark)]
    root = record.name[record.root]
    titles = network.band_titles()
    return Scene(network.title(), subtitle(network), root, boxes, arrows, legend, titles)


def subtitle(network: Network) -> list[str]:
    """The input, if it is short, and the result."""
    record = network.record
    result = [record.name[record.root], f" = {typeset_number(record.value[record.root])}"]
    if network.runs != 1 or not network.reads_data or len(network.inputs) > 3:
        return result
    inputs = ", ".join(typeset_number(record.value[x]) for x in network.inputs)
    return [f"x = ({inputs}), ", *result]


def boxes_and_arrows(
    nodes: Sequence[Value],
    name: Mapping[Value, str],
    gradient: Mapping[Value, float],
    band: Mapping[Value, int],
) -> tuple[list[Box], list[Arrow]]:
    """The boxes come in the graph's order, with each constant just before its user."""
    boxes, arrows = list[Box](), list[Arrow]()
    box_of: dict[Value, Box] = {}
    for i, node in enumerate(nodes):
        kind = Kind.PARAMETER if node.role == Role.PARAMETER else Kind.NODE
        row = Row(i, node.data, gradient[node])
        box = box_of[node] = Box(name[node], caption_of(node, name), [row], kind, band=band[node])
        box.ordered = node.op in PAIRED
        for position in _positions(node):
            x, slope = node.inputs[position], node.slopes[position]
            edges = [edge_key(i, position)]
            if isinstance(x, Value):
                dead = passed(gradient[node], slope) == 0
                arrows.append(Arrow(box_of[x], box, edges, slope, dead=dead))
            else:
                boxes.append(Box("", [], [Row(NO_NODE, x, None)], Kind.CONSTANT, band=box.band))
                arrows.append(Arrow(boxes[-1], box, edges, thickness=1))
        boxes.append(box)
    return boxes, arrows


def _positions(node: Value) -> list[int]:
    """The order in which its inputs are drawn. A weighted sum's is w₁, x₁, w₂, x₂, ..., b."""
    count = len(node.inputs)
    if node.op not in PAIRED:
        return list(range(count))
    terms = count // 2
    pairs = [position for k in range(terms) for position in (k, terms + k)]
    return [*pairs, *range(2 * terms, count)]
