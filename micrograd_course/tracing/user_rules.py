"""Decide whether a rule of the user's own can run on stand-ins, or needs a loop over floats."""

from collections.abc import Sequence
from itertools import pairwise
from types import FunctionType

import numpy as np

from ..custom import trial_inputs
from ..ops import Op
from .instructions import Buffer, Span
from .numpy_runner import Calls, one_at_a_time
from .reach import Reach, instructions_of
from .tape import StandIn, Tape


def runs_on_arrays(op: Op, inputs: Sequence[object]) -> bool:
    """Whether the rules give on stand-ins what they give on floats. An input may be a constant.

    Those that use `if` or `math` fail there, and those that catch errors would hide the failure.
    """
    if op.built_in:
        return True
    if any(map(_catches_errors, Reach(op).functions)):
        return False
    trial = np.array(trial_inputs(len(inputs))).T.copy()
    count, rows = trial.shape
    found, expected = np.empty((2, 1 + count, rows))
    tape = Tape([Buffer(count, True), Buffer(1 + count, True)])
    xs = [x if isinstance(x, float) else StandIn(tape, Span(0, i, 1)) for i, x in enumerate(inputs)]
    for i, x in enumerate(inputs):
        if isinstance(x, float):
            trial[i] = x
    try:
        tape.store(op.forward(*xs), Span(1, 0, 1), varies=True)
        for i, slope in enumerate(op.slopes(*xs, StandIn(tape, Span(1, 0, 1))), 1):
            tape.store(slope, Span(1, i, 1), varies=True)
        with np.errstate(all="ignore"):
            for call in Calls(tape.finish(), [trial, found], rows).each_step:
                call()
        one_at_a_time(op, list(trial), expected, strict=False)
    except Exception:  # whatever the cause, the rules did run on floats while they were traced
        return False
    return bool(np.allclose(found[np.isfinite(expected)], expected[np.isfinite(expected)]))


def _catches_errors(function: FunctionType) -> bool:
    return any(
        step.argval == "suppress"
        or (step.opname == "PUSH_EXC_INFO" and after.opname != "WITH_EXCEPT_START")
        for step, after in pairwise(instructions_of(function))
    )
