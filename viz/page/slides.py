"""Slides: a 16:9 page of PDF for each step of both passes."""

from collections.abc import Iterator
from contextlib import closing
from html import escape

from micrograd_course.progress import Progress
from micrograd_course.record import Record
from micrograd_course.teach.explanation import Explanation
from micrograd_course.text.notation import typeset_number

from .. import palette
from ..export import convert
from ..scene import Frame
from .steps import Phase, Step, steps_of
from .still import Still
from .typesetting import typeset

WIDTH, HEIGHT, PICTURE_HEIGHT, MARGIN = 1280, 720, 560, 28
FORMULA_TOP = PICTURE_HEIGHT + 42
FORMULA_ROOM = Frame(MARGIN, FORMULA_TOP, WIDTH - 2 * MARGIN, HEIGHT - FORMULA_TOP - 10)
MOST_SLIDES = 400
PAGE = (453.54, 255.12)  # points: Beamer's own 16:9 size


def slides(svg: str, record: Record) -> bytes:
    steps = steps_of(record)
    if len(steps) > MOST_SLIDES:
        raise ValueError(
            f"This graph has {len(steps):,} steps, and the limit for slides is {MOST_SLIDES}. "
            "Save it as .html, or draw a smaller one."
        )
    return convert(_with_progress(slides_as_svg(svg, record), len(steps)), PAGE, "pdf")


def _with_progress(svgs: Iterator[str], count: int) -> Iterator[str]:
    with closing(Progress(count, "slide")) as progress:
        for done, svg in enumerate(svgs, 1):
            yield svg
            progress.show(done)


def slides_as_svg(svg: str, record: Record) -> Iterator[str]:
    steps, still = steps_of(record), Still(svg, record)
    explanation = Explanation(record)
    for number, step in enumerate(steps):
        still.advance(step)
        is_backward = step.phase is Phase.BACKWARD
        colour = palette.BACKWARD if is_backward else palette.FORWARD
        heading, formula = "Only the inputs and the parameters are known.", ""
        if step.node is not None:
            heading = f"{step.phase} pass: step {number} of {len(steps) - 1}{_use(step, record)}"
            explain = explanation.backward if is_backward else explanation.forward
            formula = typeset(explain(step.node), FORMULA_ROOM)
        yield (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{PAGE[0]}" height="{PAGE[1]}" '
            f'viewBox="0 0 {WIDTH} {HEIGHT}">'
            f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>'
            f"{still.svg(WIDTH, PICTURE_HEIGHT, colour)}"
            f'<rect y="{PICTURE_HEIGHT}" width="{WIDTH}" height="{HEIGHT}" fill="{palette.BAND}"/>'
            f'<rect y="{PICTURE_HEIGHT}" width="{WIDTH}" height="3" fill="{colour}"/>'
            f'<text x="{MARGIN}" y="{PICTURE_HEIGHT + 30}" font-size="20" font-weight="bold" '
            f'font-family="{still.font}" fill="{colour}">{escape(heading)}</text>{formula}</svg>'
        )


def _use(step: Step, record: Record) -> str:
    """For a node that is used more than once, which use this step adds."""
    assert step.node is not None
    uses = record.uses[step.node]
    if step.use is None or len(uses) == 1:
        return ""
    share = typeset_number(step.share(record))
    return f". Use {step.use + 1} of {len(uses)} passes back {share}"
