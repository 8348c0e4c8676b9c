import pytest

import viz
from micrograd_course import Value, maximum, nn

from ..reading import having, tagged, words


def heading(picture):
    """The last box's name and caption, with ↑ before a superscript and ↓ before a subscript."""
    written, level = "", 0.0
    for span in tagged(tagged(having(picture.svg, "node")[-1], "text")[0], "tspan"):
        level += float(span.get("dy", 0))
        if abs(level) > 1 and span.text:
            written += "↓" if level > 0 else "↑"
        written += words(span) if span.text else ""
    return written


@pytest.mark.parametrize(
    ("label", "compute", "expected"),
    [
        ("v_2", lambda x: x**2, "L = v↓2↑2"),
        ("w_{old}", lambda x: x - 1, "L = w↓old − 1"),
        ("h^{(2)}", lambda x: x**2, "L = (h↑(2))↑2"),
        ("a-b", lambda x: x - -2, "L = (a-b) − (−2)"),
        (r"\hat{y}", lambda x: -x, "L = −ŷ"),
        ("p_1", lambda x: 2**x, "L = power(2, p↓1)"),
        ("v_5", lambda x: x.exp(), "L = exp(v↓5)"),
        ("a", lambda x: maximum(x, 0), "L = max(a, 0)"),
        ("a", lambda x: maximum([x, *range(8)]), "L = max of 9"),
        ("a rather long name", lambda x: x.exp(), "L = exp"),
        ("a rather long name", lambda x: x * 2, "L = ×"),
    ],
)
def test_a_caption_is_typeset_and_bracketed(label, compute, expected):
    assert heading(viz.draw(compute(Value(1, label=label)))) == expected


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (lambda y_hat: (y_hat - 1) ** 2, "L = (ŷ − 1)↑2"),
        (lambda y_hat: (y_hat * 2).exp(), "L = f(…)"),
        (lambda y_hat: y_hat.exp(), "L = exp(ŷ)"),
    ],
)
def test_a_caption_names_only_what_is_drawn(loss, expected):
    assert heading(viz.draw(loss(nn.MLP(2, [2, 1], seed=0)([1, 2])), "neurons")) == expected
