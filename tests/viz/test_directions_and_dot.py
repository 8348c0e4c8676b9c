"""Which way a picture runs, and the DOT source as Graphviz reads it."""

import re

import pygraphviz
import pytest

import viz
from micrograd_course import Value, lecture

from .reading import frame, having, numbers


def numbers_in(label):
    """The numbers in the last line of a DOT label."""
    last = label.split(r"\n")[-1].replace("−", "-")
    return tuple(float(x) for x in re.findall(r"-?[0-9.]+", last))


def read_dot(picture):
    graph = pygraphviz.AGraph(string=picture.source)
    return graph, {node: numbers_in(node.attr["label"]) for node in graph}


@pytest.mark.parametrize(
    ("rankdir", "step"), [("LR", (1, 0)), ("RL", (-1, 0)), ("TB", (0, 1)), ("BT", (0, -1))]
)
def test_rankdir_is_the_way_from_the_input_to_the_result(rankdir, step):
    picture = viz.draw_dot(Value(2).exp(), rankdir=rankdir)
    start, end = sorted(having(picture.svg, "node"), key=lambda box: numbers(box, "value"))
    (left0, top0, right0, bottom0), (left1, top1, right1, bottom1) = frame(start), frame(end)
    assert ((left1 > right0) - (right1 < left0), (top1 > bottom0) - (bottom1 < top0)) == step
    assert f"rankdir={rankdir}" in picture.source


def test_dot_nodes_hold_the_value_and_then_the_gradient():
    _, held = read_dot(viz.draw(Value(2) * Value(-3) + 10))
    assert sorted(held.values()) == [(-6, 1), (-3, 2), (2, -3), (4, 1), (10,)]


def test_dot_edges_run_from_input_to_user_and_carry_the_local_derivative():
    graph, held = read_dot(viz.draw(Value(2) * Value(-3) - Value(5)))
    edges = {(held[e[0]][0], held[e[1]][0]): numbers_in(e.attr["label"]) for e in graph.edges()}
    assert edges == {(2, -6): (-3,), (-3, -6): (2,), (-6, -11): (1,), (5, -11): (-1,)}


def test_dot_shows_weights_on_edges_and_dashes_those_that_pass_nothing():
    graph, _ = read_dot(viz.draw(lecture.worked_example().loss, "neurons"))
    edges = [(numbers_in(e.attr["label"]), e.attr["style"] == "dashed") for e in graph.edges()]
    live = [((1, 8), False), ((1, 16), False), ((1, 0), False), ((-1, -24), False), ((), False)]
    assert sorted(edges) == sorted([((1, 0), True), ((-1, 0), True), *live])


def test_dot_fills_the_parameters_only():
    graph, _ = read_dot(viz.draw(lecture.worked_example().loss))
    assert (len(graph), sum(node.attr["style"] == "filled" for node in graph)) == (18, 9)
