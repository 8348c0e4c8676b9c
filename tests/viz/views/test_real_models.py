"""Models that are not the lecture's: nothing is left out unsaid, and every edge can be followed."""

from itertools import pairwise

import numpy as np
import pytest

import viz
from micrograd_course import Value, dot, losses, maximum, nn, pick
from micrograd_course.record import Record

from ..reading import frame, having, numbers, points, tagged, words

X = [0.5, -1.0]


def convolved():
    kernel, signal = [Value(0.3), Value(-0.2)], [Value(i) for i in range(4)]
    features = [dot(kernel, signal[i : i + 2]).relu() for i in range(3)]
    return losses.cross_entropy(nn.MLP(3, [2], seed=0)(features), 1)


def skipping():
    x = [Value(each) for each in X]
    h = nn.Layer(2, 2, seed=1)(nn.Layer(2, 2, seed=2)(x))
    return losses.squared_error(nn.Neuron(4, False, seed=0)([h[0] + x[0], h[1], *x]), Value(1))


def embedded():
    table = nn.Layer(2, 3, bias=False, seed=0).weight
    return nn.MLP(4, [1], seed=0, bias=False)([*pick(table, 1), *pick(table, 1)])


def dropped():
    h = nn.Dropout(0.5, seed=0)(nn.Layer(2, 3, activation="tanh", seed=0)(X))
    return losses.hinge(nn.Neuron(3, False, seed=0)(h), 1)


def pooled():
    return maximum(nn.Layer(2, 4, activation=lambda z: z * z.sigmoid(), seed=0)(X))


def softmaxed():
    return losses.cross_entropy(losses.softmax(nn.MLP(2, [3], seed=0)(X)), 1, from_logits=False)


MODELS = [convolved, skipping, embedded, dropped, pooled, softmaxed]


def header(loss, view="neurons"):
    return words(having(viz.draw(loss, view).svg, "header")[0])


@pytest.mark.parametrize("model", MODELS)
def test_every_node_has_a_box_or_an_edge_that_stands_for_it(model):
    loss = model()
    svg = viz.draw(loss, "neurons").svg
    parts = having(svg, "node") + having(svg, "edge")
    marked = {int(i) for part in parts for i in part.get("data-nodes", "").split()}
    assert marked == set(range(len(Record(loss, "test").nodes)))


@pytest.mark.parametrize("model", MODELS)
def test_no_edge_passes_behind_a_box_and_no_weight_covers_another(model):
    svg = viz.draw(model(), "neurons").svg
    left, top, right, bottom = np.array([frame(box) for box in having(svg, "node")]).T
    for edge in having(svg, "edge"):
        for start, end in pairwise(points(tagged(edge, "path")[0].get("d"))):
            x, y = np.linspace(start, end, 50).T[:, :, None]
            assert not ((left + 1 < x) & (x < right - 1) & (top < y) & (y < bottom)).any()
    pills = [frame(pill) for pill in having(svg, "pill")]
    assert len(set(pills)) == len(pills)


def test_the_header_says_what_comes_before_the_network():
    text = header(convolved())
    assert "a model that includes a 3-2 network" in text and "x = (" not in text
    assert "Not drawn: 3 operations before the first layer." in text
    assert "a model that includes a 4-1 network" in header(embedded())
    assert "Not drawn" not in header(skipping())


def test_a_filter_that_slides_is_not_called_several_runs_of_a_network():
    sliding = nn.Neuron(2, seed=0)
    loss = nn.Neuron(3, seed=0)([sliding([i, 1]) for i in range(3)])
    assert "a model that runs some neurons 3 times" in header(loss, "operations")


def test_only_the_winner_of_a_maximum_has_a_live_edge():
    svg = viz.draw(pooled(), "neurons").svg
    arrows = [edge for edge in having(svg, "edge") if tagged(edge, "polygon")]
    assert sorted(edge.get("class") for edge in arrows) == ["edge", *["edge dead"] * 3]


def test_a_cross_entropy_shows_p_the_target_and_their_difference():
    logits = nn.MLP.from_arrays([([[0], [np.log(3)]], [0, 0])])([1])
    loss = losses.cross_entropy(logits, 0)
    box, nodes = having(viz.draw(loss, "neurons").svg, "node")[-1], Record(loss, "test").nodes
    assert (numbers(box, "derived"), numbers(box, "given")) == ([0.25, 0.75], [1, 0])
    assert numbers(box, "gradient") == [-0.75, 0.75, 1]
    places = [str(nodes.index(z)) for z in logits]
    marks = [(p.get("data-softmax-of"), p.get("data-logits")) for p in having(box, "derived")]
    assert marks == [(place, " ".join(places)) for place in places]
    assert "p − y" not in words(having(viz.draw(loss * 2, "neurons").svg, "node")[-1])


def test_any_other_loss_shows_its_target():
    assert numbers(viz.draw(dropped(), "neurons").svg, "given") == [1]
