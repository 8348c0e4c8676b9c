"""Table: the arrays of a data set, checked. Arrays of numbers are used as they are, not copied."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import REAL
from ..text.notation import abridged, counted, printable

CHECKED_AT_ONCE = 1 << 18  # numbers
Columns = list[Hashable] | None  # a data frame's names for them


class Table:
    """X and any further arrays, such as targets, with the same number of rows."""

    def __init__(self, named: Mapping[str, Any], columns: Sequence[Columns] = ()) -> None:
        """`columns` are an earlier table's. A data frame's own are put in that order."""
        if not named:
            raise TypeError("Give the data to run on, as in batch_loss(X, Y).")
        arrays = {}
        self.columns: list[Columns] = []
        self.given_as_array: list[bool] = []  # as against lists
        for k, (name, data) in enumerate(named.items()):
            known = columns[k] if k < len(columns) else None
            if hasattr(data, "columns"):
                data = _in_order(data, known, name) if known else data
                is_lone_target = k > 0 and len(data.columns) == 1
                known = None if is_lone_target else list(data.columns)
            arrays[name] = numbers_in(data, name)
            self.columns.append(known)
            self.given_as_array.append(_has_arrays_as_rows(data))
        (first, X), *others = arrays.items()
        for name, array in others:
            if len(array) != len(X):
                raise ValueError(
                    f"{first} has {counted(len(X), 'row')} but {name} has {len(array):,}."
                )
        # A lone target is a bare number, whether it came as (n,) or as (n, 1).
        self.shapes = (X.shape[1:], *(() if a.size == len(a) else a.shape[1:] for _, a in others))
        self.arrays = [array.reshape(len(X), -1) for array in arrays.values()]
        self.rows = len(X)

    def row(self, index: int) -> list[Any]:
        """One row of each array, as a plain loop would get it, though never in under 64 bits."""
        rows = []
        for array, shape, as_array in zip(self.arrays, self.shapes, self.given_as_array):
            cells = array[index].astype(float if array.dtype.kind == "f" else int).reshape(shape)
            rows.append(cells[()] if as_array else cells.tolist())
        return rows


def _has_arrays_as_rows(data: Any) -> bool:
    if type(data) is np.ndarray and not data.dtype.hasobject:
        return True
    return hasattr(data, "columns") or isinstance(next(iter(data)), np.ndarray | np.generic)


def _in_order(frame: Any, known: list[Hashable], name: str) -> Any:
    found = list(frame.columns)
    if found == known:
        return frame
    if any(found.count(column) != 1 or known.count(column) != 1 for column in known):
        raise ValueError(
            f"{name} has the columns {abridged(found)}, but the earlier data had "
            f"{abridged(known)}. Rename them, or pass .to_numpy() to go by position."
        )
    return frame[known]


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
    if array.dtype.kind == "f":
        _check_finite(array, name)
    return array


def _check_finite(array: NDArray[Any], name: str) -> None:
    step = max(1, CHECKED_AT_ONCE * len(array) // array.size)
    for start in range(0, len(array), step):
        finite = np.isfinite(array[start : start + step])
        if np.count_nonzero(finite) < finite.size:
            row, *column = np.argwhere(~finite)[0]
            found = array[(start + row, *column)]
            found = "NaN" if np.isnan(found) else found
            raise ValueError(
                f"{name} holds {found} in row {start + row}. Fill it in or drop the row."
            )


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
