"""The slow, exact way: for numbers that are not finite, and for rules that cannot take arrays."""

import itertools
import math
from collections.abc import Sequence
from types import FunctionType
from typing import Any

import numpy as np

from .. import ops
from ..custom import TRIAL_NUMBERS
from ..infinite import InfiniteSlope
from ..nested import Array
from ..ops import Op
from .plan import Buffers, Elementwise, Step, rows_of
from .reach import Reach, instructions_of
from .rows import in_row
from .sums import Node
from .tape import Block, Tape

_NEVER_FAIL = (ops.ADD, ops.SUBTRACT, ops.MULTIPLY, ops.NEGATE, ops.DOT, ops.RELU)


def passed(upstream: Array, slope: Array, out: Array) -> None:
    """upstream × slope, where a slope of 0 passes 0 even if upstream is infinite."""
    out[...] = np.where(slope == 0, 0.0, upstream * slope)


def times_slopes(upstream: Array, slopes: Array, out: Array) -> None:
    """upstream @ slopes, by the same rule."""
    out[...] = upstream @ slopes
    products = np.empty(slopes.shape)
    for i in np.flatnonzero(~np.isfinite(upstream).all(axis=1)):
        passed(upstream[i, :, None], slopes, products)
        out[i] = products.sum(axis=0)


def slopes_times(slopes: Array, upstream: Array, out: Array) -> None:
    times_slopes(upstream.T, slopes.T, out.T)


def raise_first_error(steps: Sequence[Step], values: Buffers, row_numbers: Any) -> None:
    """Give each result that is not finite to the scalar rule, which knows if it is an error."""
    errors = []
    for step in steps:
        if isinstance(step, Elementwise) and step.op not in _NEVER_FAIL:
            results = rows_of(step.nodes, values)
            for row, k in np.argwhere(~np.isfinite(results.T)).tolist():
                try:
                    step.op.evaluate(_inputs(step.nodes[k], values, row))
                except (ArithmeticError, ValueError) as error:
                    if not step.nodes[0].per_row:
                        raise
                    errors.append((row, error))
                    break
    if errors:
        row, earliest = min(errors, key=lambda found: found[0])
        raise in_row(earliest, int(row_numbers[row])) from None


def first_infinite_slope(steps: Sequence[Step], values: Buffers) -> str | None:
    """The first operation, with its numbers, whose slope toward a parameter is not finite."""
    for step in steps:
        if isinstance(step, Elementwise) and step.op not in _NEVER_FAIL and step.nodes[0].trains:
            rows = range(values[step.nodes[0].per_row].shape[1])
            for node, row in itertools.product(step.nodes, rows):
                _, slopes = step.op.evaluate(_inputs(node, values, row))
                for x, slope in zip(node.inputs, slopes):
                    if x.trains and isinstance(slope, InfiniteSlope):
                        return slope.origin
    return None


def _inputs(node: Node, values: Buffers, row: int) -> list[float]:
    return [float(values[x.per_row][x.index, row if x.per_row else 0]) for x in node.inputs]


def runs_on_arrays(op: Op, inputs: Sequence[Block | float]) -> bool:
    """Whether a user's rules give on stand-ins what they give on floats.

    Those that use `if` or `math` fail there, and those that catch errors would hide the failure.
    """
    if op.built_in:
        return True
    if any(map(_catches_errors, Reach(op).functions)):
        return False
    tape, trial = Tape(), np.array([TRIAL_NUMBERS])
    columns = [np.roll(trial, 3 * i) if isinstance(x, Block) else x for i, x in enumerate(inputs)]
    xs = [x if isinstance(x, float) else tape.block(x) for x in columns]
    found, expected = np.empty((2, 1 + len(xs), *trial.shape))
    try:
        tape.store(op.forward(*xs), found[0])
        for slope, out in zip(op.slopes(*xs, tape.block(found[0])), found[1:]):
            tape.store(slope, out)
        with np.errstate(all="ignore"):
            for call in itertools.chain(*tape.finish()):
                call()
        one_at_a_time(op, expected[1:], False, *map(np.asarray, columns), expected[0])
    except Exception:  # whatever the cause, the rules did run on floats while they were traced
        return False
    return bool(np.allclose(found[np.isfinite(expected)], expected[np.isfinite(expected)]))


def _catches_errors(function: FunctionType) -> bool:
    steps = instructions_of(function)
    return any(
        step.argval == "suppress"
        or (step.opname == "PUSH_EXC_INFO" and after.opname != "WITH_EXCEPT_START")
        for step, after in itertools.pairwise(steps)
    )


def one_at_a_time(op: Op, slopes: Array, strict: bool, *inputs_and_out: Array) -> None:
    """Fill in the results and the slopes with a plain loop over the scalar rule."""
    *inputs, out = inputs_and_out
    columns = [np.broadcast_to(x, out.shape).ravel().tolist() for x in inputs]
    results = []
    for numbers in zip(*columns):
        try:
            y, local = op.evaluate(numbers)
        except (ArithmeticError, ValueError):
            if strict:
                raise FloatingPointError from None
            y, local = math.nan, [math.nan] * len(numbers)
        results.append((y, *local))
    table = np.array(results).T.reshape(-1, *out.shape)
    out[...], slopes[...] = table[0], table[1:]
