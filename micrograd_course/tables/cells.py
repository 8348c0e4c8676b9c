"""From a file's text, or from a workbook, to rows of text."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

MOST_BYTES = 50_000_000  # of a file; for a workbook, once it is unpacked

# A spreadsheet runs a cell that starts like this. In CSV, an apostrophe before it keeps it text.
LIKE_A_FORMULA = re.compile(r"'*\s*[=+\-@]")


class TableError(ValueError):
    """A file that cannot be read as the table that was asked for."""


class Row(NamedTuple):
    line: int  # where it starts, counted from 1
    cells: list[str]

    def at(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise TableError(f"{path} is larger than {MOST_BYTES // 10**6} MB, the limit for a table.")


def text_rows(path: Path, text: str, separator: str, quoted: bool, strict: bool) -> Iterator[Row]:
    """The rows that are not blank. A malformed one is an error if `strict`, or else their end."""
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            row = Row(line, [_unescaped(cell) for cell in cells])
            if row.filled:
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise TableError(
                f"{path}, line {line}: a quotation mark is out of place, or a cell is too long "
                f"({error})."
            ) from None


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and LIKE_A_FORMULA.match(cell) else cell


def workbook_rows(path: Path) -> dict[str, list[Row]]:
    """The rows that are not blank, for each tab."""
    import openpyxl  # slow to import, and most tables are text

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            check_size(path, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {tab.title: list(_tab_rows(tab)) for tab in workbook.worksheets}
    except TableError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise TableError(f"{path} cannot be opened as an xlsx workbook ({error}).") from None


def _tab_rows(tab: Any) -> Iterator[Row]:
    tab.reset_dimensions()  # some programs state them wrongly
    for line, cells in enumerate(tab.iter_rows(), 1):
        row = Row(line, [_as_text(cell) for cell in cells])
        if row.filled:
            yield row


def _as_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return f"date {value}"  # perhaps typed as 1/2, perhaps as 2/1: it must not read as a number
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet keeps
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # 7, shown as 007
    return str(value)
