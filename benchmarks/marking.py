"""How often the marker is right about simulated students: 1,000 sheets of each kind."""

import random
import sys
import time
from collections import Counter

from micrograd_course import exercise
from tests.teach.students import SLIPS, Student

from .timing import duration, header, row


def tally(kind: str, sheets: int) -> tuple[Counter[str], float]:
    """Each sheet is worked at 2, 3 and 4 digits: once honestly, and once with one slip."""
    counts, spent = Counter[str](), 0.0
    for seed in range(sheets):
        sheet = exercise(seed, kind)
        for digits in (2, 3, 4):
            slip, line = random.Random(f"{seed} {digits}").choice(list(SLIPS[kind].items()))
            honest, slipped = (
                Student(digits, random.Random(seed), made).work(sheet, kind)
                for made in (None, slip)
            )
            start = time.perf_counter()
            honest_marks, marks = sheet.check(honest), sheet.check(slipped)
            spent += time.perf_counter() - start
            counts["honest"] += honest_marks.score == 1
            if (honest[line] != slipped[line]).any():
                counts["shown"] += 1
                counts["caught"] += marks.errors == [line]
                counts["named"] += slip in marks.causes.get(line, ())
    return counts, spent / (6 * sheets)


def main() -> None:
    sheets = int(sys.argv[1]) if sys.argv[1:] else 1000
    header(["Kind", "Honest, full marks", "Slips that show", "One error", "Named", "A check"])
    for kind in SLIPS:
        counts, seconds = tally(kind, sheets)
        slips = [f"{counts[name]:,}" for name in ("shown", "caught", "named")]
        row(kind, f"{counts['honest']:,} of {3 * sheets:,}", *slips, duration(seconds))


if __name__ == "__main__":
    main()
