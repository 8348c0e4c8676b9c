"""micrograd-course check: from students' files to reports on their engines."""

import argparse
import json
import math
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from .. import files, tables
from ..progress import Progress
from ..teach.engines import gradescope, overview
from ..teach.engines.outcome import Options, Outcome, numbered
from ..teach.engines.processes import check_file, check_files
from .output import add_output, say

ENDINGS = (".py", ".ipynb")
MOST_SECONDS = 86_400


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = "This runs each file with your rights: it is no sandbox."
    add("files", type=Path, nargs="+", metavar="FILE", help=".py or .ipynb, or a folder of them")
    add("--class", dest="class_name", metavar="NAME", help="the engine (default: it is found)")
    add("--data", metavar="NAME", help="its number (default: data, val or value)")
    add("--grad", metavar="NAME", default="grad", help="its gradient (default: grad)")
    add("--backward", metavar="NAME", default="backward", help="its backward pass")
    add(
        "--method",
        type=_renaming,
        action="append",
        default=[],
        metavar="OURS=YOURS",
        help="another name for an operation, as in log=ln; may be repeated",
    )
    add(
        "--timeout",
        type=_seconds,
        default=Options.seconds,
        metavar="SECONDS",
        help="for running a file, and again for checking it (default: %(default)g)",
    )
    add("--json", type=Path, metavar="FILE", help="write Gradescope's results.json, for one file")
    add_output(parser, "write a table with a row for each file: .csv .tsv .xlsx")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    paths = [file for path in args.files for file in _files_at(path.expanduser())]
    if args.json and len(paths) > 1:
        raise ValueError(f"--json is for one file, not {len(paths)}. For a table, use -o.")
    if args.json and args.json.suffix.lower() in ENDINGS:
        raise ValueError(f"--json would write over {args.json}. Give it a name like results.json.")
    if args.output:
        tables.check_ending(Path(args.output))
    options = Options(
        class_name=args.class_name,
        data=args.data,
        grad=args.grad,
        backward=args.backward,
        methods=dict(args.method),
        seconds=args.timeout,
    )

    if len(paths) == 1:
        outcomes = [check_file(paths[0], options, _show_stage)]
        say(str(outcomes[0]))
    else:
        outcomes = _check_all(paths, options)
        say("\n".join(overview.summary(outcomes)))

    if args.json:
        files.write(args.json, json.dumps(gradescope.results(outcomes[0]), indent=2).encode())
        say(f"\nWrote {args.json}")
    if args.output:
        output = Path(args.output)
        files.write(output, tables.encoded(output, overview.table(outcomes)))
        say(f"\nWrote {output}")
    return 0 if all(outcomes) else 1


def _files_at(path: Path) -> list[Path]:
    """A folder with nothing to check stays, and is reported like any file that cannot be read."""
    if not path.is_dir():
        return [path]
    visible = [file for file in path.iterdir() if not file.name.startswith((".", "__"))]
    return sorted(file for file in visible if file.suffix.lower() in ENDINGS) or [path]


def _check_all(paths: Sequence[Path], options: Options) -> list[Outcome]:
    outcomes = []
    with (
        closing(Progress(len(paths), "file", sys.stderr.isatty())) as progress,
        closing(check_files(paths, options)) as checks,
    ):
        for outcome in checks:
            outcomes.append(outcome)
            progress.show(len(outcomes))
    return outcomes


def _show_stage(stage: str) -> None:
    print(f"Checking {numbered(stage)}", file=sys.stderr, flush=True)


def _renaming(text: str) -> tuple[str, str]:
    ours, _, yours = text.partition("=")
    if not (ours and yours.isidentifier()):
        raise argparse.ArgumentTypeError(f"{text!a} is not a pair of names, such as log=ln")
    return ours, yours


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= MOST_SECONDS:
        raise argparse.ArgumentTypeError(f"{text!a} is not a time above 0 seconds and up to a day")
    return seconds
