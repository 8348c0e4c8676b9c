"""Program: a plan's NumPy calls with the buffers that they work on, for a fixed number of rows."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..nested import Array
from . import careful
from .passes import Passes
from .plan import Buffers, Plan, rows_of
from .tape import Call, Tape, aligned


class Program:
    """`shared` holds the parameters, and a run leaves the mean's gradient in `shared_gradient`."""

    def __init__(self, plan: Plan, rows: int, shared: Array, shared_gradient: Array | None) -> None:
        self.plan, self.rows = plan, rows
        self.values = aligned((plan.size, rows))
        self.values[sorted(plan.ones)] = 1.0
        self._values: Buffers = {True: self.values, False: shared}
        self._gradients: Buffers = {}
        self._result = np.zeros(0)  # the parameters' gradient
        if shared_gradient is not None:
            self._gradients = {True: aligned((plan.size, rows)), False: shared_gradient}
            self._gradients[True][plan.outputs[0].index] = 1 / rows
            self._result = shared_gradient[: len(plan.parameters), 0]
        self._unsound: Buffers | None = None  # the values behind a gradient that was not finite
        self._once, self._always = self._calls(Tape())
        self._data = [rows_of(row, self._values).T for row in plan.data]
        self._mean = partial(self.values[plan.outputs[0].index].dot, np.full(rows, 1 / rows))

    def _calls(self, tape: Tape) -> tuple[list[Call], list[Call]]:
        Passes(self.plan, tape, self._values, self._gradients)
        return tape.finish()

    @cached_property
    def _careful_calls(self) -> list[Call]:
        once, always = self._calls(Tape(careful=True))
        return once + always

    def load(self, arrays: Sequence[Any], which: Any) -> None:
        """Take in the rows that `which` picks: a range, or an array of row numbers."""
        self._which, self._new_data = which, True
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
            for call in self._careful_calls:
                call()
            careful.raise_first_error(self.plan.steps, self._values, self._which)
            if math.isfinite(self._mean()) and not np.isfinite(self._result).all():
                self._unsound = {key: buffer.copy() for key, buffer in self._values.items()}
            return float(self._mean())

    def infinite_slope(self) -> str | None:
        values, self._unsound = self._unsound, None
        return careful.first_infinite_slope(self.plan.steps, values) if values else None

    @np.errstate(all="raise", under="ignore")
    def _run_quickly(self) -> float:
        """Right whenever every number is finite. Otherwise it raises, or its result is not."""
        if self._new_data:
            for call in self._once:
                call()
            self._new_data = False
        for call in self._always:
            call()
        return float(self._mean()) if self._result.dot(self._result) < math.inf else math.nan
