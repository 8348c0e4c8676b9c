"""A picture's SVG as a PNG or a PDF."""

import importlib
import re
from typing import Any

from .limits import MOST_SECONDS, check_export, seconds_for_paint
from .scene import Scene

MOST_PIXELS = 16_000  # along a PNG's longer side
MOST_POINTS = 14_400  # along a PDF's longer side: PDF's own limit, and TeX's is 16,383
MOST_STRETCH = 20  # a PDF's longer side over its shorter one
_SIZE = re.compile(r'width="(\d+)" height="(\d+)" viewBox="[^"]*"')  # in the <svg> tag


def from_the_extra(module: str, what: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ImportError(
            f"Saving {what} needs the export extra: run `pip install vl-convert-python pypdf`, "
            "or save as .html."
        ) from None


def size_of(svg: str) -> tuple[int, int]:
    found = _SIZE.search(svg)
    assert found
    return int(found[1]), int(found[2])


def resized(svg: str, width: float, height: float, view: tuple[float, ...]) -> str:
    """The part `view` of a picture (left, top, width, height), at this size."""
    size = f'width="{width}" height="{height}" viewBox="{" ".join(map(str, view))}"'
    return _SIZE.sub(size, svg, count=1)


def to_png(svg: str, scene: Scene, text_seconds: float) -> bytes:
    width, height = size_of(svg)
    scale = min(2.0, MOST_PIXELS / max(width, height))
    seconds = text_seconds + seconds_for_paint(scene, width * height, scale)
    if seconds > MOST_SECONDS and scale > 1:  # give up the double resolution before refusing
        scale = 1.0
        seconds = text_seconds + seconds_for_paint(scene, width * height, scale)
    check_export(seconds, ".png")
    return bytes(from_the_extra("vl_convert", ".png").svg_to_png(svg, scale=scale))


def to_pdf(svg: str) -> bytes:
    """The picture in the middle of a page that LaTeX can include.

    A large one is shrunk, which loses nothing in a PDF. A thin one gets margins: scaled to the
    width of a line, it would otherwise be taller than any length that TeX can hold.
    """
    width, height = size_of(svg)
    longer = max(width, height)
    page_width, page_height = (max(side, longer / MOST_STRETCH) for side in (width, height))
    view = ((width - page_width) / 2, (height - page_height) / 2, page_width, page_height)
    scale = min(1.0, MOST_POINTS / longer)
    page = resized(svg, page_width * scale, page_height * scale, view)
    return bytes(from_the_extra("vl_convert", ".pdf").svg_to_pdf(page))
