"""The step-through page, in a real browser."""

import re

import pytest

import viz
from micrograd_course import Value, define_op, dot, losses, nn

from ...conftest import HOSTILE_LABELS
from .driving import opened, visible


def test_values_fill_in_and_then_gradients(page):
    assert (len(visible(page, "value")), visible(page, "gradient")) == (12, [])
    page.keyboard.press("ArrowRight")
    assert page.text_content("#line").endswith("=1·1+(−1)·2+0=−1")
    assert page.locator("#line math msubsup").first.bounding_box()["height"] > 14
    assert (len(visible(page, "value")), page.locator(".edge.lit").count()) == (13, 5)
    page.locator("#slider").fill("6")
    assert (len(visible(page, "value")), visible(page, "gradient")) == (18, [])
    page.click("#next")
    assert visible(page, "gradient") == ["1"]
    page.keyboard.press("End")
    assert len(visible(page, "gradient")) == 18 and "−24" in visible(page, "gradient")
    page.click("#first")
    assert visible(page, "gradient") == []


def test_a_shared_nodes_gradient_builds_up(tab, tmp_path):
    x = Value(3, label="x")
    page = opened(tab, x * x * x, tmp_path)
    page.keyboard.press("End")
    totals = []
    for _ in range(3):
        totals.insert(0, page.text_content('.gradient[data-node="0"]'))
        page.keyboard.press("ArrowLeft")
    assert totals == ["9", "18", "27"]


def test_play_advances_and_pauses(page):
    page.clock.install()
    page.keyboard.press(" ")
    page.clock.run_for(3000)
    page.click("#play")
    page.clock.run_for(3000)
    assert page.input_value("#slider") == "3"


def test_a_node_shows_its_routes_by_mouse_and_by_keyboard(page):
    x1 = page.locator(".node", has_text="x1").first
    x1.click()
    assert page.text_content("#line") == "∂L∂x1=8+0=8, the sum over 2 routes"
    assert "=(−8)·(−1)·1·1=8" in page.text_content("#note")
    assert page.locator(".edge.lit").count() == 7
    page.keyboard.press("Escape")
    assert page.inner_text("#phase") == "Start"
    x1.press("Enter")
    assert "2 routes" in page.inner_text("#line")


def test_zoom_and_pan(page):
    box = page.locator(".node").first
    start = box.bounding_box()
    page.keyboard.press("+")
    zoomed = box.bounding_box()
    assert zoomed["width"] == pytest.approx(1.3 * start["width"], rel=0.02)
    page.mouse.move(600, 300)
    page.mouse.down()
    page.mouse.move(650, 300, steps=5)
    page.mouse.up()
    assert box.bounding_box()["x"] == pytest.approx(zoomed["x"] + 50, abs=2)
    page.click("#fit")
    assert box.bounding_box() == pytest.approx(start)


def test_labels_stay_text(tab, tmp_path):
    strange = define_op("</script><img src=x onerror=alert(1)>", abs, lambda x: 1)
    leaves = [Value(1, label=label) for label in HOSTILE_LABELS]
    page = opened(tab, strange(dot(leaves, [1] * len(leaves))), tmp_path)
    lines = ""
    for _ in range(int(page.get_attribute("#slider", "max"))):
        page.keyboard.press("ArrowRight")
        lines += page.text_content("#line")
    assert [label for label in [*HOSTILE_LABELS, strange.__name__] if label not in lines] == []


def test_two_pages_in_a_notebook_step_on_their_own(tab):
    large = nn.MLP(2, [16, 16, 1], seed=0)([1, 2])
    tab.set_content("".join(viz.step_through(v)._repr_html_() for v in (large, Value(2).exp())))
    first, second = (tab.locator("iframe").nth(i).content_frame for i in range(2))
    first.locator("#last").click()
    assert first.locator(".gradient.unknown").count() == 0
    assert second.locator(".gradient.unknown").count() == 2


def test_of_many_routes_the_strongest_are_shown_first(tab, tmp_path):
    x = Value(1, label="x")
    page = opened(tab, dot([x] * 7, [2, -70, 11, 50, -3, 30, -40]), tmp_path)
    page.locator(".node").first.press("Enter")
    assert "7 routes" in page.inner_text("#line")
    *routes, rest, _ = page.locator("#note p").all_text_contents()
    assert [route.split("=")[-1] for route in routes] == ["−70", "50", "−40", "30", "11"]
    assert rest == "… and 2 more, none of them larger, which add up to −1"


def test_a_route_through_one_of_two_edges_is_not_called_the_whole_derivative(tab, tmp_path):
    x = Value(3, label="x")
    page = opened(tab, x * x * x, tmp_path)
    page.locator(".node").first.press("Enter")
    assert page.text_content("#line") == "∂L∂x=9+9+9=27, the sum over 3 routes"
    routes = page.locator("#note p").all_text_contents()[:3]
    assert routes == ["(∂L∂x)2=9", "∂L∂v1·(∂v1∂x)1=3·3=9", "∂L∂v1·(∂v1∂x)2=3·3=9"]


def test_each_use_of_a_shared_node_is_counted_off(tab, tmp_path):
    x = Value(1, label="x")
    page = opened(tab, dot([x, x], [2, 5]), tmp_path)
    page.keyboard.press("End")
    last, line = page.inner_text("#note"), page.text_content("#line")
    page.keyboard.press("ArrowLeft")
    assert re.findall(r"\d+", page.inner_text("#note")) == ["1", "2", "2", "2"]
    assert re.findall(r"\d+", last) == ["2", "2", "5", "7"]
    assert line.endswith("=7") and page.text_content("#line").endswith("=1·2=2")


def test_nothing_is_given_away_before_its_step(tab, net, tmp_path):
    page = opened(tab, net.loss, tmp_path, "neurons")
    unit = page.locator("[data-output]").first
    unit.hover()
    words = page.locator("#stage text, #stage title, header").all_text_contents()
    assert not re.search("16|24|−8", " ".join(words))
    assert "z₁⁽¹⁾ = ?, gradient ?" in unit.locator("title").text_content()
    assert page.locator(".dead, .inactive, .zero.of-gradient, .off:visible").count() == 0
    page.locator("#slider").fill("2")
    assert page.locator(".off:visible").count() == 1 and page.locator(".dead").count() == 0


def test_space_plays_after_a_click_on_start(page):
    page.click("#first")
    page.keyboard.press("ArrowRight")
    page.keyboard.press(" ")
    assert (page.inner_text("#play"), page.input_value("#slider")) == ("Pause", "2")


def test_the_buttons_come_first_and_a_reload_keeps_the_step(page):
    for _ in range(4):
        page.keyboard.press("Tab")
    for _ in range(3):
        page.keyboard.press("Enter")
    page.reload()
    assert "step 3 of" in page.inner_text("#phase")


def test_each_row_of_a_neuron_can_be_chosen(tab, net, tmp_path):
    page = opened(tab, net.loss, tmp_path, "neurons")
    page.get_by_role("button", name="b₂⁽¹⁾").locator(".value").click()
    assert page.text_content("#line").startswith("∂L∂b2(1)=8")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.text_content("#line").startswith("∂L∂z2(1)=8")


def test_a_logits_gradient_is_p_minus_y(tab, tmp_path):
    page = opened(tab, losses.cross_entropy([Value(0), Value(1)], 1), tmp_path)
    page.keyboard.press("End")
    assert page.text_content("#note").endswith("p2−y2=0.7311−1=−0.2689")


def test_a_notebooks_frame_fits_a_low_window(tab, net):
    tab.set_viewport_size({"width": 900, "height": 650})
    tab.set_content('<div style="height:120px"></div>' + viz.step_through(net.loss)._repr_html_())
    frame = tab.locator("iframe").content_frame
    button = frame.locator("#next").bounding_box()
    assert button["y"] + button["height"] <= 650
    frame.locator("#guess-first").click()
    tab.keyboard.type("-1\n")
    assert "Right" in frame.locator("#verdict").inner_text()
