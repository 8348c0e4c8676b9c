"""Guess first."""

import pytest

from .driving import field, visible


def test_a_number_is_shown_only_once_it_has_been_guessed(page):
    page.click("#guess-first")
    assert page.text_content("#line").endswith("=?") and len(visible(page, "value")) == 12
    page.keyboard.type("what\n")
    assert page.inner_text("#verdict").startswith("Type a number")
    page.fill("#guess", "-1")
    page.keyboard.press("Enter")
    assert page.inner_text("#verdict") == "✓ Right. 1 of 1 so far."
    assert page.text_content("#line").endswith("=−1") and len(visible(page, "value")) == 13
    page.keyboard.press("Enter")
    page.keyboard.type("-1\n")
    assert page.inner_text("#verdict") == "✗ You said -1, but it is 0. 1 of 2 so far."


def test_the_answer_follows_an_edit_and_routes_do_not_give_it_away(page):
    page.click("#guess-first")
    field(page, "x₁").fill("7")
    page.get_by_role("button", name="x₁", exact=True).press("Enter")
    assert page.text_content("#line").endswith("=?")
    page.fill("#guess", "5")
    page.click("#check")
    assert "Right" in page.inner_text("#verdict")


@pytest.mark.parametrize(
    ("text", "answer", "right"),
    [
        ("1/3", 1 / 3, True),
        ("−0.12", -0.1234, True),
        ("0.1", 0.1234, False),
        ("0.13", 0.1234, False),
        ("0", 1e-9, False),
        ("0.001", 0, False),
        ("-8", 8, False),
        ("5", float("inf"), False),
    ],
)
def test_what_counts_as_right(scripts, text, answer, right):
    assert scripts.evaluate("(pair) => modules.guess.isRight(...pair)", [text, answer]) == right
