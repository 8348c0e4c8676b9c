"""micrograd-course assign: from a roster to a folder of sheets."""

import argparse
from pathlib import Path

from ..teach.classroom.assignment import ENDINGS
from ..teach.classroom.handout import assign
from ..teach.exercises import KINDS
from .output import say


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = "Run it again to add late students."
    add("roster", type=Path, help="a CSV, TSV or xlsx table with a column of ids")
    add("--kind", nargs="+", choices=KINDS, help="one for each problem (default: relu)")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="where it all goes")
    add("--id", default="", metavar="COLUMN", help="the heading of the roster's ids")
    add("--title", help="the heading of each sheet (default: the folder's name)")
    add("--format", choices=ENDINGS, help="of the sheets (default: html)")
    add("--formulas", action=argparse.BooleanOptionalAction, help="show them (default) or not")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    report = assign(
        args.roster.expanduser(),
        args.output.expanduser(),
        args.kind,
        id_heading=args.id,
        title=args.title,
        format=args.format,
        formulas=args.formulas,
    )
    say("\n".join(report))
