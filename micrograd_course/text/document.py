"""Document: headings, sentences and equations, laid out for a terminal, Markdown or LaTeX."""

import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from . import paper
from .equations import Equation
from .markdown import markdown_equation, markdown_prose
from .styles import ASCII, TEXT, Style

WIDTH = 100  # of a terminal; a longer equation continues on the next line at an = sign
DEEPEST_INDENT = 20  # of such a next line


@dataclass(frozen=True)
class Heading:
    words: str


@dataclass(frozen=True)
class Code:
    """Lines that keep their spacing: a program, or a table."""

    source: str


Block = Heading | Equation | Code | str  # a str is a sentence in plain words


class Document:
    """A subclass says what to write, in `blocks`. It then prints itself anywhere."""

    def blocks(self) -> Iterator[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        """Plain text, in ASCII if standard output cannot take more."""
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return self.text(TEXT if encoding.lower().startswith("utf") else ASCII)

    def text(self, style: Style = TEXT) -> str:
        return "\n".join(_as_text(block, style) for block in self.blocks()).strip("\n")

    def __repr__(self) -> str:
        return str(self)

    def markdown(self) -> str:
        """Markdown, as a notebook shows it."""
        return "\n\n".join(map(_as_markdown, self.blocks())) + "\n"

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def latex(self, standalone: bool = False) -> str:
        """LaTeX for a document that loads amsmath; with `standalone`, a whole document.

        If graphicx is loaded too, a matrix that is wider than the page shrinks to fit.
        """
        body = paper.fragment(map(as_latex, self.blocks()))
        return paper.whole_document(body) if standalone else body


def _as_text(block: Block, style: Style) -> str:
    if isinstance(block, Heading):
        return f"\n{style.text(block.words)}"
    if isinstance(block, str):
        return f"  {style.text(block)}"
    if isinstance(block, Code):
        return textwrap.indent(style.text(block.source), "    ")
    return _equation_as_text(block, style)


def _equation_as_text(equation: Equation, style: Style) -> str:
    first, *others = style.sides(equation)
    lines = [style.joined("", ["  ", first])]
    indent = " " * min(len(first) + 2, DEEPEST_INDENT)
    for i, side in enumerate(others):
        longer = style.joined(" = ", [lines[-1], side])
        top_row, _, _ = longer.partition("\n")  # a matrix has more rows below
        if i > 0 and len(top_row) > WIDTH:
            lines.append(style.joined(" = ", [indent, side]))
        else:
            lines[-1] = longer
    if equation.remark:
        lines[-1] = style.joined("    ", [lines[-1], style.text(equation.remark)])
    return "\n".join(lines)


def _as_markdown(block: Block) -> str:
    if isinstance(block, Heading):
        return f"### {markdown_prose(block.words)}"
    if isinstance(block, str):
        return markdown_prose(block)
    if isinstance(block, Code):
        return textwrap.indent(block.source, "    ")
    return markdown_equation(block)


def as_latex(block: Block) -> str:
    if isinstance(block, Heading):
        return paper.heading(block.words)
    if isinstance(block, str):
        return paper.PAPER.prose(block)
    if isinstance(block, Code):
        lines = map(paper.PAPER.prose, block.source.splitlines())
        return r"\\".join(f"\\texttt{{{line}}}" for line in lines)
    return paper.equation(block)
