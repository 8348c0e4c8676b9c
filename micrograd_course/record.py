"""Record: one forward pass with its gradients and names, as every reader of the graph sees it."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property

from .checks import check_root
from .engine import Value, operands, order
from .text.notation import LONGEST_LABEL, number, printable
from .text.styles import TEXT

Use = tuple[Value, int]  # a node that takes another, and as which of its inputs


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
        labels = {node: str(own) for node, own in self.label.items() if _is_label(own)}
        shown = {label: TEXT.name(label) for label in set(labels.values())}
        taken = set(shown.values())
        unused = _unused_names(taken)
        names, times = {}, dict.fromkeys(taken, 0)
        for node in self.nodes:
            if node not in labels:
                names[node] = "L" if node is self.root and "L" not in taken else next(unused)
                continue
            label = labels[node]
            text = shown[label]
            times[text] += 1
            if times[text] == 1:
                names[node] = label
                continue
            while f"{text}#{times[text]}" in taken:
                times[text] += 1
            # The label has been met before, as when a network has run on several rows.
            names[node] = f"{printable(label, LONGEST_LABEL - 8)}#{times[text]}"
        return names

    @cached_property
    def uses(self) -> dict[Value, list[Use]]:
        """Where each node goes, in backward order."""
        uses: dict[Value, list[Use]] = {node: [] for node in self.nodes}
        for node in reversed(self.nodes):
            for position, x in enumerate(node.inputs):
                if isinstance(x, Value):
                    uses[x].append((node, position))
        return uses


def _is_label(label: object) -> bool:
    return label is not None and str(label).strip() != ""


def _unused_names(taken: set[str]) -> Iterator[str]:
    """v₁, v₂, ..., except for those that would print as one of `taken`."""
    may_clash = any(text.startswith("v") for text in taken)
    for i in itertools.count(1):
        label = f"v_{{{i}}}"
        if not may_clash or TEXT.name(label) not in taken:
            yield label


def check_unchanged(x: Value, then: float, reader: str) -> None:
    """Refuse if x no longer holds the number that an operation was given."""
    _, (now,) = operands([x])
    if now != then and not (math.isnan(now) and math.isnan(then)):
        raise ValueError(
            f"{TEXT.name(x.label or 'A Value')} changed from {number(then, 15)} to "
            f"{number(now, 15)} after the forward pass. Run the forward pass again, and give "
            f"{reader} the new result."
        )
