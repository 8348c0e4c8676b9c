"""Tell another homework's answers from this one's. Marked as this one's, they would earn credit."""

import re
from functools import cache
from pathlib import Path

from ... import tables
from ..exercises import KINDS, exercise
from .assignment import ANSWERS, KEY, STAMP_FORM, STORED, Assignment, load


def check_folder(path: Path, assignment: Assignment) -> None:
    """Refuse a table that assign wrote for another homework, whose columns may be the same."""
    if path.name in (ANSWERS, KEY) and (path.parent / STORED).is_file():
        theirs = load(path.parent)
        if theirs.secret != assignment.secret:
            raise ValueError(f"{path} belongs to another homework, {theirs.title!r}.")


def check_table(table: tables.Table, assignment: Assignment) -> None:
    """Refuse a table whose columns, or all of whose rows, are another homework's."""
    ours = table.columns(assignment.columns)
    for i, heading in enumerate(table.header.cells):
        if i not in ours and _names_an_answer(heading):
            raise ValueError(
                f"{table.path} belongs to another homework: this one has no {heading.strip()}."
            )
    rows = list(table.records())
    if rows and all(has_another_stamp(row, assignment) for row in rows):
        raise ValueError(f"{table.path} belongs to another homework.")


def has_another_stamp(row: tables.Row, assignment: Assignment) -> bool:
    """A stamp is known by its form, since a typed table may have its own column "homework"."""
    stamps = [cell.lower() for cell in row.filled if STAMP_FORM.fullmatch(cell)]
    return any(stamp != assignment.stamp for stamp in stamps)


def _names_an_answer(heading: str) -> bool:
    """Whether some homework has this column.

    >>> _names_an_answer("p2_dW1"), _names_an_answer("p2_comment")
    (True, False)
    """
    column = re.fullmatch(r"p\d+(.+)", tables.plain(heading))
    return column is not None and column[1] in _lines_of_every_kind()


@cache
def _lines_of_every_kind() -> set[str]:
    return {tables.plain(line) for kind in KINDS for line in exercise(0, kind).answers}
