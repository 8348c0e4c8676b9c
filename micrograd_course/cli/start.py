"""micrograd-course start: a copy of teach/engines/starter.py for a student to fill in."""

import argparse
import re
from importlib import resources
from pathlib import Path

from ..teach import engines
from .output import add_output, say

USUAL_NAME = "my_engine.py"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It never replaces a file."
    add_output(parser, f"the new file (default: {USUAL_NAME})")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    path = Path(args.output or USUAL_NAME).expanduser()
    if path.suffix != ".py":
        raise ValueError(f"The starter is a Python file: end its name in .py, unlike {path}.")
    starter = resources.files(engines).joinpath("starter.py").read_text(encoding="utf-8")
    # The starter quotes its own name inside strings, which a quote or a backslash would break.
    name = path.name if re.fullmatch(r"[\w.-]+", path.name) else "FILE"
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(starter.replace(USUAL_NAME, name))
    except FileExistsError:
        advice = "Choose another name with -o."
        raise FileExistsError(f"{path} exists already, and is left as it is. {advice}") from None
    except OSError as error:
        raise type(error)(f"Cannot write {path}: {error.strerror}.") from None
    typed = f'"{path}"' if " " in str(path) else path
    say(f"Wrote {path}. Fill in stage 1, and then run: micrograd-course check {typed}")
