import random

import numpy as np
import pandas as pd
import pytest

from micrograd_course import Value, grads, lecture, losses, values
from micrograd_course.nn import MLP, Layer, Neuron

from .matrix_backprop import backprop, random_problem


def test_the_worked_example_gives_the_lectures_numbers_exactly():
    net = lecture.worked_example()
    net.loss.backward()
    layers = [(np.array([[1, -1], [1, 1]]), np.zeros(2)), (np.array([[1, -1]]), np.zeros(1))]
    loss, [(dW1, db1), (dW2, db2)], dx = backprop(layers, ["relu", "none"], [1, 2], 1)
    assert values([*net.z, *net.h, net.y_hat]).tolist() == [-1, 3, 0, 3, -3]
    assert grads([*net.z, *net.h, net.y_hat]).tolist() == [0, 8, -8, 8, -8]
    assert net.loss.data == loss == 16
    assert grads(net.W1).tolist() == dW1.tolist() == [[0, 0], [8, 16]]
    assert grads(net.b1).tolist() == db1.tolist() == [0, 8]
    assert grads(net.w2).tolist() == dW2[0].tolist() == [0, -24]
    assert net.b2.grad == db2[0] == -8
    assert grads(net.x).tolist() == dx.tolist() == [8, 8]


def test_the_worked_example_takes_other_numbers():
    assert lecture.worked_example(x=(2, 1), y=0, b2=5).loss.data == 9
    with pytest.raises(ValueError, match="takes 2 inputs but got 3"):
        lecture.worked_example(x=(1, 2, 3))
    with pytest.raises(ValueError, match="y holds a NaN"):
        lecture.worked_example(y=float("nan"))


@pytest.mark.parametrize("loss", ["squared_error", "cross_entropy"])
@pytest.mark.parametrize("seed", range(40))
def test_random_networks_match_matrix_backprop(seed, loss):
    layers, activations, x, y = random_problem(seed, loss)
    model, inputs = MLP.from_arrays(layers, activations), [Value(entry) for entry in x]
    result = getattr(losses, loss)(model(inputs), y)
    result.backward()
    value, gradients, dx = backprop(layers, activations, x, y, loss)
    close = {"rtol": 1e-10, "atol": 1e-10}
    np.testing.assert_allclose([result.data, *grads(inputs)], [value, *dx], **close)
    for layer, (dW, db) in zip(model.layers, gradients, strict=True):
        np.testing.assert_allclose(grads(layer.weight), dW, **close)
        np.testing.assert_allclose(grads(layer.bias), db, **close)


@pytest.mark.parametrize(
    ("x", "h", "y"),
    [((0, 0), [0, 0], 0), ((1, 0), [1, 0], 1), ((0, 1), [1, 0], 1), ((1, 1), [2, 1], 0)],
)
def test_the_xor_table(x, h, y):
    model = lecture.xor_network()
    assert (values(model.layers[0](x)).tolist(), model(x).data) == (h, y)


def test_uniform_init_draws_as_micrograd_does():
    random.seed(1337)
    expected = [[random.uniform(-1, 1), random.uniform(-1, 1), 0] for _ in range(3)]
    random.seed(1337)
    assert values(MLP(2, [2, 1], init="uniform").parameters()).reshape(3, 3).tolist() == expected


def test_default_weights_are_scaled_to_the_width():
    state = MLP(200, [50, 100], seed=0).state_dict()
    assert state["layers.0.weight"].var() == pytest.approx(2 / 200, rel=0.1)
    assert state["layers.1.weight"].var() == pytest.approx(1 / 50, rel=0.1)


def test_a_seed_gives_the_same_bits_and_leaves_the_random_module_alone():
    before = random.getstate()
    runs = []
    for seed in (3, 3, 4):
        model = MLP(3, [5, 5, 1], "tanh", seed=seed)
        model([0.1, 0.2, 0.3]).backward()
        runs.append(grads(model.parameters()).tobytes())
    assert runs[0] == runs[1] != runs[2]
    assert random.getstate() == before


def test_micrograds_arguments_and_reprs():
    assert repr(Layer(2, 1, nonlin=False)) == "Layer of [LinearNeuron(2)]"
    assert repr(Neuron(3, True)) == "ReLUNeuron(3)"
    assert repr(MLP(1, [1, 1])) == "MLP of [Layer of [ReLUNeuron(1)], Layer of [LinearNeuron(1)]]"


def test_layers_of_width_one_and_bare_inputs_work():
    assert len(MLP(2, [1, 3])([1, 2])) == 3
    assert isinstance(MLP(1, [2, 1])(1.0), Value)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Neuron(2)([1, 2, 3]), "takes 2 inputs but got 3"),
        (lambda: Neuron(2)([1]), "takes 2 inputs but got 1"),
        (lambda: MLP(2, [1])(np.ones((2, 2))), "takes one row"),
        (lambda: MLP(2, [1])({0: 5, 1: 7}), "not a dict"),
        (lambda: MLP(2, [1])(pd.DataFrame([[5, 7]])), "not a DataFrame"),
        (lambda: MLP(2, 3), "list of widths"),
        (lambda: MLP(2, [0]), "1 or more"),
        (lambda: MLP(10_000, [10_000, 1]), "100,020,001 parameters, and the limit is 5,000,000"),
        (lambda: Layer(2, 10**9), "the limit is"),
        (lambda: Neuron(10**9), "the limit is"),
        (lambda: lecture.tent_network(10**9), "at most 1,000"),
        (lambda: MLP(2, [2, 1], "rleu"), "Unknown activation 'rleu'"),
        (lambda: MLP(2, [2, 1], ["relu"] * 3), "2 layers but got 3"),
        (lambda: MLP(2, [1], init="he"), "scaled"),
        (lambda: Neuron(2, "tanh"), "activation='tanh'"),
        (lambda: MLP.from_arrays([(np.ones((2, 3)), np.ones(3))]), r"W1 has shape \(2, 3\)"),
        (lambda: losses.squared_error([Value(1)] * 2, 1), "2 outputs and 1 target"),
        (lambda: losses.cross_entropy([Value(1)] * 3, 3), "class 3 of 3"),
        (lambda: losses.cross_entropy([Value(1)] * 3, -1), "class -1 of 3"),
        (lambda: losses.cross_entropy([Value(1)] * 3, Value(0.5)), "class 0.5 of 3"),
        (lambda: losses.cross_entropy([Value(1)] * 2, [1, 1]), "sum to 1"),
        (lambda: losses.cross_entropy(Value(1), 0), "use binary_cross_entropy"),
        (lambda: losses.binary_cross_entropy(Value(1), -1), "from 0 to 1"),
        (lambda: losses.hinge(Value(1), 0), "-1 or 1"),
    ],
)
def test_mistakes_are_named(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()


def test_any_function_is_an_activation():
    model = MLP.from_arrays([([[1], [-1]], [0, 0]), ([1, 1], 0)], lambda z: z * z if z > 0 else 7)
    out = model(3)
    out.backward()
    assert (out.data, grads(model.layers[0].weight).tolist()) == (16, [[18], [0]])


def test_nodes_carry_the_lectures_names():
    net = lecture.worked_example()
    nodes = [net.W1[1][0], net.b1[0], net.z[1], net.h[0], net.w2[1], net.b2, net.y_hat]
    names = "w_{21}^{(1)} b_{1}^{(1)} z_{2}^{(1)} h_{1} w_{2}^{(2)} b^{(2)} ŷ"
    assert [node.label for node in nodes] == names.split()


def test_softmax_matches_numpy():
    for size in range(2, 7):
        z = np.random.default_rng(size).normal(size=size) * 5
        np.testing.assert_allclose(values(losses.softmax(z)), np.exp(z) / np.exp(z).sum(), 1e-13)


def test_a_network_without_biases():
    model = MLP(2, [3, 1], bias=False, seed=0)
    assert len(model.parameters()) == 9 and model([0, 0]).data == 0 and model.layers[0].bias == []
    assert list(model.state_dict()) == ["layers.0.weight", "layers.1.weight"]


@pytest.mark.parametrize(
    ("init", "mean", "deviation"),
    [(0.01, 0, 0.01), (lambda: 3, 3, 0), (lambda nin, rng: rng.gauss(nin, 2), 50, 2)],
)
def test_init_takes_a_standard_deviation_or_a_function(init, mean, deviation):
    first, again = (values(Layer(50, 40, init=init, seed=0).weight) for _ in range(2))
    assert first.mean() == pytest.approx(mean, abs=deviation / 10) and (first == again).all()
    assert first.std() == pytest.approx(deviation, rel=0.1)
