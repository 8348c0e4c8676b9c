"""Numbers, labels and long sums, as explain and paths print them."""

import re

import pytest

from micrograd_course import Value, dot, explain, nn


def given(x, label="x"):
    """The name and the number in the line that states a leaf."""
    return str(explain(Value(x, label=label))).splitlines()[1].strip().split(" = ")


@pytest.mark.parametrize("x", [0.12345, -12.345, 999.94, 9999.4, 1.2345e-9, -1.2345e30, 1.23456e7])
def test_a_number_has_four_significant_digits(x):
    assert float(given(x)[1]) == float(f"{x:.4g}")


@pytest.mark.parametrize("x", [0, 10_001, -123_456, 9_999_999])
def test_a_whole_number_of_up_to_seven_digits_is_exact(x):
    assert given(x)[1] == str(x)


def test_a_long_label_is_cut_and_a_control_character_is_spelled_out():
    assert given(1, "a" * 48)[0] == "a" * 48
    assert given(1, "a" * 49)[0] == "a" * 47 + "…"
    assert given(1, "a\nb")[0] == r"a\nb"


def test_scripts_keep_their_place_and_the_text_after_them():
    assert given(1, "a_{1}b^{2}c")[0] == "a₁b²c"
    assert "a_{1}b^{2}c" in explain(Value(1, label="a_{1}b^{2}c")).markdown()


def test_weights_of_a_wide_layer_all_have_their_own_labels():
    labels = [w.label for w in nn.MLP(11, [11, 1], seed=0).parameters()]
    assert len(set(labels)) == len(labels)


@pytest.mark.parametrize(
    ("terms", "shown"),
    [(8, "101 102 103 104 105 106 107 108"), (9, "101 102 103 104 3 108 109")],
)
def test_a_long_sum_shows_its_ends_and_counts_the_rest(terms, shown):
    text = str(explain(dot([Value(100 + i) for i in range(1, terms + 1)], [0] * terms)))
    assert re.findall(r"10\d|\d(?= more)", text[text.rindex("101 ·") :])[: len(shown.split())] == (
        shown.split()
    )


@pytest.mark.parametrize("written", [str, lambda d: d.markdown(), lambda d: d.latex()])
def test_only_a_negative_factor_is_bracketed(written):
    text = written(explain(Value(-7) * Value(5) + Value(0))).replace("−", "-")
    assert "(-7)" in text and "(5)" not in text and "(0)" not in text


def test_latex_keeps_a_subscript_and_a_superscript():
    assert re.search(r"a_\{?1\}?\^\{?2", explain(Value(1, label="a_{1}^{2}")).latex())


def test_the_smallest_limit_shows_the_first_and_the_last_line():
    loss = Value(2) * Value(3) * Value(5)
    given = str(explain(loss, limit=2)).split("\n\n")[0].splitlines()[1:]
    assert [re.search(r"\d", line)[0] for line in given] == ["2", "1", "5"]
    for limit in (1, 2.5):
        with pytest.raises(ValueError, match="2 or more"):
            explain(loss, limit)
