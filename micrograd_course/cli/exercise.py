"""Print a problem, or its key."""

import argparse

from .. import exercise


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, required=True, metavar="N", help="each number gives its own problem")
    add("--key", action="store_true", help="print the worked solution")
    add("--format", choices=["text", "markdown", "latex"], default="text")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    sheet = exercise(args.seed)
    if args.key:
        sheet = sheet.solution()
    if args.format == "text":
        print(sheet)
    elif args.format == "markdown":
        print(sheet.markdown().rstrip())
    else:
        print(sheet.latex(standalone=True).rstrip())
