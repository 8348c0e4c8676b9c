"""Record: one forward pass with its gradients and names, as every reader of the graph sees it."""

import itertools
import math
from functools import cached_property

from .checks import check_root
from .engine import Value, operands, order
from .text.notation import LONGEST_LABEL, number, printable
from .text.styles import TEXT


def passed(upstream: float, slope: float) -> float:
    """What an edge passes back. A slope of 0 passes 0, even if upstream is infinite."""
    return upstream * slope if slope else 0.0


def with_leaves(steps: list[Value], *roots: Value) -> list[Value]:
    """The engine's order with the leaves put in, each just before its first use."""
    nodes = [x for step in steps for x in (*step.inputs, step) if type(x) is not float]
    return list(dict.fromkeys([*nodes, *roots]))


class Record:
    """A snapshot of the graph under `root`. It reads no .grad and writes none."""

    def __init__(self, root: Value, reader: str) -> None:
        check_root(root, reader)
        self.root = root
        self.nodes = with_leaves(order([root]), root)
        self.value = {node: node.data for node in self.nodes}
        self.label = {node: node.label for node in self.nodes}
        self.gradient = dict.fromkeys(self.nodes, 0.0)
        self.gradient[root] = 1.0
        for node in reversed(self.nodes):
            upstream = self.gradient[node]
            for x, then, slope in zip(node.inputs, node.numbers, node.slopes):
                if isinstance(x, Value):
                    self.gradient[x] += passed(upstream, slope)
                    check_unchanged(x, then, reader)

    @cached_property
    def name(self) -> dict[Value, str]:
        """A different label for each node: its own, or else L for the root and v₁, v₂, ..."""
        shown = {label: TEXT.name(label) for label in set(map(str, self.label.values()))}
        taken = set(shown.values())
        may_clash = any(text.startswith("v") for text in taken)
        unused = (
            label
            for label in map("v_{{{}}}".format, itertools.count(1))
            if not (may_clash and TEXT.name(label) in taken)
        )
        names, times = {}, dict.fromkeys(taken, 0)
        for node, own in self.label.items():
            label = "" if own is None else str(own)
            if not label.strip():
                names[node] = "L" if node is self.root and "L" not in taken else next(unused)
                continue
            times[shown[label]] += 1
            if (nth := times[shown[label]]) > 1:  # as when a network has run on several rows
                label = f"{printable(label, LONGEST_LABEL - 8)}#{nth}"
            names[node] = label
        return names

    @cached_property
    def uses(self) -> dict[Value, list[tuple[Value, int]]]:
        """Where each node goes: (the node that uses it, as which input), in backward order."""
        uses: dict[Value, list[tuple[Value, int]]] = {node: [] for node in self.nodes}
        for node in reversed(self.nodes):
            for position, x in enumerate(node.inputs):
                if isinstance(x, Value):
                    uses[x].append((node, position))
        return uses


def check_unchanged(x: Value, then: float, reader: str) -> None:
    """Refuse if x no longer holds the number that an operation was given."""
    _, (now,) = operands([x])
    if now != then and not (math.isnan(now) and math.isnan(then)):
        raise ValueError(
            f"{TEXT.name(x.label or 'A Value')} changed from {number(then, 15)} to "
            f"{number(now, 15)} after the forward pass. Run the forward pass again, and give "
            f"{reader} the new result."
        )
