"""Hand a homework back: from the submitted tables to the files that marking writes."""

from collections.abc import Sequence
from pathlib import Path

from ... import files, tables
from . import replacing, reports
from .assignment import ANSWERS, KEY, load
from .grading import grade_class
from .ids import file_names
from .submissions import Inbox

SHOWN = 10  # entries of a list, in the terminal


def mark(
    folder: Path,
    sources: Sequence[Path],
    gradebook: Path,
    *,
    id_heading: str = "",
    repeated: str = "hold",
) -> str:
    """Write the gradebook, with the feedback and the summary beside it, and say how it went."""
    assignment = load(folder)
    tables.check_ending(gradebook)
    feedback = gradebook.with_name(f"{gradebook.stem}-feedback")
    summary = gradebook.with_name(f"{gradebook.stem}-summary.txt")
    outputs = [gradebook, feedback, summary]
    replacing.spare_inputs([*sources, folder / ANSWERS, folder / KEY], outputs)
    replacing.spare_other_tables(gradebook)

    inbox = Inbox(assignment, id_heading)
    inbox.collect(sources, folder, outputs)
    grades = grade_class(inbox, repeated)
    replacing.spare_scores(gradebook, assignment, grades)

    # Everything is worked out before anything is written.
    table = tables.encoded(gradebook, reports.gradebook(assignment, grades))
    texts = {summary: reports.summary(inbox, grades)}
    for id, name in file_names(grades).items():
        texts[feedback / f"{name}.txt"] = reports.feedback(assignment, id, grades[id])
    if feedback.exists() and not feedback.is_dir():
        raise ValueError(f"{feedback} is a file, but the feedback needs a folder of that name.")
    files.write(gradebook, table)  # first, as the likeliest to fail: a spreadsheet may have it open
    feedback.mkdir(exist_ok=True)
    for path, text in texts.items():
        files.write(path, text.encode(errors="replace"))
    return f"{reports.summary(inbox, grades, SHOWN)}\nWrote {gradebook}, {summary} and {feedback}"
