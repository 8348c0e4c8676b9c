"""Write a table in which text stays text: a spreadsheet runs none of it as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .cells import LIKE_A_FORMULA

Cell = str | float | None
ENDINGS = (".csv", ".tsv", ".xlsx")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d*)?(e[-+]?\d+)?", re.IGNORECASE)


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise ValueError(f"Cannot tell how to save {path}: end it in {' '.join(ENDINGS)}.")


def encoded(path: Path, rows: Iterable[Sequence[Cell]]) -> bytes:
    """The content of a file, in the format that its ending names."""
    check_ending(path)
    ending = path.suffix.lower()
    if ending == ".xlsx":
        return _as_workbook(rows)
    text = as_csv(rows, "\t" if ending == ".tsv" else ",")
    # Excel needs a byte-order mark to read UTF-8. Scripts trip over it, so ASCII goes without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def as_csv(rows: Iterable[Sequence[Cell]], separator: str = ",") -> str:
    """The rows as text, with an apostrophe before a cell that looks like a formula.

    >>> as_csv([["=1+1", "-3", 2.5, None]]).strip()
    "'=1+1,-3,2.5,"
    """
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(map(_escaped, row) for row in rows)
    return file.getvalue()


def _escaped(cell: Cell) -> Cell:
    if isinstance(cell, str) and LIKE_A_FORMULA.match(cell):
        return cell if _NEGATIVE_NUMBER.fullmatch(cell) else f"'{cell}"
    return cell


def _as_workbook(rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook()
    tab = workbook.worksheets[0]
    tab.freeze_panes = "B2"  # the headings and the first column stay in view
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                cell = tab.cell(line, column, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                cell.data_type = "s"  # a string, though it may start with =
                cell.number_format = "@"  # which stays text after it is edited
            else:
                tab.cell(line, column, value)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
