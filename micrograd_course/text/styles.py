"""Print a formula as plain text. LaTeX, Markdown and MathML are subclasses in files of their own.

Whatever a user wrote goes through `text` or `name`, so it can never become markup.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from .equations import Equation
from .formulas import (
    Blank,
    Call,
    Derivative,
    Formula,
    Gradient,
    Matrix,
    Name,
    Number,
    Operation,
    Operator,
)
from .labels import ACCENTS, GREEK, SMALL
from .notation import DIGITS, label_parts, number, so_many_more
from .precedence import SYNTAX, Binding, label_binding


class Signs(NamedTuple):
    """What an operator puts before its parts, between them and after them."""

    before: str = ""
    between: str = ""
    after: str = ""


SIGNS = {
    Operator.PLUS: Signs(between=" + "),
    Operator.MINUS: Signs(between=" - "),
    Operator.NEGATE: Signs(before="-"),
    Operator.TIMES: Signs(between=" · "),
    Operator.DIVIDE: Signs(between=" / "),
    Operator.POWER: Signs(between="^"),
    Operator.MATRIX_TIMES: Signs(between=" · "),
    Operator.BESIDE: Signs(between=" "),
    Operator.ENTRYWISE: Signs(between=" ⊙ "),
    Operator.TRANSPOSE: Signs(after="ᵀ"),
    Operator.LENGTH: Signs("|", "", "|"),
    Operator.IS_ABOVE: Signs("[", " > ", "]"),
    Operator.IS_AT_LEAST: Signs("[", " ≥ ", "]"),
    Operator.IS_EQUAL: Signs("[", " = ", "]"),
    Operator.LIST: Signs("[", ", ", "]"),
}


class Style:
    """Plain text. A subclass changes how each piece is spelled, and nothing else."""

    signs: Mapping[Operator, Signs] = SIGNS
    comma, blank = ", ", "____"
    exponent_binding = Binding.RAISED  # of a number such as 1e-5

    def __init__(self) -> None:
        # The same few names and numbers are spelled again and again.
        self._spelled_name = lru_cache(4096)(self.spell_name)
        self._spelled_number = lru_cache(4096)(self.number)
        self._layouts: dict[Operator, Callable[..., str]] = {  # for what `in_line` cannot write
            Operator.BESIDE: self.beside,
            Operator.POWER: self.power,
            Operator.DIVIDE: self.quotient,
            Operator.TRANSPOSE: self.transpose,
        }

    def sides(self, equation: Equation) -> list[str]:
        """Each side, except for any that only repeats the one before it."""
        written: list[str] = []
        for side in map(self.write, equation.sides):
            if not written or side != written[-1]:
                written.append(side)
        return written

    def write(self, formula: Formula) -> str:
        """The formula, with the brackets that it needs.

        >>> from .formulas import TWO, minus, power
        >>> TEXT.write(power(minus(Name("w_0"), Number(-3)), TWO))
        '(w₀ - (-3))²'
        """
        if isinstance(formula, Number):
            return self._spelled_number(formula.value, formula.digits)
        if isinstance(formula, Name):
            return self._spelled_name(formula.label)
        if isinstance(formula, Operation):
            return self.operation(formula)
        if isinstance(formula, Derivative):
            return self.derivative(formula.of, formula.to, formula.through)
        if isinstance(formula, Call):
            arguments = self.joined(self.comma, [self.write(part) for part in formula.parts])
            return self.joined("", [self.name(formula.name), self.bracketed(arguments)])
        if isinstance(formula, Matrix):
            return self.matrix([[self.write(cell) for cell in row] for row in formula.rows])
        if isinstance(formula, Gradient):
            return self.gradient(formula.of, formula.to)
        if isinstance(formula, Blank):
            return self.blank
        return self.text("…" if formula.count is None else so_many_more(formula.count))

    # Brackets

    def binding(self, formula: Formula) -> Binding:
        if isinstance(formula, Number):
            if formula.value < 0:
                return Binding.LOOSE
            has_exponent = "e" in TEXT.write(formula)
            return self.exponent_binding if has_exponent else Binding.ATOM
        if isinstance(formula, Name):
            return label_binding(formula.label)
        if isinstance(formula, Operation):
            return SYNTAX[formula.operator].binding
        if isinstance(formula, (Derivative, Gradient)):
            return Binding.DERIVATIVE
        return Binding.ATOM

    def operand(self, formula: Formula, least: Binding) -> str:
        """A part of a formula, in brackets if it binds less tightly than `least`."""
        written = self.write(formula)
        return self.bracketed(written) if self.binding(formula) < least else written

    def variable(self, label: str) -> str:
        """A label as it stands after ∂."""
        written = self._spelled_name(label)
        return self.bracketed(written) if label_binding(label) < Binding.RAISED else written

    def bracketed(self, written: str) -> str:
        return self.joined("", ["(", written, ")"])

    # Spelling

    def text(self, words: str) -> str:
        """Anyone's words, made safe."""
        return words

    def name(self, label: object) -> str:
        """A label, with its scripts."""
        return self._spelled_name(str(label))

    def spell_name(self, label: str) -> str:
        return "".join([self.script(position, text) for position, text in label_parts(label)])

    def script(self, position: str, text: str) -> str:
        """One part of a label."""
        if not position:
            return text
        small = SMALL[position]
        if all(c in small for c in text):
            return "".join([small[c] for c in text])
        return f"{position}{{{text}}}"

    def number(self, x: float, digits: int = DIGITS) -> str:
        return number(x, digits)

    def operation(self, formula: Operation) -> str:
        if layout := self._layouts.get(formula.operator):
            return layout(*formula.parts)
        return self.in_line(formula.operator, formula.parts)

    def in_line(self, operator: Operator, parts: Sequence[Formula]) -> str:
        """The parts from left to right, with the operator's signs."""
        _, first, others = SYNTAX[operator]
        before, between, after = self.signs[operator]
        operands = [self.operand(parts[0], first)]
        for part in parts[1:]:
            operands.append(self.operand(part, others))
        written = self.joined(between, operands)
        return self.joined("", [before, written, after]) if before or after else written

    def beside(self, left: Formula, right: Formula) -> str:
        if isinstance(right, Number):  # 2 3 would not read as a product
            return self.in_line(Operator.TIMES, [left, right])
        if isinstance(left, Number) and self.binding(right) < Binding.RAISED:  # 2(a - b)
            pieces = [self.operand(part, Binding.RAISED) for part in (left, right)]
            return self.joined("", pieces)
        return self.in_line(Operator.BESIDE, [left, right])

    def power(self, base: Formula, exponent: Formula) -> str:
        if isinstance(exponent, Number) and re.fullmatch(r"-?\d+", self.write(exponent)):
            raised = self.script("^", self.write(exponent))
            return self.joined("", [self.operand(base, Binding.ATOM), raised])
        return self.in_line(Operator.POWER, [base, exponent])

    def quotient(self, above: Formula, below: Formula) -> str:
        return self.in_line(Operator.DIVIDE, [above, below])

    def transpose(self, matrix: Formula) -> str:
        return self.in_line(Operator.TRANSPOSE, [matrix])

    def derivative(self, of: str, to: str, through: int | None = None) -> str:
        d = self.text("∂")
        written = f"{d}{self.variable(of)}/{d}{self.variable(to)}"
        return written if through is None else f"({written}){self.script('_', str(through))}"

    def gradient(self, of: str, to: str) -> str:
        return self.derivative(of, to)

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        """Finished cells in brackets, a line for each row."""
        widths = [max(map(len, column)) for column in zip(*rows)]
        return "\n".join(f"[{'  '.join(map(str.rjust, row, widths))}]" for row in rows)

    def joined(self, between: str, pieces: Sequence[str]) -> str:
        """Like str.join, but a piece may be a matrix of several lines."""
        written = between.join(pieces)
        if "\n" not in written:
            return written
        row = [pieces[0]]
        for piece in pieces[1:]:
            row += [between, piece]
        return _side_by_side(row)


def _side_by_side(pieces: Iterable[str]) -> str:
    """Join pieces from left to right, where a piece such as a matrix may span several lines."""
    columns = [piece.split("\n") for piece in pieces]
    widths = [max(map(len, column)) for column in columns]
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Typeset(Style):
    """What LaTeX and MathML share: stacked fractions, and 1e-5 written as a product."""

    exponent_binding = Binding.QUOTIENT

    def binding(self, formula: Formula) -> Binding:
        if isinstance(formula, Operation) and formula.operator is Operator.DIVIDE:
            return Binding.RAISED
        return super().binding(formula)

    def joined(self, between: str, pieces: Sequence[str]) -> str:
        return between.join(pieces)


_ASCII_SIGNS = str.maketrans(
    {"−": "-", "·": "*", "×": "x", "⊙": ".*", "∂": "d", "…": "...", "→": "->", "′": "'"}
    | {"≥": ">=", "≤": "<=", "ᵀ": "^T"}
    | {letter: name for name, letter in GREEK.items()}
    | {mark: f"_{name}" for name, mark in ACCENTS.items()}
)


class Ascii(Style):
    """For a terminal that cannot show the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.signs = {operator: Signs(*map(self.text, signs)) for operator, signs in SIGNS.items()}

    def text(self, words: str) -> str:
        return self.with_ascii_signs(words).encode("ascii", "backslashreplace").decode()

    def with_ascii_signs(self, words: str) -> str:
        translated = unicodedata.normalize("NFD", words).translate(_ASCII_SIGNS)
        return unicodedata.normalize("NFC", translated)

    def script(self, position: str, text: str) -> str:
        if not position or re.fullmatch(r"\(\w+\)", text):  # a layer's number is no exponent
            return self.text(text)
        if re.fullmatch(r"[\w,]+", text):
            return position + self.text(text)
        return f"{position}({self.text(text)})"


TEXT, ASCII = Style(), Ascii()
