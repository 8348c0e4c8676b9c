import pickle

import numpy as np
import pytest

from micrograd_course import Value, Worksheet, define_op, lecture, losses, maximum, nn, pick
from micrograd_course.teach.rounding import rounded


def labelled(**nodes):
    for label, node in nodes.items():
        node.label = label
    return nodes.values()


@pytest.fixture
def sheet():
    """Christopher Olah's (a + b)(b + 1), then scaled."""
    a, b = labelled(a=Value(2), b=Value(1))
    c, d = labelled(c=a + b, d=b + 1)
    (e,) = labelled(e=c * d)
    return Worksheet.of(e * 4)


def test_each_value_and_gradient_is_a_line(sheet):
    forward = {"c": 3, "d": 2, "e": 6, "L": 24}
    assert sheet.answers == forward | {"de": 4, "dd": 12, "dc": 8, "db": 20, "da": 8}
    assert "20" in str(sheet) and "20" not in str(sheet.blank())
    assert pickle.loads(pickle.dumps(sheet)).check(sheet.answers | {"a": 2, "dL": 1}).score == 1


@pytest.mark.parametrize(
    ("answers", "slips"),
    [
        ({"db": 12}, {"db": "forgot to add over uses"}),
        ({"db": 8}, {"db": "forgot to add over uses"}),
        ({"dc": 2, "da": 2, "db": 14}, {"dc": "forgot the upstream gradient"}),
        ({"dc": 12, "da": 12, "db": 24}, {"dc": "a product's slopes swapped"}),
    ],
)
def test_a_slip_is_named_once(sheet, answers, slips):
    marks = sheet.check(sheet.answers | answers)
    assert (marks.errors, marks.slips) == (list(slips), slips)


def test_a_wrong_value_is_followed_through_both_passes(sheet):
    marks = sheet.check({"c": 4, "e": 8, "L": 32, "dd": 16, "db": 24})
    assert marks.errors == ["c"] and marks.score == 4 / 9


def test_hidden_formulas_are_those_of_the_backward_pass(sheet):
    text = str(sheet.blank(formulas=False))
    assert "c = a + b = ____" in text and "∂L/∂b = ____" in text


def test_a_blank_sheet_gives_its_constants_in_full():
    text = str(Worksheet.of((Value(1000, label="b") - 1000.3) * 1.23456).blank())
    assert "= b - 1000.3 =" in text and "= ∂L/∂L · 1.23456 =" in text


def graphs():
    x, y = Value(0.7, label="x"), Value(-1.3, label="w_0")
    softplus = define_op("soft", lambda a: np.log1p(np.exp(a)), lambda a: (1 / (1 + np.exp(-a)),))
    yield (x * y).tanh() / x.sqrt() + (x**y).sigmoid() * abs(y).log()
    yield maximum(x, y, x * y).exp() - softplus(y).sin() + pick([x, y], 1)
    yield losses.cross_entropy(nn.MLP(2, [3, 2], "sigmoid", seed=0)([x, y]), 1)
    yield lecture.worked_example().loss


@pytest.mark.parametrize("which", range(4))
def test_any_operation_is_followed_through_by_the_table(which):
    sheet = Worksheet.of(list(graphs())[which])
    numbers = sheet._problem.numbers
    for line in sheet._lines:
        for rule in (line.rule, *line.other_ways[:1]):
            assert rule(numbers) == pytest.approx(numbers[line.name])
    hand = {name: rounded(np.array(x), 2) for name, x in sheet.answers.items()}
    assert sheet.check(hand).score == 1 and sheet.check(hand | {"L": 99}).errors == ["L"]


def test_a_number_outside_an_operations_domain_is_just_wrong():
    (u,) = labelled(u=Value(2, label="a") * 2)
    assert Worksheet.of(u.log()).check({"u": -4, "L": 1, "du": 0.25}).errors == ["u", "L"]


def test_lines_are_named_without_markup():
    assert {"z1_1", "h2", "ŷ", "dw22_1"} < set(Worksheet.of(lecture.worked_example().loss).answers)


def test_a_graph_that_makes_no_sheet_is_refused():
    with pytest.raises(ValueError, match="would be called dx"):
        Worksheet.of(Value(1, label="x") * Value(2, label="dx"))
    with pytest.raises(ValueError, match="not a lone Value"):
        Worksheet.of(Value(1))
    with pytest.raises(ValueError, match="dx is not finite"):
        Worksheet.of(Value(0, label="x").sqrt())
    with pytest.raises(ValueError, match="limit for a sheet is 500"):
        Worksheet.of(nn.MLP(30, [30, 1])([1] * 30))


def test_a_blank_sheet_gives_no_local_derivative_away():
    hyp = define_op("hyp", np.hypot, lambda a, b, y: (a / y, b / y))
    a, b = labelled(a=Value(3), b=Value(4))
    assert "∂L/∂a = ∂L/∂L · ∂hyp/∂a = ____" in str(Worksheet.of(hyp(a, b)).blank())
    assert "(∂hyp/∂a)₁ + ∂L/∂L · (∂hyp/∂a)₂ = ____" in str(Worksheet.of(hyp(a, a)).blank())
    assert "1 · 0.6 = 0.6" in str(Worksheet.of(hyp(a, b)))
