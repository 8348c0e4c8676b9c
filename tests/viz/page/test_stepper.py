"""The step-through page, in a real browser."""

import re

import pytest

import viz
from micrograd_course import Value, define_op, dot, lecture, nn

from ...conftest import HOSTILE_LABELS


def opened(tab, loss, tmp_path):
    tab.goto(viz.draw(loss).save(tmp_path / "page.html").as_uri())
    return tab


def visible(page, kind):
    return page.locator(f"svg .{kind}:not(.unknown)").all_text_contents()


@pytest.fixture
def page(tab, tmp_path):
    return opened(tab, lecture.worked_example().loss, tmp_path)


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
    last, line = page.inner_text("#note"), page.inner_text("#line")
    page.keyboard.press("ArrowLeft")
    assert re.findall(r"\d+", page.inner_text("#note")) == ["1", "2", "2", "2"]
    assert re.findall(r"\d+", last) == ["2", "2", "5", "7"]
    assert line == page.inner_text("#line") and page.text_content("#line").endswith("=7")
