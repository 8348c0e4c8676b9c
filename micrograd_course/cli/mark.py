"""micrograd-course mark: from a class's answers to a gradebook."""

import argparse
from pathlib import Path

from ..teach.classroom.grading import REPEATS
from ..teach.classroom.handback import mark
from .output import add_output, say


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="the folder that assign wrote")
    add("answers", type=Path, nargs="+", help="CSV, TSV or xlsx tables, or folders of them")
    add_output(parser, "the gradebook: .csv .tsv .xlsx (default: grades.csv in the folder)")
    add("--id", default="", metavar="COLUMN", help="the heading of the ids in the answers")
    add(
        "--repeated",
        choices=REPEATS,
        default="hold",
        help="which of a student's differing submissions counts (default: hold the score back)",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    folder = args.folder.expanduser()
    sources = [path.expanduser() for path in args.answers]
    gradebook = Path(args.output).expanduser() if args.output else folder / "grades.csv"
    say(mark(folder, sources, gradebook, id_heading=args.id, repeated=args.repeated))
