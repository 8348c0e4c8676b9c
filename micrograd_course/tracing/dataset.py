"""Dataset: the user's rows, sorted into groups of one shape, since each shape has its own trace."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import check_same_count
from .rows import Columns, Rows

Numbers = NDArray[np.intp]  # of rows


class Dataset:
    """Most have one group. Words of different lengths have one for each length."""

    def __init__(self, named: Mapping[str, Any], columns: Sequence[Columns] = ()) -> None:
        for name, data in named.items():
            if data is None:
                raise TypeError(f"{name} should be a list or array of rows, not None.")
        lengths = {name: found for name, data in named.items() if (found := _lengths(data))}
        if lengths:
            self.groups = _grouped(Rows.in_order(named, columns), lengths)
        else:
            self.groups = [Rows(named, columns)]
        self.count = sum([rows.count for rows in self.groups])
        self.columns = self.groups[0].columns

    @cached_property
    def homes(self) -> tuple[Numbers, Numbers]:
        """For each row, its group and its place there."""
        group, place = np.empty((2, self.count), np.intp)
        for k, rows in enumerate(self.groups):
            group[rows.numbers], place[rows.numbers] = k, np.arange(rows.count)
        return group, place

    def divided(self, which: Numbers | None) -> Iterator[tuple[int, Any, Any]]:
        """For each group that these rows touch: its number, and its rows' places there and here."""
        if which is None:
            for k, rows in enumerate(self.groups):
                yield k, range(rows.count), rows.numbers
        elif len(self.groups) == 1:
            yield 0, which, range(len(which))
        else:
            group, place = (each[which] for each in self.homes)
            for k in sorted(set(group.tolist())):
                (among,) = (group == k).nonzero()
                yield k, place[among], among


def _lengths(data: Any) -> list[int] | None:
    """Each row's length, if they are not all the same."""
    is_plain_array = type(data) is np.ndarray and not data.dtype.hasobject
    if is_plain_array or hasattr(data, "columns") or not hasattr(data, "__len__"):
        return None
    try:
        lengths = [len(row) for row in data if not isinstance(row, str)]
    except TypeError:  # the rows are bare numbers, or else Rows will say what is wrong
        return None
    return lengths if len(set(lengths)) > 1 and len(lengths) == len(data) else None


def _grouped(named: Mapping[str, Any], lengths: Mapping[str, list[int]]) -> list[Rows]:
    check_same_count({name: len(data) for name, data in named.items()})
    members: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for number, key in enumerate(zip(*lengths.values())):
        members[key].append(number)
    arrays = {name: list(data) if name in lengths else data for name, data in named.items()}
    return [
        Rows({name: _take(data, numbers) for name, data in arrays.items()}, (), numbers, lengths)
        for numbers in members.values()
    ]


def _take(data: Any, numbers: list[int]) -> Any:
    if isinstance(data, list | tuple | range):
        return [data[number] for number in numbers]
    return data.take(numbers, axis=0) if hasattr(data, "take") else [list(data)[n] for n in numbers]
