"""Read a class list, typed by hand or exported from Canvas, Moodle or Blackboard."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ... import tables
from .ids import ID_HEADINGS, WANTED, id_column

FULL_NAME = ("name", "full name", "student", "student name")
FIRST_NAME = ("first name", "given name", "forename")
LAST_NAME = ("last name", "surname", "family name")
NOT_STUDENTS = ("Points Possible", "Student, Test", "Total")  # rows that exports add


@dataclass
class Roster:
    id_heading: str
    students: dict[str, str] = field(default_factory=dict)  # id -> name, which may be empty
    notes: list[str] = field(default_factory=list)


def read_roster(path: Path, chosen: str = "", usual: str = "") -> Roster:
    """`chosen` and `usual` name the column of ids, as for `id_column`."""
    keys = [chosen] if chosen else [usual or "id", *ID_HEADINGS]
    wanted = f"column {chosen!r}" if chosen else WANTED
    table = tables.read(path, keys, [*FULL_NAME, *FIRST_NAME, *LAST_NAME], wanted=wanted)
    column = id_column(table, chosen, usual)
    name_columns = _name_columns(table, column)
    roster = Roster(table.header.at(column))
    for row in table.records():
        table.check_width(row)
        id, place = row.at(column), table.place(row)
        name = " ".join(word for i in name_columns for word in row.at(i).split())
        _check_intact(id, name, place)
        if id in NOT_STUDENTS or name in NOT_STUDENTS:
            roster.notes.append(f"Left out {place}: {row.filled[0]!r} is not a student.")
        elif not any(map(str.isalnum, id)):
            roster.notes.append(f"Left out {place}: {name or row.filled[0]!r} has no id.")
        elif id not in roster.students:
            roster.students[id] = name
        elif roster.students[id] == name:
            roster.notes.append(f"{place}: {id} is listed again, and gets one sheet.")
        else:
            raise ValueError(f"{place}: {roster.students[id]!r} and {name!r} share the id {id}.")
    if not roster.students:
        raise ValueError(f"{path} lists no students.")
    return roster


def _name_columns(table: tables.Table, ids: int) -> list[int]:
    """The column of full names, or else those of first and last names."""
    full = [column for column in table.columns(FULL_NAME) if column != ids]
    if full:
        return [full[0]]
    return table.columns(FIRST_NAME)[:1] + table.columns(LAST_NAME)[:1]


def _check_intact(id: str, name: str, place: str) -> None:
    if "\ufffd" in id + name:
        raise ValueError(f"{place} is not UTF-8. Save the roster as 'CSV UTF-8' or as xlsx.")
    if not id.isprintable():
        raise ValueError(f"{place}: the id {id[:40]!r} holds a line break or a hidden character.")
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+|date \d+[-:].*", id):  # 1.23457E+11, or a date
        raise ValueError(
            f"{place}: a spreadsheet has turned an id into {id!r}. Export the roster again."
        )
