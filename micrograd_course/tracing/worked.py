"""Worked: a plan with the scalar engine's value and gradient for each of its nodes."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

from .. import ops
from ..engine import Value, apply, dots
from ..picking import PICKED, entry_of
from ..record import Record
from .one_pass import OnePass
from .plan import Plan
from .rows import Rows
from .sums import Node


@dataclass
class Worked:
    plan: Plan
    loss: float
    values: list[dict[Node, float]]  # for each row of a batch; any other graph is one row
    gradients: list[dict[Node, float]]
    is_batch: bool


def worked_graph(record: Record) -> Worked:
    """The numbers are those of the record."""
    graph = OnePass(record)
    plan = Plan(graph)
    value = {node: record.value[x] for x, node in graph.node_of.items()}
    gradient = {node: record.gradient[x] for x, node in graph.node_of.items()}
    # Where the plan has regrouped a sum, the parts are nodes that the engine never made.
    nodes = [node for step in plan.steps for node in step.nodes]
    value[plan.one] = 1.0
    for node in nodes:
        if node not in value:
            value[node] = _computed(node, value).data
    for node in reversed(nodes):
        if node.op in (ops.ADD, ops.SUM):
            for term in node.inputs:
                if term.op and node in gradient:
                    gradient.setdefault(term, gradient[node])
    return Worked(plan, record.value[record.root], [value], [gradient], is_batch=False)


def worked_batch(plan: Plan, rows: Rows, count: int) -> Worked:
    """Run the first `count` rows through the plan on Values. Dropout's masks are all 1."""
    nodes = [node for step in plan.steps for node in step.nodes]
    shared: dict[Node, Any] = {node: Value(x.data) for x, node in plan.leaves.items()}
    for node in nodes:
        if not node.per_row:
            shared[node] = _computed(node, shared)
    passes = []
    for row in range(count):
        made = shared | {node: Value(1.0) for node in chain([plan.one], *plan.data)}
        for block, array in zip(plan.data, rows.arrays):
            made |= dict(zip(block, map(Value, array[row].tolist())))
        for node in nodes:
            if node.per_row:
                made[node] = _computed(node, made)
        passes.append(made)
    mean = apply(ops.SUM, *(made[plan.outputs[0]] for made in passes)) / count
    mean.backward()
    values = [{node: x.data for node, x in made.items()} for made in passes]
    gradients = [{node: x.grad for node, x in made.items()} for made in passes]
    return Worked(plan, mean.data, values, gradients, is_batch=True)


def _computed(node: Node, known: dict[Node, Any]) -> Value:
    """The node's operation, applied by the engine to what is known of its inputs."""
    assert node.op

    def operand(x: Node) -> Any:
        return known[x] if x.constant is None else x.constant

    if node.op is PICKED:
        index, table, column, width = node.inputs
        place = (known[index].data, 0.0, operand(column), operand(width))
        return apply(ops.MULTIPLY, operand(entry_of(table.inputs, place)), 1.0)
    inputs = list(map(operand, node.inputs))
    if node.weights:
        weights = list(map(operand, node.weights.nodes))
        bias = weights.pop() if len(weights) > len(inputs) else None
        return dots([(weights, bias)], inputs)[0]
    return apply(node.op, *inputs)
