"""Rows: the arrays of a data set, checked. Arrays of numbers are used as they are, not copied."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from ..checks import numbers_in
from ..text.notation import abridged, counted

Columns = list[Hashable] | None  # a data frame's names for them


class Rows:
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
        self.count = len(X)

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


def in_row(error: Exception, row: int) -> Exception:
    """The same error, with the row of the data that caused it."""
    error.args = (f"{error} (In row {row}, counting from 0.)",)
    return error
