"""What a reader sees: on a slide, under the pointer, and in programs that are not browsers."""

import re
from xml.etree import ElementTree

import viz
from micrograd_course import nn
from viz.export import convert, size_of

from .reading import having, tagged


def png(svg):
    return convert([svg], size_of(svg), "png")


def wide():
    return viz.draw(nn.MLP(2, [16, 16, 1], "tanh", seed=0)([1, -1])).svg


def test_on_a_slide_no_number_of_the_worked_example_is_under_13_px(net):
    svg = ElementTree.fromstring(viz.draw(net.loss).svg)
    scale = min(1280 / int(svg.get("width")), 720 / int(svg.get("height")))
    texts = having(svg, "value") + having(svg, "gradient") + having(svg, "slope")
    assert min(float(text.get("font-size")) for text in texts) * scale >= 13


def test_names_are_drawn_where_there_is_no_serif_font(net):
    svg = re.sub(r"Times|Liberation Serif|(?<= )serif", "Absent", viz.draw(net.loss).svg)
    assert png(svg) != png(svg.replace(">w<", ">q<"))


def test_text_made_of_spans_is_anchored_at_its_start(net):
    for view in ("operations", "neurons"):
        texts = tagged(ElementTree.fromstring(viz.draw(net.loss, view).svg), "text")
        assert {text.get("text-anchor") for text in texts if len(text)} == {"start"}


def test_a_png_does_not_ask_to_be_pointed_at():
    svg = viz.draw(nn.MLP(6, [6, 1], seed=0)([1] * 6), "neurons").svg
    without = svg.replace("Point at an edge", "")
    assert without != svg and png(svg) == png(without)


def test_pointing_near_an_edge_lights_it_up_in_that_picture_only(tab):
    tab.set_content("<!doctype html>" + wide() * 2)
    assert tab.locator(".hint").first.is_visible()
    x, y = tab.evaluate("""() => {
        const line = document.querySelector(".edge path");
        const p = line.getPointAtLength(line.getTotalLength() / 3);
        const onScreen = p.matrixTransform(line.getScreenCTM());
        return [onScreen.x, onScreen.y];
    }""")
    tab.mouse.move(x, y - 4)
    tab.wait_for_selector(".edge:hover", timeout=3000)
    lit = "all => all.flatMap((hit, i) => getComputedStyle(hit).stroke == 'none' ? [] : [i])"
    assert tab.eval_on_selector_all(".hit", lit) == [0]


def test_every_edge_between_two_wide_layers_can_be_pointed_at(tab):
    tab.set_viewport_size({"width": 2000, "height": 1000})
    tab.set_content(wide())
    reached = """all => all.filter(hit => {
        for (let t = 0.02; t < 1; t += 0.02) {
            const p = hit.getPointAtLength(hit.getTotalLength() * t);
            const {x, y} = p.matrixTransform(hit.getScreenCTM());
            const found = document.elementFromPoint(x, y).parentNode;
            if (found.dataset.edges == hit.parentNode.dataset.edges) return true;
        }
    }).length"""
    assert tab.eval_on_selector_all(".hit", reached) == 32 + 256 + 16
