"""What marking may replace: an earlier gradebook of this homework, if no score would be lost."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ... import tables
from ...text.notation import abridged, counted
from .assignment import Assignment
from .grading import Grade
from .ids import Ids
from .origin import has_another_stamp
from .reports import GRADEBOOK


def spare_inputs(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    for path in inputs:
        if any(path.resolve().is_relative_to(output.resolve()) for output in outputs):
            raise ValueError(f"Marking would overwrite {path}. Choose another name with -o.")


def spare_other_tables(gradebook: Path) -> None:
    if gradebook.exists() and gradebook.stat().st_size > 0 and not _as_gradebook(gradebook):
        raise ValueError(f"{gradebook} exists and is not a gradebook. Choose another name with -o.")


def spare_scores(gradebook: Path, assignment: Assignment, grades: Mapping[str, Grade]) -> None:
    """Every format counts, since grades.csv and grades.xlsx share their feedback and summary."""
    for path in dict.fromkeys([gradebook, *map(gradebook.with_suffix, tables.ENDINGS)]):
        earlier = _as_gradebook(path) if path.is_file() else None
        if earlier is None:
            continue
        if any(has_another_stamp(row, assignment) for row in earlier.below):
            raise ValueError(
                f"{path} is the gradebook of another homework. Choose another name with -o."
            )
        _check_none_lost(earlier, grades)


def _as_gradebook(path: Path) -> tables.Table | None:
    try:
        table = tables.read(path, ["id"], GRADEBOOK, wanted="gradebook")
    except tables.TableError:
        return None
    return table if len(table.columns(GRADEBOOK)) == len(GRADEBOOK) else None


def _check_none_lost(earlier: tables.Table, grades: Mapping[str, Grade]) -> None:
    ids, scores = earlier.columns(["id"])[0], earlier.columns(["score"])[0]
    had_a_score = [row.at(ids) for row in earlier.records() if row.at(ids) and row.at(scores)]
    students = Ids(grades)  # a spreadsheet may have changed the ids: 007 to 7
    absent, held = [], []
    for id in had_a_score:
        now = [grades[match] for match in students.matching(id)]
        if all(grade.status == "absent" for grade in now):
            absent.append(id)
        elif all(grade.score is None for grade in now):
            held.append(id)
    if absent:
        raise ValueError(
            f"{earlier.path} has a score for {_listed(absent)} with no answers this time, so "
            "nothing was written. Name the earlier answers too, or choose another name with -o."
        )
    if held:
        raise ValueError(
            f"{earlier.path} has a score for {_listed(held)} whose submissions now differ, so "
            "nothing was written. Choose one with --repeated, or compare them under another "
            "name with -o."
        )


def _listed(ids: list[str]) -> str:
    return f"{counted(len(ids), 'student')} ({', '.join(abridged(ids))})"
