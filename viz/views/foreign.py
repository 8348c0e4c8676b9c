"""Read a graph made by any micrograd-shaped engine: .data, .grad, ._prev, ._op and maybe .label."""

import hashlib
from collections.abc import Callable
from typing import Any

from micrograd_course.text.notation import printable

from ..limits import check_size
from ..scene import Arrow, Box, Row


def foreign_boxes_and_arrows(root: Any) -> tuple[list[Box], list[Arrow]]:
    """Inputs come before their users, in an order that does not depend on how a set is hashed."""
    nodes, inputs = _walk(root, lambda node: list(node._prev))
    boxes = {id(node): _box(node) for node in nodes}
    fingerprint: dict[int, bytes] = {}
    for node in nodes:
        if isinstance(node._prev, set | frozenset):
            inputs[id(node)].sort(key=lambda x: fingerprint[id(x)])
        below = [fingerprint[id(x)] for x in inputs[id(node)]]
        fingerprint[id(node)] = hashlib.sha256(ascii((boxes[id(node)], below)).encode()).digest()
    nodes, _ = _walk(root, lambda node: inputs[id(node)])
    for i, node in enumerate(nodes):
        boxes[id(node)].rows[0].node = i
    arrows = [Arrow(boxes[id(x)], boxes[id(node)]) for node in nodes for x in inputs[id(node)]]
    return [boxes[id(node)] for node in nodes], arrows


def _walk(
    root: Any, inputs_of: Callable[[Any], list[Any]]
) -> tuple[list[Any], dict[int, list[Any]]]:
    """The nodes in order, and each one's inputs by id: a student's class may not be hashable."""
    inputs: dict[int, list[Any]] = {}
    done: dict[int, Any] = {}
    stack, edges = [(root, False)], 0
    while stack:
        node, inputs_done = stack.pop()
        if inputs_done:
            done[id(node)] = node
        elif id(node) not in inputs:
            if missing := [a for a in ("data", "grad", "_prev", "_op") if not hasattr(node, a)]:
                raise TypeError(
                    f"draw_dot needs nodes with data, grad, _prev and _op, but a "
                    f"{type(node).__name__} lacks {', '.join(missing)}. For a model, draw its "
                    "output: draw_dot(model([1.0, 2.0]))."
                )
            inputs[id(node)] = inputs_of(node)
            edges += len(inputs[id(node)])
            check_size(len(inputs), edges)
            stack += [(node, True), *((x, False) for x in reversed(inputs[id(node)]))]
        elif id(node) not in done:
            raise ValueError(
                "This graph has a cycle: some node is among its own _prev's ancestors."
            )
    return list(done.values()), inputs


def _box(node: Any) -> Box:
    try:
        row = Row(0, float(node.data), None if node.grad is None else float(node.grad))
    except (TypeError, ValueError):
        raise TypeError("draw_dot needs each node's data and grad to be single numbers.") from None
    operation = [("", printable(node._op))] if node._op else []
    return Box(str(getattr(node, "label", None) or ""), operation, [row])
