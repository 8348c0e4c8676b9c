"""A NumPy array as a formula."""

from collections.abc import Callable

from ..nested import Array
from ..text.formulas import Formula, Matrix, Number, Omitted
from ..text.notation import FIRST_TERMS, LAST_TERMS, MOST_TERMS


def shown(
    array: Array, entry: Callable[[float], Formula] = Number, in_full: bool = False
) -> Formula:
    """A number, a column or a matrix. The middle of a large one is left out, unless `in_full`."""
    if array.size == 1:
        return entry(array.item())
    table = array.reshape(len(array), -1)
    rows, columns = ([*range(count)] if in_full else _places(count) for count in table.shape)

    def cell(i: int | None, j: int | None) -> Formula:
        return Omitted() if i is None or j is None else entry(table.item(i, j))

    return Matrix(tuple(tuple(cell(i, j) for j in columns) for i in rows))


def _places(count: int) -> list[int | None]:
    if count <= MOST_TERMS:
        return [*range(count)]
    return [*range(FIRST_TERMS), None, *range(count - LAST_TERMS, count)]
