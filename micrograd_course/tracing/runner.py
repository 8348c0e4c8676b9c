"""Runner: a traced function, ready for any number of rows. Large batches go through in chunks."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..engine import Value, operands
from ..nested import Array
from ..watch import Use, notice
from .audit import Audit
from .passes import listing_of
from .plan import Plan
from .program import Program
from .rows import Rows

CHUNK = 1 << 19  # numbers in one buffer: 4 MB
KEPT_PROGRAMS = 6  # one serves one number of rows


class Runner:
    """`parameters` and `gradient` are flat vectors, which the programs read and write in place."""

    def __init__(
        self, function: Callable[..., Any], parameters: Sequence[Value], table: Rows
    ) -> None:
        self.audit = Audit(function, parameters, table)
        self.plan = plan = Plan(self.audit.trace, parameters)
        self._shared = np.zeros((2, plan.shared_size, 1))  # the values, and their gradients
        for node in plan.constants:
            self._shared[0, node.index] = node.constant
        self.parameters, self.gradient = self._shared[:, : len(parameters), 0]
        self.listing = functools.cache(functools.partial(listing_of, plan))
        self._chunk_rows = max(16, CHUNK // plan.size)
        self._programs: dict[tuple[int, bool], Program] = {}
        self.read_leaves()

    def read_leaves(self) -> tuple[float, ...]:
        """Take the current number of each parameter, and of any other Value that is used."""
        notice(Use.LOOK, self)
        _, numbers = operands(self.plan.leaves)
        self._shared[0, : len(numbers), 0] = numbers
        return numbers

    def infinite_slope(self) -> str | None:
        """Where a gradient that is not finite came from, if an operation's slope is to blame."""
        origins = (program.infinite_slope() for program in self._programs.values())
        return next(filter(None, origins), None)

    def mean(self, table: Rows, which: Any = None, backward: bool = True) -> Callable[[], float]:
        """A function that gives the mean loss over these rows, and sets `gradient`.

        Rows that fit one chunk are loaded now, once, and stay until as many others are loaded.
        """
        if len(self.plan.outputs) != 1:
            raise TypeError(f"A loss is one Value, not {len(self.plan.outputs)}: add them up.")
        which = range(table.count) if which is None else which
        if len(which) <= self._chunk_rows:
            return self._loaded(table, which, backward).run

        def in_chunks() -> float:
            mean, gradient = 0.0, np.zeros_like(self.gradient)
            with np.errstate(all="ignore"):
                for program in self._chunks(table, which, backward):
                    mean += program.run() * (share := program.rows / len(which))
                    gradient += share * self.gradient
            if backward:
                self.gradient[:] = gradient
            return mean

        return in_chunks

    def outputs(self, table: Rows) -> Array:
        """rows × outputs."""
        index = [node.index for node in self.plan.outputs]
        results, done = np.empty((table.count, len(index))), 0
        for program in self._chunks(table, range(table.count), backward=False):
            program.run()
            results[done : done + program.rows] = program.values[index].T
            done += program.rows
        return results

    def _chunks(self, table: Rows, which: Any, backward: bool) -> Iterator[Program]:
        for start in range(0, len(which), self._chunk_rows):
            yield self._loaded(table, which[start : start + self._chunk_rows], backward)

    def _loaded(self, table: Rows, which: Any, backward: bool) -> Program:
        key = (len(which), backward)
        if key not in self._programs:
            if len(self._programs) == KEPT_PROGRAMS:
                del self._programs[next(iter(self._programs))]
            listing = functools.partial(self.listing, backward)
            self._programs[key] = Program(self.plan, listing, len(which), self._shared, backward)
        self._programs[key].load(table.arrays, which)
        return self._programs[key]
