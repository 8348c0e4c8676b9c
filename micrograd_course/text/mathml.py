"""Print a formula as MathML, which browsers typeset with no script and no network."""

import html
from collections.abc import Sequence

from .equations import Equation
from .formulas import Formula, Operation, Operator
from .notation import DIGITS, label_parts, number
from .precedence import SYNTAX, Binding
from .styles import SIGNS, Signs, Typeset


def _sign(sign: str) -> str:
    sign = sign.strip().replace("-", "−")
    if sign in ("(", ")", "[", "]", "|"):
        return f'<mo stretchy="false">{sign}</mo>'
    return f"<mo>{html.escape(sign)}</mo>" if sign else ""


def _row(*elements: str) -> str:
    return f"<mrow>{''.join(elements)}</mrow>"


_SIGNS = {operator: Signs(*map(_sign, signs)) for operator, signs in SIGNS.items()}
_OPEN, _CLOSE, _PARTIAL = _sign("("), _sign(")"), '<mo rspace="0" lspace="0">∂</mo>'
_BREAKABLE = {  # a line may end before one of these signs
    Operator.PLUS,
    Operator.MINUS,
    Operator.TIMES,
    Operator.MATRIX_TIMES,
    Operator.ENTRYWISE,
}


class MathML(Typeset):
    """Each method gives one element."""

    signs = _SIGNS
    comma, blank = _sign(","), "<mtext>____</mtext>"

    def pieces(self, equation: Equation) -> list[str]:
        """The equation cut before each sign where a line may end, as browsers break no <math>."""
        pieces: list[str] = []
        previous = None
        for side in equation.sides:
            cut = self._cut(side, Binding.LOOSE, sign=_sign("=") if pieces else "")
            if (written := self.write(side)) != previous:
                pieces += cut
            previous = written
        return pieces

    def _cut(self, formula: Formula, least: Binding, sign: str) -> list[str]:
        """The pieces of a formula that follows `sign`. What stands in brackets stays whole."""
        is_bare = self.binding(formula) >= least
        if not (isinstance(formula, Operation) and formula.operator in _BREAKABLE and is_bare):
            # The empty row before the sign keeps it spaced as one that stands between two things.
            return [(_row() + sign if sign else "") + self.operand(formula, least)]
        _, first, others = SYNTAX[formula.operator]
        pieces = self._cut(formula.parts[0], first, sign)
        for part in formula.parts[1:]:
            pieces += self._cut(part, others, self.signs[formula.operator].between)
        return pieces

    def text(self, words: str) -> str:
        if words.isdecimal():
            return f"<mn>{words}</mn>"
        tag = "mi" if words.isalpha() else "mtext"
        return f"<{tag}>{html.escape(words)}</{tag}>"

    def spell_name(self, label: str) -> str:
        # Each base holds its text under "", and any scripts under "_" and "^".
        bases: list[dict[str, str]] = []
        for position, text in label_parts(label):
            if not position or not bases or position in bases[-1]:
                bases.append({"": _row()})
            bases[-1][position] = self.text(text)
        elements = [_with_scripts(base[""], base.get("_"), base.get("^")) for base in bases]
        return elements[0] if len(elements) == 1 else _row(*elements)

    def number(self, x: float, digits: int = DIGITS) -> str:
        mantissa, _, exponent = number(x, digits).replace("-", "−").partition("e")
        mantissa = mantissa.replace("inf", "∞").replace("nan", "NaN")
        if not exponent:
            return f"<mn>{mantissa}</mn>"
        scale = _with_scripts("<mn>10</mn>", above=f"<mn>{exponent}</mn>")
        return _row(f"<mn>{mantissa}</mn>", _sign("×"), scale)

    def joined(self, between: str, pieces: Sequence[str]) -> str:
        return pieces[0] if len(pieces) == 1 else _row(between.join(pieces))

    def bracketed(self, written: str) -> str:
        if "<mfrac>" in written or "<mtable>" in written:
            return _row("<mo>(</mo>", written, "<mo>)</mo>")
        return _row(_OPEN, written, _CLOSE)

    def power(self, base: Formula, exponent: Formula) -> str:
        return _with_scripts(self.operand(base, Binding.ATOM), above=self.write(exponent))

    def quotient(self, above: Formula, below: Formula) -> str:
        return f"<mfrac>{self.write(above)}{self.write(below)}</mfrac>"

    def transpose(self, matrix: Formula) -> str:
        return _with_scripts(self.operand(matrix, Binding.ATOM), above="<mo>⊤</mo>")

    def derivative(self, of: str, to: str, through: int | None = None) -> str:
        above, below = _row(_PARTIAL, self.variable(of)), _row(_PARTIAL, self.variable(to))
        written = f"<mfrac>{above}{below}</mfrac>"
        if through is None:
            return written
        return _with_scripts(self.bracketed(written), below=f"<mn>{through}</mn>")

    def gradient(self, of: str, to: str) -> str:
        return _row(_with_scripts("<mo>∇</mo>", below=self.name(to)), self.variable(of))

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        table = ""
        for row in rows:
            cells = "".join(f"<mtd>{cell}</mtd>" for cell in row)
            table += f"<mtr>{cells}</mtr>"
        return _row("<mo>[</mo>", f"<mtable>{table}</mtable>", "<mo>]</mo>")


def _with_scripts(base: str, below: str | None = None, above: str | None = None) -> str:
    if below and above:
        return f"<msubsup>{base}{below}{above}</msubsup>"
    if below:
        return f"<msub>{base}{below}</msub>"
    if above:
        return f"<msup>{base}{above}</msup>"
    return base


MATHML = MathML()
