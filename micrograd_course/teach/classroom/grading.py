"""Mark each student's submission, and settle what counts when there are several."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from statistics import fmean

from ...progress import Progress
from ..marking import Marks
from ..printing.fields import column_name
from ..worksheet import Worksheet
from .submissions import Inbox, Notice, Submission

REPEATS = ("hold", "first", "last", "best")  # ways to treat submissions that differ


@dataclass(frozen=True)
class Grade:
    status: str  # "marked", "absent" or "repeated"
    marks: dict[str, Marks] = field(default_factory=dict)  # by problem; empty if there is no score
    place: str = ""  # the file and the line of the submission that counts

    @property
    def score(self) -> float | None:
        """In percent. Each problem weighs the same."""
        return mean_percent(self.marks.values()) if self.marks else None

    @property
    def mistakes(self) -> list[str]:
        """The columns that hold one."""
        by_problem = self.marks.items()
        return [column_name(prefix, line) for prefix, marks in by_problem for line in marks.errors]

    @property
    def unreadable(self) -> list[str]:
        by_problem = self.marks.items()
        return [
            column_name(prefix, line) for prefix, marks in by_problem for line in marks.unreadable
        ]


def percent(share: float) -> float:
    return round(100 * share, 1)


def mean_percent(marks: Iterable[Marks]) -> float:
    return percent(fmean(each.score for each in marks))


def grade_class(inbox: Inbox, repeated: str) -> dict[str, Grade]:
    """A grade for every student of the assignment. What needs attention joins the notices."""
    grades = {}
    with closing(Progress(len(inbox.assignment.students), "student")) as progress:
        for done, id in enumerate(inbox.assignment.students, 1):
            grade = _grade(inbox, id, repeated)
            grades[id] = grade
            if grade.unreadable:
                notice = f"{id}: {', '.join(grade.unreadable)} ({grade.place})."
                inbox.notices[Notice.UNREADABLE].append(notice)
            progress.show(done)
    return grades


def _grade(inbox: Inbox, id: str, repeated: str) -> Grade:
    submissions = inbox.submissions.get(id)
    if not submissions:
        inbox.notices[Notice.ABSENT].append(f"{id} {inbox.assignment.students[id]}".strip())
        return Grade("absent")
    problems = inbox.assignment.problems(id)
    tries = [Grade("marked", _marks(problems, each), each.place) for each in submissions]
    if len(tries) == 1:
        return tries[0]
    if all(each.answers == submissions[0].answers for each in submissions):
        kept, outcome = tries[0], "They are the same."
    elif repeated == "hold":
        kept, outcome = Grade("repeated"), "No score yet: remove all but one, or use --repeated."
    else:
        best = max(tries, key=lambda each: each.score or 0)
        kept = {"first": tries[0], "last": tries[-1], "best": best}[repeated]
        outcome = f"The {repeated} counts."
    scores = "; ".join(f"{each.score:g}% in {each.place}" for each in tries)
    inbox.notices[Notice.REPEATED].append(f"{id}: {scores}. {outcome}")
    return Grade("repeated", kept.marks, kept.place)


def _marks(problems: Mapping[str, Worksheet], submission: Submission) -> dict[str, Marks]:
    marks = {}
    for prefix, sheet in problems.items():
        answers = {
            line: submission.answers.get(column_name(prefix, line), "") for line in sheet.answers
        }
        marks[prefix] = sheet.check(answers)
    return marks
