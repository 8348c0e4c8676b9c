"""Picture: a drawn graph that shows itself in a notebook and saves itself by suffix."""

import os
import re
import webbrowser
from functools import cached_property
from pathlib import Path

from micrograd_course.record import Record

from . import files
from .dot_source import to_dot
from .limits import MOST_SECONDS, check_export, seconds_for_paint, seconds_for_text
from .page.stepper import Page
from .scene import Scene
from .svg import to_svg

SUFFIXES = (".svg", ".png", ".pdf", ".dot", ".html")
MOST_PIXELS = 16_000  # along a PNG's longer side
MOST_POINTS = 14_400  # along a PDF's longer side: PDF's own limit, and TeX's is 16,383
MOST_STRETCH = 20  # a PDF's longer side over its shorter one
_SIZE = re.compile(r'width="(\d+)" height="(\d+)" viewBox="[^"]*"')  # in the <svg> tag


def checked_suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"Cannot tell how to save {path}: end it in one of {' '.join(SUFFIXES)}.")
    return suffix


class Picture:
    """What `draw` and `draw_dot` return."""

    def __init__(
        self, scene: Scene, record: Record | None, direction: str = "LR", format: str = "svg"
    ) -> None:
        self._scene, self._record, self._direction, self.format = scene, record, direction, format

    @cached_property
    def svg(self) -> str:
        return to_svg(self._scene)

    @cached_property
    def source(self) -> str:
        """The graph in Graphviz's DOT language."""
        return to_dot(self._scene, self._direction)

    def page(self) -> Page:
        """The page that steps through both passes."""
        if self._record is None:
            raise ValueError("A step-through page needs viz.draw(loss) in place of draw_dot.")
        return Page(self._scene.title, self.svg, self._record)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Save as .svg, .png, .pdf, .dot, or .html (the step-through page)."""
        match checked_suffix(path):
            case ".svg":
                content = self.svg.encode()
            case ".dot":
                content = self.source.encode()
            case ".html":
                content = self.page().html.encode()
            case suffix:
                content = self._export(suffix)
        files.write(Path(path), content)
        return Path(path)

    def render(
        self,
        filename: str | os.PathLike[str] = "graph",
        directory: str | os.PathLike[str] = "",
        view: bool = False,
        cleanup: bool = True,
        format: str | None = None,
    ) -> str:
        """Save as `filename.format`, as graphviz's render does. No DOT file is left to clean up."""
        path = self.save(Path(directory, f"{filename}.{format or self.format}"))
        if view:
            webbrowser.open(path.resolve().as_uri())
        return str(path)

    def _export(self, suffix: str) -> bytes:
        try:
            import vl_convert
        except ImportError:
            raise ImportError(
                f"Saving {suffix} needs the export extra: run `pip install vl-convert-python`, "
                "or save as .svg."
            ) from None
        text_seconds = seconds_for_text(self._scene)
        check_export(text_seconds, suffix)  # first, since even the SVG of such a picture is slow
        if suffix == ".pdf":
            return vl_convert.svg_to_pdf(_on_a_page(self.svg))
        width, height = _size(self.svg)
        scale = min(2.0, MOST_PIXELS / max(width, height))
        seconds = text_seconds + seconds_for_paint(self._scene, width * height, scale)
        if seconds > MOST_SECONDS and scale > 1:  # give up the double resolution before refusing
            scale = 1.0
            seconds = text_seconds + seconds_for_paint(self._scene, width * height, scale)
        check_export(seconds, suffix)
        return vl_convert.svg_to_png(self.svg, scale=scale)

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        fitted = self.svg.replace("<svg", '<svg style="max-width:100%;height:auto"', 1)
        return f'<div class="tex2jax_ignore mathjax_ignore">{fitted}</div>'

    def __repr__(self) -> str:
        return f'<Picture "{self._scene.title}": .save("graph.svg") writes it>'


def _size(svg: str) -> tuple[int, int]:
    found = _SIZE.search(svg)
    assert found
    return int(found[1]), int(found[2])


def _on_a_page(svg: str) -> str:
    """The picture in the middle of a page that LaTeX can include.

    A large one is shrunk, which loses nothing in a PDF. A thin one gets margins: scaled to the
    width of a line, it would otherwise be taller than any length that TeX can hold.
    """
    width, height = _size(svg)
    longer = max(width, height)
    page_width, page_height = (max(side, longer / MOST_STRETCH) for side in (width, height))
    view = f"{(width - page_width) / 2} {(height - page_height) / 2} {page_width} {page_height}"
    scale = min(1.0, MOST_POINTS / longer)
    page = f'width="{page_width * scale}" height="{page_height * scale}" viewBox="{view}"'
    return _SIZE.sub(page, svg, count=1)
