import random
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import viz
from demos import names_gpt
from micrograd_course import Value, dot, lecture, losses, maximum, nn, values, vectorize
from micrograd_course.record import Record
from micrograd_course.tracing.worked import worked_graph
from tests.matrix_backprop import backprop, random_problem
from tests.viz.reading import having, numbers, words
from viz.views.matrices import matrices_scene

from . import models


def grids(picture):
    return {box.name: box.grids for box in picture._scene.boxes}


def gradients_of(cells):
    return np.vectorize(lambda x: x.grad)(np.array(cells, dtype=object))


def batch(rows=7):
    model, X = nn.MLP(2, [5, 1], "tanh", seed=0), np.random.default_rng(0).normal(size=(rows, 2))
    return model, X, X[:, 0] * X[:, 1]


def test_the_worked_example_is_the_lectures_matrix_view():
    svg = viz.draw(lecture.worked_example().loss, "matrices").svg
    box = {words(having(each, "name")[0]): each for each in having(svg, "node")}
    assert set(box) == {"x", "W(1)", "b(1)", "z(1)", "h", "W(2)", "b(2)", "ŷ", "y", "L"}
    assert numbers(box["W(1)"], "value") == [1, -1, 1, 1]
    assert numbers(box["W(1)"], "gradient") == [0, 0, 8, 16]
    assert numbers(box["h"], "gradient") == [-8, 8]
    assert "z(1) = W(1) · x + b(1)" in words(box["z(1)"])
    assert list(map(words, having(box["z(1)"], "rule"))) == [
        "∂L/∂W(1) = ∂L/∂z(1) · xT",
        "∂L/∂b(1) = ∂L/∂z(1)",
        "∂L/∂x = (W(1))T · ∂L/∂z(1)",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_gradients_are_those_of_matrix_backprop(seed):
    layers, _, x, y = random_problem(seed, "squared_error")
    activations = ["tanh"] * (len(layers) - 1) + ["none"]
    _, expected, _ = backprop(layers, activations, x, y)
    outputs = np.atleast_1d(nn.MLP.from_arrays(layers, "tanh")(x))
    backwards = losses.squared_error(list(outputs[::-1]), y[::-1])  # rows keep their order even so
    shown = {name[0] + name[-3:]: g for name, g in grids(viz.draw(backwards, "matrices")).items()}
    for i, ((W, _), (dW, db)) in enumerate(zip(layers, expected), 1):
        np.testing.assert_allclose(shown[f"W{i})}}"].values, W)
        np.testing.assert_allclose(shown[f"W{i})}}"].gradients, dW)
        np.testing.assert_allclose(shown[f"b{i})}}"].gradients.ravel(), db)


@pytest.mark.parametrize("make", [models.cnn, models.rnn, models.gpt])
def test_real_models_default_to_matrices_named_by_path(make):
    model, loss = make()
    shown = grids(viz.draw(loss))
    assert len(shown) < 100
    assert not any(p.grad for p in model.parameters())
    loss.backward()
    for path, array in model.state_dict().items():
        owner, _, part = path.partition(".")
        cells = getattr(getattr(model, owner), part) if part else getattr(model, owner)
        np.testing.assert_array_equal(shown[path].values.ravel(), array.ravel())
        np.testing.assert_allclose(shown[path].gradients.ravel(), gradients_of(cells).ravel())


def test_a_recurrence_has_a_column_for_each_input_even_if_two_are_equal():
    model, loss = models.rnn()
    (read,) = [g for g in grids(viz.draw(loss)).values() if g.values.shape == (3, 3)][1:]
    np.testing.assert_allclose(read.values, values(model.read) @ [[1, 0.5, 1], [2, -1, 2]])
    loss.backward()
    inputs = np.array([[1, 2], [0.5, -1], [1, 2]])
    np.testing.assert_allclose(read.gradients @ inputs, gradients_of(model.read))


@pytest.mark.parametrize("traced", [False, True])
def test_many_rows_stand_side_by_side(traced):
    model, X, Y = batch()
    if traced:
        loss = vectorize(lambda x, y: losses.squared_error(model(x), y), model.parameters())
        loss(X, Y)
    else:
        loss = sum(losses.squared_error(model(x), y) for x, y in zip(X, Y)) / len(X)
    shown = grids(viz.draw(loss))
    W1, b1, W2, b2 = model.state_dict().values()
    h = np.tanh(W1 @ X.T + b1[:, None])
    error = W2 @ h + b2 - Y
    dz = W2.T @ (2 * error / len(X)) * (1 - h**2)
    np.testing.assert_allclose(shown["h"].values, h)
    np.testing.assert_allclose(shown["z^{(1)}"].gradients, dz)
    np.testing.assert_allclose(shown["W^{(1)}"].gradients, dz @ X)
    assert shown["L"].values.item() == pytest.approx(np.mean(error**2))
    assert not any(p.grad for p in model.parameters())


def test_targets_and_column_sums_take_the_shape_of_their_step():
    model, X, Y = batch()
    shown = grids(viz.draw(sum(losses.squared_error(model(x), y) for x, y in zip(X, Y))))
    np.testing.assert_array_equal(shown["y"].values, [Y])
    shown = grids(viz.draw(models.gpt()[1]))
    np.testing.assert_allclose(shown["v_{2}"].values, [(shown["v_{1}"].values ** 2).sum(axis=0)])


def test_a_penalty_leaves_the_weights_as_matrices():
    model, X, _ = batch()
    penalty = sum(p * p for p in model.parameters())
    shown = grids(viz.draw(penalty + model(X[0]), "matrices"))
    np.testing.assert_array_equal(shown["W^{(1)}"].values, values(model.layers[0].weight))


def test_a_weight_that_equals_an_input_is_grouped_like_the_rest():
    w = Value(2.0, label="w")
    shown = grids(viz.draw(sum((w * x).tanh() for x in range(1, 6)), "matrices"))
    assert shown["v_{1}"].values.ravel().tolist() == [2, 4, 6, 8, 10]


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_a_gpts_positions_keep_in_step_however_short_the_word(length):
    word = list(range(length))
    model, loss = models.gpt(word)
    traced = vectorize(lambda x, y: names_gpt.word_loss(model(x), y), model.parameters())
    traced([word], [word])
    assert len(grids(viz.draw(loss))) < 70 and len(grids(viz.draw(traced))) < 70


def test_each_softmax_has_its_own_detached_maximum():
    boxes = viz.draw(models.gpt()[1])._scene.boxes
    detached = [box for box in boxes if "detach" in "".join(text for _, text in box.operation)]
    assert sorted(box.grids.values.size for box in detached) == [5, 20]


def test_a_traced_gpt_has_the_gradients_of_the_scalar_pass():
    model, loss = models.gpt((0, 5, 5))
    traced = vectorize(lambda x, y: names_gpt.word_loss(model(x), y), model.parameters())
    traced([[0, 5, 5], [0, 1]], [[5, 5, 0], [1, 0]])
    picture = viz.draw(traced)
    assert "over 1 row of the 2" in picture.svg
    loss.backward()
    for path in ["letters", "query"]:
        expected = gradients_of(getattr(model, path))
        np.testing.assert_allclose(grids(picture)[path].gradients, expected, atol=1e-12)


def random_graph(rng):
    nodes = [Value(rng.uniform(-1, 1), label=rng.choice(["", "a", "w_1"])) for _ in range(4)]

    def some(count):
        return [rng.choice([*nodes, 0.0, 0.5]) for _ in range(count - 1)] + [rng.choice(nodes)]

    recipes = [
        lambda: sum(some(rng.randint(1, 6))),
        lambda: sum(a * b for a, b in zip(some(3), some(3))) + sum(some(2)),
        lambda: dot(some(3), some(3), rng.choice([None, 1.0, *nodes])),
        lambda: maximum(some(4)),
        lambda: rng.choice(nodes).tanh(),
    ]
    for _ in range(rng.randint(0, 8)):
        nodes.append(rng.choice(recipes)())
    return nodes


def test_any_graph_shows_its_loss_and_each_leafs_gradient():
    for seed in range(400):
        *leaves, loss = random_graph(random.Random(seed))
        scene = matrices_scene(worked_graph(Record(loss, "test")), "")
        loss.backward()
        shown = [box.grids for box in scene.boxes if box.grids.gradients is not None]
        pairs = {pair for g in shown for pair in zip(g.values.flat, g.gradients.flat)}
        assert (loss.data, 1) in pairs, seed
        for leaf in [x for x in leaves if not x.op and x.grad]:
            assert (leaf.data, pytest.approx(leaf.grad)) in list(pairs), seed


def test_a_heat_map_keeps_a_lone_large_entry_and_its_sign():
    weights = [Value(0.0) for _ in range(500)]
    weights[333].data = -7.0
    svg = viz.draw(dot(weights, [1.0] * 500), "matrices").svg
    (heat,) = [each for each in having(svg, "values") if words(each) == "−7 to 0"]
    (cell,) = heat.findall("{*}path")
    assert (cell.get("fill"), cell.get("fill-opacity")) == (viz.palette.SERIES[2], "1.00")


def test_labels_stay_text(tmp_path):
    picture = viz.draw(Value(2.0, label="<b>&\\N").exp(), "matrices")
    assert "exp(<b>&\\N)" in words(ElementTree.fromstring(picture.svg))
    assert "<b>&amp;\\\\N" in picture.source
    assert "<b>" not in picture.save(tmp_path / "still.html").read_text()


def test_the_operations_view_names_parameters_by_path_too():
    model = models.RNN()
    assert "read[2,1]" in viz.draw(model.read[2][1] * 3).svg


def test_a_graph_with_nothing_alike_stays_node_by_node():
    x = Value(0.5)
    for _ in range(50):
        x = x.sin()
    assert "in matrices" not in repr(viz.draw(x))


@pytest.mark.parametrize("length, limit", [(301, "limit is 300"), (100_001, "100,000 operations")])
def test_a_graph_past_the_limit_is_refused(length, limit):
    x = Value(0.5)
    for _ in range(length):
        x = x.sin()
    with pytest.raises(ValueError, match=limit):
        viz.draw(x, "matrices")


def test_what_has_no_matrix_picture_says_what_to_do():
    w = Value(1.0)
    with pytest.raises(ValueError, match="Call it on data first"):
        viz.draw(vectorize(lambda x: w * x, [w]))
    with pytest.raises(ValueError, match='"operations" or "neurons"'):
        viz.step_through(w * 2, "matrices")


def test_a_rule_for_one_of_several_uses_adds_to_the_gradient():
    cell, h = nn.Layer(3, 2, activation="tanh", seed=0), [0, 0]
    for x in (1, -1):
        h = cell([x, *h])
    picture = viz.draw(losses.squared_error(h, [1, 0]), "matrices")
    rules = re.findall(
        r"∂L/∂(W|b|z)\S* (\+?=) ", re.sub("<[^>]*>", "", picture.svg.replace("</text>", " "))
    )
    assert sorted(rules) == [("W", "+=")] * 2 + [("b", "+=")] * 2 + [("z", "=")] * 2
