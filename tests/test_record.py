"""What every reader of a graph has in common, seen through paths and explain."""

import math

import pytest

from micrograd_course import Value, explain, lecture, nn, paths


def test_a_slope_of_zero_passes_nothing_back_even_from_an_infinite_gradient():
    x = Value(-1, label="x")
    h = x.relu()
    loss = h * 1e200 * 1e200
    assert paths(loss, h).total == math.inf
    assert (paths(loss, x).total, [route.product for route in paths(loss, x)]) == (0, [0])
    assert "nan" not in str(explain(loss))


def test_stored_gradients_are_neither_read_nor_written():
    x = Value(3)
    loss = x * x
    x.grad, loss.grad = 100, 7
    assert (paths(loss, x).total, x.grad, loss.grad) == (6, 100, 7)


def test_a_tiny_change_to_a_leaf_is_refused_and_shown():
    x = Value(1, label="x")
    loss = x * 2
    x.data = 1.000000001
    with pytest.raises(ValueError, match=r"x changed from 1 to 1\.000000001"):
        explain(loss)


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        (lecture.worked_example(), r"explain\(net.loss\)"),
        (nn.MLP(2, [1], seed=0), r"explain\(model\("),
        ([Value(1), Value(2)], r"explain\(outputs\[0\]\)"),
        (2.0, r"explain\(Value\("),
    ],
)
def test_each_kind_of_wrong_argument_gets_its_own_advice(wrong, advice):
    with pytest.raises(TypeError, match=advice):
        explain(wrong)


@pytest.mark.parametrize("label", ["a", "a" * 100])
def test_nodes_with_one_label_get_different_names(label):
    x = Value(1, label=label)
    y = x.exp()
    y.label = label
    z = y.exp()
    z.label = label
    ((outer, inner),) = [route.factors for route in paths(z, x)]
    assert len({*outer.name.split("/"), *inner.name.split("/")}) == 3
