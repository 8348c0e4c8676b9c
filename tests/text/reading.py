"""Read printed mathematics back, with no help from the trees that printed it."""

import math
import re
import unicodedata
from xml.etree import ElementTree

import numpy as np

NUMBER = r"-?(?:\d+\.?\d*(?:e-?\d+)?|inf|nan)"


def equations(text):
    """The sides of each equation in a plain-text document, with a matrix as M([[...], ...])."""
    lines, found = text.splitlines(), []
    for i, line in enumerate(lines):
        if " = " not in line:
            continue
        line = _with_matrices(line, lines[i + 1 :])
        line = re.sub(r"(?<=\S) {4,}[a-z].*", "", line)  # the remark
        first, *others = [side.strip() for side in re.split(r" = (?![^\[\]]*\])", line)]
        if first:
            found.append([first])
        found[-1] += others
    return found


def _with_matrices(line, below):
    """A matrix's other rows stand under its first."""

    def matrix(first):
        rows = [first[0]]
        for other in below:
            if " = " in other or not other[first.start() :].startswith("["):
                break
            rows.append(other[first.start() : first.end()])
        return f"M({[[float(x) for x in row[1:-1].split()] for row in rows]})"

    return re.sub(rf"(?<![(,] )(?<!\()\[ *{NUMBER}(?:  +{NUMBER})*\]", matrix, line)


def mathml_sides(markup):
    """The sides of an equation in MathML, as plain text."""
    elements = map(ElementTree.fromstring, re.findall("<math>.*?</math>", markup))
    return [_from_mathml(side).removeprefix(" = ") for side in elements]


def _from_mathml(element):
    parts = [_from_mathml(child) for child in element]
    match element.tag:
        case "mfrac" if parts[0].startswith("∂"):
            return "/".join(parts)
        case "mfrac":
            return "(({}) / ({}))".format(*parts)
        case "msup":  # the base gets no brackets here: a reader would see none
            return "{}^({})".format(*parts)
        case "msub":
            return parts[0] + parts[1].translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
        case "mo" if element.text in "+·=>":
            return f" {element.text} "
    return (element.text or "".join(parts)).replace("−", "-").replace("×", " · ")


def latex_sides(line):
    """The sides of an equation in Markdown's LaTeX, as plain text."""
    sides = re.findall(r"\$\\displaystyle (?:\{\}= )?(.*?)\$", line)
    return [_from_latex(side) for side in sides]


def _from_latex(side):
    side = side.replace(r"{\underline{\hspace{5pt}}}", "_").replace(r"{\ast}", "*")
    side = side.replace(r"{\times}", " · ").replace(r"\cdot ", "·").replace(r"\partial ", "∂")
    side = re.sub(r"\\left|\\right|\\text", "", side)
    side = re.sub(r"_ ?\{(\d)\}", lambda script: "₀₁₂₃₄₅₆₇₈₉"[int(script[1])], side)
    while "{" in side:  # from the inside out; a group's braces are not seen
        side = re.sub(r"\\frac\{(∂[^{}]*)\}\{([^{}]*)\}", r"\1/\2", side)
        side = re.sub(r"\\frac\{([^{}∂]*)\}\{([^{}]*)\}", r"((\1) / (\2))", side)
        side = re.sub(r"\^\{([^{}]*)\}", r"^(\1)", side)
        side = _without_a_group(side)
    return side


def _without_a_group(side):
    """Drop the braces of the first innermost group that is no argument of \\frac or ^."""
    for group in re.finditer(r"\{([^{}]*)\}", side):
        before = side[: group.start()]
        if not before.endswith((r"\frac", "^")) and not re.search(r"\\frac\{[^{}]*\}$", before):
            return before + group[1] + side[group.end() :]
    return side


class M(np.ndarray):
    """An array for which * is the matrix product."""

    def __new__(cls, rows):
        return np.asarray(rows, float).view(cls)

    def __mul__(self, other):
        return M(np.dot(self, other))


def value_of(side, symbols, functions):
    """What a side comes to: its numbers as they are printed, and `symbols` for the rest."""
    if " ⊙ " in side:
        return np.multiply(*(value_of(part, symbols, functions) for part in side.split(" ⊙ ")))
    pattern = "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))
    found = []

    def variable(symbol):
        found.append(symbols[symbol[0]])
        return f"_{len(found) - 1}"

    code = re.sub(rf"(?<![A-Za-z_∂])(?:{pattern})(?![A-Za-z0-9_(])", variable, side)
    code = re.sub(r"(?<=[\dᵀ]) (?=_|log)|(?<=^2)(?=\()", " · ", code)  # W x, yᵀ log(p), 2(ŷ - y)
    code = re.sub("[⁰¹²³⁴-⁹⁻]+", lambda s: f"^({unicodedata.normalize('NFKC', s[0])})", code)
    code = re.sub(r"\|(.*)\|", r"length(\1)", code.replace("−", "-"))
    code = re.sub(r"\[([^\[\]]*) > ([^\[\]]*)\]", r"(1.0 * (\1 > \2))", code)
    code = re.sub(r"\[([^\[\]]*) = ([^\[\]]*)\]", r"(1.0 * (\1 == \2))", code)
    for sign, python in [("·", "*"), ("^", "**"), ("ᵀ", ".T"), ("′", "_slope"), ("class", "klass")]:
        code = code.replace(sign, python)
    names = {"M": M, "length": np.linalg.norm, "inf": math.inf, "nan": math.nan}
    names |= {f"_{i}": value for i, value in enumerate(found)}
    return eval(code.replace("cross-entropy", "grouped_cross_entropy"), names | functions)


def assert_true(sides, symbols, functions):
    """Each side is within 1 of the last in that one's fourth digit, and exactly 0 if it is 0."""
    result = np.asarray(value_of(sides[-1], symbols, functions), float)
    size = np.floor(np.log10(np.where(result == 0, 1, abs(result))))
    allowed = np.where(result == 0, 0, 10 ** (size - 3))
    for side in sides[:-1]:
        found = np.asarray(value_of(side, symbols, functions), float)
        assert found.size == result.size, sides
        assert np.all(abs(found.reshape(result.shape) - result) <= allowed), (side, found, sides)
