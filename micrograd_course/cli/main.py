"""The micrograd-course command."""

import argparse
import math
import re
import sys
from collections.abc import Sequence

from viz.drawing import draw
from viz.layout.by_graphviz import LayoutError
from viz.picture import SUFFIXES, checked_suffix

from .. import Worksheet, exercise, lecture
from ..text.document import Document


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        if args.command == "exercise":
            sheet = exercise(args.seed)
            print(_formatted(sheet.solution() if args.key else sheet, args.format))
        else:
            _worked_example(args.x, args.y, args.output)
    except (ArithmeticError, ImportError, LayoutError, OSError, ValueError) as error:
        print(f"micrograd-course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _worked_example(x: list[list[float]], y: list[float], output: str) -> None:
    checked_suffix(output)
    inputs = [number for group in x for number in group]
    if len(inputs) != 2 or len(y) != 1:
        raise ValueError("Give two inputs and one target, as in --x 1 2 --y 1.")
    net = lecture.worked_example(x=inputs, y=y)
    print(Worksheet(net.model, inputs, y), flush=True)
    draw(net.loss).save(output)
    encoding = sys.stdout.encoding or "utf-8"
    print(f"\nWrote {output}".encode(encoding, "backslashreplace").decode(encoding))


def _formatted(sheet: Document, format: str) -> str:
    if format == "text":
        return str(sheet)
    return (sheet.markdown() if format == "markdown" else sheet.latex(standalone=True)).rstrip()


def _numbers(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",") if part]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise argparse.ArgumentTypeError(f"{text!a} is not a finite number")
    return numbers


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import, and only needed here

        print(parser.prog, version("micrograd-course"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="micrograd-course",
        description="Work the lecture's 2-2-1 example by backpropagation, and draw it.",
    )
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e-3 and -1,2 are numbers
    add = parser.add_argument
    add("--x", nargs="+", type=_numbers, default=[[1, 2]], help="the two inputs (default: 1 2)")
    add("--y", type=_numbers, default=[1], help="the target (default: 1)")
    add(
        "-o",
        "--output",
        metavar="FILE",
        default="backprop.svg",
        help=f"the picture, as {' '.join(SUFFIXES)} (default: backprop.svg)",
    )
    add("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command")
    add = commands.add_parser("exercise", help="print a problem, or its key").add_argument
    add("--seed", type=int, required=True, metavar="N", help="each number gives its own problem")
    add("--key", action="store_true", help="print the worked solution")
    add("--format", choices=["text", "markdown", "latex"], default="text")
    return parser
