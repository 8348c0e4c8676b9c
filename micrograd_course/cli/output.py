"""Where a command's result goes: to the terminal, or to the file that -o names."""

import argparse
import sys


def add_output(parser: argparse.ArgumentParser, help: str) -> None:
    """Add -o to a command. It has no default, which would undo an -o before the command's name."""
    parser.add_argument("-o", "--output", metavar="FILE", default=argparse.SUPPRESS, help=help)


def say(text: str) -> None:
    """Print, whatever the terminal's encoding."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
