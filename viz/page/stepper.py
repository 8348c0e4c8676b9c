"""The step-through page. It reveals the numbers and formulas that content.py works out."""

import html
import json
import os
from functools import cached_property
from importlib import resources
from pathlib import Path
from string import Template

from micrograd_course import files
from micrograd_course.record import Record

from .. import notebook
from .content import page_content
from .slides import slides


class Page:
    """One self-contained HTML page, which needs no network or server."""

    def __init__(self, title: str, svg: str, record: Record) -> None:
        self._title, self._svg, self._record = title, svg, record

    @cached_property
    def html(self) -> str:
        data = json.dumps(page_content(self._record), ensure_ascii=False, separators=(",", ":"))
        page, style, script = (
            resources.files("viz.page").joinpath(f"stepper.{suffix}").read_text(encoding="utf-8")
            for suffix in ("html", "css", "js")
        )
        return Template(page).substitute(
            title=html.escape(self._title),
            style=style,
            svg=self._svg,
            data=data.replace("<", "\\u003c"),  # so that nothing in it ends its <script>
            script=script,
        )

    def save(self, path: str | os.PathLike[str]) -> Path:
        """As .html, the page itself; as .pdf, a slide for each step."""
        match Path(path).suffix.lower():
            case ".html":
                files.write(Path(path), self.html.encode())
            case ".pdf":
                files.write(Path(path), slides(self._svg, self._record))
            case _:
                raise ValueError(f"Steps are saved as .html or .pdf, which {path} is not.")
        return Path(path)

    def _ipython_display_(self) -> None:
        if notebook.is_notebook():
            notebook.show(self._svg, self._title, frame=self._repr_html_())
        else:
            print(repr(self))

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{html.escape(self._title)}" sandbox="allow-scripts" '
            f'style="width:100%;height:640px;border:0" srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return f'<Page "{self._title}": .save("steps.html") writes it>'
