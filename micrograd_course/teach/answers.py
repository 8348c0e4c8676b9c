"""Read an answer as a person types it. What could mean two things is unreadable, never guessed."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from ..engine import Value
from ..nested import Array
from ..text.notation import counted, printable

Shape = tuple[int, ...]

# Every kind of dash is a minus, and every kind of bracket a square one.
_USUAL_SIGNS = str.maketrans("−–—‐‑﹣－⁄({)}", "-------/[[]]")
_DECIMAL = r"[+-]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_BLANKS = {"", "none", "nan", "<na>"}  # the last two are what pandas makes of an empty cell
_EMPTY_BOX = "?"  # what a page saves for an empty box, beside others that are filled in


class Unreadable(ValueError):
    """Its message says why."""


@dataclass(frozen=True)
class Answer:
    numbers: Array
    last_digit: Array  # the worth of each number's last digit: 0.01 for 2.50, and 0 for 1/3

    def fits(self, shape: Shape) -> bool:
        """A row may be written as a column, and a matrix as one flat list."""
        own = self.numbers
        is_flat = own.ndim <= 1 and own.size == math.prod(shape)
        return is_flat or own.squeeze().shape == tuple(n for n in shape if n != 1)


class _Entry(NamedTuple):
    """One number of an Answer."""

    number: float
    last_digit: float


def is_blank(given: object) -> bool:
    if isinstance(given, list | tuple | np.ndarray):
        return False
    return str(given).strip().lower() in _BLANKS


def read(given: Any, shape: Shape) -> Answer:
    """A number, nested lists or text. The shape that is expected settles what a comma means.

    >>> read("0,5", ()).numbers, read("0,5", (2,)).numbers
    (array([0.5]), array([0., 5.]))
    """
    if isinstance(given, str):
        return _from_text(given, shape)
    try:
        cells = np.array(given.astype(str) if _is_float32(given) else given, dtype=object)
    except ValueError:
        raise Unreadable("its rows differ in length") from None
    _check_complete([is_blank(cell) for cell in cells.flat])
    return _answer([_entry(cell) for cell in cells.flat], cells.shape)


def as_text(answer: float | Array) -> str:
    """An answer in one cell of a table.

    >>> as_text(np.array([[0, 0], [8, 16]])), as_text(np.array([-1, 1 / 3]))
    ('[0 0; 8 16]', '[-1; 0.333333]')
    """
    table = np.atleast_1d(answer)
    rows = [" ".join(f"{x + 0.0:.6g}" for x in row) for row in table.reshape(len(table), -1)]
    return rows[0] if table.size == 1 else f"[{'; '.join(rows)}]"


def _is_float32(given: object) -> bool:
    """As a float64, its 0.7 would have sixteen digits."""
    return isinstance(given, np.ndarray) and given.dtype == np.float32


def _entry(cell: object) -> _Entry:
    if isinstance(cell, str):
        answer = _from_text(cell, ())
        return _Entry(answer.numbers.item(), answer.last_digit.item())
    if isinstance(cell, list | tuple):
        raise Unreadable("its rows differ in length")
    number = cell.data if isinstance(cell, Value) else cell
    return _number(str(number).removesuffix(".0"))  # Python adds that digit, not the student


def _from_text(text: str, shape: Shape) -> Answer:
    if re.fullmatch(r"\s*\([0-9.]+\)\s*", text):
        raise Unreadable("a spreadsheet writes a negative number so; leave the brackets out")
    text = text.translate(_USUAL_SIGNS).strip()
    text = "/".join(part.strip() for part in text.split("/"))  # 1 / 2 is one number
    text = re.sub(r"^([+-])\s+", r"\1", text)  # and so is - 3
    if text.count("[") != text.count("]"):
        raise Unreadable("a bracket is not closed")
    readings, reasons = [], []
    for spelling in _spellings(text):
        try:
            readings.append(_table(spelling))
        except Unreadable as reason:
            reasons.append(reason)
            continue
        if readings[-1].fits(shape):
            if spelling != text and _may_hold_thousands(text):
                raise Unreadable("its comma may mark thousands or decimals; use a point")
            return readings[-1]
    if not readings:
        raise reasons[0]
    if len(readings) > 1 or math.prod(shape) == 1:
        raise Unreadable(f"it should hold {counted(math.prod(shape), 'number')}")
    return readings[0]  # plain enough, but of the wrong shape: a mistake for the marker to name


def _spellings(text: str) -> list[str]:
    """The text as it is, and with decimal commas as points.

    The second holds fewer numbers, so at most one of the two fits the expected shape.
    """
    with_points = text if "." in text else re.sub("(?<=[0-9]),(?=[0-9])", ".", text)
    return list(dict.fromkeys([text, with_points]))


def _may_hold_thousands(text: str) -> bool:
    """1,250 is 1250 or 1.25, by country. Beside a 0,5 it can only be 1.25."""
    with_commas = re.findall("[0-9]+,[0-9]+", text)
    return all(re.fullmatch("[1-9][0-9]{0,2},[0-9]{3}", number) for number in with_commas)


def _table(text: str) -> Answer:
    """Rows end at a semicolon, a new line or a closing bracket."""
    rows = [re.findall(r"[^\s,\[]+", row) for row in re.split(r"[;\n\]]", text)]
    rows = [row for row in rows if row]
    if not rows:
        raise Unreadable("it holds no number")
    _check_complete([word == _EMPTY_BOX for row in rows for word in row])
    entries = [_number(word) for row in rows for word in row]
    if len({len(row) for row in rows}) > 1:
        raise Unreadable("its rows differ in length")
    height, width = len(rows), len(rows[0])
    is_vector = height == 1 or width == 1
    return _answer(entries, (len(entries),) if is_vector else (height, width))


def _check_complete(are_blank: list[bool]) -> None:
    """Refuse a vector or a matrix that is only partly filled in."""
    blanks = are_blank.count(True)
    if 0 < blanks < len(are_blank):
        so_many = "1 entry was" if blanks == 1 else f"{blanks} entries were"
        raise Unreadable(f"{so_many} left blank")


def _number(word: str) -> _Entry:
    """A decimal, or a fraction of two."""
    if re.fullmatch(_DECIMAL, word):
        value = float(word)
        is_whole = word.lstrip("+-").isdigit()  # then its last zeros may only hold their places
        digits = Decimal(word).normalize() if is_whole else Decimal(word)
        last_digit = float(f"1e{digits.as_tuple().exponent}")
    elif (fraction := re.fullmatch(f"({_DECIMAL})/({_DECIMAL})", word)) and float(fraction[2]):
        value, last_digit = float(fraction[1]) / float(fraction[2]), 0.0
    else:
        value = math.nan
    if not math.isfinite(value):
        raise Unreadable(f"{printable(word, 20)!r} is not a number")
    return _Entry(value, last_digit)


def _answer(entries: list[_Entry], shape: Shape) -> Answer:
    numbers = np.array([entry.number for entry in entries]).reshape(shape)
    last_digit = np.array([entry.last_digit for entry in entries]).reshape(shape)
    return Answer(numbers, last_digit)
