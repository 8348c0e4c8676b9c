r"""Markdown whose mathematics means the same to GitHub, pandoc, MathJax and KaTeX.

GitHub reads a formula as Markdown first: it drops the backslash from \\ and \_, and may take a pair
of _ or * for emphasis. So the LaTeX here holds nothing that Markdown would spoil.
"""

import html
import re
from collections.abc import Sequence

from .equations import Equation
from .latex import COMMANDS, Latex
from .styles import Ascii


class _NotForMaths(Exception):
    """A label holds a sign, such as $ or %, that only a backslash could keep from being markup."""


class _Maths(Latex):
    blank = r"\underline{\phantom{\big(}\qquad}"
    commands = COMMANDS | {"_": r"\underline{\hspace{5pt}}", "*": r"\ast", "#": r"\sharp"}

    def prose(self, words: str) -> str:
        if re.search(r"[^\w ,.;()+=/'?!-]|www\.", words):
            raise _NotForMaths
        return words

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        r"""Each row starts with the space `\ `, so GitHub's loss of a backslash still leaves \\."""
        lines = ["\\ " + " & ".join(f"{{{cell}}}" for cell in row) for row in rows]
        cells = r" \\".join(lines)
        return rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"


class _Typed(Ascii):
    """x^2 and dL/dx, since LaTeX's fonts lack most of Unicode's scripts, and would drop them."""

    def text(self, words: str) -> str:
        return self.with_ascii_signs(words)


_MATHS, _TYPED = _Maths(), _Typed()
_GAP = " &nbsp;&nbsp;&nbsp; "  # before a remark; pdflatex would refuse an em space


def markdown_prose(words: str) -> str:
    """Anyone's words, made safe."""
    # A notebook typesets what stands between two $ or \( \) signs within one element.
    words = re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(words))
    # Anything that could start a list or heading, emphasis, maths, a script, a link or a table.
    special = r"[$\\`*_\[\]|~^@!]|^[-+# ]|(?<=^\d)[.)]|[.:](?=\S)"
    return re.sub(special, lambda sign: f"&#{ord(sign[0])};", words)


def markdown_equation(equation: Equation) -> str:
    """Each side is mathematics of its own, so that a long line can break at an = sign."""
    try:
        first, *others = _MATHS.sides(equation)
    except _NotForMaths:
        written = markdown_prose(" = ".join(_TYPED.sides(equation)))
    else:
        sides = [first, *(f"{{}}= {side}" for side in others)]
        written = " ".join(rf"$\displaystyle {side.strip()}$" for side in sides)
        written = re.sub(r"(?<=[})])_", "_ ", written)  # before a space, _ opens no emphasis
    return written + _GAP + markdown_prose(equation.remark) if equation.remark else written
