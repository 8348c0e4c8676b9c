"""Line: one step of a hand calculation. Problem: what a Worksheet needs from any kind of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...nested import Array
from ...text.document import Block
from ...text.equations import TYPED_DIGITS, Equation
from ...text.formulas import Formula, Leaf, Number, with_leaves_changed
from ..rounding import Numbers, Rule

Working = Callable[[Numbers], Formula]  # a line's formula with the numbers put in
Slip = tuple[str, Rule]  # its name, and what the line then gives

FORWARD, BACKWARD, UPDATE = "Forward pass", "Backward pass", "One step of gradient descent"
HAND_DIGITS = (2, 3, 4)  # to which a student may round a slope, on the way through a line


@dataclass(frozen=True)
class Line:
    name: str  # as in Worksheet.answers
    symbol: Formula  # as written
    formula: Formula
    rule: Rule
    put_in: Working | None = None
    slips: Sequence[Slip] = ()
    other_ways: Sequence[Rule] = ()  # as right as `rule`, but from other lines or rounded parts
    states_the_problem: bool = False  # then a sheet never hides its formula


def long_number(x: float) -> Number:
    """To work from a blank sheet, a student needs more of a long number than four digits."""
    return Number(x, TYPED_DIGITS)


def with_long_numbers(formula: Formula) -> Formula:
    """The same formula, with enough of each constant to work from."""

    def lengthened(leaf: Leaf) -> Leaf:
        return long_number(leaf.value) if isinstance(leaf, Number) else leaf

    return with_leaves_changed(formula, lengthened)


class Problem(Protocol):
    numbers: dict[str, Array]  # every given and every result

    def sections(self) -> dict[str, list[Line]]:
        """The lines under each heading, in order."""

    def givens(self, solved: bool, formulas: bool) -> Iterator[Block]: ...

    def answer(self, name: str) -> float | Array: ...

    def gaps(self, name: str) -> Formula:
        """Where a line's result is filled in."""

    def worked(self, line: Line) -> Equation: ...
