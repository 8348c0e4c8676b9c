"""Traced: a function recorded for one form of row, with its plan and the programs that run it."""

import contextlib
import functools
import gc
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..engine import Value, operands
from ..nested import Array, as_array
from .audit import Audit
from .choice import can_be_compiled, work_of
from .passes import listing_of
from .plan import Plan
from .program import Program
from .rows import Rows
from .sums import Graph

CHUNK = 1 << 19  # numbers in one buffer: 4 MB
KEPT = 6 * CHUNK  # numbers in the buffers of the programs that are kept for later


class Traced:
    """`parameters` and `gradient` are flat vectors, which the programs read and write in place."""

    def __init__(
        self, function: Callable[..., Any], parameters: Sequence[Value], rows: Rows, checks: int
    ) -> None:
        with _collector_paused():
            self.audit = Audit(function, parameters, rows, checks)
            trace = self.audit.hand_over()
            self.plan = plan = Plan(Graph(trace, parameters))
        self.noise = trace.noise
        self.listing = functools.cache(functools.partial(listing_of, plan))
        self.shared = np.zeros((2, plan.shared_size, 1))  # the values, and their gradients
        for node in plan.constants:
            self.shared[0, node.index] = node.constant
        self.parameters, self.gradient = self.shared[:, : len(parameters), 0]
        self.chunk_rows = max(16, CHUNK // plan.size)
        self._other_leaves = list(plan.leaves)[len(parameters) :]
        self._programs: dict[tuple[int, bool], Program] = {}

    @functools.cached_property
    def work(self) -> tuple[float, float]:
        """That of both passes, and that of each row in them."""
        return work_of(self.listing(True, False))

    @functools.cached_property
    def can_be_compiled(self) -> bool:
        return len(self.plan.outputs) == 1 and can_be_compiled(self.listing(True, False))

    def read_other_leaves(self) -> None:
        """Take the current number of each Value that is used but is not a parameter."""
        if self._other_leaves:
            _, numbers = operands(self._other_leaves)
            self.shared[0, len(self.parameters) : len(self.plan.leaves), 0] = as_array(numbers)

    def chunks(
        self, rows: Rows, which: Any, masks: list[Array], backward: bool
    ) -> Iterator[Program]:
        """Programs loaded with these rows in turn. `masks` have a row for each of them."""
        for start in range(0, len(which), self.chunk_rows):
            part = slice(start, start + self.chunk_rows)
            yield self.loaded(rows, which[part], [each[part] for each in masks], backward)

    def loaded(self, rows: Rows, which: Any, masks: list[Array], backward: bool) -> Program:
        program = self._programs.get((len(which), backward)) or self._program(len(which), backward)
        program.load(rows, which, masks)
        return program

    def _program(self, count: int, backward: bool) -> Program:
        while sum(count for count, _ in self._programs) * self.plan.size > KEPT:
            del self._programs[next(iter(self._programs))]
        listing = functools.partial(self.listing, backward)
        self._programs[count, backward] = Program(self.plan, listing, count, self.shared, backward)
        return self._programs[count, backward]

    def infinite_slope(self) -> str | None:
        """Where a gradient that is not finite came from, if an operation's slope is to blame."""
        origins = [program.infinite_slope() for program in self._programs.values()]
        return next(filter(None, origins), None)


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Python's cycle collector would go over the growing graphs many times, in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
