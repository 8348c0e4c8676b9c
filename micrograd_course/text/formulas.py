"""Formulas as small trees of plain data. A Style prints one, and `evaluate` works it out.

A tree holds no brackets: they follow from how tightly each part binds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TypeAlias, TypeVar

from .notation import DIGITS, without_middle

T = TypeVar("T")


class Operator(StrEnum):
    PLUS = auto()  # a + b + ...
    MINUS = auto()  # a − b
    NEGATE = auto()  # −a
    TIMES = auto()  # a · b · ...
    DIVIDE = auto()  # a / b
    POWER = auto()  # aᵇ
    MATRIX_TIMES = auto()  # A · B
    BESIDE = auto()  # W x or 2(a − b): a product, of matrices too, with no sign
    ENTRYWISE = auto()  # A ⊙ B
    TRANSPOSE = auto()  # Aᵀ
    LENGTH = auto()  # |a|, of a vector
    IS_ABOVE = auto()  # [a > b], which is 1 if that holds and 0 if not
    IS_AT_LEAST = auto()  # [a ≥ b]
    IS_EQUAL = auto()  # [a = b]
    LIST = auto()  # [a, b, ...], to group a function's arguments

    def of(self, *parts: Formula) -> Operation:
        return Operation(self, parts)


@dataclass(frozen=True, slots=True)
class Number:
    value: float
    digits: int = DIGITS  # how many are shown


@dataclass(frozen=True, slots=True)
class Name:
    label: str
    value: float | None = None  # what it stands for, if that is one known number


@dataclass(frozen=True, slots=True)
class Derivative:
    """∂of/∂to, from two labels."""

    of: str
    to: str
    value: float | None = None
    through: int | None = None  # (∂of/∂to)₂ counts only the edge into input 2 of `of`


@dataclass(frozen=True, slots=True)
class Gradient:
    """The derivatives to each entry of a vector or matrix: ∇ where typeset, and ∂ in plain text."""

    of: str
    to: str


@dataclass(frozen=True, slots=True)
class Omitted:
    """Stands for `count` terms that are left out or, with no count, for part of a matrix."""

    count: int | None = None


@dataclass(frozen=True, slots=True)
class Blank:
    """A gap for a student to fill in."""


@dataclass(frozen=True, slots=True)
class Operation:
    operator: Operator
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Call:
    name: str  # a label
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Matrix:
    rows: tuple[tuple[Formula, ...], ...]


Leaf: TypeAlias = Number | Name | Derivative | Gradient | Omitted | Blank
Formula: TypeAlias = Leaf | Operation | Call | Matrix

ZERO, ONE, TWO = Number(0.0), Number(1.0), Number(2.0)
plus, minus, negated = Operator.PLUS.of, Operator.MINUS.of, Operator.NEGATE.of
times, divided, power = Operator.TIMES.of, Operator.DIVIDE.of, Operator.POWER.of
matrix_times, entrywise = Operator.MATRIX_TIMES.of, Operator.ENTRYWISE.of
beside, transposed = Operator.BESIDE.of, Operator.TRANSPOSE.of


def call(name: str, *arguments: Formula) -> Call:
    return Call(name, arguments)


def is_positive(x: Formula) -> Formula:
    """[x > 0]."""
    return Operator.IS_ABOVE.of(x, ZERO)


def some_of(items: Sequence[T], term: Callable[[T], Formula]) -> list[Formula]:
    """A term for each item. Of many, only the first and last are built, around a count."""
    return without_middle(items, term, Omitted)


def sum_of(terms: Sequence[Formula]) -> Formula:
    """The sum of any number of terms."""
    if len(terms) > 1:
        return plus(*terms)
    return terms[0] if terms else ZERO


def product_of(factors: Sequence[Formula]) -> Formula:
    """The product of any number of factors."""
    if len(factors) > 1:
        return times(*factors)
    return factors[0] if factors else ONE


def leaves(formula: Formula) -> Iterator[Leaf]:
    """Its names and numbers, from left to right."""
    if isinstance(formula, (Operation, Call)):
        for part in formula.parts:
            yield from leaves(part)
    elif isinstance(formula, Matrix):
        for row in formula.rows:
            for cell in row:
                yield from leaves(cell)
    else:
        yield formula


def with_leaves_changed(formula: Formula, change: Callable[[Leaf], Formula]) -> Formula:
    """The same tree, with `change(leaf)` in the place of each leaf."""

    def changed(parts: Sequence[Formula]) -> tuple[Formula, ...]:
        return tuple([with_leaves_changed(part, change) for part in parts])

    if isinstance(formula, Operation):
        return Operation(formula.operator, changed(formula.parts))
    if isinstance(formula, Call):
        return Call(formula.name, changed(formula.parts))
    if isinstance(formula, Matrix):
        return Matrix(tuple(map(changed, formula.rows)))
    return change(formula)
