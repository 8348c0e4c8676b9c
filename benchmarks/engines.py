"""How often check_engine names exactly what was planted, in engines of four styles."""

import random
import time
from collections.abc import Iterable
from itertools import combinations

from micrograd_course import check_engine
from tests.teach.engines.specimens import MISTAKES, STYLES, VALID, applies, engine

from .timing import duration, header, row


def in_every_style(choices: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return [(style, *quirks) for quirks in choices for style in STYLES if applies(style, *quirks)]


def main() -> None:
    pairs = random.Random(0).sample(in_every_style(combinations(MISTAKES, 2)), 300)
    trials = {
        "Right, or with a valid variant": in_every_style([(), *combinations(VALID, 1)]),
        "One mistake": in_every_style(combinations(MISTAKES, 1)),
        "Two mistakes, a sample": pairs,
    }
    header(["Engines", "Tried", "Named exactly", "With a false bug", "Slowest"])
    for title, specimens in trials.items():
        exact, false, slowest = 0, 0, 0.0
        for style, *quirks in specimens:
            start = time.perf_counter()
            bugs = check_engine(engine(style, *quirks)).bugs
            slowest = max(slowest, time.perf_counter() - start)
            found = {(bug.kind, bug.operation) for bug in bugs}
            planted = {MISTAKES[quirk] for quirk in quirks if quirk in MISTAKES}
            exact += found == planted
            false += bool(found - planted)
        row(title, str(len(specimens)), str(exact), str(false), duration(slowest))


if __name__ == "__main__":
    main()
