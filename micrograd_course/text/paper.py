"""Lay a document out for pdflatex, so that no line runs off the page."""

from collections.abc import Iterable, Sequence

from .equations import Equation
from .formulas import Formula
from .latex import Latex

MOST_COLUMNS = 10  # that amsmath allows a matrix, unless it is told otherwise
SURELY_FITS = 40  # characters of LaTeX

# TeX measures a formula, and shrinks one that is too large. Only graphicx can shrink things.
_FITTED = r"""\providecommand\fitted[2][0.85\linewidth]{{%
  \sbox0{$\displaystyle#2$}\ifdefined\resizebox
  \ifdim\wd0>#1\sbox0{\resizebox{#1}{!}{\usebox0}}\fi
  \ifdim\ht0>0.45\textheight\sbox0{\resizebox{!}{0.45\textheight}{\usebox0}}\fi
  \fi\usebox0}}"""


class Paper(Latex):
    """TeX breaks a line at a sign such as + or =. What it cannot break is made to fit."""

    blank = r"\underline{\rule{0pt}{1.7em}\hspace{4.2em}}"

    def prose(self, words: str) -> str:
        """Chinese or Thai has no spaces, so a line may end between two characters' numbers."""
        return super().prose(words).replace(")(U+", r")\allowbreak(U+")

    def spell_name(self, label: str) -> str:
        return f"{{{_fitted(super().spell_name(label))}}}"

    def bracketed(self, written: str) -> str:
        bracketed = super().bracketed(written)
        return _fitted(bracketed) if bracketed.startswith(r"\left") else bracketed

    def quotient(self, above: Formula, below: Formula) -> str:
        return _fitted(super().quotient(above, below))

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        written = super().matrix(rows)
        if len(rows[0]) > MOST_COLUMNS:
            written = rf"\setcounter{{MaxMatrixCols}}{{{len(rows[0])}}}{written}"
        return rf"\allowbreak\fitted{{{written}}}"


PAPER = Paper()


def _fitted(written: str) -> str:
    return rf"\fitted{{{written}}}" if len(written) > SURELY_FITS else written


def heading(words: str) -> str:
    return rf"\medskip\textbf{{{PAPER.prose(words)}}}\nopagebreak"


def equation(equation: Equation) -> str:
    remark = rf"\qquad {{\small {PAPER.prose(equation.remark)}}}" if equation.remark else ""
    # Inline mathematics, unlike a display, breaks a long sum across lines by itself.
    return rf"\hangindent=2em $\displaystyle {' = '.join(PAPER.sides(equation))}${remark}"


def fragment(paragraphs: Iterable[str]) -> str:
    """Part of a document that loads amsmath and, if a matrix is wider than the page, graphicx."""
    start = r"\begin{flushleft}\setlength{\parskip}{1.2ex}\setlength{\lineskip}{1ex}"
    return "\n".join([start, _FITTED, "\n\n".join(paragraphs), r"\end{flushleft}", ""])


def whole_document(body: str) -> str:
    packages = [r"\usepackage{amsmath,graphicx}", r"\usepackage[margin=2cm]{geometry}"]
    start = [r"\documentclass{article}", *packages, r"\begin{document}"]
    return "\n".join([*start, body + r"\end{document}", ""])
