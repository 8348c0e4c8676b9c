"""Print a problem, or its key."""

import argparse
from pathlib import Path

from .. import exercise, files
from .output import add_output, say

FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex"}


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, required=True, metavar="N", help="each number gives its own problem")
    add("--key", action="store_true", help="print the worked solution")
    add("--format", choices=FORMATS.values(), help="default: by the file's ending, or else text")
    add_output(parser, f"write it to a file: {' '.join(FORMATS)}")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    sheet = exercise(args.seed)
    if args.key:
        sheet = sheet.solution()
    format = args.format or (
        FORMATS.get(Path(args.output).suffix.lower()) if args.output else "text"
    )
    if format is None:
        raise ValueError(f"Cannot tell how to save {args.output}: end it in {' '.join(FORMATS)}.")
    if format == "text":
        written = sheet.text() if args.output else str(sheet)
    else:
        written = sheet.markdown() if format == "markdown" else sheet.latex(standalone=True)
    if args.output:
        files.write(Path(args.output), f"{written.rstrip()}\n".encode())
        say(f"Wrote {args.output}")
    else:
        print(written.rstrip())
