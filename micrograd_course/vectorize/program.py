"""Program: a plan turned into NumPy calls on buffers of its own, for a fixed number of rows."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..nested import Array
from . import careful
from .plan import Elementwise, Plan, Product
from .sums import Node
from .tape import Block, Tape


class Program:
    """`shared` holds the parameters, and a run leaves the mean's gradient in `shared_gradient`."""

    def __init__(
        self, plan: Plan, rows: int, shared: Array, shared_gradient: Array | None = None
    ) -> None:
        self.plan, self.rows = plan, rows
        self.values = np.zeros((plan.size, rows))
        self.values[sorted(plan.ones)] = 1.0
        self._values = {True: self.values, False: shared}  # by Node.per_row
        self._tape = Tape()
        self._blocks: dict[tuple[bool, tuple[int, ...]], Block] = {}
        self._slopes_by_loop: dict[Elementwise, list[Block]] = {}
        for step in plan.steps:
            self._multiply(step) if isinstance(step, Product) else self._apply(step)

        self._parameter_gradient = np.zeros(0)
        if shared_gradient is not None:
            self._parameter_gradient = shared_gradient[: len(plan.parameters), 0]
            self._gradients = {True: np.zeros((plan.size, rows)), False: shared_gradient}
            self._written: set[tuple[bool, int]] = set()
            self._gradients[True][plan.outputs[0].index] = 1 / rows
            for step in reversed(plan.steps):
                if step.nodes[0].trains:
                    self._multiply_back(step) if isinstance(step, Product) else self._apply_back(
                        step
                    )

        self._once, self._always, self._careful = self._tape.finish()
        self._data = [self.values[row[0].index : row[-1].index + 1].T for row in plan.data]
        self._mean = partial(self.values[plan.outputs[0].index].dot, np.full(rows, 1 / rows))

    def load(self, arrays: Sequence[Any], which: Any) -> None:
        """Take in the rows that `which` picks: a range, or an array of row numbers."""
        self._which, self._loaded = which, True
        for buffer, array in zip(self._data, arrays):
            buffer[...] = array[which.start : which.stop] if type(which) is range else array[which]

    def run(self) -> float:
        """Both passes. Returns the first output's mean over the rows."""
        try:
            mean = self._run_quickly()
            if math.isfinite(mean):
                return mean
        except FloatingPointError:
            pass
        with np.errstate(all="ignore"):
            for call in self._careful:
                call()
            careful.raise_first_error(self.plan.steps, self._values, self._which)
            return float(self._mean())

    @np.errstate(all="raise", under="ignore")
    def _run_quickly(self) -> float:
        """Right whenever every number is finite. Otherwise it raises, or its result is not."""
        if self._loaded:
            for call in self._once:
                call()
            self._loaded = False
        for call in self._always:
            call()
        gradient = self._parameter_gradient
        return float(self._mean()) if gradient.dot(gradient) < math.inf else math.nan

    # Forward

    def _multiply(self, step: Product) -> None:
        W, x = self._factors(step)
        self._tape.write(_dot, [W, x], self._rows_of(step.nodes, self._values))

    def _apply(self, step: Elementwise) -> None:
        inputs, out = self._inputs(step), self._rows_of(step.nodes, self._values)
        if careful.runs_on_arrays(step.op, inputs):
            self._tape.store(step.op.forward(*inputs), out)
        else:
            slopes = np.empty((len(inputs), *out.shape))
            loop = partial(careful.one_at_a_time, step.op, slopes)
            self._tape.write(partial(loop, True), inputs, out, partial(loop, False))
            self._slopes_by_loop[step] = [self._tape.block(each) for each in slopes]

    # Backward

    def _multiply_back(self, step: Product) -> None:
        """The lecture's two lines: ∇W = (∇z) xᵀ and ∇x = Wᵀ ∇z."""
        tape, (W, x) = self._tape, self._factors(step)
        dz = tape.block(self._rows_of(step.nodes, self._gradients))
        if any(w.trains for w in step.weights):
            inputs = [dz, tape.block(x.array.T)]
            self._add_gradient(
                step.weights,
                lambda out: tape.write(_dot, inputs, out.reshape(W.shape), careful.times_slopes),
            )
        if any(each.trains for each in step.inputs):
            factors = [tape.block(W.array[:, : len(step.inputs)].T), dz]
            self._add_gradient(
                step.inputs, lambda out: tape.write(_matmul, factors, out, careful.slopes_times)
            )

    def _apply_back(self, step: Elementwise) -> None:
        tape = self._tape
        upstream = tape.block(self._rows_of(step.nodes, self._gradients))
        slopes = self._slopes_by_loop.get(step) or step.op.slopes(
            *self._inputs(step), self._read(step.nodes)
        )
        for column, slope in zip(step.columns, slopes):
            if column[0].trains:
                share = tape.apply(np.multiply, [upstream, slope], careful.passed)
                if step.nodes[0].per_row and not column[0].per_row:  # each row adds its part
                    ones = tape.block(np.ones((self.rows, 1)))
                    self._add_gradient(column, partial(tape.write, _dot, [share, ones]))
                else:
                    self._add_gradient(column, partial(tape.store, share))

    def _add_gradient(self, nodes: Sequence[Node], compute_into: Callable[[Array], object]) -> None:
        """Add a block to these nodes' gradients. A first contribution is simply written there."""
        per_row, index = nodes[0].per_row, [node.index for node in nodes]
        gradients, rows = self._gradients[per_row], _as_slice(index)
        untouched = [i for i in dict.fromkeys(index) if (per_row, i) not in self._written]
        self._written.update((per_row, i) for i in untouched)
        if rows and len(untouched) == len(index) and gradients[rows].flags.c_contiguous:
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
            if (rows := _as_slice(index)) and rows.step == 1:
                block = self._tape.block(buffer[rows], varies)
            else:
                whole, copy = (
                    self._tape.block(buffer, varies),
                    np.empty((len(index), buffer.shape[1])),
                )
                block = self._tape.write(partial(_take_rows, np.array(index)), [whole], copy)
            self._blocks[per_row, index] = block
        return self._blocks[per_row, index]

    def _rows_of(self, nodes: list[Node], buffers: dict[bool, Array]) -> Array:
        return buffers[nodes[0].per_row][nodes[0].index : nodes[-1].index + 1]


_dot, _matmul = np.dot, np.matmul


def _as_slice(index: Sequence[int]) -> slice | None:
    whole = range(index[0], index[0] + len(index))
    return slice(whole.start, whole.stop, 1) if list(index) == list(whole) else None


def _take_rows(index: Any, buffer: Array, out: Array) -> None:
    buffer.take(index, 0, out, "clip")  # "clip" spares a copy; every index is in range


def _add_rows(untouched: Any, rows: Any, repeats: bool, share: Array, gradients: Array) -> None:
    if untouched.size:
        gradients[untouched] = 0.0
    if repeats:
        np.add.at(gradients, rows, share)
    else:
        gradients[rows] += share
