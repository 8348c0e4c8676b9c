"""Runner: a function of one row, run over a data set. It traces each form of row that it meets."""

import contextlib
import functools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..dropout import never_dropping
from ..engine import Value, operands
from ..nested import Array, as_array
from ..watch import Use, notice
from .choice import FOR_EACH_STEP
from .dataset import Dataset, Numbers
from .noise import Draws
from .program import Program
from .rows import Rows
from .traced import Traced

if TYPE_CHECKING:
    from .native.machine import Machine


class Runner:
    """Call `prepare` first. Then `parameters` is what the passes read, and they set `gradient`."""

    parameters: Array
    gradient: Array

    def __init__(self, function: Callable[..., Any], parameters: Sequence[Value]) -> None:
        self.function, self.leaves = function, parameters
        self._traced: dict[tuple[Hashable, bool], Traced] = {}  # by form of row, and by `dropping`

    def prepare(self, data: Dataset, dropping: bool = True) -> tuple[float, ...]:
        """Bring the traces for these rows up to date. Returns the parameters' numbers."""
        self.parameters = self.refresh(data, dropping).parameters
        notice(Use.LOOK, self)
        _, numbers = operands(self.leaves)
        self.parameters[:] = as_array(numbers)
        return numbers

    def refresh(self, data: Dataset, dropping: bool = True) -> Traced:
        """Trace each group of rows afresh if it needs that. Returns the last one's trace."""
        for rows in data.groups:
            traced = self._trace(rows, True) if dropping else self._trace_without_dropout(rows)
            traced.read_other_leaves()
        return traced

    def traces(self, data: Dataset, dropping: bool = True) -> list[Traced]:
        """One for each group of rows."""
        return [self._traced[rows.form, dropping] for rows in data.groups]

    def _trace_without_dropout(self, rows: Rows) -> Traced:
        with never_dropping():
            return self._trace(rows, dropping=False)

    def _trace(self, rows: Rows, dropping: bool) -> Traced:
        key = rows.form, dropping
        if (known := self._traced.get(key)) and known.audit.still_holds():
            return known
        traced = None if dropping else self._traced.get((rows.form, True))
        if not (traced and not traced.noise and traced.audit.still_holds()):
            # The same code gets a closer look the first time than for each further form of row.
            traced = Traced(self.function, self.leaves, rows, checks=1 if self._traced else 3)
        self._traced[key] = traced
        return traced

    def mean(
        self,
        data: Dataset,
        which: Numbers | None = None,
        dropping: bool = True,
        backward: bool = True,
    ) -> Callable[[], float]:
        """A function that gives the mean loss over these rows. If `backward`, it sets `gradient`.

        Rows that fit one chunk are loaded now, once, and stay until as many others are loaded.
        """
        traces = self.traces(data, dropping)
        for traced in traces:
            if len(traced.plan.outputs) != 1:
                raise TypeError(
                    f"A loss is one Value, not {len(traced.plan.outputs)}: add them up."
                )
        first, count = traces[0], data.count if which is None else len(which)
        is_simple = len(traces) == 1 and first.parameters is self.parameters and not first.noise
        if is_simple and count <= first.chunk_rows:
            chosen = range(count) if which is None else which
            if backward:
                self.gradient = first.gradient
            return first.loaded(data.groups[0], chosen, [], backward).run

        def in_parts() -> float:
            mean, gradient = 0.0, np.zeros_like(self.parameters)
            for traced, program, _, part in self._run(traces, data, which, backward):
                mean += part * (program.rows / count)
                if backward:
                    with np.errstate(all="ignore"):
                        gradient += traced.gradient * (program.rows / count)
            if backward:
                self.gradient = gradient  # not a trace's own, whose unused entries must stay 0
            return mean

        return in_parts

    def work(self, data: Dataset, batch_size: int) -> float:
        """How much an epoch in such batches takes, by a count."""
        steps = math.ceil(data.count / batch_size)
        total = float(FOR_EACH_STEP * steps)
        for traced, rows in zip(self.traces(data), data.groups):
            for_each_pass, for_each_row = traced.work
            total += for_each_pass * min(steps, rows.count) + for_each_row * rows.count
        return total

    @functools.cached_property
    def machine(self) -> "Machine":
        from .native.machine import Machine  # only now: LLVM is an extra, and is slow to load

        return Machine(len(self.leaves))

    def outputs(self, data: Dataset) -> Any:
        """An array of rows × outputs; or a list of arrays, if rows differ in their outputs."""
        traces = self.traces(data, dropping=False)
        widths = {len(traced.plan.outputs) for traced in traces}
        results = np.empty((data.count, max(widths)))
        for traced, program, among, _ in self._run(traces, data, None, backward=False):
            found = program.values[[node.index for node in traced.plan.outputs]].T
            rows = slice(among.start, among.stop) if type(among) is range else among
            results[rows, : found.shape[1]] = found
        if len(widths) == 1:
            return results
        groups, _ = data.homes
        return [row[: len(traces[k].plan.outputs)] for row, k in zip(results, groups)]

    def _run(
        self, traces: list[Traced], data: Dataset, which: Numbers | None, backward: bool
    ) -> Iterator[tuple[Traced, Program, Any, float]]:
        """Each chunk just after it has run, with its rows' places in `which` and its mean."""
        draws = Draws([traced.noise for traced in traces], data, which)
        errors: list[Exception] = []
        for k, places, among in data.divided(which):
            traced, done = traces[k], 0
            if traced.parameters is not self.parameters:
                traced.parameters[:] = self.parameters
            try:
                for program in traced.chunks(
                    data.groups[k], places, draws.masks(k, among), backward
                ):
                    yield traced, program, among[done : done + program.rows], program.run()
                    done += program.rows
            except (ArithmeticError, ValueError) as error:  # another group may have an earlier one
                errors.append(error)
        if errors:
            raise min(errors, key=lambda error: getattr(error, "row", -1))

    @contextlib.contextmanager
    def only_looking(self, data: Dataset) -> Iterator[None]:
        """Around one pass over all the rows that the plain loop would not make."""
        try:
            yield
        finally:
            for rows, traced in zip(data.groups, self.traces(data)):
                for stream, uses in traced.noise.items():
                    stream.put_back(rows.count * len(uses))

    def infinite_slope(self) -> str | None:
        """Where a gradient that is not finite came from, if an operation's slope is to blame."""
        return next(
            filter(None, [traced.infinite_slope() for traced in self._traced.values()]), None
        )
