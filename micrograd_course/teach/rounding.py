"""What a rounded number stands for, and how that interval is carried through the next line."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..nested import Array
from .answers import Answer, Shape

Numbers = Mapping[str, Array]  # the givens and the lines so far, by name
Rule = Callable[[Numbers], Array]  # works a line out from them

CLOSE_ENOUGH = 1e-5  # of a number: its digits past the fifth are not looked at
FLOAT_NOISE = 1e-12  # of a number: a narrower interval is a point
# In units of the last digit: just over a half, so that a tie may go either way, and just under 1.
BY_ROUNDING, BY_CUTTING_OFF = 0.5001, 0.999
FOR_JOINT_MOVES = 1.25  # inputs are moved one at a time, and together they may do a little more


@dataclass(frozen=True)
class Span:
    """For each entry, the number on the page, and the interval that it may stand for."""

    at: Array
    low: Array
    high: Array

    @classmethod
    def exactly(cls, numbers: Array) -> Self:
        return cls(numbers, numbers, numbers)

    def meets(self, other: "Span") -> bool:
        """Whether the two intervals overlap, at every entry."""
        is_alike = self.at.shape == other.at.shape
        return is_alike and bool(((self.low <= other.high) & (other.low <= self.high)).all())

    def with_entry_at_its_ends(self, entry: int) -> Iterator[Array]:
        """The numbers on the page, with this one moved to each end of its interval in turn."""
        for end in (self.low.flat[entry], self.high.flat[entry]):
            if end != self.at.flat[entry]:
                moved = self.at.copy()
                moved.flat[entry] = end
                yield moved

    def narrowed(self, sources: list["Span"]) -> "Span":
        """A student goes on from the number as written, or from the calculator's longer one."""
        low = np.maximum(self.low, np.minimum.reduce([source.low for source in sources]))
        high = np.minimum(self.high, np.maximum.reduce([source.high for source in sources]))
        return Span(self.at, np.minimum(low, self.at), np.maximum(high, self.at))


def stands_for(answer: Answer, shape: Shape, digits: int) -> Span:
    """Every number that gives this one when it is rounded or, at two digits or more, cut off.

    It is read to `digits` significant digits at least, and to two if it is 1 or more. So 3 is 3.0,
    and 0, which has no significant digit, stands for 0 alone.
    """
    at, last_digit = answer.numbers.reshape(shape), answer.last_digit.reshape(shape)
    size = abs(at)
    exponent = np.floor(np.log10(size, out=np.full(shape, -np.inf), where=size > 0))
    first_digit = 10.0**exponent  # its worth: 100 for 250, and 0 for 0
    needed = np.maximum(digits, np.where(size >= 1, 2, 1))
    unit = np.minimum(last_digit, first_digit / 10.0 ** (needed - 1))
    has_two_digits = unit < first_digit / 2
    towards_zero = np.maximum(BY_ROUNDING * unit, CLOSE_ENOUGH * size)
    away_from_zero = np.maximum(towards_zero, np.where(has_two_digits, BY_CUTTING_OFF * unit, 0.0))
    below = np.where(at > 0, towards_zero, away_from_zero)
    above = np.where(at > 0, away_from_zero, towards_zero)
    return Span(at, at - below, at + above)


class _Reading(dict[str, Array]):
    """The numbers on the page. Its keys are those that a rule has asked for."""

    def __init__(self, spans: Mapping[str, Span]) -> None:
        self._spans = spans

    def __missing__(self, name: str) -> Array:
        return self.setdefault(name, self._spans[name].at)


def inputs_of(rule: Rule, spans: Mapping[str, Span]) -> list[str]:
    """The names that a rule reads."""
    numbers = _Reading(spans)
    with np.errstate(all="ignore"):
        _attempt(rule, numbers)
    return list(numbers)


def carry(rule: Rule, spans: Mapping[str, Span]) -> Span | None:
    """All that a rule gives as its inputs move within their intervals; None outside its domain."""
    numbers = _Reading(spans)
    with np.errstate(all="ignore"):
        at = _attempt(rule, numbers)
        if at is None:
            return None
        below, above = np.zeros(at.shape), np.zeros(at.shape)
        for name in list(numbers):
            span = spans[name]
            is_rounded = span.high - span.low > FLOAT_NOISE * abs(span.at)
            for entry in np.flatnonzero(is_rounded).tolist():
                changes = [np.zeros(at.shape)]
                for moved in span.with_entry_at_its_ends(entry):
                    numbers[name] = moved
                    if (result := _attempt(rule, numbers)) is not None:
                        changes.append(result - at)
                below += np.minimum.reduce(changes)
                above += np.maximum.reduce(changes)
            numbers[name] = span.at
    noise = FLOAT_NOISE * max((abs(x).max() for x in numbers.values()), default=0.0)
    leeway = np.where(abs(at) < noise, noise, 0.0)  # 0.1 + 0.2 - 0.3 is 0, and so is 1e-16
    below, above = below - leeway, above + leeway
    return Span(at, at + FOR_JOINT_MOVES * below, at + FOR_JOINT_MOVES * above)


def _attempt(rule: Rule, numbers: Numbers) -> Array | None:
    """None where the rule has no finite result."""
    try:
        result = rule(numbers)
    except (ArithmeticError, ValueError):
        return None
    return result if np.isfinite(result).all() else None


def all_whole(numbers: Numbers) -> bool:
    """Whether they are all integers, so that a student has nothing to round."""
    return all((x == x.round()).all() for x in numbers.values())


def rounded(numbers: Array, digits: int) -> Array:
    """To so many significant digits."""
    return np.array([float(f"{x:.{digits}g}") for x in numbers.flat]).reshape(numbers.shape)
