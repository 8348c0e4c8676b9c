"""Numbers and formulas as JSON can hold them."""

import math
from typing import Any, TypeAlias

from micrograd_course.text.formulas import Call, Formula, Name, Number, Omitted, Operation
from micrograd_course.text.mathml import MATHML

Json: TypeAlias = dict[str, Any]


def plain_number(x: float) -> float | str:
    """JSON has no infinity and no NaN, so those become the words that JavaScript reads."""
    if math.isfinite(x):
        return float(x)
    if math.isnan(x):
        return "NaN"
    return "Infinity" if x > 0 else "-Infinity"


def placeholder(position: int) -> Name:
    """Stands in a formula for the input at this position. The result comes after the inputs."""
    return Name(str(position))


def plain_formula(formula: Formula) -> Json:
    """A formula whose names are all placeholders."""
    match formula:
        case Name(label):
            return {"position": int(label)}
        case Number(value):
            return {"number": value}
        case Omitted(count):
            return {"omitted": count}
        case Operation(operator, parts):
            return {"operator": operator, "parts": [plain_formula(part) for part in parts]}
    assert isinstance(formula, Call)
    arguments = [plain_formula(part) for part in formula.parts]
    return {"call": formula.name, "markup": MATHML.name(formula.name), "parts": arguments}
