"""Hand a homework out: a sheet for each student, a blank table for the answers, and the key."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ... import files, tables
from ...progress import Progress
from ...text.notation import counted
from .. import printing
from ..answers import as_text
from ..worksheet import Worksheet
from .assignment import ANSWERS, ENDINGS, KEY, SHEETS, STORED, Assignment, by_column, load
from .ids import Ids, file_names
from .roster import Roster, read_roster


def assign(
    roster_file: Path,
    folder: Path,
    kinds: Sequence[str] | None = None,
    *,
    id_heading: str = "",
    title: str | None = None,
    format: str | None = None,
    formulas: bool | None = None,
) -> list[str]:
    """Make or extend the folder, and say what was done. An option left at None stays as it was."""
    assignment = _resumed(folder) or Assignment(list(kinds or ["relu"]), folder.resolve().name)
    if kinds and list(kinds) != assignment.kinds:
        raise ValueError(
            f"{folder} was assigned with --kind {' '.join(assignment.kinds)}, and other kinds "
            "would change everybody's problems. Leave --kind out, or use a new folder."
        )
    if roster_file.resolve() == (folder / KEY).resolve():
        raise ValueError(f"{roster_file} would be overwritten by the key. Move the roster.")
    _restyle(assignment, folder, title, formulas)
    assignment.format = format or assignment.format
    roster = read_roster(roster_file, id_heading, assignment.id_heading)
    before = len(assignment.students)
    notes = [*roster.notes, *_enrol(assignment, roster)]

    (folder / SHEETS).mkdir(parents=True, exist_ok=True)
    assignment.save(folder)  # first, so that no sheet is ever without its secret
    written = _write_sheets_and_key(assignment, folder)
    notes += _extend_answers(assignment, folder / ANSWERS)
    total = len(assignment.students)
    return [
        f"{counted(total, 'student')} ({total - before:,} new), by the column "
        f"{roster.id_heading!r}.",
        *notes,
        f"Wrote {counted(written, 'sheet')} to {folder / SHEETS}. Keep {KEY} and {STORED} private.",
    ]


def _resumed(folder: Path) -> Assignment | None:
    if (folder / STORED).exists():
        return load(folder)
    if _has_sheets(folder) or (folder / KEY).exists():
        raise ValueError(
            f"{folder} has sheets or a key but no {STORED}, which holds their secret. A new secret "
            "would change everybody's problems. Restore the file, or use a new folder."
        )
    return None


def _has_sheets(folder: Path) -> bool:
    return any((folder / SHEETS).glob("[!.]*"))


def _restyle(
    assignment: Assignment, folder: Path, title: str | None, formulas: bool | None
) -> None:
    title = assignment.title if title is None else title
    formulas = assignment.formulas if formulas is None else formulas
    if (title, formulas) != (assignment.title, assignment.formulas) and _has_sheets(folder):
        raise ValueError(
            f"The sheets in {folder / SHEETS} differ in their title or in showing formulas. "
            "Delete them to have them written again; the problems stay the same."
        )
    assignment.title, assignment.formulas = title, formulas


def _enrol(assignment: Assignment, roster: Roster) -> list[str]:
    """Add the roster's new students. Nobody is dropped, and no id changes. Return notes."""
    notes = []
    unlisted = [id for id in assignment.students if id not in roster.students]
    earlier = Ids(unlisted)  # a spreadsheet may have changed these ids: 007 to 7
    for id, name in roster.students.items():
        matches = [] if id in assignment.students else earlier.matching(id)
        is_claimed = any(match not in unlisted for match in matches)  # by an earlier row
        if len(matches) > 1 or is_claimed:
            raise ValueError(f"Cannot tell whether the roster's {id} is {' or '.join(matches)}.")
        if matches:
            notes.append(f"Took the roster's {id} for {matches[0]}, who already has a sheet.")
            id = matches[0]
            unlisted.remove(id)
        assignment.students[id] = name or assignment.students.get(id, "")
    assignment.id_heading = roster.id_heading
    if unlisted:
        notes.append(f"Not on this roster, but kept: {', '.join(unlisted)}.")
    for alike in Ids(assignment.students).look_alikes():
        notes.append(f"{' and '.join(alike)} count as different students: keep their ids exact.")
    return notes


def _write_sheets_and_key(assignment: Assignment, folder: Path) -> int:
    """Write the sheets that are not there yet, and return how many."""
    key = [["id", *assignment.columns]]
    written = 0
    with closing(Progress(len(assignment.students), "student")) as progress:
        for done, (id, file_name) in enumerate(file_names(assignment.students).items(), 1):
            problems = assignment.problems(id)
            answers = by_column(problems)
            key.append([id, *(as_text(answers[column]) for column in assignment.columns)])
            path = folder / SHEETS / f"{file_name}{ENDINGS[assignment.format]}"
            if not path.exists():
                files.write(path, _sheet(assignment, id, problems).encode())
                written += 1
            progress.show(done)
    files.write(folder / KEY, tables.encoded(folder / KEY, key), private=True)
    return written


def _sheet(assignment: Assignment, id: str, problems: dict[str, Worksheet]) -> str:
    name = assignment.students[id]
    if assignment.format == "latex":
        return printing.latex(problems, assignment.title, id, name)
    return printing.page(problems, assignment.title, id, name, assignment.stamp)


def _extend_answers(assignment: Assignment, path: Path) -> list[str]:
    """Give each student a blank row, or return a note that says why not.

    Whatever the file already holds stays, byte for byte.
    """
    if not path.exists():
        blanks = [[id, *[""] * len(assignment.columns)] for id in assignment.students]
        files.write(path, tables.encoded(path, [["id", *assignment.columns], *blanks]))
        return []
    try:
        table = tables.read(path, ["id"], assignment.columns, wanted="column 'id'")
    except tables.TableError as error:
        return [f"Added no rows to {ANSWERS}. {error}"]
    column = table.columns(["id"])[0]
    ids = Ids(assignment.students)
    present = {id for row in table.below for id in ids.matching(row.at(column))}
    before = [""] * column
    after = [""] * (len(table.header.cells) - column - 1)
    if blanks := [[*before, id, *after] for id in assignment.students if id not in present]:
        old = path.read_bytes()
        line_end = b"" if old.endswith((b"\n", b"\r")) else b"\r\n"
        files.write(path, old + line_end + tables.as_csv(blanks, table.separator).encode())
    return []
