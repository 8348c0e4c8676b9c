"""pick: look an entry up in a table by a number that may be data, as an embedding does."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NoReturn

import numpy as np

from .engine import Value, apply, new_node, operands
from .interop import real
from .operation import Op, checked_index
from .watch import watcher


def pick(table: Any, index: Any) -> Any:
    """table[index]: one Value, or a row of them. Unlike [], it also works in traced code.

    The index is a whole number from 0, as an int, a float or a Value. It takes no gradient.

    >>> pick([[Value(1), Value(2)], [Value(3), Value(4)]], Value(1))
    [Value(data=3.0, grad=0.0), Value(data=4.0, grad=0.0)]
    """
    if isinstance(table, Mapping | str) or not hasattr(table, "__getitem__"):
        raise TypeError(f"pick needs a list or an array to pick from, not {type(table).__name__}.")
    if hasattr(table, "to_numpy"):  # by position, and not by pandas's labels
        table = table.to_numpy()
    if isinstance(index, Value) and watcher.get():
        return _recorded(table, index)
    number = index.data if isinstance(index, Value) else real(index)
    position, _ = INDEX.evaluate((number, float(len(table))))
    return table[int(position)]


def _recorded(table: Any, index: Value) -> Any:
    """Nodes that stand for any row of the table. They share one node that holds all its cells."""
    position = apply(INDEX, index, len(table))
    shape, cells = _cells(table)
    tracer = watcher.get()
    assert tracer
    if cells not in tracer.tables:
        inputs, numbers = operands(cells)
        tracer.tables[cells] = new_node(0.0, WHOLE_TABLE, inputs, numbers, (0.0,) * len(inputs))
    whole, width = tracer.tables[cells], len(cells) // len(table)
    row = []
    for column in range(width):
        inputs, numbers = operands((position, whole, float(column), float(width)))
        number = entry_of(whole.numbers, numbers)
        row.append(new_node(number, PICKED, inputs, numbers, (0.0,) * 4))
    picked = np.array(row, dtype=object).reshape(shape)
    return picked if shape and isinstance(table[0], np.ndarray) else picked.tolist()


def _cells(table: Any) -> tuple[tuple[int, ...], tuple[Any, ...]]:
    """The shape of one row, and all the table's cells, row by row."""
    shape: list[int] = []
    cells = tuple(table)
    while isinstance(cells[0], list | tuple | np.ndarray):
        shape.append(len(cells[0]))
        if not shape[-1] or set(map(len, cells)) != {shape[-1]}:
            raise ValueError("In traced code, pick needs a table whose rows have one length.")
        cells = tuple(chain.from_iterable(cells))
    return tuple(shape), cells


def entry_of(cells: Any, numbers: tuple[float, ...]) -> Any:
    """What a PICKED node with these numbers finds among the table's cells."""
    position, _, column, width = numbers
    return cells[int(position * width + column)]


def _no_formula(*_: object) -> NoReturn:
    raise TypeError(
        "In traced code, grad cannot go through pick. For a small table, write "
        "dot(table, losses.one_hot(index, len(table)))."
    )


INDEX = checked_index("pick", "the table's length", "index {} in a table of {}")
# Only traced code has these two. Its plan turns them into a gather, and a scatter going back.
WHOLE_TABLE = Op("table", _no_formula, _no_formula)  # its inputs are all the cells
PICKED = Op("picked", _no_formula, _no_formula)  # inputs: INDEX, WHOLE_TABLE, column, width
