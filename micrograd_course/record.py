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
    met = dict.fromkeys(itertools.chain(*[(*step.inputs, step) for step in steps], roots))
    return [x for x in met if type(x) is not float]


def gradients_through(nodes: list[Value], steps: list[Value]) -> dict[Value, float]:
    """backward() from the last of the nodes, into a dict. `steps` are the operations among them."""
    gradient = dict.fromkeys(nodes, 0.0)
    gradient[nodes[-1]] = 1.0
    for node in reversed(steps):
        upstream = gradient[node]
        for x, slope in zip(node.inputs, node.slopes):
            if slope and type(x) is not float:
                gradient[x] += upstream * slope
    return gradient


class Record:
    """A snapshot of the graph under `root`. It reads no .grad and writes none."""

    def __init__(self, root: Value, reader: str) -> None:
        check_root(root, reader)
        self.root = root
        steps = order([root])
        self.nodes = with_leaves(steps, root)
        self.value = {node: node.data for node in self.nodes}
        self.label = {node: node.label for node in self.nodes}
        for step in steps:
            self._check_inputs(step, reader)
        self.gradient = gradients_through(self.nodes, steps)

    def _check_inputs(self, node: Value, reader: str) -> None:
        then = node.numbers
        if tuple(map(self.value.get, node.inputs, then)) != then:
            for x, number_then in zip(node.inputs, then):
                check_unchanged(x, number_then, reader)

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
