"""Names for a plan's blocks of nodes, such as z⁽¹⁾ for a layer's weighted sums."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..text.formulas import Formula, Name, Number
from ..text.labels import standard_form
from ..text.notation import indexed
from .plan import Plan, Product
from .sums import Node


class BlockNames:
    def __init__(self, plan: Plan) -> None:
        self._home: dict[Node, tuple[str, list[Node]]] = {plan.one: ("1", [plan.one])}
        self._times = Counter(["L"])  # which is the mean
        self._matrices: dict[tuple[Node, ...], int] = {}
        self._parts: dict[str, dict[frozenset[Node], int]] = defaultdict(dict)  # of each block
        for block in filter(None, plan.data):
            self._add(block, "x")
        for i, step in enumerate(plan.steps, 1):
            self._add(step.nodes, "ℓ" if step.nodes == plan.outputs else indexed("v", [i]))
            if isinstance(step, Product):
                self._matrices.setdefault(tuple(step.weights), len(self._matrices) + 1)

    def _add(self, block: list[Node], default: str) -> None:
        name = re.sub(r"_\{[\d,]+\}", "", standard_form(str(block[0].label or ""))) or default
        self._times[name] += 1
        if self._times[name] > 1:
            name += f"#{self._times[name]}"
        self._home |= dict.fromkeys(block, (name, block))

    def weights_and_bias(self, step: Product) -> tuple[str, str]:
        layer = self._matrices[tuple(step.weights)]
        return indexed("W", layer=layer), indexed("b", layer=layer)

    def label(self, nodes: Sequence[Node]) -> str:
        """The block that these nodes come from, or the several, in brackets."""
        distinct = [node for node in dict.fromkeys(nodes) if not node.is_padding]
        names = list(dict.fromkeys(map(self._label_of_one, distinct)))
        if len(names) > 2:
            names[2:] = ["…"]
        if len(names) > 1:
            return f"[{'; '.join(names)}]"
        _, block = self._home.get(distinct[0], ("", distinct))
        if len(distinct) == len(block):
            return names[0]
        if len(distinct) == 1:
            return f"{names[0]}[{distinct[0].index - block[0].index}]"
        parts = self._parts[names[0]]
        return f"{names[0]}[part {parts.setdefault(frozenset(distinct), len(parts) + 1)}]"

    def _label_of_one(self, node: Node) -> str:
        if node.constant is not None:
            return f"{node.constant:.4g}"
        return self._home[node][0] if node in self._home else str(node.label or "θ")

    def term(self, nodes: Sequence[Node]) -> Formula:
        constant = nodes[0].constant
        if constant is not None and len(set(nodes)) == 1:
            return Number(constant)
        return Name(self.label(nodes))
