"""The slow, exact way: for numbers that are not finite, and for rules that cannot take arrays."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import ops
from ..nested import Array
from ..ops import Op
from .plan import Buffers, Elementwise, Step, rows_of
from .table import in_row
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
                inputs = [values[x.per_row][x.index, row * x.per_row] for x in step.nodes[k].inputs]
                try:
                    step.op.evaluate([float(number) for number in inputs])
                except (ArithmeticError, ValueError) as error:
                    if not step.nodes[0].per_row:
                        raise
                    errors.append((row, error))
                    break
    if errors:
        row, earliest = min(errors, key=lambda found: found[0])
        raise in_row(earliest, int(row_numbers[row])) from None


def runs_on_arrays(op: Op, inputs: Sequence[Block | float]) -> bool:
    """Try a user's rules on stand-ins. Those that use `if` or `math` fail there."""
    if op.built_in:
        return True
    tape = Tape()
    xs = [Block(tape, (1, 1), varies=True) if isinstance(x, Block) else x for x in inputs]
    y = Block(tape, (1, 1), varies=True)
    try:
        results = [op.forward(*xs), *op.slopes(*xs, y)]
    except Exception:  # whatever the cause, the rules did run on floats while they were traced
        return False
    return all(isinstance(result, Block | float | int) for result in results)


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
