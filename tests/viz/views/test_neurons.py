import numpy as np
import pytest

import viz
from micrograd_course import Value, grads, losses, nn, values

from ..reading import boxes, having, numbers, words


def test_the_neuron_view_shows_weights_gradients_and_inactive_units(net):
    svg = viz.draw(net.loss, view="neurons").svg
    assert list(boxes(svg)) == ["x1", "x2", "h1", "h2", "ŷ", "L"]
    weights = [numbers(pill, "value") + numbers(pill, "gradient") for pill in having(svg, "pill")]
    assert weights == [[1, 0], [-1, 0], [1, 8], [1, 16], [1, 0], [-1, -24]]
    (inactive,) = having(svg, "inactive")
    assert "h1 = ReLU(z1(1)) (off)" in words(inactive)


def test_a_large_network_is_drawn_by_neurons_without_being_asked():
    model = nn.MLP(30, [3, 1], "sigmoid", seed=0)
    loss = losses.squared_error(model(np.linspace(-1, 1, 30)), 1)
    svg = viz.draw(loss).svg
    loss.backward()
    weights = [w for layer in model.layers for row in layer.weight for w in row]
    pills = having(svg, "pill")
    assert len(boxes(svg)) == 30 + 3 + 1 + 1
    assert [numbers(p, "value")[0] for p in pills] == pytest.approx(values(weights), rel=1e-3)
    assert [numbers(p, "gradient")[0] for p in pills] == pytest.approx(grads(weights), rel=1e-3)


@pytest.mark.parametrize("view", ["operations", "neurons"])
def test_a_network_with_a_skip_a_penalty_and_its_own_activation(view):
    first, second = nn.Layer(2, 2, activation=lambda z: z * z.sigmoid()), nn.Neuron(2, False)
    x = [Value(1), Value(2)]
    out = second([h + each for h, each in zip(first(x), x)])
    loss = out**2 + sum(p * p for p in first.parameters())
    assert boxes(viz.draw(loss, view).svg)["L"] == (pytest.approx(loss.data, rel=1e-3), 1)


def test_between_two_wide_layers_each_weight_is_shown_on_pointing():
    model = nn.MLP(6, [6, 1], "tanh", seed=0)
    out = model(np.linspace(-1, 1, 6))
    svg, weights = viz.draw(out, "neurons").svg, model.layers[0].weight
    out.backward()
    tips = [words(edge).split("=")[1].split(", gradient") for edge in having(svg, "edge")[:36]]
    expected = np.column_stack([values(weights).ravel(), grads(weights).ravel()])
    assert np.array(tips, dtype=float) == pytest.approx(expected, rel=1e-3)
    assert len(having(svg, "pill")) == 6 and "Point at an edge" in svg
    assert "Point at an edge" not in viz.draw(nn.MLP(6, [5, 1], seed=0)([1] * 6), "neurons").svg
