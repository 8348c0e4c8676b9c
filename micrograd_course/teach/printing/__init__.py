"""Sheets as they are handed out: a web page with fields to fill in, or a document for pdflatex."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ... import files
from .as_html import html_of
from .as_latex import latex_of
from .handout import Handout

if TYPE_CHECKING:
    from ..worksheet import Worksheet


def page(
    sheets: Mapping[str, Worksheet], title: str, student: str = "", name: str = "", stamp: str = ""
) -> str:
    """One printable HTML file that works offline, and saves its answers as a one-row table.

    A sheet's key starts its columns' names: "p1" gives p1_z1, and "" gives z1. `student` is an id;
    without one, the page asks for it. A `stamp` is saved in a last column, "homework".
    """
    return html_of(Handout(sheets, title, student, name), stamp)


def latex(sheets: Mapping[str, Worksheet], title: str, student: str = "", name: str = "") -> str:
    """What `page` shows, as a whole document for pdflatex."""
    return latex_of(Handout(sheets, title, student, name))


def save(sheet: Worksheet, path: str | os.PathLike[str]) -> None:
    """Write one sheet, in the format that the file's ending names."""
    path = Path(path)
    match path.suffix.lower():
        case ".html":
            content = page({"": sheet}, sheet.title)
        case ".tex":
            content = latex({"": sheet}, sheet.title)
        case ".md":
            content = sheet.markdown()
        case ".txt":
            content = sheet.text() + "\n"
        case _:
            raise ValueError(
                f"Cannot save a sheet as {path.name!r}: the name must end in .html, .tex, .md or "
                ".txt. For a PDF, print the .html file or run pdflatex on the .tex file."
            )
    files.write(path, content.encode())
