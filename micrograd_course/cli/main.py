"""Read the command line, run the command, and turn an error into one line."""

import argparse
import importlib
import re
import sys
from collections.abc import Sequence

from . import worked_example

COMMANDS = {  # each is a module here, with `declare` for its arguments and `run`
    "exercise": "Print a problem, or its key.",
    "assign": "Give each student on a roster a homework of their own.",
    "mark": "Mark a class's answers, and write the gradebook, the feedback and a summary.",
    "start": "Write a starter file for an engine of your own.",
    "check": "Check an engine of your own, or a whole class's, and name the bugs.",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    args = _parser(words).parse_args(words)
    try:
        status: int | None = args.run(args)
    except (ArithmeticError, ImportError, OSError, ValueError) as error:
        print(f"micrograd-course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130  # what a shell reports after Ctrl-C
    return status or 0


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import, and only needed here

        print(parser.prog, version("micrograd-course"))
        parser.exit()


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="micrograd-course", description=worked_example.__doc__)
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e-3 and -1,2 are numbers
    worked_example.declare(parser)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in words:  # so that no command waits for what the others import
            importlib.import_module(f"{__package__}.{name}").declare(command)
    return parser
