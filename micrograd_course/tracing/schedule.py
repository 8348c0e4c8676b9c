"""Group nodes that are alike and ready at the same time, so that each group is one array step."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from .. import ops
from .sums import Node


@dataclass(eq=False, slots=True)
class Task:
    """One node, or all the weighted sums of one input: a layer, applied once."""

    nodes: list[Node]
    users: list["Task"] = field(default_factory=list)
    waiting: int = 0  # for so many other tasks
    height: int = 0  # the most tasks on any route from here to an output


def scheduled(nodes: Iterable[Node]) -> Iterator[list[Task]]:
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


def _linked(nodes: Iterable[Node]) -> list[Task]:
    task_of: dict[Node, Task] = {}
    layers: dict[Hashable, Task] = {}
    tasks = []
    for node in nodes:
        layer = node.weights and (
            id(node.inputs),
            len(node.weights.nodes),
            node.varies,
            node.trains,
        )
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
        task.height = 1 + max([user.height for user in task.users], default=0)
    return tasks


def _kind(task: Task) -> Hashable:
    """Tasks of one kind can share a step."""
    node = task.nodes[0]
    assert node.op
    # What does not vary is computed earlier, when the data are loaded: it must stand apart.
    common: tuple[Hashable, ...] = (node.op, len(node.inputs), node.varies)
    if node.weights:
        task.nodes.sort(key=_place_of_weights)
        return (*common, node.trains, *(each.weights for each in task.nodes))
    if node.op is ops.POWER:  # so that x ** 2 can become x * x
        common += (node.inputs[1].constant,)
    if node.op.vector_rules and len(node.inputs) > 2:
        vectors = node.op.vector_rules.split(node.inputs)
        return (*common, node.trains, *(vector[0].per_row for vector in vectors if vector))
    return (*common, *((x.per_row, x.trains) for x in node.inputs))


def _place_of_weights(node: Node) -> int:
    assert node.weights
    return node.weights.nodes[0].index
