"""One formula, five spellings: text, ASCII, HTML, Markdown and LaTeX.

Whatever a user wrote goes through `text` or `name`, so it can never become markup.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from ..ops import Op
from .notation import abridged, label_parts, number, printable
from .wording import wording

T = TypeVar("T")

_SCRIPTS = {
    "_": dict(zip("0123456789+-()=,aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎₌,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")),
    "^": dict(zip("0123456789+-()=,inT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾⁼,ⁱⁿᵀ")),
}
_EXPONENT = re.compile(r"\^(?:(\{\d+\}|\w)|\(([^()]*)\))")  # ^{1}, ^2 or ^(...) in our markup


class Style:
    """Plain text. A subclass changes how each piece is spelled, and nothing else."""

    def __init__(self) -> None:
        # The same few names and signs are spelled again and again.
        self._spelled_name = lru_cache(4096)(self.spell_name)
        self._spelled_signs = lru_cache(256)(self.signs)

    def text(self, words: str) -> str:
        """Anyone's words, made safe."""
        return words

    def signs(self, markup: str) -> str:
        """Our own markup, such as `{0} · {1}^2`, in this style. Its {fields} are kept."""
        return markup.replace("−", "-").replace("^2", "²").replace("^T", "ᵀ")

    def script(self, position: str, text: str) -> str:
        small = _SCRIPTS[position]
        if all(c in small for c in text):
            return "".join(small[c] for c in text)
        return f"{position}{{{text}}}"

    def name(self, label: object) -> str:
        """A label, with its scripts."""
        return self._spelled_name(str(label))

    def spell_name(self, label: str) -> str:
        return "".join(self.script(p, t) if p else self.text(t) for p, t in label_parts(label))

    def number(self, x: float, digits: int = 4) -> str:
        return number(x, digits)

    def factor(self, x: float, digits: int = 4) -> str:
        """A number that stands beside an operator: in brackets if it is negative."""
        return f"({self.number(x, digits)})" if x < 0 else self.number(x, digits)

    def derivative(self, of: str, to: str) -> str:
        """∂of/∂to, from two labels."""
        return self.fill("∂{0}/∂{1}", [self.name(of), self.name(to)])

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        """Finished cells in brackets, a line for each row."""
        widths = [max(map(len, column)) for column in zip(*rows)]
        return "\n".join(f"[{'  '.join(map(str.rjust, row, widths))}]" for row in rows)

    def fill(self, markup: str, terms: Sequence[str] | Callable[[str], str]) -> str:
        """Our markup with finished terms in its fields: from a list, or a function of the field."""
        term = terms if callable(terms) else lambda field: terms[int(field)]
        return re.sub(r"\{(\d+|y)\}", lambda field: term(field[1]), self._spelled_signs(markup))

    def join(self, sign: str, items: Sequence[T], spell: Callable[[T], str]) -> str:
        """Items with a sign such as + between them. Of many, only a few are spelled out."""
        fields = abridged(range(len(items)), "{{{}}}".format)
        return self.fill(f" {sign} ".join(fields), lambda i: spell(items[int(i)]))

    def formula(self, op: Op, inputs: Sequence[str]) -> str:
        """An operation applied to finished terms."""
        fields = [f"{{{i}}}" for i in range(len(inputs))]
        written = wording(op).formula
        if not written:
            call = self.fill(f"({', '.join(abridged(fields))})", inputs)
            return self.text(printable(op.name)) + call
        return self.fill(written if isinstance(written, str) else written(*fields), inputs)

    def slope_formula(self, op: Op, position: int, count: int, term: Callable[[str], str]) -> str:
        """The local derivative to one of `count` inputs, written out; "" if it has no formula."""
        written = wording(op).slope_formulas
        if callable(written):
            return self.fill(written(position, count), term)
        if written:
            return self.fill(written[position], term)
        return self.text(printable(op.name)) + self.fill("′({0})", term) if count == 1 else ""

    def operand(self, op: Op, x: float, digits: int = 4) -> str:
        """A number as an input of `op`, in brackets if it needs them."""
        return self.number(x, digits) if wording(op).is_call else self.factor(x, digits)

    def with_numbers(self, op: Op, numbers: Sequence[float], digits: int = 4) -> str:
        """An operation with the numbers put in."""
        return self.formula(op, [self.operand(op, x, digits) for x in numbers])


_ASCII_SIGNS = str.maketrans(
    {
        "−": "-",
        "·": "*",
        "×": "x",
        "⊙": ".*",
        "∂": "d",
        "ŷ": "y_hat",
        "…": "...",
        "→": "->",
        "′": "'",
    }
)


class _Ascii(Style):
    """For a terminal that cannot show the rest."""

    def text(self, words: str) -> str:
        return words.translate(_ASCII_SIGNS).encode("ascii", "backslashreplace").decode()

    def signs(self, markup: str) -> str:
        return self.text(markup)

    def script(self, position: str, text: str) -> str:
        return ("" if text.startswith("(") else position) + self.text(text)


class _Html(Style):
    def text(self, words: str) -> str:
        # A notebook typesets what stands between two $ or \( \) signs within one element.
        return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(words))

    def signs(self, markup: str) -> str:
        return _EXPONENT.sub(r"<sup>\1\2</sup>", html.escape(markup))

    def script(self, position: str, text: str) -> str:
        tag = "sub" if position == "_" else "sup"
        return f"<{tag}>{self.text(text)}</{tag}>"

    def number(self, x: float, digits: int = 4) -> str:
        return number(x, digits).replace("-", "−")


class _Markdown(_Html):
    def text(self, words: str) -> str:
        # Also anything that could start a list or heading, emphasis, maths, a link or a table.
        special = r"[$\\`*_\[\]|~@!]|^[-+# ]|(?<=^\d)[.)]|[.:](?=\S)"
        return re.sub(special, lambda sign: f"&#{ord(sign[0])};", super().text(words))


_LATEX_SIGNS = {"−": "-", "·": r"\cdot ", "⊙": r"\odot ", "→": r"\to ", "∂": r"\partial ", "′": "'"}
_LATEX_SIGNS |= {"∇": r"\nabla ", "ŷ": r"\hat{y}", "…": r"\dots ", "×": r"\times "}
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_LATEX_SIGNS |= {
    letter: f"\\{name} "
    for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True)
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308", "`'^~=.\""))


class _Latex(Style):
    """LaTeX's math mode, in ASCII, so that pdflatex needs only amsmath."""

    def text(self, words: str) -> str:
        if re.fullmatch(r"[A-Za-z]|[0-9,()+-]+", words):
            return words
        return _LATEX_SIGNS.get(words) or rf"\text{{{self.prose(words)}}}"

    def prose(self, words: str) -> str:
        """Anyone's words, for text mode."""
        return "".join(map(self._letter, words))

    def _letter(self, c: str) -> str:
        if c in _LATEX_SIGNS:
            return f"${_LATEX_SIGNS[c]}$"
        if c.isascii():
            return c if c.isalnum() or c in " ,.;:()+-=/*'?" else rf"\texttt{{\char{ord(c)}}}"
        base, *marks = list(unicodedata.normalize("NFD", c))
        if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
            return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
        return f"(U+{ord(c):04X})"

    def signs(self, markup: str) -> str:
        markup = re.sub(r"[\d,]+ more|[A-Za-z][A-Za-z-]+", r"\\text{\g<0>}", markup)
        markup = _EXPONENT.sub(lambda e: f"^{{{e[1] or e[2]}}}" if len(e[0]) > 2 else e[0], markup)
        return markup.replace("^T", r"^\top ").translate(str.maketrans(_LATEX_SIGNS))

    def spell_name(self, label: str) -> str:
        written, used = "", ""
        for position, text in label_parts(label):
            if position and position in used:  # TeX allows one script of each kind on a base
                written, used = written + "{}", ""
            used = used + position if position else ""
            written += f"{position}{{{self.text(text)}}}" if position else self.text(text)
        return f"{{{written}}}"

    def number(self, x: float, digits: int = 4) -> str:
        written = re.sub(r"(.*)e(-?\d+)", r"{\1{\\times}10^{\2}}", number(x, digits))
        return written.replace("inf", r"\infty").replace("nan", r"\text{NaN}")

    def factor(self, x: float, digits: int = 4) -> str:
        written = self.number(x, digits)
        return f"({written})" if x < 0 or "times" in written else written

    def derivative(self, of: str, to: str) -> str:
        return rf"{{\frac{{\partial {self.name(of)}}}{{\partial {self.name(to)}}}}}"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        cells = r" \\ ".join(" & ".join(row) for row in rows)
        return rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"


TEXT, ASCII, HTML, MARKDOWN, LATEX = Style(), _Ascii(), _Html(), _Markdown(), _Latex()
