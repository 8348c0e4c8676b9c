"""Read the numbers out of Values that stand in lists or arrays, and check what users give."""

from collections.abc import Callable, Set
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .engine import Value, real

Array: TypeAlias = NDArray[np.float64]


def values(nested: Any) -> Array:
    """The .data of each Value, as a float array of the same shape. Plain numbers pass through.

    >>> values([[Value(1), Value(2)], [Value(3), 4]]).tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    return _read(nested, lambda x: x.data if isinstance(x, Value) else real(x))


def grads(nested: Any) -> Array:
    """The .grad of each Value, as a float array of the same shape."""
    return _read(nested, _grad)


def _grad(x: object) -> float:
    if not isinstance(x, Value):
        raise TypeError(f"grads() needs Values but got {type(x).__name__}, which has no gradient.")
    return x.grad


def _read(nested: Any, number_of: Callable[[Any], float]) -> Array:
    cells = np.array(nested, dtype=object)
    if any(isinstance(cell, list | tuple | np.ndarray) for cell in cells.flat):
        raise ValueError("These rows differ in length, so they do not make an array.")
    return np.array([number_of(cell) for cell in cells.flat], dtype=float).reshape(cells.shape)


def as_list(x: Any) -> list[Any]:
    """A vector as a list. A lone number or Value counts as a vector of one."""
    if isinstance(x, Set) or (hasattr(x, "keys") and getattr(x, "ndim", None) != 1):
        raise TypeError(f"Expected a list of numbers or Values, not a {type(x).__name__}.")
    return list(x) if np.iterable(x) and not isinstance(x, str) else [x]


def leaves(parameters: Any, needed_by: str) -> list[Value]:
    """The given parameters, each once, after checking that each is a leaf."""
    if hasattr(parameters, "parameters"):
        raise TypeError(f"{needed_by} needs a list of Values: pass model.parameters().")
    found = as_list(parameters)
    for i, p in enumerate(found):
        if not isinstance(p, Value):
            raise TypeError(f"{needed_by} needs Values, but parameter {i} is {type(p).__name__}.")
        if p.op:
            raise ValueError(
                f"Parameter {i} was computed by {p.op.name}, so it cannot be trained. "
                "Do the arithmetic on the plain number, as in Value(0.1 * number), or give "
                f"{needed_by} the leaves that it was computed from."
            )
    return list(dict.fromkeys(found))


def whole_number(number: Any, what: str, least: int = 1) -> int:
    if not isinstance(number, int | np.integer) or number < least:
        raise ValueError(f"{what} must be a whole number of {least} or more, not {number!r}.")
    return int(number)


def checked_array(given: Any, name: str, shape: tuple[int, ...] | None = None) -> Array:
    """Finite real numbers as a float array, or an error that says what is wrong with `name`."""
    try:
        array = values(given)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} is not an array of numbers. {error}") from None
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} should have shape {shape} but has shape {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds a NaN or an infinity.")
    return array
