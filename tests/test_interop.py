"""What programs written for micrograd or NumPy expect of a Value."""

import copy
import math
import pickle

import numpy as np
import pytest

import viz
from micrograd_course import Value, explain, grad, gradcheck, grads, maximum, minimum, paths, values


def test_micrograd_attributes():
    a = Value(2)
    nodes = (a, a + 1, a - 1, a * a, a / 2, a**2, a.relu(), a.tanh())
    assert [v._op for v in nodes] == ["", "+", "-", "*", "/", "**2", "ReLU", "tanh"]


def test_backward_by_hand_passes_one_step():
    x, b = Value(1), Value(3)
    a = x * 2
    c = a * b
    c.grad = 1
    c._backward()
    assert (a.grad, b.grad, x.grad) == (3, 2, 0)
    a._backward()
    x._backward()
    assert x.grad == 6


@pytest.mark.parametrize(
    "attempt",
    [
        lambda a: Value(1, (a,), "tanh"),
        lambda a: Value(8, _children=(a, a), _op="+"),
        lambda a: setattr(a, "_backward", lambda: None),
        lambda a: setattr(a, "_prev", set()),
    ],
)
def test_micrograds_way_of_adding_an_operation_points_to_ours(attempt):
    with pytest.raises((TypeError, AttributeError), match="define_op"):
        attempt(Value(2))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))])
def test_attributes_of_ones_own_are_kept(duplicate):
    w = Value(1)
    out = w * 2
    w.velocity, out.colour = 0.5, "red"
    twin = duplicate(out)
    assert (twin.colour, twin.inputs[0].velocity) == ("red", 0.5)


@pytest.mark.parametrize("drop", [float, math.exp, math.floor, int, round, range, "ab".__getitem__])
def test_dropping_the_gradient_unseen_is_refused(drop):
    with pytest.raises(TypeError, match=r"drop its gradient.*v\.data"):
        drop(Value(1))


def test_numpy_keeps_the_gradient():
    v = Value(3)
    for product in (v * np.array([1, 2]), np.array([1, 2]) * v):
        assert values(product).tolist() == [3, 6]
    W = np.array([[Value(1), Value(2)], [Value(3), Value(4)]])
    (np.mean(W @ np.array([1.0, 10.0])) + np.exp(v - 3) + np.float64(2) * v).backward()
    assert grads(W).tolist() == [[0.5, 5], [0.5, 5]]
    assert v.grad == 3


@pytest.mark.parametrize("at", [-1, 0, 0.5, 2])
@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (lambda v: np.maximum(v, 0), lambda v: maximum(v, 0)),
        (lambda v: np.minimum([0], v)[0], lambda v: minimum(0, v)),
        (lambda v: np.clip(v, 0, 1), lambda v: minimum(maximum(v, 0), 1)),
        (np.sign, Value.sign),
    ],
)
def test_numpys_comparing_functions_are_ours(theirs, ours, at):
    v = Value(at)
    assert (theirs(v).data, grad(theirs(v), v).data) == (ours(v).data, grad(ours(v), v).data)


@pytest.mark.parametrize("statistic", [np.var, np.std])
def test_numpys_spread_of_values(statistic):
    assert statistic([Value(1), Value(2), Value(6)]).data == pytest.approx(statistic([1, 2, 6]))
    assert gradcheck(lambda *xs: statistic(xs), [1, 2, 6])


@pytest.mark.parametrize(
    "reader", [explain, viz.draw, lambda v: paths(v, v), lambda v: gradcheck(lambda x: v, [1])]
)
def test_another_engines_value_is_told_apart(reader):
    theirs = type("Value", (), {"grad": 0, "backward": None, "__module__": "my_engine"})()
    with pytest.raises(TypeError, match=r"my_engine\.Value, from another engine.*draw_dot"):
        reader(theirs)
