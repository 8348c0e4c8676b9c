"""Find a table in a file by the names of its columns."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .cells import Row, TableError, check_size, text_rows, workbook_rows

SEPARATORS = ",\t;|"
ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".gz", ".tgz")
HEADER_WITHIN = 50  # rows, not counting blank ones


def plain(heading: str) -> str:
    """A heading without its case, spaces and punctuation.

    >>> plain("Student ID") == plain("student_id")
    True
    """
    return re.sub(r"""[\s_.:#*"'\ufeff-]""", "", heading.casefold())


@dataclass(frozen=True)
class Table:
    path: Path
    above: list[Row]  # a title, say
    header: Row
    below: list[Row]
    separator: str  # empty for a workbook

    def columns(self, names: Iterable[str]) -> list[int]:
        """The position of each column that has one of these names."""
        wanted = set(map(plain, names)) - {""}
        return [i for i, heading in enumerate(self.header.cells) if plain(heading) in wanted]

    def records(self) -> Iterator[Row]:
        """The rows below the header, less the copies of it that joining files leaves."""
        headings = [plain(cell) for cell in self.header.filled]
        for row in self.below:
            cells = [plain(cell) for cell in row.filled]
            if sorted(cells) != sorted(headings):
                yield row
            elif cells != headings:
                raise TableError(f"{self.place(row)}: a second header has another column order.")

    def check_width(self, row: Row) -> None:
        """Refuse a row whose cells may have slid into the wrong columns."""
        extra_cells = row.cells[len(self.header.cells) :]
        if self.separator and any(cell.strip() for cell in extra_cells):
            raise TableError(
                f"{self.place(row)}: there are more cells than headings. Put quotation marks "
                f"around a cell that holds {self.separator!r}."
            )

    def place(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"


def read(
    path: Path,
    keys: Collection[str],
    others: Collection[str] = (),
    *,
    wanted: str,
    is_quoted: Callable[[str, str], bool] = lambda text, separator: True,
) -> Table:
    """The table whose header has one of `keys`, and as many of `others` as any row has.

    `wanted` describes that header, for an error. `is_quoted` says whether quotation marks wrap
    the cells of a text. A byte that is not UTF-8 becomes U+FFFD.
    """
    if path.suffix.lower() in ARCHIVES:
        raise TableError(f"{path} is an archive. Unzip it, and name what comes out.")
    search = _Search(keys=set(map(plain, keys)), others=set(map(plain, others)))
    check_size(path, path.stat().st_size)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        separator, rows = "", _only_tab(path, search)
    else:
        text = unicodedata.normalize("NFC", path.read_text("utf-8-sig", errors="replace"))
        separator, rows = _split(path, text, search, is_quoted)
    header = search.header(rows)
    if header is None:
        raise TableError(f"{path}: found no {wanted}. A table is xlsx, or CSV or TSV in UTF-8.")
    position = rows.index(header)
    return Table(path, rows[:position], header, rows[position + 1 :], separator)


@dataclass(frozen=True)
class _Search:
    """The headings to look for, as `plain` writes them."""

    keys: set[str]
    others: set[str]

    def header(self, rows: Iterable[Row]) -> Row | None:
        top = itertools.islice(rows, HEADER_WITHIN)
        candidates = [row for row in top if self.keys.intersection(map(plain, row.cells))]
        return max(candidates, key=self.fit, default=None)

    def fit(self, row: Row) -> tuple[int, int, int]:
        """The best header has the most known names, then comes first, then has the most cells."""
        known = self.others.intersection(map(plain, row.cells))
        return len(known), -row.line, len(row.cells)


def _split(
    path: Path, text: str, search: _Search, is_quoted: Callable[[str, str], bool]
) -> tuple[str, list[Row]]:
    """The separator that gives the best header, and the rows. Without a header, there are none."""
    headers = {}
    for separator in SEPARATORS:
        rows = text_rows(path, text, separator, is_quoted(text, separator), strict=False)
        if header := search.header(rows):
            headers[separator] = header
    if not headers:
        return "", []
    best = max(headers, key=lambda separator: search.fit(headers[separator]))
    return best, list(text_rows(path, text, best, is_quoted(text, best), strict=True))


def _only_tab(path: Path, search: _Search) -> list[Row]:
    tabs = {name: rows for name, rows in workbook_rows(path).items() if search.header(rows)}
    if len(tabs) > 1:
        raise TableError(
            f"{path} has such a table on several tabs ({', '.join(tabs)}). Save each as a file."
        )
    return next(iter(tabs.values()), [])
