import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from micrograd_course import Value, dot, grads, values


def test_backward_twice_doubles_leaves_and_leaves_interior_nodes_alone():
    x = Value(3)
    square = x * x
    y = square * x
    y.backward()
    assert (x.grad, square.grad) == (27, 3)
    y.backward()
    assert (x.grad, square.grad, y.grad) == (54, 3, 1)


def test_an_earlier_pass_is_never_fed_onward():
    x = Value(3)
    h = x * x
    (2 * h).backward()
    (3 * h).backward()
    assert (x.grad, h.grad) == (30, 3)


def test_changing_a_leaf_does_not_change_recorded_gradients():
    x = Value(3)
    y = x * x
    x.data = 10
    y.backward()
    assert x.grad == 6


def test_a_shared_node_waits_for_all_its_uses():
    a = Value(1)
    b = 2 * a
    (3 * b + 4 * b).backward()
    assert a.grad == 14


def test_depth_has_no_limit():
    x = Value(2)
    total = sum(x for _ in range(200_000))
    total.backward()
    assert (total.data, x.grad) == (400_000, 200_000)
    del total  # freeing must not recurse either


@pytest.mark.parametrize(
    "two", [2, 2.0, np.uint8(2), np.float32(2), np.int64(2), Fraction(2), Decimal(2)]
)
def test_any_real_number_becomes_a_float(two):
    v = Value(two)
    results = [v, v + two, v - two, v * two, v / two, v**two, two + v, two * v, two / v, two**v]
    assert [r.data for r in results] == [2, 4, 0, 4, 1, 4, 4, 4, 1, 4]
    v.data = two
    assert {type(r.data) for r in results} == {float}


def test_small_integer_types_do_not_wrap():
    assert (Value(np.uint8(200)) + Value(np.uint8(100))).data == 300
    assert (Value(np.True_) + True).data == 2


@pytest.mark.parametrize("bad", ["2", None, 1j, [1.0], np.array([1.0]), Value(2)])
def test_anything_else_is_a_type_error(bad):
    with pytest.raises(TypeError, match="Expected a real number"):
        Value(bad)
    with pytest.raises(TypeError, match="Expected a real number"):
        Value(1).data = bad


@pytest.mark.parametrize("bad", ["2", None, 1j, [1.0]])
def test_operators_refuse_other_types(bad):
    with pytest.raises(TypeError):
        Value(3) * bad
    with pytest.raises(TypeError):
        bad * Value(3)


@pytest.mark.parametrize("drop", [float, math.exp, math.sqrt])
def test_dropping_the_gradient_unseen_is_refused(drop):
    with pytest.raises(TypeError, match=r"v\.data.*v\.exp\(\)"):
        drop(Value(1))


def test_numpy_keeps_the_gradient():
    v = Value(3)
    for product in (v * np.array([1, 2]), np.array([1, 2]) * v):
        assert values(product).tolist() == [3, 6]
    W = np.array([[Value(1), Value(2)], [Value(3), Value(4)]])
    (np.mean(W @ np.array([1.0, 10.0])) + np.exp(v - 3) + np.float64(2) * v).backward()
    assert grads(W).tolist() == [[0.5, 5], [0.5, 5]]
    assert v.grad == 3


def test_comparisons_go_by_value_and_hashing_by_identity():
    a, b = Value(1), Value(1)
    assert a == b == 1 and a <= b and a >= b and 0 < a < Value(2) and a != 2 and a != "1"
    assert len({a, b}) == 2
    assert not Value(0) and max(a, Value(5)).data == 5


def test_printing():
    assert f"{Value(1 / 3):.2f} {+Value(2)}" == "0.33 Value(data=2.0, grad=0.0)"
    assert repr(Value(2, label="a")) == "Value(data=2.0, grad=0.0, label='a')"


def test_dot_is_one_node_that_mixes_values_and_numbers():
    w, x, b = Value(2), Value(5), Value(1)
    z = dot([w, 3], iter([7, x]), b)
    z.backward()
    assert (z.data, w.grad, x.grad, b.grad) == (30, 7, 3, 1)
    assert [id(v) for v in z._prev] == [id(w), id(x), id(b)]
    with pytest.raises(ValueError, match="2 and 1"):
        dot([w, w], [x])


def test_micrograd_attributes():
    a = Value(2)
    assert [v._op for v in (a, a + 1, a * a, a**2, a.relu())] == ["", "+", "*", "**2", "ReLU"]


def test_micrograds_way_of_adding_an_operation_points_to_ours():
    with pytest.raises(TypeError, match="define_op"):
        Value(1, (Value(2),), "tanh")


def test_values_and_grads_refuse_what_is_not_an_array_of_values():
    with pytest.raises(ValueError, match="differ in length"):
        values([[Value(1)], [Value(1), Value(2)]])
    with pytest.raises(TypeError, match="no gradient"):
        grads([1.0])
