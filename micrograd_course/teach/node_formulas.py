"""The formulas of a recorded graph: its nodes, their operations and their local derivatives."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ..engine import Value
from ..record import Record, Use
from ..text import wording
from ..text.formulas import Derivative, Formula, Name, Number, times


class NodeFormulas:
    """Each leaf of these trees knows its number, so that an equation can check itself."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._inputs: dict[Value, list[Formula]] = {}
        self._times_taken: dict[Value, Counter[Value]] = {}

    def name(self, node: Value) -> Name:
        return Name(self.record.name[node], self.record.value[node])

    def gradient(self, node: Value) -> Derivative:
        """∂L/∂node."""
        record = self.record
        return Derivative(record.name[record.root], record.name[node], record.gradient[node])

    def inputs(self, node: Value) -> list[Formula]:
        """A name for each Value, and a number for each constant."""
        if node not in self._inputs:
            self._inputs[node] = [
                self.name(x) if isinstance(x, Value) else Number(x) for x in node.inputs
            ]
        return self._inputs[node]

    def local(self, user: Value, position: int) -> Derivative:
        """∂user/∂x for the input x at this position, marked with it if the name is ambiguous."""
        name, x = self.record.name, user.inputs[position]
        through = position + 1 if self._is_ambiguous(user, x) else None
        return Derivative(name[user], name[x], user.slopes[position], through)

    def _is_ambiguous(self, user: Value, x: Value) -> bool:
        """Whether ∂user/∂x means more than one edge: in x · x, or where it is x's gradient."""
        if len(self.record.uses[x]) == 1:
            return False
        if user is self.record.root:
            return True
        if len(user.inputs) == 2:
            return user.inputs[0] is user.inputs[1]
        if user not in self._times_taken:
            self._times_taken[user] = Counter(user.input_nodes)
        return self._times_taken[user][x] > 1

    def slope(self, user: Value, position: int) -> Formula:
        """The same local derivative, written out as far as the operation's wording allows."""
        assert user.op
        written = wording.slope_formula(user.op, position, self.inputs(user), self.name(user))
        if written:
            return written
        local = self.local(user, position)
        if user is self.record.root:  # ∂L/∂x would seem to be defined by itself, so write ∂f/∂x
            return replace(local, of=user.op.name)
        return local

    # One use's share of a node's gradient: upstream gradient × local derivative

    def share_in_symbols(self, use: Use) -> Formula:
        """∂L/∂y · ∂y/∂x."""
        user, position = use
        return times(self.gradient(user), self.local(user, position))

    def share_written_out(self, use: Use) -> Formula:
        """∂L/∂y · cos(x)."""
        user, position = use
        return times(self.gradient(user), self.slope(user, position))

    def share_in_numbers(self, use: Use) -> Formula:
        """3 · 0.5403."""
        user, position = use
        return times(Number(self.record.gradient[user]), Number(user.slopes[position]))


def written_out(node: Value, named: Mapping[Value, Formula], most: int) -> Formula | None:
    """A node's formula in terms of the `named` ones; None if that takes over `most` operations."""
    operations = 0

    def expand(x: Value | float) -> Formula:
        nonlocal operations
        if not isinstance(x, Value):
            return Number(x)
        if x in named:
            return named[x]
        if not x.op:
            return Number(x.data)
        operations += 1
        if operations > most:
            return Number(x.data)
        return wording.formula(x.op, [expand(each) for each in x.inputs])

    formula = expand(node)
    return formula if operations <= most else None
