"""micrograd-course exercise: from a seed to a sheet."""

import argparse
import re
from pathlib import Path

from .. import Worksheet, exercise, files
from ..teach import printing
from ..teach.exercises import KINDS
from .output import add_output, say

FORMATS = ("text", "markdown", "latex")


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=_seed, required=True, help="each number or word gives its own problem")
    add("--kind", choices=KINDS, default="relu", help="default: relu")
    add("--key", action="store_true", help="print the worked solution")
    add("--no-formulas", action="store_true", help="leave each line's formula to be recalled")
    add("--format", choices=FORMATS, help="default: by the file's ending, or else text")
    add_output(parser, "write it to a file: .html .tex .md .txt")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    sheet = exercise(args.seed, args.kind)
    sheet = sheet.solution() if args.key else sheet.blank(formulas=not args.no_formulas)
    if not args.output:
        is_text = args.format in (None, "text")
        print(sheet if is_text else _written(sheet, args.format))  # str(sheet) fits the encoding
        return
    if args.format:
        files.write(Path(args.output), f"{_written(sheet, args.format)}\n".encode())
    else:
        sheet.save(args.output)
    say(f"Wrote {args.output}")


def _written(sheet: Worksheet, format: str) -> str:
    if format == "latex":
        return printing.latex({"": sheet}, sheet.title).rstrip()
    if format == "markdown":
        return sheet.markdown().rstrip()
    return sheet.text()


def _seed(text: str) -> int | str:
    """Digits are a number, so that 007 is the seed 7."""
    return int(text) if re.fullmatch(r"\s*[+-]?\d+(_\d+)*\s*", text) else text
