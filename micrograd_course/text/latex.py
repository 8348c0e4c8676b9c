"""Print a formula for LaTeX's math mode, in ASCII, so that pdflatex needs only amsmath."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from .formulas import Formula, Operator
from .labels import ACCENTS, SYMBOLS
from .notation import DIGITS, label_parts, number
from .precedence import Binding
from .styles import SIGNS, Signs, Typeset

COMMANDS = {symbol: f"\\{name} " for name, symbol in SYMBOLS.items()}
COMMANDS |= {"−": "-", "⊙": r"\odot ", "→": r"\to ", "′": "'", "…": r"\dots "}
COMMANDS |= {"≥": r"\geq ", "≤": r"\leq ", "ŷ": r"\hat{y}"}

# Unicode's combining marks, and TeX's command for each: \hat{a} in mathematics, \^{a} in text.
_MATH_ACCENTS = {mark: name for name, mark in ACCENTS.items()}
_TEXT_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308", "`'^~=.\""))
_TEXT_ACCENTS |= dict(zip("\u0306\u030a\u030b\u030c\u0323\u0326\u0327\u0328", "urHvdccc"))
_BELOW = "\u0323\u0326\u0327\u0328"  # TeX's fonts have a cedilla, but no comma below or ogonek
_STACKED_ACCENTS = _MATH_ACCENTS | {"\u0300": "grave", "\u0301": "acute", "\u0306": "breve"}
_STACKED_ACCENTS |= {"\u0308": "ddot", "\u030a": "mathring", "\u030c": "check"}
_TEXT_SIGNS = {"ß": r"\ss", "ı": r"\i", "ł": r"\l", "Ł": r"\L", "ø": r"\o", "Ø": r"\O"}
_TEXT_SIGNS |= {"æ": r"\ae", "Æ": r"\AE", "œ": r"\oe", "Œ": r"\OE", "\u00a0": "~"}
_TEXT_SIGNS |= {"‘": "`", "’": "'", "“": "``", "”": "''", "–": "--", "—": "---"}
_SIGNS = {
    operator: Signs(*(sign.translate(str.maketrans(COMMANDS)) for sign in signs))
    for operator, signs in SIGNS.items()
}


class Latex(Typeset):
    signs = _SIGNS | {Operator.LENGTH: Signs(r"\lvert ", "", r"\rvert ")}
    blank = r"\underline{\rule{0pt}{1.3em}\hspace{2.5em}}"
    commands = COMMANDS

    def text(self, words: str) -> str:
        if re.fullmatch(r"[A-Za-z]|[0-9,()+-]+", words):
            return words
        letter, *marks = list(unicodedata.normalize("NFD", words))
        if len(marks) == 1 and marks[0] in _MATH_ACCENTS:
            return f"\\{_MATH_ACCENTS[marks[0]]}{{{self.text(letter)}}}"
        written = ""
        for are_commands, run in groupby(words, self.commands.__contains__):
            if are_commands:
                written += "".join(f"{{{self.commands[c].strip()}}}" for c in run)
            else:
                written += rf"\text{{{self.prose(''.join(run))}}}"
        return written

    def prose(self, words: str) -> str:
        """Anyone's words, for text mode."""
        return "".join(map(_in_text_mode, unicodedata.normalize("NFC", words)))

    def spell_name(self, label: str) -> str:
        written = ""
        used = ""  # the kinds of script, _ or ^, that the latest base has
        for position, text in label_parts(label):
            if not position:
                written, used = written + self.text(text), ""
                continue
            if position in used:  # TeX allows one script of each kind on a base
                written, used = written + "{}", ""
            written += f"{position}{{{self.text(text)}}}"
            used += position
        return f"{{{written}}}"

    def number(self, x: float, digits: int = DIGITS) -> str:
        mantissa, _, exponent = number(x, digits).partition("e")
        if exponent:
            return rf"{{{mantissa}{{\times}}10^{{{exponent}}}}}"
        return mantissa.replace("inf", r"{\infty}").replace("nan", r"\text{NaN}")

    def bracketed(self, written: str) -> str:
        is_tall = r"\frac" in written or r"\begin" in written
        return rf"\left({written}\right)" if is_tall else f"({written})"

    def power(self, base: Formula, exponent: Formula) -> str:
        return f"{self.operand(base, Binding.ATOM)}^{{{self.write(exponent)}}}"

    def quotient(self, above: Formula, below: Formula) -> str:
        return rf"\frac{{{self.write(above)}}}{{{self.write(below)}}}"

    def transpose(self, matrix: Formula) -> str:
        return rf"{self.operand(matrix, Binding.ATOM)}^{{\top}}"

    def derivative(self, of: str, to: str, through: int | None = None) -> str:
        written = rf"\frac{{\partial {self.variable(of)}}}{{\partial {self.variable(to)}}}"
        return written if through is None else f"{self.bracketed(written)}_{{{through}}}"

    def gradient(self, of: str, to: str) -> str:
        return rf"{{\nabla_{self.name(to)} {self.variable(of)}}}"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        cells = r" \\ ".join(" & ".join(row) for row in rows)
        return rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"


def _in_text_mode(c: str) -> str:
    """One character. One that TeX's basic fonts lack is given by its number, as (U+4E2D)."""
    if c in COMMANDS:
        return f"${COMMANDS[c]}$"
    if c.isascii():
        return c if c.isalnum() or c in " ,.;:()+-=/*'?" else rf"\texttt{{\char{ord(c)}}}"
    if c in _TEXT_SIGNS:
        return f"{{{_TEXT_SIGNS[c]}}}"
    base, *marks = list(unicodedata.normalize("NFD", c))
    if not (base.isascii() and base.isalpha() and set(marks) <= _TEXT_ACCENTS.keys()):
        return f"(U+{ord(c):04X})"
    return _with_accents(base, marks)


def _with_accents(letter: str, marks: list[str]) -> str:
    loses_its_dot = letter == "i" and marks[0] not in _BELOW
    written = r"\i" if loses_its_dot else letter
    above = [mark for mark in marks if mark not in _BELOW]
    if len(above) > 1:  # as in Nguyễn. Only mathematics can stack accents
        written = rf"\text{{{written}}}"
        for mark in above:
            written = f"\\{_STACKED_ACCENTS[mark]}{{{written}}}"
        return f"${written}$"
    for mark in reversed(marks):
        written = f"\\{_TEXT_ACCENTS[mark]}{{{written}}}"
    return written


LATEX = Latex()
