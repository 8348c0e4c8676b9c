"""A picture's SVG as a PNG or a PDF.

Typst converts it. It reads each font once, where other converters read it for every letter.
"""

import importlib
import json
import re
from collections.abc import Iterable

from .limits import MOST_SECONDS, check_export, seconds_for_paint
from .scene import Frame, Point, Scene

MOST_PIXELS = 16_000  # along a PNG's longer side
MOST_POINTS = 14_400  # along a PDF's longer side: PDF's own limit, and TeX's is 16,383
MOST_STRETCH = 20  # a PDF's longer side over its shorter one
_SIZE = re.compile(r'width="(\d+)" height="(\d+)" viewBox="[^"]*"')  # in the <svg> tag

# A Typst document with a page for each picture. The pictures reach it as data, never as markup.
_DOCUMENT = b"""
#set document(date: none)
#let (svgs, width, height) = json(bytes(sys.inputs.pages))
#set page(width: width * 1pt, height: height * 1pt, margin: 0pt)
#for svg in svgs {
  page(image(bytes(svg), format: "svg", width: 100%, height: 100%, fit: "stretch"))
}
"""
_OPTIONS = {
    "ppi": 72,  # so that a point is a pixel
    "pdf_tags": False,  # they would describe no more than "an image"
}


def convert(svgs: Iterable[str], size: Point, format: str) -> bytes:
    """A "pdf" with a page for each picture, or a "png" of one. `size` is in points, or pixels."""
    try:
        typst = importlib.import_module("typst")
    except ImportError:
        raise ImportError(
            f"Saving .{format} needs the export extra: run `pip install typst`, or save as .html."
        ) from None
    width, height = size
    pages = json.dumps({"svgs": list(svgs), "width": width, "height": height})
    return bytes(typst.compile(_DOCUMENT, format=format, sys_inputs={"pages": pages}, **_OPTIONS))


def size_of(svg: str) -> tuple[int, int]:
    found = _SIZE.search(svg)
    assert found
    return int(found[1]), int(found[2])


def resized(svg: str, width: float, height: float, view: Frame) -> str:
    """The part `view` of a picture, at this size."""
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
    return convert([svg], (width * scale, height * scale), "png")


def to_pdf(svg: str) -> bytes:
    """The picture in the middle of a page that LaTeX can include.

    A large one is shrunk, which loses nothing in a PDF. A thin one gets margins: scaled to the
    width of a line, it would otherwise be taller than any length that TeX can hold.
    """
    width, height = size_of(svg)
    longer = max(width, height)
    page_width, page_height = (max(side, longer / MOST_STRETCH) for side in (width, height))
    view = Frame.around((width / 2, height / 2), (page_width, page_height))
    scale = min(1.0, MOST_POINTS / longer)
    size = (page_width * scale, page_height * scale)
    return convert([resized(svg, *size, view)], size, "pdf")
