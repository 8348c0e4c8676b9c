"""Where the parts of a picture lie, in each view and each kind of layout."""

import math
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import viz
from micrograd_course import Value, lecture, losses, nn

from ..reading import frame, having, numbers, points, tagged, words


def network_loss(inputs, layers):
    return losses.squared_error(nn.MLP(inputs, layers, seed=0)(range(1, inputs + 1)), 1)


def long_edges():
    w = Value(2)
    return sum(w * Value(i) for i in range(45))


PICTURES = {
    "operations": lambda: viz.draw(lecture.worked_example().loss),
    "upright": lambda: viz.draw_dot(lecture.worked_example().loss * 2, rankdir="BT"),
    "long edges": lambda: viz.draw(long_edges(), "operations"),
    "neurons": lambda: viz.draw(network_loss(2, [3, 2, 1]), "neurons"),
    "wide layers": lambda: viz.draw(network_loss(2, [7, 8, 3, 1]), "neurons"),
}


@pytest.fixture(scope="module", params=PICTURES)
def svg(request):
    return ElementTree.fromstring(PICTURES[request.param]().svg)


def all_boxes(svg):
    return having(svg, "node") + having(svg, "constant")


def holds(outer, x, y, slack=0.2):
    left, top, right, bottom = outer
    return left - slack <= x <= right + slack and top - slack <= y <= bottom + slack


def encloses(outer, inner):
    return holds(outer, *inner[:2]) and holds(outer, *inner[2:])


def overlapping(frames):
    left, top, right, bottom = np.array(frames).T
    reaches = (left[:, None] < right - 0.2) & (top[:, None] < bottom - 0.2)
    return (reaches & reaches.T).sum() - len(frames)


def curve(edge):
    return points(tagged(edge, "path")[0].get("d"))


def ends(svg):
    """Each edge with the box that it leaves and the box that it reaches."""
    frames = {box: frame(box) for box in all_boxes(svg)}
    for edge in having(svg, "edge"):
        first, *_, last = curve(edge)
        (source,) = [box for box in frames if holds(frames[box], *first, slack=2)]
        (target,) = [box for box in frames if holds(frames[box], *last, slack=2)]
        yield edge, source, target


def test_no_box_or_label_covers_another(svg):
    assert overlapping([frame(part) for part in all_boxes(svg) + having(svg, "pill")]) == 0


def test_everything_lies_on_the_canvas_below_the_header(svg):
    ((dx, dy),) = points(svg[-1].get("transform"))
    (header,) = having(svg, "header")
    width, height = float(svg.get("width")), float(svg.get("height"))
    assert encloses((0, 0, width, height), frame(header))
    lowest = max(float(text.get("y")) for text in tagged(header, "text"))
    canvas = (-dx, lowest - dy, width - dx, height - dy)
    parts = all_boxes(svg) + having(svg, "pill") + having(svg, "band")
    assert all(encloses(canvas, frame(part)) for part in parts)
    assert all(holds(canvas, *point) for edge in having(svg, "edge") for point in curve(edge))


def test_cells_and_text_lie_in_their_box_and_apart(svg):
    for box in all_boxes(svg) + having(svg, "pill"):
        anchors = [(float(text.get("x")), float(text.get("y"))) for text in tagged(box, "text")]
        assert all(holds(frame(box), *anchor) for anchor in anchors)
        assert len(set(anchors)) == len(anchors)
    for box in having(svg, "node"):
        cells = [
            [float(r.get(k)) for k in ("x", "y", "width", "height")] for r in tagged(box, "rect")
        ]
        cells = [(x, y, x + width, y + height) for x, y, width, height in cells[1:]]
        assert overlapping(cells) == 0 and all(encloses(frame(box), cell) for cell in cells)
        texts = [t for t in tagged(box, "text") if t.get("class") in ("value", "gradient", "given")]
        assert all(holds(c, float(t.get("x")), float(t.get("y"))) for c, t in zip(cells, texts))


def test_edges_join_two_boxes_and_pass_under_their_labels(svg):
    pills = {pill.get("data-edges"): pill for pill in having(svg, "pill")}
    for edge, source, target in ends(svg):
        assert source is not target
        if (pill := pills.get(edge.get("data-edges"))) is not None:
            left, top, right, bottom = frame(pill)
            x, y, line = (left + right) / 2, (top + bottom) / 2, curve(edge)
            spans = [
                (min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]))
                for a, b in pairwise(line)
            ]
            assert any(holds(span, x, y, slack=2) for span in spans)


def test_an_arrowhead_sits_at_the_end_and_points_into_its_box(svg):
    for edge, _, target in ends(svg):
        for head in tagged(edge, "polygon"):
            (x, y), (degrees, _) = points(head.get("transform") + " 0")
            angle = math.radians(degrees)
            assert (x, y) == curve(edge)[-1]
            assert holds(frame(target), x + 5 * math.cos(angle), y + 5 * math.sin(angle))


def test_the_edges_are_the_graphs_own():
    svg = ElementTree.fromstring(viz.draw(Value(2) * Value(-3) - Value(5)).svg)
    joined = {(numbers(a, "value")[0], numbers(b, "value")[0]) for _, a, b in ends(svg)}
    assert joined == {(2, -6), (-3, -6), (-6, -11), (5, -11)}
    assert len(tagged(svg, "polygon")) == 4


@pytest.mark.parametrize(
    ("view", "counts"), [("operations", [2, 15, 12, 4, 1]), ("neurons", [2, 3, 2, 1, 1])]
)
def test_each_box_stands_in_its_layers_band(view, counts):
    svg = viz.draw(network_loss(2, [3, 2, 1]), view).svg
    bands = having(svg, "band")
    titles = ["INPUT", "HIDDEN LAYER 1", "HIDDEN LAYER 2", "OUTPUT LAYER", "LOSS"]
    assert [words(band) for band in bands] == titles and "2-3-2-1" in svg
    frames = [frame(box) for box in having(svg, "node")]
    assert [sum(encloses(frame(band), box) for box in frames) for band in bands] == counts
    assert overlapping([frame(band) for band in bands]) == 0


def test_a_larger_weight_is_a_thicker_line():
    model = nn.MLP.from_arrays([([[0.1, -4, 2]], [0])])
    svg = viz.draw(model([1, 1, 1]), "neurons").svg
    small, large, middle = (
        float(tagged(e, "path")[0].get("stroke-width")) for e in having(svg, "edge")
    )
    assert 0 < small < middle < large


def test_exactly_the_edges_that_pass_nothing_are_dashed(svg):
    looks = Counter(
        ("dead" in edge.get("class"), "stroke-dasharray" in tagged(edge, "path")[0].attrib)
        for edge in having(svg, "edge")
    )
    assert set(looks) <= {(True, True), (False, False)} and looks[False, False] > 0


def test_long_edges_go_around_the_boxes_between_their_ends():
    svg = viz.draw(long_edges(), "operations").svg
    frames = [frame(box) for box in all_boxes(svg)]
    corners = [curve(edge)[::3] for edge in having(svg, "edge")]
    level = [(a, b) for line in corners for a, b in pairwise(line) if a[1] == b[1]]
    assert max(b[0] - a[0] for a, b in level) > 1000
    for (x0, y), (x1, _) in level:
        assert not any(x0 < f[0] and f[2] < x1 and f[1] < y < f[3] for f in frames)


def test_the_neuron_view_joins_each_output_to_the_loss_through_the_steps_between():
    outputs = nn.MLP.from_arrays([([[2], [3]], [0, 0])])([1])
    loss = (outputs[0] * 5).relu() + (outputs[1] - 1) ** 2
    svg = ElementTree.fromstring(viz.draw(loss, "neurons").svg)
    joined = sorted((numbers(a, "value")[-1], numbers(b, "value")[-1]) for _, a, b in ends(svg))
    assert joined == [(1, 2), (1, 3), (2, 14), (3, 14)]
