"""A NumPy array as a formula."""

from collections.abc import Callable, Sequence

from ..nested import Array
from ..text.formulas import Formula, Matrix, Number, Omitted
from ..text.notation import without_middle


def shown(
    array: Array, entry: Callable[[float], Formula] = Number, in_full: bool = False
) -> Formula:
    """A number, a column or a matrix. The middle of a large one is left out, unless `in_full`."""
    if array.size == 1:
        return entry(array.item())
    table = array.reshape(len(array), -1)

    def places(count: int) -> Sequence[int | None]:
        """The rows or the columns to show, with None for those left out."""
        if in_full:
            return range(count)
        return without_middle(range(count), show=lambda i: i, gap=lambda left_out: None)

    def cell(i: int | None, j: int | None) -> Formula:
        return Omitted() if i is None or j is None else entry(table.item(i, j))

    rows, columns = map(places, table.shape)
    return Matrix(tuple(tuple(cell(i, j) for j in columns) for i in rows))
