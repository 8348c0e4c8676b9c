"""The marks by which a page finds the parts of a picture."""

import viz
from micrograd_course.record import Record

from .reading import having, numbers, tagged, words


def test_each_unit_has_an_off_mark_that_is_displayed_only_while_it_is_off(net):
    svg, record = viz.draw(net.loss, "neurons").svg, Record(net.loss, "test")
    marks = {
        record.name[record.nodes[int(box.get("data-output"))]]: (
            mark.get("display"),
            mark.get("fill") == "none",
        )
        for box in having(svg, "node")
        for mark in having(box, "off")
    }
    assert marks == {"h_{1}": (None, False), "h_{2}": ("none", True)}


def test_each_row_of_a_neuron_names_its_node(net):
    rows, nodes = having(viz.draw(net.loss, "neurons").svg, "row"), Record(net.loss, "test").nodes
    assert [nodes[int(row.get("data-node"))].data for row in rows] == [
        0,
        -1,
        0,
        0,
        3,
        3,
        0,
        -3,
        1,
        16,
    ]
    assert [numbers(row, "value")[0] for row in rows] == [0, -1, 0, 0, 3, 3, 0, -3, 1, 16]


def test_the_subtitle_is_marked_and_each_edge_has_an_unpainted_target(net):
    svg = viz.draw(net.loss).svg
    assert [words(text) for text in having(svg, "subtitle")] == ["x = (1, 2), L = 16"]
    for edge in having(svg, "edge"):
        line, hit = tagged(edge, "path")
        assert (hit.get("class"), hit.get("d"), hit.get("stroke")) == ("hit", line.get("d"), None)
