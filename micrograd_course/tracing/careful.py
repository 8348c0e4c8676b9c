"""After a careful pass: hand what is not finite to the scalar rules, which know what it means."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .. import ops
from ..infinite import InfiniteSlope
from ..nested import Array
from .passes import SHARED_VALUES, VALUES, values_of
from .plan import Entrywise, Plan
from .rows import in_row
from .sums import Node

_NEVER_FAIL = (ops.ADD, ops.SUBTRACT, ops.MULTIPLY, ops.NEGATE, ops.DOT, ops.SUM, ops.RELU)


def raise_first_error(
    plan: Plan, values: Sequence[Array], row_number: Callable[[int], int]
) -> None:
    """Raise the error that the plain loop would have met first, if any."""
    errors = []
    for step in _steps_that_may_fail(plan):
        buffer, start, lines = values_of(step.nodes)
        results = values[buffer][start : start + lines]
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
        raise in_row(earliest, int(row_number(row))) from None


def first_infinite_slope(plan: Plan, values: Sequence[Array]) -> str | None:
    """The first operation, with its numbers, whose slope toward a parameter is not finite."""
    for step in _steps_that_may_fail(plan):
        rows = range(values[values_of(step.nodes).buffer].shape[1])
        for node, row in itertools.product(step.nodes, rows) if step.nodes[0].trains else []:
            _, slopes = step.op.evaluate(_inputs(node, values, row))
            for x, slope in zip(node.inputs, slopes):
                if x.trains and isinstance(slope, InfiniteSlope):
                    return slope.origin
    return None


def _steps_that_may_fail(plan: Plan) -> Iterator[Entrywise]:
    return (s for s in plan.steps if isinstance(s, Entrywise) and s.op not in _NEVER_FAIL)


def _inputs(node: Node, values: Sequence[Array], row: int) -> list[float]:
    return [
        float(values[VALUES][x.index, row] if x.per_row else values[SHARED_VALUES][x.index, 0])
        for x in node.inputs
    ]
