"""A whole class's engines at a glance: a row for each file, and the most common bugs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...tables import Cell
from ...text.notation import counted
from .outcome import Outcome
from .report import Stage

MOST_BUGS = 10


def table(outcomes: Sequence[Outcome]) -> Iterator[list[Cell]]:
    """The rows for a spreadsheet, with the headings first."""
    yield ["file", "class", "stages passed", *Stage, "bugs", "missing", "remarks"]
    for outcome in outcomes:
        report = outcome.report
        if report is None:
            why = " ".join([*outcome.remarks, outcome.problem])
            stages = ["passed" if stage in outcome.passed else "not checked" for stage in Stage]
            yield [outcome.file, "", len(outcome.passed), *stages, "", "", why]
            continue
        yield [
            outcome.file,
            report.engine,
            len(outcome.passed),
            *(report.stages[stage] for stage in Stage),
            "; ".join(_titles(outcome)),
            "; ".join(report.missing),
            " ".join(outcome.remarks),
        ]


def summary(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """The lines for a terminal."""
    width = max(len("file"), *(len(outcome.file) for outcome in outcomes))
    yield f"{'file':{width}}  stages  bugs"
    for outcome in outcomes:
        stages = f"{len(outcome.passed)} of {len(Stage)}"
        yield f"{outcome.file:{width}}  {stages}  {_verdict(outcome)}"

    reports = [outcome.report for outcome in outcomes if outcome.report is not None]
    faulty = len([report for report in reports if report.bugs])
    sound = len(reports) - faulty
    unchecked = len(outcomes) - len(reports)
    yield ""
    yield (
        f"{counted(len(outcomes), 'file')}: "
        f"{sound} with no bug, {faulty} with bugs, {unchecked} not checked."
    )
    files_with = Counter(title for outcome in outcomes for title in _titles(outcome))
    if files_with:
        yield ""
        yield "Most common bugs"
        for title, count in files_with.most_common(MOST_BUGS):
            yield f"  {title}: {counted(count, 'file')}"


def _titles(outcome: Outcome) -> list[str]:
    bugs = [] if outcome.report is None else outcome.report.bugs
    return list(dict.fromkeys(bug.title for bug in bugs))


def _verdict(outcome: Outcome) -> str:
    if outcome.report is None:
        why = " ".join([*outcome.remarks[:1], outcome.problem])
        return f"not checked: {' '.join(why.split())}"
    bugs = "; ".join(_titles(outcome)) or "none"
    return f"{bugs} ({outcome.remarks[0]})" if outcome.remarks else bugs
