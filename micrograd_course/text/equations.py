"""Equations that hold as printed: each side gets the digits that it needs to reach the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .evaluation import Functions, Unknown, as_shown, evaluate
from .formulas import Formula, Leaf, Number, with_leaves_changed
from .notation import DIGITS, IN_FULL_BELOW

TYPED_DIGITS = 8  # a number that is exact in this many was probably typed, and not computed
SURE_DIGITS, ALL_DIGITS = 15, 17  # any decimal of 15 digits survives as a float; 17 name any float


@dataclass(frozen=True)
class Equation:
    """Things that are equal, and a remark in plain words."""

    sides: Sequence[Formula]
    remark: str = ""


@dataclass(frozen=True)
class Question(Equation):
    """An equation whose last side is left blank, for the answer that has this name and shape."""

    name: str = ""
    shape: tuple[int, ...] = ()


def worked(
    stated: Sequence[Formula],
    working: Sequence[Formula],
    result: Formula,
    remark: str = "",
    functions: Functions | None = None,
) -> Equation:
    """stated = working = result, where the working comes within 1 of the result's last digit.

    A side that no digits make true is left out. That happens where the engine knows better than
    the textbook's formula: inf · 0 passes 0, and 1 - p is not 0 just because p has rounded to 1.

    >>> from .formulas import minus
    >>> from .styles import TEXT
    >>> TEXT.sides(worked([], [minus(Number(1000.3), Number(1000))], Number(0.3)))
    ['1000.3 - 1000', '0.3']
    """
    target = as_shown(result.value, DIGITS) if isinstance(result, Number) else evaluate(result)
    checked = [_with_enough_digits(side, target, functions) for side in working]
    true_sides = [side for side in checked if side is not None]
    return Equation([*stated, *true_sides, result], remark)


def as_typed(x: float) -> Number:
    """A given number: in full, unless it has as many digits as a computed one."""
    return Number(x, TYPED_DIGITS if as_shown(x, TYPED_DIGITS) == x else DIGITS)


def _with_enough_digits(side: Formula, target: Any, functions: Functions | None) -> Formula | None:
    """The side with the fewest digits that give the target; None if no digits do."""
    try:
        if _agrees(evaluate(side, functions), target):
            return side
    except Unknown:  # it cannot be checked, so it is trusted
        return side
    for digits in range(DIGITS + 1, ALL_DIGITS + 1):
        longer = with_leaves_changed(side, partial(_lengthened, digits))
        if longer == side:  # it has no number that could be shown more closely
            break
        if _agrees(evaluate(longer, functions), target):
            return longer
    return None


def _lengthened(digits: int, leaf: Leaf) -> Leaf:
    """An exact number stays as it is: to 17 digits, 0.1 would be 0.10000000000000001."""
    if not isinstance(leaf, Number) or as_shown(leaf.value, DIGITS) == leaf.value:
        return leaf
    if digits > SURE_DIGITS and as_shown(leaf.value, SURE_DIGITS) == leaf.value:
        return Number(leaf.value, SURE_DIGITS)
    return Number(leaf.value, digits)


def _agrees(found: Any, target: Any) -> bool:
    if isinstance(found, np.ndarray) and found.ndim > 0:  # NaN is an entry that is not shown
        pairs = np.broadcast(found, target)
        return all(math.isnan(x) or _is_close(x, shown) for x, shown in pairs)
    return _is_close(float(found), target)


def _is_close(x: float, shown: float) -> bool:
    """Whether x is less than 1 away in the last digit of `shown`. A 0 is always exact."""
    if math.isnan(shown):
        return math.isnan(x)
    if shown == 0 or math.isinf(shown):
        return x == shown
    last_digit = 10.0 ** (math.floor(math.log10(abs(shown))) - DIGITS + 1)
    if abs(shown) < IN_FULL_BELOW:
        last_digit = min(last_digit, 1.0)
    return x == shown or abs(x - shown) < 0.99 * last_digit
