"""Program: a plan's passes on NumPy, with the buffers that they work on, for so many rows.

The quick pass runs with floating-point traps on. If one fires, or a result is not finite, the
careful pass repeats it with the scalar engine's exact rules.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..nested import Array
from . import careful
from .blas import ONE_THREAD, THREADED_FROM
from .instructions import Listing
from .numpy_runner import Calls, aligned
from .plan import Plan, Product
from .rows import Rows


class Program:
    """`shared` is the shared values and their gradients. `listing(careful)` is the instructions."""

    def __init__(
        self,
        plan: Plan,
        listing: Callable[[bool], Listing],
        rows: int,
        shared: Array,
        backward: bool,
    ) -> None:
        self.plan, self.rows, self._listing = plan, rows, listing
        self.values = aligned((plan.size, rows))
        for line, number in plan.fixed.items():
            self.values[line] = number
        gradients = aligned((plan.size if backward else 0, rows))
        if backward:
            gradients[plan.outputs[0].index] = 1 / rows
        self._buffers = [self.values, shared[0], gradients, shared[1]]
        self._leaves = shared[0, : len(plan.leaves), 0]
        self._gradient = shared[1, : plan.parameter_count if backward else 0, 0]
        self._quick = Calls(listing(False), self._buffers, rows)
        self._data = [self.values[row[0].index if row else 0 :][: len(row)].T for row in plan.data]
        self._losses, self._shares = self.values[plan.outputs[0].index], np.full(rows, 1 / rows)
        sizes = [len(s.weights) * s.positions * rows for s in plan.steps if isinstance(s, Product)]
        # The mean and the check of the weights are dot products, which split sooner.
        self._has_large_products = (
            max(sizes, default=0) >= THREADED_FROM or max(len(plan.leaves), rows) > 10_000
        )
        self._unsound: list[Array] = []  # the values behind a gradient that was not finite

    @cached_property
    def _careful(self) -> Calls:
        return Calls(self._listing(True), self._buffers, self.rows, careful=True)

    def load(self, rows: Rows, which: Any, masks: list[Array]) -> None:
        """Take in the rows that `which` picks: a range, or an array of row numbers."""
        self._numbers, self._which, self._has_new_data = rows.numbers, which, True
        chosen = slice(which.start, which.stop) if type(which) is range else which
        for buffer, array in zip(self._data, [array[chosen] for array in rows.arrays] + masks):
            buffer[...] = array

    def run(self) -> float:
        """Both passes. Returns the first output's mean over the rows."""
        if self._has_large_products:
            with ONE_THREAD:
                return self._run()
        return self._run()

    def _run(self) -> float:
        try:
            mean = self._run_quickly()
            if math.isfinite(mean):
                return mean
        except FloatingPointError:
            pass
        with np.errstate(all="ignore"):
            for call in self._careful.on_new_data + self._careful.each_step:
                call()
            careful.raise_first_error(
                self.plan, self._buffers, lambda i: self._numbers[self._which[i]]
            )
            mean = float(self._losses.dot(self._shares))
        if math.isfinite(mean) and not np.isfinite(self._gradient).all():
            self._unsound = [buffer.copy() for buffer in self._buffers[:2]]
        return mean

    def infinite_slope(self) -> str | None:
        values, self._unsound = self._unsound, []
        return careful.first_infinite_slope(self.plan, values) if values else None

    @np.errstate(all="raise", under="ignore")
    def _run_quickly(self) -> float:
        """Right whenever every number is finite. Otherwise it raises, or its result is not."""
        if self._has_new_data:
            for call in self._quick.on_new_data:
                call()
            self._has_new_data = False
        for call in self._quick.each_step:
            call()
        # A NaN that is there from the start sets off no trap.
        if not self._leaves.dot(self._leaves) + self._gradient.dot(self._gradient) < math.inf:
            return math.nan
        return float(self._losses.dot(self._shares))
