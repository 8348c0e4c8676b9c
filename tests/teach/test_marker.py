import pickle
import random

import numpy as np
import pytest

from micrograd_course import Worksheet, exercise, lecture, nn

from .students import SLIPS, Student


@pytest.fixture
def sheet():
    return Worksheet(lecture.worked_example().model, x=[1, 2], y=1)


def one_number(x):
    return Worksheet(nn.MLP.from_arrays([([[x]], [0])]), x=1, y=0)


def smooth(seed, activation):
    """Weights of one decimal, with no care taken that the sheet is easy."""
    rng = np.random.default_rng(seed)
    W1, b1, w2, b2, x = (rng.normal(size=size).round(1) for size in [(2, 2), 2, 2, 1, 2])
    return Worksheet(nn.MLP.from_arrays([(W1, b1), (w2, b2)], activation), x, 1)


@pytest.mark.parametrize("digits", [2, 3, 4])
@pytest.mark.parametrize("kind", SLIPS)
def test_honest_work_gets_full_marks_and_a_slip_is_one_named_error(kind, digits):
    for seed in range(6):
        sheet = exercise(seed, kind)
        assert sheet.check(Student(digits, random.Random(seed)).work(sheet, kind)).score == 1
        for slip, line in SLIPS[kind].items():
            marks = sheet.check(Student(digits, random.Random(seed), slip).work(sheet, kind))
            assert marks.errors == [line] and slip in marks.causes[line]


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_honest_work_on_any_smooth_network_is_right(activation):
    for seed in range(60):
        sheet = smooth(seed, activation)
        marks = sheet.check(Student(2 + seed % 3, random.Random(seed)).work(sheet, activation))
        assert set(marks.verdicts.values()) == {"right"}, seed


def test_the_slope_of_tanh_taken_from_z_is_named():
    sheet, slip = smooth(1, "tanh"), "z used for h in the slope"
    assert sheet.check(Student(3, random.Random(0), slip).work(sheet, "tanh")).slips == {
        "dz1": slip
    }


def test_zero_never_passes_for_a_small_number():
    for seed in range(20):
        sheet = Worksheet(nn.MLP(2, [2, 2, 1], "sigmoid", seed=seed), [1, -1], 1)
        assert sheet.check(sheet.answers | {"dW1": np.zeros((2, 2))}).errors == ["dW1"]
    assert one_number(0.001).check({"y_hat": "0.00"}).slips == {
        "y_hat": "too few significant digits"
    }


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (0.679, [0.7, 0.68, 0.67, np.float32(0.679), "679/1000"], [0.6, 1, "0.70", 0.66, "2/3"]),
        (16, [16, "16.0", 16.00001], [20, 15, 17, 16.1]),
        (-2.6, [-2.6], [-3, -2, 2.6]),
        (123.4, [123, 120, "1.2e2"], [100, 124, "120.0"]),
        (0.00123, [0.001, 0.0012], [0, 0.002, 0.01]),
        (0, [0, "-0.0"], [0.001]),
    ],
)
def test_a_number_stands_for_all_that_round_to_it(key, right, wrong):
    verdicts = [bool(one_number(key).check({"y_hat": x})) for x in right + wrong]
    assert verdicts == [True] * len(right) + [False] * len(wrong)


def test_more_digits_can_be_required():
    accepted = [bool(one_number(0.679).check({"y_hat": x}, digits=3)) for x in (0.7, 0.68, 0.679)]
    assert accepted == [False, False, True] and one_number(0.5).check({"y_hat": 0.5}, digits=3)


def test_a_number_that_is_exactly_right_leaves_no_room_in_the_next_line():
    sheet = Worksheet(nn.MLP.from_arrays([([[15]], [0])]), x=1, y=10)
    assert sheet.check({"y_hat": 15, "L": 27}).errors == ["L"]
    assert sheet.check({"y_hat": 16, "L": 37}).errors == ["y_hat", "L"]


def test_a_line_lost_to_zero_does_not_excuse_the_next():
    sheet = Worksheet(nn.MLP.from_arrays([([[0.04]], [0]), ([[4]], [-1])]), x=1, y=1.12)
    assert sheet.check({"z1": 0, "dz1": -5}).errors == ["z1", "dz1"]


def test_a_wrong_h_carried_through_the_slope_is_one_mistake():
    sheet = exercise(1, "sigmoid")
    h, dh = np.array([0.6, 0.3]), sheet.answers["dh1"]
    assert sheet.check({"h1": h, "dh1": dh, "dz1": dh * h * (1 - h)}).errors == ["h1"]


@pytest.mark.parametrize("kind", SLIPS)
def test_a_page_of_zeros_earns_nothing(kind):
    sheet = exercise(3, kind)
    zeros = {name: 0 * answer for name, answer in sheet.answers.items()}
    copied = {"y_hat": sheet.y} if "h1" in zeros else {}
    marks = sheet.check(zeros | copied)
    assert marks.score == 0 and "trivial" in marks.verdicts.values()


def test_the_score_counts_lines_that_are_right_or_follow(sheet):
    assert sheet.check({"y_hat": -3, "dy_hat": -4, "db2": -4}).score == 2 / 11
    assert (bool(sheet.check({})), sheet.check({}).score) == (False, 0)


def test_a_cell_that_cannot_be_read_leaves_the_rest_marked(sheet):
    marks = sheet.check({"Y HAT": "−3", "l": "sixteen", "DW1": "[0 0; 8 16]", "db_1": float("nan")})
    given = {name: verdict for name, verdict in marks.verdicts.items() if verdict != "missing"}
    assert given == {"y_hat": "right", "L": "unreadable", "dW1": "right"}
    assert not marks and marks.errors == [] and "'sixteen' is not a number" in str(marks)
    assert pickle.loads(pickle.dumps(marks)) == marks


def test_a_transposed_gradient_that_has_the_wrong_shape_is_named():
    sheet = exercise(0, "softmax")
    marks = sheet.check({"dW1": sheet.answers["dW1"].T})
    assert marks.slips == {"dW1": "outer product transposed"}


def test_a_slip_in_a_skipped_line_has_the_same_cause(sheet):
    assert sheet.check({"db1": [-8, 8]}).causes == {"db1": ("ReLU mask forgotten",)}


def test_work_from_numbers_that_are_not_zero_earns_credit_after_a_line_of_zeros():
    answers = {"z1": "-10 0", "h1": "0 0", "y_hat": 1, "L": 81, "dy_hat": 18, "db2": 18}
    verdicts = exercise(7).check(answers | {"dW2": "0 0"}).verdicts
    assert [verdicts[line] for line in ("h1", "y_hat", "dW2")] == ["trivial"] * 3
    assert [verdicts[line] for line in ("L", "dy_hat", "db2")] == ["follows"] * 3


@pytest.mark.parametrize("kind", SLIPS)
def test_nothing_but_zeros_earns_nothing_whatever_the_seed(kind):
    for seed in range(20):
        sheet = exercise(seed, kind)
        marks = sheet.check({name: 0 * answer for name, answer in sheet.answers.items()})
        assert marks.score == 0, seed
