import datetime
from fractions import Fraction

import numpy as np
import pytest

from micrograd_course import Value
from micrograd_course.teach.answers import Unreadable, as_text, is_blank, read

MATRIX = [[0, 0], [8, 16]]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[(text, [-3]) for text in ("-3", "−3", "– 3", " -3.0 ", "(-3)", "[-3]", "-6/2", "-3e0")],
        *[(text, [0.5]) for text in ("1/2", "1 / 2", "[1/2]", "0,5", ".5", "+0.5", "5E-1")],
        ("0,125", [0.125]),
        ("12,5", [12.5]),
        (Fraction(1, 2), [0.5]),
        (Value(2), [2]),
        (np.float32(0.7), [0.7]),
        (np.array([0.7, 1], np.float32), [0.7, 1]),
        *[(text, [0, 5]) for text in ("0,5", "0, 5", "0 5", "(0, 5)", "[0; 5]", "[[0],[5]]")],
        *[(text, [0.5, 1.25]) for text in ("0,5 1,250", "[0,5; 1,25]", "0,5, 1,25", "1/2,5/4")],
        (["1/2", "−3"], [0.5, -3]),
        *[(text, MATRIX) for text in ("[0 0; 8 16]", "[[0,0],[8,16]]", "0 0\r\n8 16", "0,0;8,16")],
        ("[0 0][8 16]", MATRIX),
    ],
)
def test_an_answer_is_read_as_it_was_meant(typed, meant):
    assert read(typed, np.shape(meant)).numbers.tolist() in (meant, meant[0])


@pytest.mark.parametrize(
    ("typed", "shape"),
    [
        *[
            (x, ())
            for x in ("1,250", "1.000,5", "1 000", "1 1/2", "2+3", "1/0", "1/2/3", "2²", "?")
        ],
        *[
            (x, ())
            for x in ("(3)", "minus one", "1e999", "inf", "[3", "[]", "3-4", "05", "٣", "0x10")
        ],
        *[(x, ()) for x in (True, float("inf"), 1j, datetime.date(2027, 1, 2), {"a": 1})],
        *[(x, (2,)) for x in ("[1 - 2]", "[1; ?]", "1,250 2,500", [1, None], [1, np.nan])],
        *[(x, (2, 2)) for x in ("[1 2 3; 4]", [[1, 2, 3], [4]], [np.ones(3), np.ones(1)])],
    ],
)
def test_what_is_ambiguous_or_no_number_is_unreadable(typed, shape):
    with pytest.raises(Unreadable):
        read(typed, shape)


def test_text_keeps_the_digits_that_were_typed():
    assert read("[2.50 120 7 1/3 1.2e-3]", (5,)).last_digit.tolist() == [0.01, 10, 1, 0, 1e-4]
    assert read([2.5, 120.0], (2,)).last_digit.tolist() == [0.1, 10]


def test_an_empty_cell_is_blank_and_a_zero_is_not():
    cells = [None, "", "  ", float("nan"), 0, "0", [0]]
    assert [is_blank(cell) for cell in cells] == [True] * 4 + [False] * 3


@pytest.mark.parametrize("shape", [(), (3,), (1, 3), (3, 1), (2, 3)])
def test_what_is_written_for_a_table_is_read_back(shape):
    columns = shape[-1] if shape else 1
    scales = np.array([1e-7, 1, 1e7])[:columns]
    numbers = np.random.default_rng(0).normal(size=shape) * scales
    answer = read(as_text(numbers), shape)
    assert answer.fits(shape) and answer.numbers.ravel() == pytest.approx(numbers.ravel(), 1e-5)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("[1 ?; 3 4]", "1 entry was left blank"),
        ("[0,5 ?; ? 4]", "2 entries were left blank"),
        ([[1, None], ["", np.nan]], "3 entries were left blank"),
        ("[?]", "'?' is not a number"),  # a page saves no ? where every box is empty
    ],
)
def test_entries_that_were_left_blank_are_counted(typed, reason):
    with pytest.raises(Unreadable) as caught:
        read(typed, (2, 2))
    assert str(caught.value) == reason
