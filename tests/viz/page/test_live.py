"""Changing numbers, and gradient descent."""

import math
import re

import numpy as np
import pytest

import viz
from micrograd_course import Value, define_op, lecture, losses, nn, optim
from micrograd_course.text.notation import typeset_number

from .driving import field, opened, visible, with_panel

MARKS = """() => [".edge.dead", ".inactive", ".slope", ".value", ".gradient"].map((kind) =>
  [...document.querySelectorAll(kind)]
    .map((x) => x.dataset.edges ?? x.dataset.nodes ?? x.textContent))"""


def drag(page, element, pixels):
    box = element.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + pixels, y, steps=3)
    page.mouse.up()


@pytest.mark.parametrize("view", ["operations", "neurons"])
def test_after_an_edit_the_picture_is_the_one_that_python_draws(tab, net, tmp_path, view):
    tab.set_content(viz.draw(lecture.worked_example(x=(2, 0.5)).loss, view).svg)
    expected = tab.evaluate(MARKS)
    page = opened(tab, net.loss, tmp_path, view)
    page.keyboard.press("End")
    assert page.evaluate(MARKS)[0] != expected[0]
    field(page, "x₁").fill("2")
    field(page, "x₂").fill("0.5")
    assert page.evaluate(MARKS) == expected


def test_the_formula_and_the_routes_follow_an_edit(page):
    page.keyboard.press("ArrowRight")
    field(page, "x₁").fill("5")
    assert page.text_content("#line").endswith("=1·5+(−1)·2+0=3")
    page.get_by_role("button", name="y", exact=True).press("Enter")
    field(page, "y").fill("0")
    assert "=8," in page.text_content("#line")  # ŷ = 3 − 7, and ∂L/∂y = −2(ŷ − y)


def test_a_number_is_dragged_in_the_picture_and_by_its_name(page):
    x1 = field(page, "x₁")
    drag(page, page.locator(".field .name").first, 30)
    assert x1.input_value() == "1.5"
    x1.press("ArrowUp")
    drag(page, page.get_by_role("button", name="x₁", exact=True).locator(".value"), -60)
    assert x1.input_value() == "0.6" and "0.6" in visible(page, "value")


def test_steps_of_descent_are_sgds_and_reset_undoes_them(page, net):
    page.keyboard.press("End")
    start = visible(page, "value")
    with_panel(page).fill("#rate", "0.02")
    page.click("#descend")
    assert "w22(1)←1−0.02·16=0.68" in page.locator(".update").all_text_contents()
    page.clock.install()
    page.click("#run")
    page.clock.run_for(500)
    page.click("#run")
    steps = len(page.get_attribute("#curve polyline", "points").split()) - 1
    assert steps >= 6
    sgd = optim.SGD(net.model.parameters(), lr=0.02)
    for _ in range(steps + 1):
        sgd.zero_grad()
        (loss := losses.squared_error(net.model([1, 2]), 1)).backward()
        sgd.step()
    caption = f"Loss 16 → {typeset_number(loss.data)} after {steps} steps"
    assert page.text_content("#curve figcaption") == caption
    page.click("#reset")
    assert visible(page, "value") == start and page.is_hidden("#curve")


def test_a_refusal_keeps_the_last_good_numbers(tab, tmp_path):
    page = opened(tab, Value(1, label="x").log(), tmp_path)
    page.keyboard.press("End")
    field(page, "x").fill("-3")
    assert page.inner_text("#refusal") == "log(-3) has no real value: log needs a positive input."
    field(page, "x").fill("")
    assert page.inner_text("#refusal") == "x needs a number."
    assert visible(page, "value") == ["1", "0"]
    field(page, "x").fill("0.5")
    page.fill("#rate", "1")
    page.click("#run")
    assert page.inner_text("#refusal").startswith("log(-1.5)") and page.inner_text("#run") == "Run"
    assert visible(page, "gradient") == ["2", "1"]


@pytest.mark.parametrize("view", ["operations", "neurons"])
def test_a_class_is_changed_one_target_at_a_time(tab, tmp_path, view):
    model = nn.MLP(2, [3, 2], seed=3)
    page = opened(tab, losses.cross_entropy(model([1, -2]), 1), tmp_path, view)
    page.keyboard.press("End")
    field(page, "target y₁").fill("1")
    assert "sum to 1" in page.inner_text("#refusal")
    field(page, "target y₂").fill("0")
    assert page.inner_text("#refusal") == ""
    assert typeset_number(losses.cross_entropy(model([1, -2]), 0).data) in visible(page, "value")
    targets = page.locator("#stage .constant text, #stage .given")
    assert targets.all_text_contents() == ["1", "0"]
    if view == "neurons":
        field(page, "x₁").fill("3")
        p = [typeset_number(share.data) for share in losses.softmax(model([3, -2]))]
        assert visible(page, "probability") == p


def test_a_caption_does_not_keep_an_old_target(tab, tmp_path):
    page = opened(tab, losses.hinge(Value(0.5, label="s"), -1), tmp_path)
    assert re.search(r"hinge\(s,\sy\)", page.text_content("#stage"))


def test_a_weight_of_a_large_network_is_found_by_name(tab, tmp_path):
    page = with_panel(opened(tab, nn.MLP(9, [9, 1], seed=0)([1] * 9), tmp_path))
    assert field(page, "w₉₉⁽¹⁾").count() == 0
    page.fill("#find", "w99")
    assert field(page, "w₉₉⁽¹⁾").count() == page.locator(".field").count() == 1


@pytest.mark.parametrize(
    ("forward", "why"), [(lambda x: math.atan(x), "only Python"), (np.arctan, "NumPy's arctan")]
)
def test_a_rule_that_only_python_can_run_leaves_a_replay(tab, tmp_path, forward, why):
    atan = define_op("atan", forward, lambda x: 1 / (1 + x * x))
    page = with_panel(opened(tab, atan(Value(1, label="x")) * 2, tmp_path))
    assert why in page.inner_text("#replay") and page.is_hidden("#descend")
    page.keyboard.press("ArrowRight")
    assert page.text_content("#line") == "v1=atan(x)=atan(1)=0.7854"
    page.keyboard.press("End")
    assert visible(page, "gradient") == ["1", "2", "1"]


@pytest.mark.parametrize("view", ["operations", "neurons"])
def test_numbers_that_descent_makes_longer_fit_their_cells(tab, net, tmp_path, view):
    page = opened(tab, net.loss, tmp_path, view)
    page.keyboard.press("End")
    with_panel(page).fill("#rate", "0.02")
    too_wide = "text.getBBox().width > text.previousElementSibling.getBBox().width"
    squeezed = (
        "text.hasAttribute('textLength') && Math.abs(text.textContent.replace('−', '')) > 0.1"
    )
    cramped = f"all => all.filter(text => {too_wide} || {squeezed}).map(text => text.textContent)"
    for steps in (2, 100):
        page.eval_on_selector("#descend", f"b => {{ for (let i = 0; i < {steps}; i++) b.click() }}")
        assert page.eval_on_selector_all("#stage .cell + text", cramped) == []
    assert any("e−" in number for number in visible(page, "gradient"))
