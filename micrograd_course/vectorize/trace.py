"""Run the user's function on one row, and refuse it if another row could take another path."""

import os
import pickle
import random
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine import Value
from ..nested import as_list
from ..notation import indexed
from ..watch import watcher as on_look
from .table import Table, in_row

_NOT_THE_USERS = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(np.__file__) + os.sep,
)


class TraceError(TypeError):
    """The function does something that one recorded row cannot stand for."""


@dataclass
class Trace:
    data: list[list[Value]]  # the leaves that stood for one row of each array
    outputs: list[Value]


def trace(function: Callable[..., Any], parameters: Sequence[Value], table: Table) -> Trace:
    data, arguments = [], []
    for k, (array, shape) in enumerate(zip(table.arrays, table.shapes)):
        letter = "xy"[k] if k < 2 else f"d{k + 1}"
        row = [Value(x, label=indexed(letter, [i])) for i, x in enumerate(array[0].tolist(), 1)]
        for leaf in row:
            leaf.role = "input"
        data.append(row)
        arguments.append(np.array(row, dtype=object).reshape(shape).tolist())

    looks: list[TraceError] = []

    def refuse(*_: object) -> None:
        looks.append(TraceError(_looked_at_a_number()))
        raise looks[-1]

    gradients, randomness = [p.grad for p in parameters], _random_state()
    token = on_look.set(refuse)
    try:
        result = function(*arguments)
    except (ArithmeticError, ValueError) as error:
        raise looks[0] if looks else in_row(error, 0) from None
    except TypeError as error:
        if looks or "Value" not in str(error):
            raise
        where = _users_line(traceback.extract_tb(error.__traceback__))
        message = f"{where}\nneeds a plain number, but here even the data are Values: {error}"
        if "ind" in str(error):  # an index, or indices
            message += "\nTo pick by number, use dot(choices, losses.one_hot(x, len(choices)))."
        raise TraceError(message) from error
    finally:
        on_look.reset(token)
        for p, gradient in zip(parameters, gradients):
            p.grad = gradient
    if looks:  # the function caught the error and went on
        raise looks[0]
    if any(before != now for before, now in zip(randomness, _random_state())):
        raise TraceError(
            "The function draws random numbers, which would be drawn once and used for every row. "
            "Build the model outside it, and pass any noise as one more array of data."
        )
    outputs = np.array(as_list(result), dtype=object).ravel().tolist()
    if not outputs or not all(isinstance(output, Value) for output in outputs):
        raise TypeError(f"The function must return what it computed from Values, not {result!r}.")
    return Trace(data, outputs)


def _looked_at_a_number() -> str:
    return (
        f"{_users_line(traceback.extract_stack())}\n"
        "looks at a Value's number (by if, a comparison, max, min or .data). The function runs "
        "for one row only, so what it saw would be frozen for all rows. Use maximum(a, b), "
        "minimum(a, b), .relu() or .step(): `a if x >= 0 else b` is b + (a - b) * x.step()."
    )


def _users_line(stack: traceback.StackSummary) -> str:
    own = [frame for frame in stack if not frame.filename.startswith(_NOT_THE_USERS)]
    frame = (own or stack)[-1]
    return f"{frame.filename}, line {frame.lineno}" + (f": {frame.line}" if frame.line else "")


def _random_state() -> list[object]:
    state: list[object] = [random.getstate()]
    if "numpy.random" in sys.modules:  # importing it only to look would be slow
        state.append(pickle.dumps(np.random.get_state(legacy=False)))
    return state
