"""Audit: trace a function, and make sure that the one graph stands for the plain loop over rows.

The function runs twice on Values, which shows randomness and state, and then on a few rows of
plain numbers, which shows code that tells a Value from a number.
"""

import contextlib
import math
import random
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dropout import masks
from ..engine import Value, order
from ..nested import values
from ..picking import PICKED, WHOLE_TABLE, entry_of
from ..record import with_leaves
from ..text.notation import abridged, number
from . import refusals
from .carried import remembered
from .guards import Guards, state_of
from .refusals import TraceError
from .rows import Rows, in_row
from .trace import Trace, flat, trace


class Audit:
    """Making one leaves things as one run would, or untouched if refused."""

    def __init__(
        self, function: Callable[..., Any], parameters: Sequence[Value], rows: Rows, checks: int
    ) -> None:
        """`checks` is how many rows to try as plain numbers."""
        self._function = function
        self._guards = before = Guards(function)
        try:
            self._trace, self._rows = self._first_run(rows)
            if not before.hold():  # it has filled a cache, say
                self._guards = Guards(function)
            telling = telling_rows(rows)
            self._second_run(telling[-1])
            self._refuse_stale_values(parameters)
            # As the user gave them, unless the function takes a lone target as a sequence.
            given = rows if rows.shapes == self._rows.shapes else self._rows
            self._compare_with_plain_numbers(given, telling[-checks:])
        except BaseException:
            self._guards.restore()
            before.restore()
            raise
        self._guards.restore()
        self._rows = self._rows.first_only()  # so that the data can be freed

    def hand_over(self) -> Trace:
        """The graph, which is large and is not kept here."""
        graph = self._trace
        del self._trace
        return graph

    def still_holds(self) -> bool:
        """Whether the function would record the same graph now."""
        if not self._guards.hold():
            return False
        if self._guards.reach.is_complete:
            return True
        try:  # it can read something that no guard covers, so run it and see
            again = trace(self._function, self._rows, 0)
        except Exception:  # a new audit will explain it
            return False
        finally:
            self._guards.restore()
        again.stop_at(self.outside)
        return again.form() == self._form

    def _refusal(self, reason: str, name: str = "") -> TraceError:
        where = refusals.line_mentioning(name, self._guards.reach.functions)
        return refusals.refusal(where, reason)

    def _first_run(self, rows: Rows) -> tuple[Trace, Rows]:
        try:
            return trace(self._function, rows, 0), rows
        except TraceError:
            raise
        except Exception as error:
            failure = error
        self._guards.restore()
        if not hasattr(failure, "outside_domain"):
            for reading in rows.other_readings():
                with contextlib.suppress(Exception):
                    return trace(self._function, reading, 0), reading
                self._guards.restore()
            if self._on_plain_numbers(rows, 0) is not None:
                reason = refusals.ONLY_ON_NUMBERS.format(error=failure)
                raise refusals.refusal(refusals.line_that_raised(failure), reason) from failure
        if isinstance(failure, TypeError) and rows.shapes[0] == ():
            failure.add_note(refusals.BARE_NUMBERS)
        is_about_the_row = isinstance(failure, ArithmeticError | ValueError)
        raise in_row(failure, int(rows.numbers[0])) if is_about_the_row else failure

    def _second_run(self, row: int) -> None:
        first, shared_generators = self._trace, self._shared_generators()
        second = self._run_again(row)
        if names := self._guards.drawn_from():
            raise self._refusal(refusals.RANDOM, names[0])
        python, numpy = (a != b for a, b in zip(shared_generators, self._shared_generators()))
        if numpy or (python and _draws_itself(lambda: self._run_again(row))):
            raise self._refusal(refusals.RANDOM, "random")

        first_data = {x for leaves in first.data for x in leaves}
        if name := remembered(self._guards, first_data):
            raise self._refusal(refusals.STATE.format(name=name), name)
        self.outside = first.nodes() & second.nodes()
        first.stop_at(self.outside)
        second.stop_at(self.outside)
        form = first.form()
        if first_data & self.outside or second.form() != form:
            raise self._refusal(refusals.UNSTEADY)
        self._form = None if self._guards.reach.is_complete else form

    def _run_again(self, row: int) -> Trace:
        try:
            return trace(self._function, self._rows, row)
        except (ArithmeticError, ValueError):  # the batch will report that, and any earlier row
            return trace(self._function, self._rows, 0)

    def _shared_generators(self) -> tuple[Any, Any]:
        """The states of `random` and `np.random`, which other threads may be drawing from too."""
        may_draw = "random" in self._guards.reach.names and "numpy.random" in sys.modules
        return random.getstate(), state_of(np.random) if may_draw else None

    def _refuse_stale_values(self, parameters: Sequence[Value]) -> None:
        computed = [node for node in self.outside if node.op]
        wanted, seen = set(parameters), set[Value]()
        for node in computed:
            if node.op and not wanted.isdisjoint(with_leaves(order([node], seen))):
                raise self._refusal(refusals.STALE.format(operation=node.op.name))

    def _compare_with_plain_numbers(self, rows: Rows, which: list[int]) -> None:
        steps = self._trace.steps
        for row in which:
            known = _peek_at_masks(self._trace)
            plain = self._on_plain_numbers(rows, row)
            if plain is None:
                continue  # it needs Values, as x.relu() does, or the batch will report this row
            try:
                traced, largest = _replay(self._trace, steps, rows.arrays, row, known)
            except (ArithmeticError, ValueError):
                continue
            if len(plain) != len(traced) or any(
                abs(a - b) > 1e-9 * largest for a, b in zip(plain, traced)
            ):
                both = [", ".join(abridged(x, lambda n: number(n, 10))) for x in (plain, traced)]
                raise self._refusal(refusals.DIFFERS.format(*both, row=rows.numbers[row]))

    def _on_plain_numbers(self, rows: Rows, row: int) -> list[float] | None:
        try:
            with np.errstate(all="ignore"):
                outputs: list[float] = values(flat(self._function(*rows.row(row)))).tolist()
        except Exception:  # then there is no plain result to compare with
            return None
        return outputs


def telling_rows(rows: Rows) -> list[int]:
    """A few rows that are likely to differ: the extremes of the targets, and a middle one."""
    targets = rows.arrays[min(1, len(rows.arrays) - 1)][:100_000]
    width = targets.shape[1]
    if not width:
        return [0]
    low, high = int(targets.argmin()) // width, int(targets.argmax()) // width
    between = np.flatnonzero(
        (targets[:, 0] != targets[low, 0]) & (targets[:, 0] != targets[high, 0])
    )
    middle = int(between[-1]) if len(between) else rows.count - 1
    return sorted({low, high, middle})


def _peek_at_masks(trace: Trace) -> dict[Any, float]:
    """The masks that dropout will draw next, by the leaves that stand for them."""
    known: dict[Any, float] = {}
    for stream, uses in trace.noise.items():
        known |= zip(uses, masks(stream.take(len(uses)), np.array(list(uses.values()))).tolist())
        stream.put_back(len(uses))
    return known


def _replay(
    trace: Trace, steps: list[Value], arrays: list[Any], row: int, known: dict[Any, float]
) -> tuple[list[float], float]:
    """The graph's outputs for another row, and the largest number on the way."""
    for leaves, array in zip(trace.data, arrays):
        known |= zip(leaves, map(float, array[row].tolist()))
    tables = {}
    for step in steps:
        numbers = tuple(map(known.get, step.inputs, step.numbers))
        if step.op is WHOLE_TABLE:
            tables[step] = numbers
        elif step.op is PICKED:
            known[step] = entry_of(tables[step.inputs[1]], numbers)
        elif step.op:
            known[step], _ = step.op.evaluate(numbers)
    outputs = [known.get(output, output.data) for output in trace.outputs]
    return outputs, max(filter(math.isfinite, map(abs, [*known.values(), *outputs])), default=0)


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
