"""Read a graph made by somebody's own engine, under the names that learners give its parts."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from numbers import Real
from typing import Any

from micrograd_course.text.notation import printable

from ..limits import GraphSize, check_size
from ..scene import NO_NODE, Arrow, Box, Kind, Row

NUMBER = ("data", "val", "value")
INPUTS = (
    "_prev",
    "children",
    "_children",
    "previous",
    "_previous",
    "inputs",
    "operands",
    "parents",
    "_parents",
)
OPERATION = ("_op", "op", "operator")
LABEL = ("label", "_label")
SLOPES = ("_local_grads", "local_grads", "slopes")  # one for each input, as in microgpt

Edge = tuple[Any, float | None]  # an input, and its local derivative if the engine stores that


def foreign_boxes_and_arrows(root: Any) -> tuple[list[Box], list[Arrow]]:
    """Inputs come before their users, and each plain number just before its user."""
    nodes, edges = _in_a_fixed_order(root)
    boxes, arrows = list[Box](), list[Arrow]()
    box_of = {id(node): _box(node, i) for i, node in enumerate(nodes)}
    for node in nodes:
        box = box_of[id(node)]
        for x, slope in edges[id(node)]:
            if _is_plain(x):
                boxes.append(Box("", [], [Row(NO_NODE, _number(x), None)], Kind.CONSTANT))
                arrows.append(Arrow(boxes[-1], box, thickness=1))
            else:
                arrows.append(Arrow(box_of[id(x)], box, slope=slope))
        boxes.append(box)
    return boxes, arrows


def _in_a_fixed_order(root: Any) -> tuple[list[Any], dict[int, list[Edge]]]:
    """A set's order changes from run to run, so its inputs are sorted by what they hold."""
    _require(root, NUMBER, ("grad",), INPUTS)
    nodes, edges = _walk(root, _edges)
    fingerprints: dict[int, bytes] = {}

    def fingerprint(edge: Edge) -> bytes:
        x, _ = edge
        return ascii(x).encode() if _is_plain(x) else fingerprints[id(x)]

    for node in nodes:
        if isinstance(_part(node, INPUTS), set | frozenset):
            edges[id(node)].sort(key=fingerprint)
        contents = (_box(node, 0), [fingerprint(edge) for edge in edges[id(node)]])
        fingerprints[id(node)] = hashlib.sha256(ascii(contents).encode()).digest()
    return _walk(root, lambda node: edges[id(node)])


def _walk(
    root: Any, edges_of: Callable[[Any], list[Edge]]
) -> tuple[list[Any], dict[int, list[Edge]]]:
    """The nodes in order, and each one's edges by id: a class may hash by value, or not at all."""
    edges: dict[int, list[Edge]] = {}
    done: dict[int, Any] = {}
    stack, edge_count, constants = [(root, False)], 0, 0
    while stack:
        node, inputs_done = stack.pop()
        if inputs_done:
            done[id(node)] = node
        elif id(node) not in edges:
            edges[id(node)] = edges_of(node)
            inputs = [x for x, _ in edges[id(node)] if not _is_plain(x)]
            edge_count += len(edges[id(node)])
            constants += len(edges[id(node)]) - len(inputs)
            check_size(GraphSize(len(edges) + constants, edge_count))
            stack += [(node, True), *((x, False) for x in reversed(inputs))]
        elif id(node) not in done:
            raise ValueError("This graph has a cycle: some node is computed from itself.")
    return list(done.values()), edges


def _edges(node: Any) -> list[Edge]:
    _require(node, NUMBER, ("grad",))
    inputs, slopes = _part(node, INPUTS), _part(node, SLOPES)
    if inputs is None:
        return []
    if not isinstance(inputs, Iterable):
        raise TypeError(
            "draw_dot needs a node's inputs in a tuple, a list or a set, but found a "
            f"{type(inputs).__name__}. A tuple of one input has a comma: (self,)."
        )
    if not _line_up(inputs, slopes):
        slopes = None
    edges = [(x, _number(slopes[i]) if slopes else None) for i, x in enumerate(inputs)]
    return [(x, slope) for x, slope in edges if x is not None]  # as in (self, None)


def _line_up(inputs: Any, slopes: Any) -> bool:
    """Whether each stored slope is a number, and it is clear which input it belongs to."""
    if not isinstance(inputs, Sequence) or not isinstance(slopes, Sequence):
        return False
    return len(inputs) == len(slopes) and all(map(_is_plain, slopes))


def _box(node: Any, place: int) -> Box:
    gradient = None if node.grad is None else _number(node.grad)
    row = Row(place, _number(_part(node, NUMBER)), gradient)
    word = _word_for(_part(node, OPERATION))
    return Box(str(_part(node, LABEL) or ""), [("", printable(word))] if word else [], [row])


def _word_for(operation: Any) -> str:
    """An operation may be text, a member of an Enum, a function, a class or an object."""
    if operation is None:
        return ""
    if isinstance(operation, Enum):
        return operation.value if isinstance(operation.value, str) else operation.name
    if hasattr(operation, "__name__"):
        return str(operation.__name__)
    if str(operation) == object.__repr__(operation):  # which is mostly an address
        return type(operation).__name__
    return str(operation)


def _part(node: Any, names: tuple[str, ...]) -> Any:
    """What the node holds under the first of these names that it has."""
    return next((getattr(node, name) for name in names if hasattr(node, name)), None)


def _require(node: Any, *parts: tuple[str, ...]) -> None:
    for names in parts:
        if not any(hasattr(node, name) for name in names):
            raise TypeError(
                "draw_dot needs nodes that hold a number, a gradient and their inputs, but a "
                f"{type(node).__name__} has no {' or '.join(names)}. For a model, draw its "
                "output: draw_dot(model([1.0, 2.0]))."
            )


def _is_plain(x: Any) -> bool:
    return isinstance(x, Real) and not hasattr(x, "grad")


def _number(x: Any) -> float:
    try:
        return float(x)
    except (TypeError, ValueError, OverflowError):
        raise TypeError("draw_dot needs each node's data and grad to be single numbers.") from None
