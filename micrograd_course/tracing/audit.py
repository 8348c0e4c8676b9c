"""Audit: trace a function, and make sure that the one graph stands for the plain loop over rows.

The function runs twice on Values, which shows randomness and state, and then on a few rows of
plain numbers, which shows code that tells a Value from a number.
"""

import contextlib
import random
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..engine import Value, order
from ..nested import values
from ..record import with_leaves
from ..text.notation import abridged, number
from . import refusals
from .guards import Guards, state_of
from .memory import remembered
from .refusals import TraceError
from .rows import Rows, in_row
from .trace import Trace, flat, trace


class Audit:
    """`trace` is the graph. Making one leaves things as one run would, or untouched if refused."""

    def __init__(
        self, function: Callable[..., Any], parameters: Sequence[Value], table: Rows
    ) -> None:
        self._function, self._lists_only = function, False
        self._guards = before = Guards(function)
        try:
            self.trace = self._first_run(table)
            if not before.hold():  # it has filled a cache, say
                self._guards = Guards(function)
            rows = telling_rows(table)
            self._second_run(table, rows[-1])
            self._refuse_stale_values(parameters)
            self._compare_with_plain_numbers(table, rows)
        except BaseException:
            self._guards.restore()
            before.restore()
            raise
        self._guards.restore()

    def still_holds(self, table: Rows) -> bool:
        """Whether the function would record the same graph now."""
        if not self._guards.hold():
            return False
        if self._guards.reach.is_complete:
            return True
        try:  # it can read something that no guard covers, so run it and see
            again = trace(self._function, table, 0, self._lists_only)
        except Exception:  # a new audit will explain it
            return False
        finally:
            self._guards.restore()
        again.outside = self.trace.outside
        return again.form() == self._form

    def _refusal(self, reason: str, name: str = "") -> TraceError:
        where = refusals.line_mentioning(name, self._guards.reach.functions)
        return refusals.refusal(where, reason)

    def _first_run(self, table: Rows) -> Trace:
        try:
            return trace(self._function, table, 0, lists_only=False)
        except TraceError:
            raise
        except Exception as error:
            failure = error
        self._guards.restore()
        if not hasattr(failure, "outside_domain"):
            if any(table.given_as_array):  # it may be written for lists, and join them with +
                with contextlib.suppress(Exception):
                    self._lists_only = True
                    return trace(self._function, table, 0, lists_only=True)
                self._guards.restore()
            if self._on_plain_numbers(table, 0) is not None:
                reason = refusals.ONLY_ON_NUMBERS.format(error=failure)
                raise refusals.refusal(refusals.line_that_raised(failure), reason) from failure
        raise in_row(failure, 0) if isinstance(failure, ArithmeticError | ValueError) else failure

    def _second_run(self, table: Rows, row: int) -> None:
        first, shared_generators = self.trace, self._shared_generators()
        second = self._run_again(table, row)
        if names := self._guards.drawn_from():
            raise self._refusal(refusals.RANDOM, names[0])
        python, numpy = (a != b for a, b in zip(shared_generators, self._shared_generators()))
        if numpy or (python and _draws_itself(lambda: self._run_again(table, row))):
            raise self._refusal(refusals.RANDOM, "random")

        first_data = {x for leaves in first.data for x in leaves}
        if name := remembered(self._guards, first_data):
            raise self._refusal(refusals.STATE.format(name=name), name)
        first.outside = second.outside = set(first.nodes()).intersection(second.nodes())
        self._form = first.form()
        if first_data & first.outside or second.form() != self._form:
            raise self._refusal(refusals.UNSTEADY)

    def _run_again(self, table: Rows, row: int) -> Trace:
        try:
            return trace(self._function, table, row, self._lists_only)
        except (ArithmeticError, ValueError):  # the batch will report that, and any earlier row
            return trace(self._function, table, 0, self._lists_only)

    def _shared_generators(self) -> tuple[Any, Any]:
        """The states of `random` and `np.random`, which other threads may be drawing from too."""
        may_draw = "random" in self._guards.reach.names and "numpy.random" in sys.modules
        return random.getstate(), state_of(np.random) if may_draw else None

    def _refuse_stale_values(self, parameters: Sequence[Value]) -> None:
        computed = [node for node in self.trace.nodes() if node.op and node in self.trace.outside]
        wanted, seen = set(parameters), set[Value]()
        for node in computed:
            if node.op and not wanted.isdisjoint(with_leaves(order([node], seen))):
                raise self._refusal(refusals.STALE.format(operation=node.op.name))

    def _compare_with_plain_numbers(self, table: Rows, rows: list[int]) -> None:
        steps = self.trace.steps()
        for row in rows:
            plain = self._on_plain_numbers(table, row)
            if plain is None:
                continue  # it needs Values, as x.relu() does, or the batch will report this row
            try:
                traced, largest = _replay(self.trace, steps, table, row)
            except (ArithmeticError, ValueError):
                continue
            if len(plain) != len(traced) or any(
                abs(a - b) > 1e-9 * largest for a, b in zip(plain, traced)
            ):
                both = [", ".join(abridged(x, lambda n: number(n, 10))) for x in (plain, traced)]
                raise self._refusal(refusals.DIFFERS.format(row=row, plain=both[0], traced=both[1]))

    def _on_plain_numbers(self, table: Rows, row: int) -> list[float] | None:
        try:
            with np.errstate(all="ignore"):
                outputs: list[float] = values(flat(self._function(*table.row(row)))).tolist()
        except Exception:  # then there is no plain result to compare with
            return None
        return outputs


def telling_rows(table: Rows) -> list[int]:
    """A few rows that are likely to differ: the extremes of the targets, and a middle one."""
    targets = table.arrays[min(1, len(table.arrays) - 1)][:100_000]
    width = targets.shape[1]
    low, high = int(targets.argmin()) // width, int(targets.argmax()) // width
    between = np.flatnonzero(
        (targets[:, 0] != targets[low, 0]) & (targets[:, 0] != targets[high, 0])
    )
    middle = int(between[-1]) if len(between) else table.count - 1
    return sorted({low, high, middle})


def _replay(trace: Trace, steps: list[Value], table: Rows, row: int) -> tuple[list[float], float]:
    """The graph's outputs for another row, and the largest number on the way."""
    known: dict[Any, float] = {}
    for leaves, array in zip(trace.data, table.arrays):
        known |= zip(leaves, map(float, array[row].tolist()))
    for step in steps:
        assert step.op
        known[step], _ = step.op.evaluate(tuple(map(known.get, step.inputs, step.numbers)))
    outputs = [known.get(output, output.data) for output in trace.outputs]
    return outputs, max(map(abs, [*known.values(), *outputs]))


def _draws_itself(run: Callable[[], object]) -> bool:
    """Whether this thread, and not only another one, calls on `random`'s own generator."""
    if sys.getprofile():  # a profiler has the only means of finding out
        return True
    shared, draws = getattr(random.random, "__self__", None), []

    def note(frame: object, event: str, function: object) -> None:
        if event == "c_call" and getattr(function, "__self__", None) is shared:
            draws.append(function)

    sys.setprofile(note)
    try:
        run()
    finally:
        sys.setprofile(None)
    return bool(draws)
