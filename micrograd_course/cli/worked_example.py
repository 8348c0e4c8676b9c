"""Work the lecture's 2-2-1 example by backpropagation, and draw it."""

import argparse
import math

from .. import Worksheet, lecture
from .output import say


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--x", nargs="+", type=_numbers, default=[[1, 2]], help="the two inputs (default: 1 2)")
    add("--y", type=_numbers, default=[1], help="the target (default: 1)")
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="the picture: .svg .png .pdf .dot .html (default: backprop.svg)",
    )
    add("--steps", action="store_true", help="a step at a time: slides as .pdf, or a page as .html")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    # Imported here, because `declare` runs for every command and only this one draws.
    from viz import LayoutError, draw, step_through
    from viz.picture import checked_suffix

    output = args.output or ("steps.html" if args.steps else "backprop.svg")
    suffix = checked_suffix(output)
    if args.steps and suffix not in (".pdf", ".html"):
        raise ValueError(f"Steps are saved as .pdf or .html, which {output} is not.")
    inputs = [number for group in args.x for number in group]
    if len(inputs) != 2 or len(args.y) != 1:
        raise ValueError("Give two inputs and one target, as in --x 1 2 --y 1.")
    net = lecture.worked_example(x=inputs, y=args.y)
    print(Worksheet(net.model, inputs, args.y), flush=True)
    try:
        picture = step_through(net.loss) if args.steps else draw(net.loss)
    except LayoutError as error:
        raise TimeoutError(error) from None  # which main reports in one line
    picture.save(output)
    say(f"\nWrote {output}")


def _numbers(text: str) -> list[float]:
    """One number, or several with commas between them, as in --x 1,2."""
    try:
        numbers = [float(part) for part in text.split(",") if part]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise argparse.ArgumentTypeError(f"{text!a} is not a finite number")
    return numbers
