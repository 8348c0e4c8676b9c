"""Group nodes that are alike and ready at the same time, so that each group is one array step."""

import heapq
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from .. import ops
from ..picking import PICKED
from .sums import Bundle, Node

# Operations that these extra entries leave unchanged, so that vectors can be made equally long.
PADDING = {ops.SUM: 0.0, ops.DOT: 0.0, ops.MAXIMUM: -sys.float_info.max}


@dataclass(eq=False, slots=True)
class Task:
    """One node, or a matrix's weighted sums of one input: a layer, applied once."""

    nodes: list[Node]
    users: list["Task"] = field(default_factory=list)
    waiting: int = 0  # for so many other tasks
    height: int = 0  # the most tasks on any route from here to an output


def scheduled(nodes: Sequence[Node]) -> Iterator[list[Task]]:
    """Groups of tasks, each after those that it needs. The nodes come after their inputs.

    The task with the longest way still to go runs next, and takes along every ready one of its
    kind. So a task that can wait does, until the others of its kind have caught up.
    """
    tasks = _linked(nodes)
    ready: dict[Hashable, list[Task]] = defaultdict(list)
    agenda: list[tuple[int, int, Hashable, Task]] = []
    place = {task: i for i, task in enumerate(tasks)}

    def offer(task: Task) -> None:
        kind = _kind(task)
        ready[kind].append(task)
        heapq.heappush(agenda, (-task.height, place[task], kind, task))

    for task in tasks:
        if not task.waiting:
            offer(task)
    while agenda:
        _, _, kind, task = heapq.heappop(agenda)
        if task not in place:
            continue  # it went along with another
        group = sorted(ready.pop(kind), key=place.pop)
        yield group
        for user in [user for done in group for user in done.users]:
            user.waiting -= 1
            if not user.waiting:
                offer(user)


def _linked(nodes: Sequence[Node]) -> list[Task]:
    task_of: dict[Node, Task] = {}
    layers: dict[Hashable, Task] = {}
    matrix_of = _matrices(nodes)
    times = Counter[Hashable]()  # a layer may be applied to the very same inputs again
    tasks = []
    for node in nodes:
        layer = None
        if node.weights:
            use = (node.weights, id(node.inputs))
            times[use] += 1
            layer = (matrix_of[node.weights], id(node.inputs), times[use])
        if layer in layers:
            task = layers[layer]
            task.nodes.append(node)
        else:
            task = Task([node])
            tasks.append(task)
            for earlier in dict.fromkeys(filter(None, map(task_of.get, node.inputs))):
                earlier.users.append(task)
                task.waiting += 1
            if layer:
                layers[layer] = task
        task_of[node] = task
    for task in reversed(tasks):
        task.height = max([user.height + _distance(task, user) for user in task.users], default=1)
    return tasks


def _distance(task: Task, user: Task) -> int:
    """A chain of additions counts as one task, or else its first term would hurry ahead alone."""
    return 0 if task.nodes[0].op is user.nodes[0].op is ops.ADD else 1


def _matrices(nodes: Sequence[Node]) -> dict[Bundle, int]:
    """Rows of weights that are applied to the very same inputs belong to one matrix."""
    applied_to: dict[Bundle, set[int]] = defaultdict(set)
    for node in nodes:
        if node.weights:
            applied_to[node.weights].add(id(node.inputs))  # each bundle of inputs is made once
    matrices: dict[Hashable, int] = {}
    return {
        row: matrices.setdefault(
            (frozenset(xs), len(row.nodes), row.varies, row.trains), len(matrices)
        )
        for row, xs in applied_to.items()
    }


def _kind(task: Task) -> Hashable:
    """Tasks of one kind can share a step."""
    node = task.nodes[0]
    assert node.op
    # What does not vary is computed earlier, when the data are loaded: it must stand apart.
    common: tuple[Hashable, ...] = (node.op, len(node.inputs), node.varies)
    if node.weights:
        task.nodes.sort(key=_place_of_weights)
        return (*common, node.trains, *(each.weights for each in task.nodes))
    if node.op is PICKED:  # a shared table is used where it lies, and others are gathered together
        _, table, _, width = node.inputs
        return (*common, node.trains, width, table.per_row or table)
    if node.op is ops.DETACH and node.inputs[0].constant is not None:
        return (*common, task.height)  # all are ready from the start, wherever they belong
    if node.op is ops.POWER:  # so that x ** 2 can become x * x
        common += (node.inputs[1].constant,)
    if node.op.vector_rules and len(node.inputs) > 2:
        vectors = node.op.vector_rules.split(node.inputs)
        if node.op in PADDING and all(
            x.per_row for x in node.inputs
        ):  # lengths may differ, though not by too much
            common = (node.op, max(len(vectors[0]) - 1, 15).bit_length(), node.varies)
            common += (sum(map(bool, vectors)),)
        return (*common, node.trains, *(vector[0].per_row for vector in vectors if vector))
    return (*common, *((x.per_row, x.trains) for x in node.inputs))


def _place_of_weights(node: Node) -> int:
    assert node.weights
    return node.weights.nodes[0].index
