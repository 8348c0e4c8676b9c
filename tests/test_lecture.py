import numpy as np
import pytest

from micrograd_course import lecture, predict, values


def shapes(model):
    return [values(layer.weight).shape for layer in model.layers]


def test_each_number_of_the_worked_example_can_be_changed():
    net = lecture.worked_example(x=[2, -1], y=4, W1=[[1, 3], [5, 2]], b1=[-2, 1], w2=[7, 2], b2=-9)
    assert (values(net.z).tolist(), values(net.h).tolist()) == ([-3, 9], [0, 9])
    assert values([net.b2, net.y_hat, net.y, net.loss]).tolist() == [-9, 9, 4, 25]
    assert values([net.x, net.b1, net.w2]).tolist() == [[2, -1], [-2, 1], [7, 2]]


def test_the_worked_example_has_one_output():
    with pytest.raises(ValueError, match="one output"):
        lecture.worked_example(w2=[[1, 2], [3, 4]], b2=[0, 0])


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_each_layer_folds_the_tent_once_more(depth):
    x = expected = np.linspace(0, 2, 65)
    for _ in range(depth):
        expected = 2 - 2 * abs(expected - 1)
    assert predict(lecture.tent_network(depth), x)[:, 0] == pytest.approx(expected)


def test_the_spiral_networks_first_biases_are_spread_out():
    assert shapes(lecture.spiral_network()) == [(32, 2), (32, 32), (2, 32)]
    biases = values(lecture.spiral_network([200]).layers[0].bias)
    assert (biases.min(), biases.max()) == pytest.approx((-2, 2), abs=0.1)


def test_the_spam_network_gives_a_logit_from_three_sigmoid_units():
    model = lecture.spam_network()
    assert shapes(model) == [(3, 30), (1, 3)]
    W1, b1, W2, b2 = model.state_dict().values()
    x = np.linspace(-1, 2, 30)
    assert [model(x).data] == pytest.approx(W2 @ (1 / (1 + np.exp(-(W1 @ x + b1)))) + b2)


@pytest.mark.parametrize("make", [lecture.spiral_network, lecture.spam_network])
def test_the_seed_decides_the_weights(make):
    default, zero, one = (
        values(m.parameters()).tolist() for m in (make(), make(seed=0), make(seed=1))
    )
    assert default == zero != one
