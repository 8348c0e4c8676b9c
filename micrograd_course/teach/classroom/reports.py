"""What marking yields: the gradebook, each student's feedback, and a summary of the class."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median

from ...tables import Cell
from ...text.notation import counted
from ..marking import Marks
from .assignment import Assignment
from .grading import Grade, mean_percent, percent
from .submissions import Inbox

GRADEBOOK = ("id", "score", "name", "status")  # the first columns


def gradebook(assignment: Assignment, grades: Mapping[str, Grade]) -> Iterator[Sequence[Cell]]:
    yield [*GRADEBOOK, *assignment.prefixes, "mistakes", "unreadable", "source", "homework"]
    for id, grade in grades.items():
        scores = [
            percent(grade.marks[prefix].score) if grade.marks else None
            for prefix in assignment.prefixes
        ]
        details = [
            " ".join(grade.mistakes),
            " ".join(grade.unreadable),
            grade.place,
            assignment.stamp,
        ]
        yield [id, grade.score, assignment.students[id], grade.status, *scores, *details]


def feedback(assignment: Assignment, id: str, grade: Grade) -> str:
    """For the student's eyes: it gives no answer away."""
    if grade.marks:
        outcome = f"Score: {grade.score:g}%"
    elif grade.status == "absent":
        outcome = "No answers were found under your id."
    else:
        outcome = "Several different submissions carry your id, so there is no score yet."
    lines = [assignment.title, f"{id} {assignment.students[id]}".strip(), outcome]
    for number, marks in enumerate(grade.marks.values(), 1):
        lines += ["", f"Problem {number}: {percent(marks.score):g}%", marks.text()]
    return "\n".join(lines) + "\n"


def summary(inbox: Inbox, grades: Mapping[str, Grade], most: int | None = None) -> str:
    """The scores, the slips and the notices, with at most `most` entries in any list."""
    assignment = inbox.assignment
    marked = [grade for grade in grades.values() if grade.marks]
    lines = [f"{assignment.title}: marked {len(marked):,} of {counted(len(grades), 'student')}."]
    if marked:
        scores = [grade.score or 0.0 for grade in marked]
        lines.append(f"Mean {fmean(scores):.1f}%, median {median(scores):.1f}%.")
        for number, (prefix, kind) in enumerate(zip(assignment.prefixes, assignment.kinds), 1):
            marks = [grade.marks[prefix] for grade in marked]
            heading = f"Problem {number} ({kind}): mean {mean_percent(marks):g}%"
            lines += _section(heading, _slips(marks), most)
    for notice, entries in inbox.notices.items():
        if entries:
            lines += _section(f"{notice} ({len(entries):,})", entries, most)
    return "\n".join(lines) + "\n"


def _slips(class_marks: Sequence[Marks]) -> list[str]:
    """How many students made each slip. A student counts once, however often they made it."""
    students = Counter[str]()
    for marks in class_marks:
        slips = set()
        for line in marks.errors:
            causes = marks.causes.get(line)
            slips.add(" or ".join(causes) if causes else f"another mistake in {line}")
        students.update(sorted(slips))
    return [f"{count:>4}  {slip}" for slip, count in students.most_common()]


def _section(heading: str, entries: list[str], most: int | None) -> list[str]:
    shown = entries[:most]
    if len(shown) < len(entries):
        shown.append(f"... and {len(entries) - len(shown):,} more")
    return ["", heading, *(f"  {entry}" for entry in shown)]
