"""Each way to write an operation of the table in Python, and the points at which to try it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ... import ops
from ...engine import Value
from .expressions import Case
from .report import Stage

OPERATORS = {"+": "add", "*": "mul", "-": "sub", "/": "truediv"}
COURSE_ACTIVATIONS = ("relu", "tanh", "exp")
KINKED = (ops.RELU, ops.ABS)  # any slope is right for these at 0
FLAT = (ops.SIGN, ops.STEP, ops.DETACH)  # a student's method of such a name may mean anything

PAIRS = [(2.0, 3.0), (-1.5, 0.75), (0.5, -4.0), (-3.0, -2.0), (0.0, 2.5), (2.5, 0.0)]
SINGLES = [0.5, 3.0, -1.5, -0.25, 0.0]  # for a function
BESIDE_A_NUMBER = [3.0, 0.5, -1.5, -0.25, 0.0]  # a report shows the first that fails: a whole one


@dataclass(frozen=True)
class Spelling:
    symbol: str  # as a Bug names it
    method: str
    cases: list[Case]
    stage: Stage
    is_optional: bool = False  # the course does not ask for it
    extends: "Spelling | None" = None  # the plainer use of it: a + 2 and 2 + a extend a + b

    @property
    def first_case(self) -> Case:
        return self.cases[0]

    @property
    def template(self) -> str:
        return self.first_case.template

    @property
    def takes_two_values(self) -> bool:
        return self.first_case.takes_two_values

    @property
    def name(self) -> str:
        """As a report lists it."""
        is_operator = self.method.startswith("__")
        return f"{self.template.format('a', 'b')} ({self.method})" if is_operator else self.method


def spellings() -> Iterator[Spelling]:
    for symbol, name in OPERATORS.items():
        plain = Spelling(symbol, f"__{name}__", _of_two_values(symbol, PAIRS), Stage.FORWARD)
        yield plain
        yield replace(plain, cases=_with_numbers("{0} " + symbol + " #", [2, -2.5]), extends=plain)
        yield _reflected(plain, [2, -2.5])

    exponents = [3, 2, -1, 0.5, -2]
    power = Spelling("**", "__pow__", _with_numbers("{0} ** #", exponents), Stage.FORWARD)
    of_two_values = _of_two_values("**", [(2.0, 3.0), (0.5, -1.5)])
    yield power
    yield replace(power, cases=of_two_values, is_optional=True, extends=power)
    yield replace(_reflected(power, [2, 0.75]), is_optional=True)
    yield Spelling("neg", "__neg__", _of_one_value("-{0}", BESIDE_A_NUMBER), Stage.FORWARD)
    yield _function(ops.ABS, "__abs__", "abs({0})")
    for op in ops.TABLE.values():
        if op.built_in and op not in FLAT and hasattr(Value, op.name):
            yield _function(op, op.name, "{0}." + op.name + "()")


def _of_one_value(template: str, points: list[float]) -> list[Case]:
    return [Case(template, (x,)) for x in points]


def _of_two_values(symbol: str, pairs: list[tuple[float, float]]) -> list[Case]:
    return [Case("{0} " + symbol + " {1}", pair) for pair in pairs]


def _with_numbers(pattern: str, numbers: list[float]) -> list[Case]:
    """Each plain number in turn takes the place of the # in the pattern."""
    cases = []
    for number in numbers:
        cases += _of_one_value(pattern.replace("#", str(number)), BESIDE_A_NUMBER)
    return cases


def _reflected(plain: Spelling, numbers: list[float]) -> Spelling:
    method = "__r" + plain.method.removeprefix("__")
    cases = _with_numbers("# " + plain.symbol + " {0}", numbers)
    return Spelling(plain.symbol, method, cases, Stage.REFLECTED, extends=plain)


def _function(op: ops.Op, method: str, template: str) -> Spelling:
    points = [x for x in SINGLES if x != 0] if op in KINKED else SINGLES
    cases = _of_one_value(template, points)
    is_optional = op.name not in COURSE_ACTIVATIONS
    return Spelling(op.name, method, cases, Stage.ACTIVATIONS, is_optional)
