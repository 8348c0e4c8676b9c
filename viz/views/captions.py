"""What a box says after its name: a short formula in the names that are drawn, or else a word."""

from collections.abc import Mapping

from micrograd_course.engine import Value
from micrograd_course.ops import DOT, MAXIMUM, MINIMUM
from micrograd_course.teach.node_formulas import written_out
from micrograd_course.text import wording
from micrograd_course.text.formulas import Formula, Name, Number, Operation, Operator
from micrograd_course.text.notation import Part, label_parts, typeset_number
from micrograd_course.text.precedence import SYNTAX, Binding
from micrograd_course.text.styles import SIGNS, TEXT

LONGEST = 14  # characters
MOST_ARGUMENTS = 3
MOST_OPERATIONS = 3  # in one caption, where the steps between two boxes are not drawn


def caption_of(node: Value, drawn: Mapping[Value, str]) -> list[Part]:
    """`a − b` or `exp(a)` where that is short; otherwise just `−` or `exp`."""
    if node.op is None:
        return []
    inputs = node.input_nodes
    hides_steps = any(x.op and x not in drawn for x in inputs)
    if wording.is_arithmetic(node.op):
        nearby = drawn if hides_steps else [x for x in inputs if x in drawn]
        named = {x: Name(drawn[x]) for x in nearby if x is not node}
        formula = written_out(node, named, MOST_OPERATIONS)
        if formula and _can_be_set(formula):
            parts = _parts(formula)
            if _length(parts) <= LONGEST:
                return parts
    if hides_steps:
        return [("", "f(…)")]
    return [("", wording.symbol(node.op)), *_arguments(node, drawn)]


def _arguments(node: Value, drawn: Mapping[Value, str]) -> list[Part]:
    """What follows an operation's word: `(a, b)` where that is short, or how many it picks from."""
    assert node.op
    if node.op is DOT or not wording.symbol(node.op)[:1].isalpha():
        return []
    parts: list[Part] = []
    for x in node.inputs:
        parts.append(("", ", " if parts else "("))
        parts += label_parts(drawn.get(x, "")) if isinstance(x, Value) else _parts(Number(x))
    all_named = all(drawn.get(x) for x in node.input_nodes)
    if all_named and len(node.inputs) <= MOST_ARGUMENTS and _length(parts) <= LONGEST:
        return [*parts, ("", ")")]
    return [("", f" of {len(node.inputs):,}")] if node.op in (MAXIMUM, MINIMUM) else []


def _length(parts: list[Part]) -> int:
    return sum(len(text) for _, text in parts)


def _can_be_set(formula: Formula) -> bool:
    """A caption holds arithmetic on names and numbers, with one level of scripts."""
    if isinstance(formula, Name):
        return formula.label != ""
    if not isinstance(formula, Operation):
        return isinstance(formula, Number)
    if not all(map(_can_be_set, formula.parts)):
        return False
    if formula.operator is Operator.POWER:
        _, exponent = formula.parts
        return all(position == "" for position, _ in _parts(exponent))
    return True


def _parts(formula: Formula, least: Binding = Binding.LOOSE) -> list[Part]:
    if TEXT.binding(formula) < least:
        return [("", "("), *_parts(formula), ("", ")")]
    if isinstance(formula, Name):
        return label_parts(formula.label)
    if isinstance(formula, Number):
        return [("", typeset_number(formula.value))]
    assert isinstance(formula, Operation)
    syntax, (first, *others) = SYNTAX[formula.operator], formula.parts
    if formula.operator is Operator.POWER:
        exponent = "".join(text for _, text in _parts(others[0]))
        return [*_parts(first, syntax.first), ("^", exponent)]
    before, between, _ = (sign.replace("-", "−") for sign in SIGNS[formula.operator])
    parts = [("", before)] if before else []
    parts += _parts(first, syntax.first)
    for part in others:
        parts += [("", between), *_parts(part, syntax.others)]
    return parts
