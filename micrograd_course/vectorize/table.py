"""Table: the arrays of a data set, checked. Arrays of numbers are used as they are, not copied."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import REAL
from ..notation import counted, printable

CHECKED_AT_ONCE = 1 << 18  # numbers


class Table:
    """X and any further arrays, such as targets, with the same number of rows."""

    def __init__(self, named: Mapping[str, Any]) -> None:
        if not named:
            raise TypeError("Give the data to run on, as in batch_loss(X, Y).")
        arrays = {name: numbers_in(data, name) for name, data in named.items()}
        (first, X), *others = arrays.items()
        for name, array in others:
            if len(array) != len(X):
                raise ValueError(
                    f"{first} has {counted(len(X), 'row')} but {name} has {len(array):,}."
                )
        # A lone target is a bare number, whether it came as (n,) or as (n, 1).
        self.shapes = (X.shape[1:], *(() if a[0].size == 1 else a.shape[1:] for _, a in others))
        self.arrays = [array.reshape(len(X), -1) for array in arrays.values()]
        self.rows = len(X)


def numbers_in(data: Any, name: str) -> NDArray[Any]:
    """A list, array or data frame as an array of finite numbers, or an error that names the row."""
    if hasattr(data, "filled"):  # a masked array, whose mask np.asarray would drop
        data = data.astype(float).filled(math.nan)
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError(_ragged(data, name)) from None
    if array.ndim == 0:
        raise TypeError(f"{name} should be a list or array of rows, not {type(data).__name__}.")
    if array.size == 0:
        raise ValueError(f"{name} is empty.")
    if array.dtype.kind not in "biuf":
        array = _from_objects(np.asarray(data, dtype=object), name)
    step = max(1, CHECKED_AT_ONCE // array[0].size)
    for start in range(0, len(array), step):
        finite = np.isfinite(array[start : start + step])
        if not finite.all():
            row, *column = np.argwhere(~finite)[0]
            found = array[(start + row, *column)]
            found = "NaN" if np.isnan(found) else found
            raise ValueError(
                f"{name} holds {found} in row {start + row}. Fill it in or drop the row."
            )
    return array


def _ragged(data: Any, name: str) -> str:
    shapes = [np.array(row, dtype=object).shape for row in data]
    for row, shape in enumerate(shapes):
        if shape != shapes[0]:
            return f"{name} is ragged: row {row} has shape {shape} but row 0 has {shapes[0]}."
    return f"{name} is ragged: the parts of its rows differ in length."


def _from_objects(cells: NDArray[Any], name: str) -> NDArray[Any]:
    for index, cell in enumerate(cells.flat):
        if not isinstance(cell, REAL):
            if cells.ndim == 1 and isinstance(cell, list | tuple | np.ndarray):
                return numbers_in(cells.tolist(), name)
            row = index // (cells.size // len(cells))
            raise TypeError(
                f"{name} should hold numbers, but row {row} has {printable(repr(cell))}."
            )
    return cells.astype(float)


def in_row(error: Exception, row: int) -> Exception:
    """The same error, with the row of the data that caused it."""
    error.args = (f"{error} (In row {row}, counting from 0.)",)
    return error
