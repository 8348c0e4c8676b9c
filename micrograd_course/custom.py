"""define_op: add an operation of your own to the table."""

import inspect
import math
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .elementary import Number
from .engine import Operand, Value, apply
from .infinite import with_origin
from .interop import REAL, real
from .operation import Domain, Op

TRIAL_NUMBERS = (-40.0, -2.5, -1.0, -0.3, 0.0, 0.01, 0.6, 1.0, 1.7, 7.0, 40.0)
DEFINED: weakref.WeakKeyDictionary[Op, int | None] = weakref.WeakKeyDictionary()  # and its inputs


@dataclass(frozen=True)
class Defined:
    """What define_op returns: call it on Values."""

    op: Op

    def __call__(self, *inputs: Operand) -> Value:
        return apply(self.op, *inputs)

    @property
    def __name__(self) -> str:
        return self.op.name


def define_op(
    name: str, forward: Callable[..., Number], slopes: Callable[..., Number], *, needs: str = ""
) -> Defined:
    """A new operation, which every picture, explanation and training run then understands.

    `forward(*inputs)` gives the result. `slopes(*inputs, result)` gives the local derivative, or a
    tuple of them for several inputs; it may leave out the last argument. `needs` describes the
    domain, for the error message.

    Write both with operators and NumPy's functions (np.exp, not math.exp). Other code works too,
    but vectorize then runs it one number at a time, and grad cannot differentiate it twice.

    >>> softplus = define_op(
    ...     "softplus", lambda x: np.logaddexp(0, x), lambda x, y: 1 / (1 + np.exp(-x))
    ... )
    >>> x = Value(0.0)
    >>> softplus(x).backward()
    >>> x.grad
    0.5
    """
    if not (isinstance(name, str) and name and callable(forward) and callable(slopes)):
        raise TypeError(
            "define_op takes a name and two functions, as in "
            'define_op("cube", lambda x: x**3, lambda x, y: 3 * x**2).'
        )
    slope_arguments = _count_arguments(slopes)

    def checked_forward(*inputs: Number) -> Number:
        with np.errstate(all="ignore"):
            y = forward(*inputs)
        if not all(isinstance(x, float) for x in inputs):
            return y
        y = _as_float(y)
        if not math.isfinite(y) and all(map(math.isfinite, inputs)):
            raise ValueError  # Op.evaluate writes the message
        return y

    def checked_slopes(*inputs_and_y: Number) -> Sequence[Number]:
        inputs = inputs_and_y[:-1]
        with np.errstate(all="ignore"):
            found = slopes(*(inputs if slope_arguments == len(inputs) else inputs_and_y))
        found = tuple(found) if isinstance(found, tuple | list) else (found,)
        if len(found) != len(inputs):
            raise TypeError(
                f"The slopes of {name} must be one local derivative for each of its "
                f"{len(inputs)} inputs, but there are {len(found)}."
            )
        on_floats = all(isinstance(x, float) for x in inputs_and_y)
        found = tuple(_as_float(s) if on_floats or isinstance(s, REAL) else s for s in found)
        if on_floats and not all(map(math.isfinite, found)):
            return with_origin(found, name, inputs)
        return found

    op = Op(name, checked_forward, checked_slopes, Domain(needs) if needs else None, built_in=False)
    DEFINED[op] = _count_arguments(forward)
    return Defined(op)


def trial_inputs(count: int) -> list[list[float]]:
    """Rows of so many inputs each, on which to tell two rules apart."""
    size = len(TRIAL_NUMBERS)
    return [[TRIAL_NUMBERS[(row + 3 * i) % size] for i in range(count)] for row in range(size)]


def behaviour(op: Op) -> list[float]:
    """A defined operation's results and slopes on the trial numbers; NaN where it has none."""
    found: list[float] = []
    for count in (1, 2, 3) if DEFINED[op] is None else (DEFINED[op] or 1,):
        for numbers in trial_inputs(count):
            try:
                y, slopes = op.evaluate(numbers)
            except Exception:  # these numbers are ours, and the rule need not expect them
                y, slopes = math.nan, [math.nan] * count
            found += [y, *map(float, slopes)]
    return found


def _count_arguments(rule: Callable[..., Number]) -> int | None:
    """How many arguments a rule must be given; None if it takes any number."""
    if isinstance(rule, np.ufunc):
        return rule.nin
    try:
        parameters = inspect.signature(rule).parameters.values()
    except ValueError:  # a built-in such as math.log does not say
        return None
    if any(p.kind is p.VAR_POSITIONAL for p in parameters):
        return None
    return sum(p.default is p.empty and p.kind is not p.VAR_KEYWORD for p in parameters)


def _as_float(result: Number) -> float:
    if isinstance(result, complex):
        raise ValueError
    if isinstance(result, Value):
        raise TypeError(
            "A rule of define_op returned a Value, whose gradient would be lost. "
            "Pass that Value to the operation as another input."
        )
    return real(result[()] if isinstance(result, np.ndarray) else result)
