"""Picture: a drawn graph that shows itself in a notebook and saves itself by suffix."""

import os
import webbrowser
from functools import cached_property
from html import escape
from pathlib import Path

from micrograd_course import files

from . import notebook
from .dot_source import to_dot
from .export import to_pdf, to_png
from .limits import check_export, seconds_for_text
from .page.stepper import Page
from .scene import Scene
from .svg import to_svg

SUFFIXES = (".svg", ".png", ".pdf", ".dot", ".html")


def checked_suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"Cannot tell how to save {path}: end it in one of {' '.join(SUFFIXES)}.")
    return suffix


class Picture:
    """What `draw` and `draw_dot` return."""

    def __init__(
        self, scene: Scene, page: Page | None, direction: str = "LR", format: str = "svg"
    ) -> None:
        self._scene, self._page, self._direction = scene, page, direction
        self.format = format

    @cached_property
    def svg(self) -> str:
        return to_svg(self._scene)

    @cached_property
    def source(self) -> str:
        """The graph in Graphviz's DOT language."""
        return to_dot(self._scene, self._direction)

    def page(self) -> Page:
        """The page that steps through both passes."""
        if self._page is None:
            raise ValueError(
                "A step-through page needs viz.step_through(loss), with a Value of ours."
            )
        return self._page

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Save as .svg, .png, .pdf, .dot, or .html (the step-through page, if the view has one)."""
        match checked_suffix(path):
            case ".svg":
                content = self.svg.encode()
            case ".dot":
                content = self.source.encode()
            case ".html" if self._scene.prose or any(box.grids for box in self._scene.boxes):
                content = self._still_page().encode()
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

    def _still_page(self) -> str:
        return (
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{escape(self._scene.title)}</title>\n{self._repr_html_()}\n</html>\n"
        )

    def _export(self, suffix: str) -> bytes:
        text_seconds = seconds_for_text(self._scene)
        check_export(text_seconds, suffix)  # first, since even the SVG of such a picture is slow
        return to_pdf(self.svg) if suffix == ".pdf" else to_png(self.svg, self._scene, text_seconds)

    def _ipython_display_(self) -> None:
        if notebook.is_notebook():
            notebook.show(self.svg, self._scene.description)
        else:
            print(repr(self))

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        return notebook.image(self.svg, self._scene.description)

    def __repr__(self) -> str:
        return f'<Picture "{self._scene.title}": .save("graph.svg") writes it>'
