"""The results.json that Gradescope's autograder reads: a test for each stage, worth a point.

The format: https://gradescope-autograders.readthedocs.io/en/latest/specs/
"""

from typing import Any

from .outcome import Outcome, numbered
from .report import Stage, Status


def results(outcome: Outcome) -> dict[str, Any]:
    return {
        "score": len(outcome.passed),
        "output": outcome.text(),
        "output_format": "text",  # never HTML, since it quotes the student's own words
        "test_output_format": "text",
        "tests": [_test(outcome, stage) for stage in Stage],
    }


def _test(outcome: Outcome, stage: Stage) -> dict[str, Any]:
    has_passed = stage in outcome.passed
    return {
        "name": numbered(stage).capitalize(),
        "score": 1 if has_passed else 0,
        "max_score": 1,
        "status": "passed" if has_passed else "failed",
        "output": _reason(outcome, stage),
    }


def _reason(outcome: Outcome, stage: Stage) -> str:
    if outcome.report is None:
        return "Passed." if stage in outcome.passed else outcome.problem
    status = outcome.report.stages[stage]
    if status == Status.WAITING:
        return "This cannot be checked until an earlier stage is right."
    bugs = [bug.sentence for bug in outcome.report.bugs if bug.stage == stage]
    return "\n".join([f"{status.capitalize()}.", *bugs])
