"""Read the numbers out of Values that stand in lists or arrays."""

import struct
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .engine import Value
from .interop import real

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


def as_values(row: Any) -> Any:
    """A number, a list or an array of numbers, with a new Value in the place of each."""
    cells = np.array([Value(x) for x in np.ravel(row)], dtype=object).reshape(np.shape(row))
    return cells[()] if isinstance(row, np.ndarray) else cells.tolist()


def as_array(numbers: Sequence[float]) -> Array:
    """np.array(numbers), in a third of the time."""
    return np.frombuffer(bytearray(struct.pack(f"{len(numbers)}d", *numbers)))


def _grad(x: object) -> float:
    if not isinstance(x, Value):
        raise TypeError(f"grads() needs Values but got {type(x).__name__}, which has no gradient.")
    return x.grad


def _read(nested: Any, number_of: Callable[[Any], float]) -> Array:
    cells = np.array(nested, dtype=object)
    if any(isinstance(cell, list | tuple | np.ndarray) for cell in cells.flat):
        raise ValueError("These rows differ in length, so they do not make an array.")
    return np.array([number_of(cell) for cell in cells.flat], dtype=float).reshape(cells.shape)
