"""Collect the students' answers from tables and folders, and account for whatever is left out."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ... import tables
from ...progress import Progress
from . import origin
from .assignment import KEY, SHEETS, STORED, Assignment
from .ids import ID_HEADINGS, WANTED, Ids, id_column


class Notice(StrEnum):
    """What the instructor is told of, in the summary's order."""

    NOT_READ = "Could not be read"
    UNKNOWN = "Unknown ids, not marked"
    REPEATED = "Repeated"
    ABSENT = "Absent"
    UNREADABLE = "Unreadable answers"
    COLUMNS = "Missing columns"
    MATCHED = "Ids matched in another form"
    SKIPPED = "Skipped"


@dataclass(frozen=True)
class Submission:
    place: str  # the file and the line
    answers: dict[str, str]  # column -> text, for the cells that are filled in


class Inbox:
    """Each student's submissions, in the order read, and notices about everything else."""

    def __init__(self, assignment: Assignment, id_heading: str) -> None:
        self.assignment = assignment
        self.submissions = defaultdict[str, list[Submission]](list)
        self.notices: dict[Notice, list[str]] = {notice: [] for notice in Notice}
        self._id_heading, self._ids = id_heading, Ids(assignment.students)
        self._columns = {tables.plain(name): name for name in assignment.columns}

    def collect(self, sources: Sequence[Path], folder: Path, outputs: Sequence[Path]) -> None:
        """`folder` is the assignment's, and `outputs` are what marking will write."""
        own = {path.resolve() for path in [folder / SHEETS, folder / STORED, *outputs]}
        paths = dict[Path, Path]()  # a file that is named twice is read once
        for source in sources:
            if not source.exists():
                raise FileNotFoundError(f"There is no file or folder {source}.")
            found = self._tables_in(source, own, folder / KEY) if source.is_dir() else [source]
            for path in found:
                paths.setdefault(path.resolve(), path)
        failures = []
        with closing(Progress(len(paths), "file")) as progress:
            for done, path in enumerate(paths.values(), 1):
                try:
                    self._read(path)
                except (OSError, ValueError) as error:
                    failures.append(str(error))
                progress.show(done)
        if len(failures) == len(paths):
            cause = failures[0] if failures else f"No file ends in {' '.join(tables.ENDINGS)}."
            raise ValueError(f"There are no answers to mark. {cause}")
        self.notices[Notice.NOT_READ] += failures

    def _tables_in(self, folder: Path, own: set[Path], key: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "~$", "__MACOSX")):
                continue  # left by the system, or by an open spreadsheet
            if path.resolve() in own:
                self.notices[Notice.SKIPPED].append(f"{path} was written by assign or mark.")
            elif path.is_dir() and not path.is_symlink():
                yield from self._tables_in(path, own, key)
            elif path.suffix.lower() in tables.ARCHIVES:
                yield path  # the attempt to read it says what to do
            elif not path.is_file() or path.suffix.lower() not in tables.ENDINGS:
                self.notices[Notice.NOT_READ].append(f"{path} is not a CSV, TSV or xlsx file.")
            elif path.name == KEY or _same_content(path, key):
                self.notices[Notice.SKIPPED].append(f"{path} is taken for the key.")
            else:
                yield path

    def _read(self, path: Path) -> None:
        origin.check_folder(path, self.assignment)
        keys = ["id", self._id_heading] if self._id_heading else ID_HEADINGS
        table = tables.read(path, keys, self.assignment.columns, wanted=WANTED)
        origin.check_table(table, self.assignment)
        columns = self._answer_columns(table)
        # Whatever --id says, a table that a sheet saved has its ids under "id".
        chosen = self._id_heading if table.columns([self._id_heading]) else ""
        ids = id_column(table, chosen, usual="id")
        rows = list(table.records())  # all at once, so that a faulty table adds none of them
        for row in rows:
            try:
                self._check_row(table, row)
            except tables.TableError as error:
                self.notices[Notice.NOT_READ].append(str(error))
                continue
            if answers := {name: row.at(i) for name, i in columns.items() if row.at(i)}:
                self._deliver(row.at(ids), Submission(table.place(row), answers))

    def _check_row(self, table: tables.Table, row: tables.Row) -> None:
        if origin.has_another_stamp(row, self.assignment):
            raise tables.TableError(f"{table.place(row)} belongs to another homework.")
        table.check_width(row)

    def _answer_columns(self, table: tables.Table) -> dict[str, int]:
        columns = dict[str, int]()
        for i in table.columns(self.assignment.columns):
            name = self._columns[tables.plain(table.header.at(i))]
            if name in columns:
                raise tables.TableError(f"{table.path} has two columns {name}.")
            columns[name] = i
        if not columns:
            example = self.assignment.columns[0]
            raise tables.TableError(f"{table.path} has no column of answers, such as {example}.")
        if missing := [name for name in self.assignment.columns if name not in columns]:
            self.notices[Notice.COLUMNS].append(f"{table.path} lacks {', '.join(missing)}.")
        return columns

    def _deliver(self, id: str, submission: Submission) -> None:
        matches = self._ids.matching(id)
        if len(matches) != 1:
            why = f"could be {' or '.join(matches)}" if matches else "is not on the roster"
            self.notices[Notice.UNKNOWN].append(f"{id[:80]!r} {why} ({submission.place}).")
            return
        if matches != [id]:
            self.notices[Notice.MATCHED].append(f"Took {id} for {matches[0]} ({submission.place}).")
        self.submissions[matches[0]].append(submission)


def _same_content(path: Path, other: Path) -> bool:
    try:
        return filecmp.cmp(path, other, shallow=False)
    except OSError:
        return False
