import pytest

from micrograd_course.text.latex import LATEX
from micrograd_course.text.mathml import MATHML
from micrograd_course.text.styles import ASCII, TEXT

TYPED_LABELS = {
    "w_0": "w₀",
    "x_12": "x₁₂",
    "w_ij": "wᵢⱼ",
    "x^2": "x²",
    "W_1^(2)": "W₁⁽²⁾",
    "w_{12}^2": "w₁₂²",
    "x_1*w_1 + b": "x₁*w₁ + b",
    r"\hat{y}": "ŷ",
    r"\hat y_1": "ŷ₁",
    r"\hat\theta": "θ̂",
    r"\bar{x}": "x̄",
    r"\delta": "δ",
    r"\delta_2^{(1)}": "δ₂⁽¹⁾",
    r"\alpha\beta": "αβ",
    r"w_{\text{in}}": "wᵢₙ",
    r"$\eta_0$": "η₀",
}


@pytest.mark.parametrize(("typed", "shown"), TYPED_LABELS.items())
def test_a_label_typed_as_in_latex_is_understood(typed, shown):
    assert TEXT.name(typed) == shown


@pytest.mark.parametrize(
    "label",
    ["learning_rate", "x_train", "layer_1", "a_b_c", "y_hat", r"C:\data", r"\deltas", "$5 or $6"],
)
def test_any_other_label_stays_as_it_is(label):
    assert TEXT.name(label) == label


def test_each_style_spells_a_typed_label():
    label = r"\hat{\delta}_0^(2)"
    assert ASCII.name(label) == "delta_hat_0(2)"
    assert LATEX.name(label) == r"{\hat{{\delta}}_{0}^{(2)}}"
    assert MATHML.name("w₀²") == MATHML.name("w_{0}^{2}")
    assert MATHML.name("w_0^2") == "<msubsup><mi>w</mi><mn>0</mn><mn>2</mn></msubsup>"
