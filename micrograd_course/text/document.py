"""Document: headings, sentences and equations, laid out for a terminal, Markdown or LaTeX."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from .styles import ASCII, LATEX, MARKDOWN, TEXT, Style

WIDTH = 100  # of a terminal; a longer equation continues on the next line at an = sign


@dataclass(frozen=True)
class Heading:
    words: str


@dataclass(frozen=True)
class Equation:
    """Things that are equal, already spelled in some style, and a remark in plain words."""

    sides: Sequence[str]
    remark: str = ""


Block = Heading | Equation | str  # a str is a sentence in plain words


def equal(*sides: str, remark: str = "") -> Equation:
    """An equation, without any side that only repeats the one before it."""
    return Equation([b for a, b in zip((None, *sides), sides) if a != b], remark)


def beside(pieces: Iterable[str]) -> str:
    """Join pieces from left to right, where a piece such as a matrix may span several lines."""
    columns = [piece.split("\n") for piece in pieces]
    widths = [max(map(len, column)) for column in columns]
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Document:
    """A subclass says what to write, in `blocks`. It then prints itself anywhere."""

    markdown_style: Style = MARKDOWN

    def blocks(self, style: Style) -> Iterator[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        """Plain text, in ASCII if standard output cannot take more."""
        unicode = (getattr(sys.stdout, "encoding", None) or "utf-8").lower().startswith("utf")
        style = TEXT if unicode else ASCII
        return "\n".join(_as_text(block, style) for block in self.blocks(style)).strip("\n")

    def __repr__(self) -> str:
        return str(self)

    def markdown(self) -> str:
        """Markdown, as a notebook shows it."""
        style = self.markdown_style
        return "\n\n".join(_as_markdown(block, style) for block in self.blocks(style)) + "\n"

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def latex(self, standalone: bool = False) -> str:
        """LaTeX for a document that loads amsmath; with `standalone`, a whole document."""
        body = "\n\n".join(map(_as_latex, self.blocks(LATEX)))
        lines = [r"\begin{flushleft}\setlength{\parskip}{1.2ex}", body, r"\end{flushleft}"]
        if standalone:
            packages = [r"\usepackage{amsmath}", r"\usepackage[margin=2cm]{geometry}"]
            start = [r"\documentclass{article}", *packages, r"\begin{document}"]
            lines = [*start, *lines, r"\end{document}"]
        return "\n".join(lines) + "\n"


def _as_text(block: Block, style: Style) -> str:
    if isinstance(block, Heading):
        return f"\n{style.text(block.words)}"
    if isinstance(block, str):
        return f"  {style.text(block)}"
    first, *others = block.sides
    lines = [beside(["  ", first])]
    for i, side in enumerate(others):
        longer = beside([lines[-1], " = ", side])
        if i and len(longer.partition("\n")[0]) > WIDTH:
            lines.append(beside([" " * min(len(first) + 2, 20), " = ", side]))
        else:
            lines[-1] = longer
    if block.remark:
        lines[-1] = beside([lines[-1], "    ", style.text(block.remark)])
    return "\n".join(lines)


def _as_markdown(block: Block, style: Style) -> str:
    if isinstance(block, Heading):
        return f"### {MARKDOWN.text(block.words)}"
    if isinstance(block, str):
        return MARKDOWN.text(block)
    written = " = ".join(block.sides)
    written = f"$\\displaystyle {written}$" if style is LATEX else f"<span>{written}</span>"
    return written + (f" &emsp; {MARKDOWN.text(block.remark)}" if block.remark else "")


def _as_latex(block: Block) -> str:
    if isinstance(block, Heading):
        return f"\\medskip\\textbf{{{LATEX.prose(block.words)}}}\\nopagebreak"
    if isinstance(block, str):
        return LATEX.prose(block)
    remark = f"\\qquad {{\\small {LATEX.prose(block.remark)}}}" if block.remark else ""
    # Inline mathematics, unlike a display, breaks a long sum across lines by itself.
    return f"\\hangindent=2em $\\displaystyle {' = '.join(block.sides)}${remark}"
