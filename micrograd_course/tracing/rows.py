"""Rows: arrays whose rows all have one shape, checked. Arrays of numbers are not copied."""

import copy
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ..checks import CHECKED_AT_ONCE, check_same_count, numbers_in
from ..text.notation import abridged

Columns = list[Hashable] | None  # a data frame's names for them


class Rows:
    """X and any further arrays, such as targets, with the same number of rows."""

    def __init__(
        self,
        named: Mapping[str, Any],
        columns: Sequence[Columns] = (),
        numbers: Sequence[int] | None = None,
        ragged: Collection[str] = (),
    ) -> None:
        """`columns` are earlier data's. These may be rows `numbers` of arrays that are `ragged`."""
        if not named:
            raise TypeError("Give the data to run on, as in batch_loss(X, Y).")
        self.arrays: list[Any] = []  # each flattened to rows × numbers
        self.shapes: list[tuple[int, ...]] = []  # of a row, as the function gets it
        self._given_shapes: list[tuple[int, ...]] = []
        self.given_as_array: list[bool] = []  # as against lists
        self.columns: list[Columns] = []
        for k, (name, data) in enumerate(self.in_order(named, columns).items()):
            array = numbers_in(data, name, numbers)
            # A lone target is a bare number, whether it came as (n,) or as (n, 1).
            is_lone_target = k > 0 and array.size == len(array) and name not in ragged
            self.arrays.append(array.reshape(len(array), array.size // len(array)))
            self.shapes.append(() if is_lone_target else array.shape[1:])
            self._given_shapes.append(array.shape[1:])
            self.given_as_array.append(_has_arrays_as_rows(data))
            if hasattr(data, "columns") and not is_lone_target:
                self.columns.append(list(data.columns))
            else:
                self.columns.append(columns[k] if k < len(columns) else None)
        self.count = check_same_count(dict(zip(named, map(len, self.arrays))))
        self.numbers: Any = range(self.count) if numbers is None else np.array(numbers)
        # All that a function can tell of a row without looking at its numbers.
        self.form: Hashable = (*self.shapes, *self._given_shapes, *self.given_as_array)
        self._layouts = list(map(_layout, named.values()))

    @staticmethod
    def in_order(named: Mapping[str, Any], columns: Sequence[Columns]) -> Mapping[str, Any]:
        """The same arrays, with each data frame's columns in the order of the earlier data's."""
        if not any(columns):
            return named
        frames = [(n, known) for n, known in zip(named, columns) if hasattr(named[n], "columns")]
        return {**named, **{n: _reordered(named[n], known, n) for n, known in frames if known}}

    def refill(self, arrays: Sequence[Any]) -> bool:
        """Take the next batch of a loop, if it is finite and in arrays just like the last one's."""
        if list(map(_layout, arrays)) != self._layouts or None in self._layouts:
            return False
        flat = [new.reshape(old.shape) for new, old in zip(arrays, self.arrays)]
        for array in flat:
            if array.dtype.kind == "f" and np.count_nonzero(np.isfinite(array)) < array.size:
                return False
        self.arrays = flat
        return True

    def row(self, index: int) -> list[Any]:
        """One row of each array, as a plain loop would get it, though never in under 64 bits."""
        rows = []
        for array, shape, as_array in zip(self.arrays, self.shapes, self.given_as_array):
            cells = array[index].astype(float if array.dtype.kind == "f" else int).reshape(shape)
            rows.append(cells[()] if as_array else cells.tolist())
        return rows

    def other_readings(self) -> Iterator[Self]:
        """For a function that fails on these rows: it may expect lists, or a sequence of one."""
        if any(self.given_as_array):
            yield self._read_as(self.shapes, [False] * len(self.arrays))
        if self.shapes != self._given_shapes:
            yield self._read_as(self._given_shapes, self.given_as_array)

    def first_only(self) -> Self:
        other = copy.copy(self)
        other.arrays, other.count = [array[:1].copy() for array in self.arrays], 1
        return other

    def _read_as(self, shapes: list[tuple[int, ...]], as_array: list[bool]) -> Self:
        other = copy.copy(self)
        other.shapes, other.given_as_array = shapes, as_array
        return other


def _layout(data: Any) -> Hashable:
    is_plain = type(data) is np.ndarray and data.dtype.kind in "biuf"
    return (data.shape, data.dtype) if is_plain and data.size <= CHECKED_AT_ONCE else None


def _has_arrays_as_rows(data: Any) -> bool:
    if type(data) is np.ndarray and not data.dtype.hasobject:
        return True
    return hasattr(data, "columns") or isinstance(next(iter(data)), np.ndarray | np.generic)


def _reordered(frame: Any, known: list[Hashable], name: str) -> Any:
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
    vars(error)["row"] = row
    return error
