"""How large a graph may be drawn."""

from micrograd_course.engine import Value, order
from micrograd_course.record import with_leaves

MOST_NODES, MOST_EDGES = 2_000, 3_000  # in the operations view, constants included
MOST_WEIGHTS = 20_000  # in the neuron view
ONE_ROW = "Draw the loss of one row: viz.draw(losses.squared_error(model(X[0]), Y[0]))."


def check_size(nodes: int, edges: int) -> None:
    if nodes > MOST_NODES or edges > MOST_EDGES:
        raise ValueError(
            f"This graph is too large to draw node by node: the limit is {MOST_NODES:,} nodes and "
            f'{MOST_EDGES:,} edges. For a network, use viz.draw(loss, view="neurons"). {ONE_ROW}'
        )


class _Limited(set[Value]):
    edges = 0

    def add(self, node: Value) -> None:
        super().add(node)
        self.edges += len(node.inputs)
        if self.edges > 2 * MOST_WEIGHTS:  # a weight makes two edges: its own and its input's
            raise ValueError(
                f"This graph is too large to draw: the limit is {MOST_NODES:,} nodes, or about "
                f"{MOST_WEIGHTS:,} weights for one pass through a network. {ONE_ROW}"
            )


def nodes_within_limit(root: Value) -> list[Value]:
    """The graph's nodes. It stops at the limit, so a huge graph is refused at once."""
    return with_leaves(order([root], _Limited()), root)


def size_of(nodes: list[Value]) -> tuple[int, int]:
    """How many boxes and arrows the operations view has."""
    inputs = [x for node in nodes for x in node.inputs]
    return len(nodes) + sum(not isinstance(x, Value) for x in inputs), len(inputs)
