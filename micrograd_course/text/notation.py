"""How numbers and labels are written, everywhere.

A label is the user's text. It appears as typed, except for the scripts and symbols of labels.py.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .labels import standard_form

LONGEST_LABEL = 48  # characters; the rest becomes "…"
DIGITS = 4  # significant digits, unless an equation needs more to be true
IN_FULL_BELOW = 1e7  # a smaller number is shown down to its units: 123456, and not 1.235e5
MOST_TERMS = 8  # of one sum or argument list; the middle is left out and counted
FIRST_TERMS, LAST_TERMS = 4, 2  # those that are then left in

Item = TypeVar("Item")
Shown = TypeVar("Shown")
Part = tuple[str, str]  # of a label: its position, which is "", "_" or "^", and its text


def number(x: float, digits: int = DIGITS) -> str:
    """x to `digits` significant digits, so that a tiny gradient never looks like 0.

    >>> number(-24.0), number(1 / 3), number(-1e-9), number(123456.0), number(-0.0)
    ('-24', '0.3333', '-1e-9', '123456', '0')
    """
    if 10**digits - 1 <= abs(x) < IN_FULL_BELOW:
        return f"{x:.0f}"
    mantissa, _, exponent = f"{x + 0.0:.{digits}g}".partition("e")  # + 0.0 turns -0.0 into 0.0
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def typeset_number(x: float) -> str:
    """A number for a picture or a page, which have a true minus sign."""
    return number(x).replace("-", "−")


def label_parts(label: object) -> list[Part]:
    """A label as its ordinary text, its subscripts and its superscripts.

    >>> label_parts("w_{12}^{(1)}")
    [('', 'w'), ('_', '12'), ('^', '(1)')]
    """
    text = printable(standard_form(str(label)))
    # The split gives three pieces for each script: its _ or ^, its text, and what follows it.
    first, *rest = re.split(r"([_^])\{([^{}]+)\}", text)
    parts = [("", first)]
    for position, script, after in zip(rest[::3], rest[1::3], rest[2::3]):
        parts += [(position, script), ("", after)]
    return [(position, words) for position, words in parts if words]


def printable(label: object, longest: int = LONGEST_LABEL) -> str:
    """One short line, with control characters spelled out."""
    text = str(label)
    if len(text) > longest:
        text = text[: longest - 1] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def indexed(letter: str, indices: Sequence[int] = (), layer: int | None = None) -> str:
    """A label in the lecture's notation.

    >>> indexed("w", [1, 2], layer=1), indexed("w", [1, 12])
    ('w_{12}^{(1)}', 'w_{1,12}')
    """
    label = letter
    if indices:
        separator = "," if max(indices) > 9 else ""
        label += f"_{{{separator.join(map(str, indices))}}}"
    if layer:
        label += f"^{{({layer})}}"
    return label


def counted(count: int, noun: str) -> str:
    """`1 input`, `2,048 inputs`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def without_middle(
    items: Sequence[Item], show: Callable[[Item], Shown], gap: Callable[[int], Shown]
) -> list[Shown]:
    """`show(item)` for each item. Of many, only the first and last, around `gap(how many more)`."""
    if len(items) <= MOST_TERMS:
        return [show(item) for item in items]
    first, last = items[:FIRST_TERMS], items[-LAST_TERMS:]
    left_out = len(items) - FIRST_TERMS - LAST_TERMS
    return [*map(show, first), gap(left_out), *map(show, last)]


def abridged(items: Sequence[Any], spell: Callable[[Any], str] = str) -> list[str]:
    """The items as text, or the first and last of them around a count of the others.

    >>> abridged(range(10))
    ['0', '1', '2', '3', '… 4 more …', '8', '9']
    """
    return without_middle(items, spell, so_many_more)


def so_many_more(count: int) -> str:
    return f"… {count:,} more …"
