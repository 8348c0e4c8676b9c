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
SINGLES = [0.5, 3.0, -1.5, -0.25, 0.0]


@dataclass(frozen=True)
class Spelling:
    symbol: str  # as a Bug names it
    method: str
    cases: tuple[Case, ...]
    stage: Stage
    is_optional: bool = False  # the course does not ask for it
    extends: "Spelling | None" = None  # the plainer use of the same operation

    @property
    def template(self) -> str:
        return self.cases[0].template

    @property
    def takes_two_values(self) -> bool:
        return len(self.cases[0].point) == 2

    @property
    def name(self) -> str:
        """As a report lists it."""
        is_operator = self.method.startswith("__")
        return f"{self.template.format('a', 'b')} ({self.method})" if is_operator else self.method


def spellings() -> Iterator[Spelling]:
    for symbol, name in OPERATORS.items():
        pairs = tuple(Case(f"{{0}} {symbol} {{1}}", pair) for pair in PAIRS)
        plain = Spelling(symbol, f"__{name}__", pairs, Stage.FORWARD)
        yield plain
        yield replace(plain, cases=_at_singles(f"{{0}} {symbol} ", 2, -2.5), extends=plain)
        yield _reflected(plain, 2, -2.5)

    power = Spelling("**", "__pow__", _at_singles("{0} ** ", 3, 2, -1, 0.5, -2), Stage.FORWARD)
    pairs = tuple(Case("{0} ** {1}", pair) for pair in [(2.0, 3.0), (0.5, -1.5)])
    yield power
    yield replace(power, cases=pairs, is_optional=True, extends=power)
    yield replace(_reflected(power, 2, 0.75), is_optional=True)
    yield Spelling("neg", "__neg__", _at_singles("-{0}", ""), Stage.FORWARD)
    yield _function(ops.ABS, "__abs__", "abs({0})")
    for op in ops.TABLE.values():
        if op.built_in and op not in FLAT and hasattr(Value, op.name):
            yield _function(op, op.name, f"{{0}}.{op.name}()")


def _at_singles(start: str, *endings: object) -> tuple[Case, ...]:
    points = [3.0, *(x for x in SINGLES if x != 3.0)]  # whole numbers read best
    return tuple(Case(f"{start}{ending}", (x,)) for ending in endings for x in points)


def _reflected(plain: Spelling, *numbers: float) -> Spelling:
    templates = [f"{number} {plain.symbol} {{0}}" for number in numbers]
    cases = tuple(case for template in templates for case in _at_singles(template, ""))
    return Spelling(plain.symbol, f"__r{plain.method[2:]}", cases, Stage.REFLECTED, extends=plain)


def _function(op: ops.Op, method: str, template: str) -> Spelling:
    cases = tuple(Case(template, (x,)) for x in SINGLES if x or op not in KINKED)
    return Spelling(op.name, method, cases, Stage.ACTIVATIONS, op.name not in COURSE_ACTIVATIONS)
