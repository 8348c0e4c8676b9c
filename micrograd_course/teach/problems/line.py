"""Line: one step of a hand calculation. Problem: a whole calculation, as a Worksheet sees it.

A line's rule works it out from `n`, the numbers on the page so far: `lambda n: 2 * n["z1"]`. These
may be a student's own, so the marker can tell a new mistake from one that is only carried on.
"""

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
    put_in: Working | None = None  # shown on a solved sheet, between formula and result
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

    def givens(self, solved: bool, formulas: bool) -> Iterator[Block]:
        """What the sheet states before its first line."""

    def answer(self, name: str) -> float | Array:
        """A line's result, as Worksheet.answers gives it."""

    def gaps(self, name: str) -> Formula:
        """Where a line's result is filled in."""

    def worked(self, lines: list[Line]) -> Iterator[Equation]:
        """The lines as a solved sheet prints them."""
