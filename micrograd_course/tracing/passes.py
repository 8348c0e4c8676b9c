"""Both passes of a plan, written out on a tape as NumPy calls."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..nested import Array
from . import careful
from .plan import Buffers, Elementwise, Plan, Product, rows_of
from .sums import Node
from .tape import Block, Tape


class Passes:
    """Making one writes the forward pass on the tape, and the backward pass if it has gradients."""

    def __init__(self, plan: Plan, tape: Tape, values: Buffers, gradients: Buffers) -> None:
        self.plan, self._tape, self._values, self._gradients = plan, tape, values, gradients
        self._blocks: dict[tuple[bool, tuple[int, ...]], Block] = {}
        self._slopes_by_loop: dict[Elementwise, list[Block]] = {}
        self._written: set[tuple[bool, int]] = set()  # the gradients that hold something
        for step in plan.steps:
            if isinstance(step, Product):
                self._multiply(step)
            else:
                self._apply(step)
        for step in reversed(plan.steps):
            if not (gradients and step.nodes[0].trains):
                continue
            if isinstance(step, Product):
                self._multiply_back(step)
            else:
                self._apply_back(step)

    # Forward

    def _multiply(self, step: Product) -> None:
        W, x = self._factors(step)
        self._tape.write(np.dot, [W, x], rows_of(step.nodes, self._values))

    def _apply(self, step: Elementwise) -> None:
        inputs, out = self._inputs(step), rows_of(step.nodes, self._values)
        if careful.runs_on_arrays(step.op, inputs):
            self._tape.store(step.op.forward(*inputs), out)
        else:
            slopes = np.empty((len(inputs), *out.shape))
            loop = partial(careful.one_at_a_time, step.op, slopes, not self._tape.careful)
            self._tape.write(loop, inputs, out)
            self._slopes_by_loop[step] = [self._tape.block(each) for each in slopes]

    # Backward

    def _multiply_back(self, step: Product) -> None:
        """The lecture's two lines: ∇W = (∇z) xᵀ and ∇x = Wᵀ ∇z."""
        tape, (W, x) = self._tape, self._factors(step)
        dz = tape.block(rows_of(step.nodes, self._gradients))
        if any(w.trains for w in step.weights):
            outer: Any = careful.times_slopes if tape.careful else np.dot
            x_T = tape.block(x.array.T)
            self._add_gradient(
                step.weights, lambda out: tape.write(outer, [dz, x_T], out.reshape(W.shape))
            )
        if any(each.trains for each in step.inputs):
            inner: Any = np.multiply if len(step.nodes) == 1 else np.matmul  # the same, but faster
            inner = careful.slopes_times if tape.careful else inner
            W_T = tape.block(W.array[:, : len(step.inputs)].T)
            self._add_gradient(step.inputs, partial(tape.write, inner, [W_T, dz]))

    def _apply_back(self, step: Elementwise) -> None:
        tape = self._tape
        upstream = tape.block(rows_of(step.nodes, self._gradients))
        slopes = self._slopes_by_loop.get(step) or self._slopes(step)
        times = careful.passed if tape.careful else np.multiply
        for column, slope in zip(step.columns, slopes):
            if column[0].trains:
                share = tape.apply(times, [upstream, slope], shared=False)
                if step.nodes[0].per_row and not column[0].per_row:  # each row adds its part
                    ones = tape.block(np.ones((upstream.shape[1], 1)))
                    self._add_gradient(column, partial(tape.write, np.dot, [share, ones]))
                else:
                    self._add_gradient(column, partial(tape.store, share))

    def _slopes(self, step: Elementwise) -> Sequence[Any]:
        result = self._read(step.nodes)
        try:
            return step.op.slopes(*self._inputs(step), result)
        except (ArithmeticError, ValueError):  # on a constant, as log(-1) does in (-1) ** w
            return step.op.slopes(*map(self._read, step.columns), result)

    def _add_gradient(self, nodes: Sequence[Node], compute_into: Callable[[Array], object]) -> None:
        """Add a block to these nodes' gradients. A first contribution is simply written there."""
        per_row, index = nodes[0].per_row, [node.index for node in nodes]
        gradients, rows = self._gradients[per_row], _as_slice(index)
        untouched = [i for i in dict.fromkeys(index) if (per_row, i) not in self._written]
        self._written.update((per_row, i) for i in untouched)
        if rows and len(untouched) == len(index):
            compute_into(gradients[rows])
            return
        share = np.empty((len(index), gradients.shape[1]))
        compute_into(share)
        add = partial(
            _add_rows,
            np.array(untouched, int),
            rows or np.array(index),
            len(set(index)) < len(index),
        )
        self._tape.write(add, [self._tape.block(share)], gradients)

    # Finding the numbers

    def _factors(self, step: Product) -> tuple[Block, Block]:
        """[W | b], and x with a row of ones below it."""
        after = step.inputs[-1].index + 1
        ones = [after if after in self.plan.ones else self.plan.one.index] * step.has_bias
        weights = self._read(step.weights)
        W = self._tape.block(weights.array.reshape(len(step.nodes), -1), weights.varies)
        return W, self._read(step.inputs, ones)

    def _inputs(self, step: Elementwise) -> list[Any]:
        """A block for each input, or a plain number where all the nodes have the same constant."""
        return [
            first
            if (first := column[0].constant) is not None
            and all(n.constant == first for n in column)
            else self._read(column)
            for column in step.columns
        ]

    def _read(self, nodes: Sequence[Node], more_rows: Sequence[int] = ()) -> Block:
        """These nodes' values: a view if they are neighbours, or else a gathered copy."""
        per_row, index = nodes[0].per_row, (*(node.index for node in nodes), *more_rows)
        if (per_row, index) not in self._blocks:
            buffer, varies = self._values[per_row], any(node.varies for node in nodes)
            if rows := _as_slice(index):
                block = self._tape.block(buffer[rows], varies)
            else:
                whole = self._tape.block(buffer, varies)
                copy = np.empty((len(index), buffer.shape[1]))
                block = self._tape.write(partial(_take_rows, np.array(index)), [whole], copy)
            self._blocks[per_row, index] = block
        return self._blocks[per_row, index]


def _as_slice(index: Sequence[int]) -> slice | None:
    whole = range(index[0], index[0] + len(index))
    return slice(whole.start, whole.stop) if list(index) == list(whole) else None


def _take_rows(index: Any, buffer: Array, out: Array) -> None:
    buffer.take(index, 0, out, "clip")  # "clip" spares a copy; every index is in range


def _add_rows(untouched: Any, rows: Any, repeats: bool, share: Array, gradients: Array) -> None:
    if untouched.size:
        gradients[untouched] = 0.0
    if repeats:
        np.add.at(gradients, rows, share)
    else:
        gradients[rows] += share
