"""Read the command line, run the command, and turn an error into one line."""

import argparse
import re
import sys
from collections.abc import Sequence

from viz import LayoutError

from . import assign, check, exercise, mark, start, worked_example


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        status: int | None = args.run(args)
    except (ArithmeticError, ImportError, LayoutError, OSError, ValueError) as error:
        print(f"micrograd-course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status or 0


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import, and only needed here

        print(parser.prog, version("micrograd-course"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="micrograd-course", description=worked_example.__doc__)
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e-3 and -1,2 are numbers
    worked_example.declare(parser)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers()
    exercise.declare(commands.add_parser("exercise", help=exercise.__doc__))
    assign.declare(commands.add_parser("assign", help=assign.__doc__))
    mark.declare(commands.add_parser("mark", help=mark.__doc__))
    start.declare(commands.add_parser("start", help=start.__doc__))
    check.declare(commands.add_parser("check", help=check.__doc__))
    return parser
