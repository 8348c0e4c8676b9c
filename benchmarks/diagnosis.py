"""How often diagnose finds a planted fault, and how often it finds one in a healthy network."""

import sys

from micrograd_course import diagnose
from micrograd_course.symptoms import CURES
from tests.patients import patient

from .timing import header, row


def main() -> None:
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
    header(["Planted", "Networks", "Right"])
    for fault in [*CURES, "none", "none, trained"]:
        found = [{f.kind for f in diagnose(*patient(fault, seed)).findings} for seed in seeds]
        right = sum(fault in kinds if fault in CURES else not kinds for kinds in found)
        row(fault, str(len(seeds)), str(right))


if __name__ == "__main__":
    main()
