"""The step-through page. One file holds the picture, the graph as data, and the scripts."""

import html
import json
import os
import re
from collections.abc import Callable
from functools import cached_property
from importlib import resources
from pathlib import Path
from string import Template

from micrograd_course import files
from micrograd_course.record import Record

from .. import notebook
from ..scene import Scene
from ..svg import to_svg
from .content import page_content
from .joining import joined
from .room import with_room_for_numbers
from .slides import slides

_TOOLTIP = re.compile("<title>[^<]*</title>")  # the page writes its own, from what is known so far


class Page:
    """One self-contained HTML page, which needs no network or server."""

    def __init__(self, scene: Scene, record: Record, lay_out: Callable[[Scene], None]) -> None:
        """`lay_out` is the layout that placed the scene."""
        self._scene, self._record, self._lay_out = scene, record, lay_out
        self._title = scene.title

    @cached_property
    def html(self) -> str:
        roomy = with_room_for_numbers(self._scene)
        self._lay_out(roomy)
        content = page_content(self._record)
        data = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return Template(_source("stepper.html")).substitute(
            title=html.escape(self._title),
            style=_source("stepper.css"),
            svg=_TOOLTIP.sub("", to_svg(roomy)),
            data=data.replace("<", "\\u003c"),  # so that nothing in it ends its <script>
            script=joined("main"),
        )

    def save(self, path: str | os.PathLike[str]) -> Path:
        """As .html, the page itself; as .pdf, a slide for each step."""
        match Path(path).suffix.lower():
            case ".html":
                files.write(Path(path), self.html.encode())
            case ".pdf":
                files.write(Path(path), slides(to_svg(self._scene), self._record))
            case _:
                raise ValueError(f"Steps are saved as .html or .pdf, which {path} is not.")
        return Path(path)

    def _ipython_display_(self) -> None:
        if notebook.is_notebook():
            notebook.show(to_svg(self._scene), self._title, frame=self._repr_html_())
        else:
            print(repr(self))

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{html.escape(self._title)}" sandbox="allow-scripts" '
            'style="width:100%;height:clamp(420px,75vh,760px);border:0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return f'<Page "{self._title}": .save("steps.html") writes it>'


def _source(name: str) -> str:
    return resources.files("viz.page").joinpath(name).read_text(encoding="utf-8")
