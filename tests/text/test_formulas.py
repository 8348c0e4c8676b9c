"""Trees that the documents seldom build."""

import pytest

from micrograd_course.text import formulas as f
from micrograd_course.text import wording
from micrograd_course.text.evaluation import Unknown, evaluate
from micrograd_course.text.latex import LATEX
from micrograd_course.text.mathml import MATHML
from micrograd_course.text.styles import ASCII, TEXT

a, b, c = f.Name("a", 8.0), f.Name("b", 4.0), f.Name("c", 2.0)


@pytest.mark.parametrize(
    ("formula", "text", "value"),
    [
        (f.minus(a, f.minus(b, c)), "a - (b - c)", 6),
        (f.minus(f.minus(a, b), c), "a - b - c", 2),
        (f.divided(a, f.times(b, c)), "a / (b · c)", 1),
        (f.divided(a, f.divided(b, c)), "a / (b / c)", 4),
        (f.power(f.negated(c), b), "(-c)^b", 16),
        (f.negated(f.power(c, b)), "-c^b", -16),
        (f.power(f.power(c, c), f.Number(-1)), "(c^c)⁻¹", 0.25),
        (f.power(b, f.Number(-0.5)), "b^(-0.5)", 0.5),
        (f.negated(f.plus(a, b)), "-(a + b)", -12),
        (f.beside(f.TWO, f.minus(a, b)), "2(a - b)", 8),
        (f.beside(a, b), "a b", 32),
        (f.beside(f.TWO, f.TWO), "2 · 2", 4),
        (f.entrywise(a, f.matrix_times(b, c)), "a ⊙ (b · c)", 64),
        (f.transposed(f.Name("W^{(1)}", 3.0)), "(W⁽¹⁾)ᵀ", 3),
        (f.times(a, f.is_positive(f.minus(c, b))), "a · [c - b > 0]", 0),
    ],
)
def test_brackets_follow_from_the_tree(formula, text, value):
    assert (TEXT.write(formula), evaluate(formula)) == (text, value)


def test_a_formula_in_every_style():
    formula = f.power(f.divided(f.Name("ŷ"), f.Number(1e-5)), f.TWO)
    assert ASCII.write(formula) == "(y_hat / 1e-5)^2"
    assert LATEX.write(formula) == r"\left(\frac{{\hat{y}}}{{1{\times}10^{-5}}}\right)^{2}"
    assert MATHML.write(f.transposed(a)) == "<msup><mi>a</mi><mo>⊤</mo></msup>"


def test_a_typeset_power_of_ten_is_bracketed_under_an_exponent():
    square = f.power(f.Number(1e-5), f.TWO)
    assert LATEX.write(square) == r"({1{\times}10^{-5}})^{2}"
    assert MATHML.write(square).startswith('<msup><mrow><mo stretchy="false">(</mo>')


def test_a_sum_over_the_columns_of_a_matrix():
    matrix = f.Matrix(((a, b), (c, f.ONE)))
    assert evaluate(f.call("sum", f.matrix_times(matrix, matrix))).tolist() == [[108], [27]]
    assert MATHML.write(matrix).count("<mtd>") == 4


@pytest.mark.parametrize("formula", [f.Name("x"), f.call("mystery", a), f.plus(a, f.Omitted(3))])
def test_what_has_no_number_is_not_guessed(formula):
    with pytest.raises(Unknown):
        evaluate(formula)


class Named:
    """As much of an Op as its wording reads."""

    built_in = True

    def __init__(self, name):
        self.name = name


@pytest.mark.parametrize(
    ("name", "inputs", "formula", "slope"),
    [
        ("sum", [a, b, c], "a + b + c", "1"),
        ("half_squared_error", [a, b], "0.5 · (a - b)²", "a - b"),
        ("detach", [a], "detach(a)", "0"),
        ("min", [a, b, c], "min(a, b, c)", "[a = y] / ([a = y] + [b = y] + [c = y])"),
    ],
)
def test_wording_is_built_from_the_callers_leaves(name, inputs, formula, slope):
    assert TEXT.write(wording.formula(Named(name), inputs)) == formula
    assert TEXT.write(wording.slope_formula(Named(name), 0, inputs, f.Name("y"))) == slope
