"""At every step, the active node and its formula are in view and large enough to read."""

import pytest

from micrograd_course import Value, lecture, losses, nn

from .driving import opened

FAULTS_AT_EACH_STEP = """() => {
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isInside = (inner, outer) => {
    const [a, b] = [inner.getBoundingClientRect(), outer.getBoundingClientRect()];
    const isOnScreen = a.left >= 0 && a.top >= 0
      && a.right <= innerWidth && a.bottom <= innerHeight;
    return isOnScreen && a.width > 0 && a.left >= b.left - 1 && a.right <= b.right + 1
      && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  };
  const scale = (svg) => svg ? svg.getBoundingClientRect().width / svg.clientWidth : 1;
  const pixels = (x) => parseFloat(getComputedStyle(x).fontSize) * scale(x.ownerSVGElement);
  const faults = [];
  JSON.parse(one("#data").textContent).steps.slice(1).forEach(([phase, node], i) => {
    one("#next").click();
    const cell = one(`#stage .${phase === "Forward" ? "value" : "gradient"}[data-node="${node}"]`);
    const number = cell ?? one(phase === "Forward" ? "#tag .forward" : "#tag .backward");
    const numerals = [number, ...all("#line mn:not(msub *, msubsup *, msup *)")];
    const checks = {
      node: isInside(cell?.closest("[data-nodes]") ?? one("#tag"), one("#stage")),
      number: /\\d/.test(number.textContent),
      formula: all("#line math").every((x) => isInside(x, one("#working"))),
      size: numerals.every((x) => pixels(x) >= 14),
    };
    for (const [name, holds] of Object.entries(checks)) if (!holds) faults.push([i + 1, name]);
  });
  return one("#slider").value === one("#slider").max ? faults : ["it did not reach the end"];
}"""


def spam_filter():
    logit = nn.MLP(30, [3, 1], seed=0)([i / 7 - 2 for i in range(30)])
    return losses.binary_cross_entropy(logit, 1, from_logits=True)


def long_chain():
    v, w = Value(0.5, label="x"), Value(1.1, label="w")
    for _ in range(50):
        v = (v * w + 0.1).sin()
    return v


def wide_softmax():
    return losses.cross_entropy(nn.MLP(2, [6, 6, 3], seed=1)([1, -2]), 2)


@pytest.mark.parametrize("size", [(390, 844), (1024, 768), (1920, 1080)], ids=str)
@pytest.mark.parametrize(
    "graph", [lambda: lecture.worked_example().loss, spam_filter, long_chain, wide_softmax]
)
def test_every_step(tab, tmp_path, graph, size):
    tab.set_viewport_size({"width": size[0], "height": size[1]})
    assert opened(tab, graph(), tmp_path).evaluate(FAULTS_AT_EACH_STEP) == []


def test_on_a_phone_buttons_are_large_and_a_pinch_zooms(browser, net, tmp_path):
    phone = browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    page = opened(phone, net.loss, tmp_path)
    page.tap("#change")
    boxes = [button.bounding_box() for button in page.locator("button:visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert max(box["x"] + box["width"] for box in boxes) <= 390
    before = page.locator(".node").first.bounding_box()["width"]
    touch = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80)]:
        fingers = [{"x": 195 + side * reach, "y": 200} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert page.locator(".node").first.bounding_box()["width"] == pytest.approx(2 * before, 0.05)
    page.close()


def test_in_a_small_window_the_result_is_in_view_and_the_keyboard_scrolls(tab, tmp_path):
    tab.set_viewport_size({"width": 320, "height": 420})
    page = opened(tab, spam_filter(), tmp_path)
    page.keyboard.press("ArrowRight")
    result, panel = (page.locator(x).last.bounding_box() for x in ("#line math", "#working"))
    assert panel["y"] < result["y"] < panel["y"] + panel["height"] - result["height"] + 1
    scrolled = page.evaluate("working.scrollTop")
    page.press("#working", "ArrowUp")
    page.wait_for_function(f"working.scrollTop < {scrolled}")
    page.keyboard.press("ArrowRight")
    assert page.evaluate("working.scrollTop") == 0
