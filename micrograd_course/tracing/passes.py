"""Both passes of a plan, written out as instructions by running the table's rules on a tape."""

import math
from collections.abc import Sequence
from typing import Any

from .. import ops
from ..elementary import where
from .instructions import Buffer, Listing, Span
from .plan import Entrywise, Gather, Plan, Product, Reduction
from .sums import Node
from .tape import StandIn, Tape
from .user_rules import runs_on_arrays

VALUES, SHARED_VALUES, GRADIENTS, SHARED_GRADIENTS = range(4)  # the named buffers

# Outside their domains these give inf or NaN by themselves, which every runner notices.
_FAIL_BY_THEMSELVES = (ops.DIVIDE, ops.POWER, ops.VARIABLE_POWER, ops.LOG, ops.LOG1P, ops.SQRT)


def listing_of(plan: Plan, backward: bool, careful: bool = False) -> Listing:
    """The forward pass and, if asked, the backward one. The runner sets the output's gradient."""
    buffers = [Buffer(plan.size, True), Buffer(plan.shared_size, False)]
    writer = _Writer(plan, Tape(buffers * 2, careful))
    for step in plan.steps:
        if isinstance(step, Product):
            writer.multiply(step)
        elif isinstance(step, Gather):
            writer.pick(step)
        else:
            writer.apply(step)
    for step in reversed(plan.steps) if backward else []:
        if not step.nodes[0].trains:
            continue
        if isinstance(step, Product):
            writer.multiply_back(step)
        elif isinstance(step, Gather):
            writer.pick_back(step)
        else:
            writer.apply_back(step)
    return writer.tape.finish()


def values_of(block: Sequence[Node]) -> Span:
    """The span that holds a step's nodes, or one array of the data."""
    return Span(VALUES if block[0].per_row else SHARED_VALUES, block[0].index, len(block))


def _gradients_of(block: Sequence[Node]) -> Span:
    return Span(GRADIENTS if block[0].per_row else SHARED_GRADIENTS, block[0].index, len(block))


class _Writer:
    def __init__(self, plan: Plan, tape: Tape) -> None:
        self.plan, self.tape = plan, tape
        self._slopes_by_loop: dict[Entrywise, list[StandIn]] = {}
        self._reached = {plan.outputs[0]}  # the nodes whose gradient holds something

    # Forward

    def multiply(self, step: Product) -> None:
        self.tape.write("product", self._factors(step), values_of(step.nodes), _sizes(step))

    def pick(self, step: Gather) -> None:
        inputs = [self._read(step.cells), self._read(step.indices)]
        self.tape.write("pick", inputs, values_of(step.nodes), (step.width, step.offsets))

    def apply(self, step: Entrywise) -> None:
        inputs, op = self._inputs(step), step.op
        if not runs_on_arrays(op, inputs):
            result = self._by_loop(step)
        elif isinstance(step, Reduction) and op.vector_rules:
            result = self._checked(op.vector_rules.forward(*inputs), op.vector_rules.holds, inputs)
        else:
            holds = op.domain.holds if op.domain and op not in _FAIL_BY_THEMSELVES else None
            result = self._checked(op.forward(*inputs), holds, inputs)
            if self.tape.careful and op.built_in:  # as in Op.evaluate, a NaN gives a NaN
                for x in inputs:
                    result = where(x == x, result, math.nan)
        self.tape.store(result, values_of(step.nodes), step.nodes[0].varies)

    def _checked(self, result: Any, holds: Any, inputs: list[Any]) -> Any:
        """Outside the domain, a careful pass leaves a NaN and a quick one stops."""
        condition = holds(*inputs) if holds else True
        if self.tape.careful or not isinstance(condition, StandIn):
            return where(condition, result, math.nan)
        self.tape.apply("require", condition)
        return result

    def _by_loop(self, step: Entrywise) -> StandIn:
        count, inputs = len(step.nodes), [self._read(column) for column in step.columns]
        table = self.tape.result_of("scalar_rule", inputs, count * (1 + len(inputs)), step.op)
        result, *slopes = (
            StandIn(self.tape, Span(table.span.buffer, start, count), table.varies)
            for start in range(0, table.span.lines, count)
        )
        self._slopes_by_loop[step] = slopes
        return result

    # Backward

    def multiply_back(self, step: Product) -> None:
        """The lecture's two lines: ∇W = (∇z) xᵀ and ∇x = Wᵀ ∇z."""
        tape, (W, x), sizes = self.tape, self._factors(step), _sizes(step)
        if (dz := self._upstream(step.nodes)) is None:
            return
        if any(w.trains for w in step.weights):
            dW = tape.result_of("outer", [dz, x], W.span.lines, sizes, fresh=True, per_row=False)
            self._add_gradient(step.weights, dW)
        if any(each.trains for each in step.inputs):
            dx = tape.result_of("product_back", [W, dz], len(step.inputs), sizes, fresh=True)
            self._add_gradient(step.inputs, dx)

    def pick_back(self, step: Gather) -> None:
        if (upstream := self._upstream(step.nodes)) is None:
            return
        inputs, detail = [upstream, self._read(step.indices)], (step.width, step.offsets)
        per_row = step.cells[0].per_row
        to_cells = self.tape.result_of("pick_back", inputs, len(step.cells), detail, True, per_row)
        self._add_gradient(step.cells, to_cells)

    def apply_back(self, step: Entrywise) -> None:
        tape = self.tape
        if (upstream := self._upstream(step.nodes)) is None:
            return
        slopes = self._slopes_by_loop.get(step) or self._slopes(step)
        for column, slope in zip(step.columns, slopes):
            is_flat = isinstance(slope, float) and slope == 0.0
            if is_flat or not any(node.trains for node in column):
                continue
            times = "pass_back" if tape.careful else "multiply"
            share = tape.apply(times, upstream, slope, fresh=True)
            if step.nodes[0].per_row and not column[0].per_row:  # each row adds its part
                lines = share.span.lines
                share = tape.result_of("sum_rows", [share], lines, fresh=True, per_row=False)
            self._add_gradient(column, share)

    def _slopes(self, step: Entrywise) -> Sequence[Any]:
        result = self._read(step.nodes)
        if isinstance(step, Reduction) and step.op.vector_rules:
            return step.op.vector_rules.slopes(*self._inputs(step), result)
        try:
            return step.op.slopes(*self._inputs(step), result)
        except (ArithmeticError, ValueError):  # on a constant, as log(-1) does in (-1) ** w
            return step.op.slopes(*map(self._read, step.columns), result)

    def _upstream(self, nodes: list[Node]) -> StandIn | None:
        """These nodes' gradients, or None if slopes of 0 have cut them all off."""
        if self._reached.isdisjoint(nodes):
            return None
        if cut_off := [node for node in nodes if node not in self._reached]:
            self._add_gradient(cut_off, 0.0)
        return StandIn(self.tape, _gradients_of(nodes))

    def _add_gradient(self, nodes: Sequence[Node], share: StandIn | float) -> None:
        """Add to these nodes' gradients. A first contribution is simply written there."""
        tape, index = self.tape, tuple([node.index for node in nodes])
        untouched = [node for node in dict.fromkeys(nodes) if node not in self._reached]
        self._reached.update(untouched)
        if _are_neighbours(index) and len(untouched) == len(nodes):
            tape.store(share, _gradients_of(nodes), varies=True)
        elif _are_neighbours(index) and not untouched:
            tape.write("add", [StandIn(tape, _gradients_of(nodes)), share], _gradients_of(nodes))
        else:
            whole = StandIn(tape, self._whole(_gradients_of(nodes)))
            detail = (index, tuple(node.index for node in untouched))
            tape.write("scatter", [whole, share], whole.span, detail)

    # Finding the numbers

    def _factors(self, step: Product) -> tuple[StandIn, StandIn]:
        """[W | b], and x with ones below it."""
        after = step.inputs[-1].index + 1
        one = after if self.plan.fixed.get(after) == 1.0 else self.plan.one.index
        ones = [one] * step.positions if step.has_bias else []
        return self._read(step.weights), self._read(step.inputs, ones)

    def _inputs(self, step: Entrywise) -> list[Any]:
        """A stand-in for each column, or a plain number where it holds one constant throughout."""
        inputs: list[Any] = []
        for column in step.columns:
            if isinstance(step, Reduction):
                inputs.append(
                    self._read(column, terms=len(column) // len(step.nodes)) if column else ()
                )
            elif column[0].constant is not None and len(set(column)) == 1:
                inputs.append(column[0].constant)
            else:
                inputs.append(self._read(column))
        return inputs

    def _read(self, nodes: Sequence[Node], more: Sequence[int] = (), terms: int = 1) -> StandIn:
        """These nodes' values: where they lie if they are neighbours, or else a gathered copy."""
        index = (*[node.index for node in nodes], *more)
        span, varies = values_of(nodes)._replace(lines=len(index)), any(n.varies for n in nodes)
        if not _are_neighbours(index):
            whole = StandIn(self.tape, self._whole(span), varies)
            span = self.tape.result_of("gather", [whole], len(index), index).span
        return StandIn(self.tape, span, varies, terms)

    def _whole(self, span: Span) -> Span:
        is_per_row = span.buffer in (VALUES, GRADIENTS)
        return Span(span.buffer, 0, self.plan.size if is_per_row else self.plan.shared_size)


def _sizes(step: Product) -> tuple[int, int, int]:
    m, k = step.shape
    return m, k + 1 if step.has_bias else k, step.positions


def _are_neighbours(index: tuple[int, ...]) -> bool:
    return index == tuple(range(index[0], index[0] + len(index)))
