"""The operations view: a box for each node, and an arrow for each use of it."""

from collections.abc import Mapping, Sequence

from micrograd_course.engine import Value
from micrograd_course.record import passed
from micrograd_course.roles import Role
from micrograd_course.text.notation import printable
from micrograd_course.text.styles import HTML, TEXT
from micrograd_course.text.wording import wording

from .. import palette
from ..scene import Arrow, Box, Row, Scene, edge_key
from .network import Network

FORWARD = (palette.FORWARD, "Forward: values flow along the arrows.")
BACKWARD = (
    palette.BACKWARD,
    "Backward: multiply the gradient by the local derivative on each edge.",
)
DEAD = (palette.MUTED, "Dashed grey: no gradient flows along this edge.")
PARAMETER = (palette.MUTED, "Square corners: a parameter.")


def operations_scene(network: Network) -> Scene:
    record = network.record
    boxes, arrows = boxes_and_arrows(record.nodes, record.name, record.gradient, network.bands())
    legend = [FORWARD, BACKWARD, DEAD]
    if any(box.kind == "parameter" for box in boxes):
        legend[-1] = (palette.MUTED, f"{DEAD[1]} {PARAMETER[1]}")
    root = record.name[record.root]
    titles = network.band_titles()
    return Scene(network.title(), subtitle(network), root, boxes, arrows, legend, titles)


def subtitle(network: Network) -> list[str]:
    """The input, if it is short, and the result."""
    record = network.record
    result = [record.name[record.root], f" = {HTML.number(record.value[record.root])}"]
    if network.runs != 1 or len(network.inputs) > 3:
        return result
    return [f"x = ({', '.join(HTML.number(record.value[x]) for x in network.inputs)}), ", *result]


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
        kind = "parameter" if node.role == Role.PARAMETER else "node"
        row = Row(i, node.data, gradient[node])
        box = box_of[node] = Box(name[node], operation_of(node, name), [row], kind, band=band[node])
        for position, (x, slope) in enumerate(zip(node.inputs, node.slopes)):
            edges = [edge_key(i, position)]
            if isinstance(x, Value):
                dead = passed(gradient[node], slope) == 0
                arrows.append(Arrow(box_of[x], box, edges, slope, dead=dead))
            else:
                boxes.append(Box("", "", [Row(-1, x, None)], "constant", band=box.band))
                arrows.append(Arrow(boxes[-1], box, edges, thickness=1))
        boxes.append(box)
    return boxes, arrows


def operation_of(node: Value, name: Mapping[Value, str]) -> str:
    """`a − b` where that is short, since it shows the inputs' order; otherwise just `−`."""
    op = node.op
    if op is None:
        return ""
    words = wording(op)
    if not words.is_call and len(node.inputs) <= 2 and all(name[x] for x in node.input_nodes):
        terms = [
            TEXT.name(name[x]) if isinstance(x, Value) else HTML.factor(x) for x in node.inputs
        ]
        if isinstance(words.formula, str) and len("".join(terms)) <= 9:
            return words.formula.format(*terms)
    return printable(words.symbol or op.name)
