import operator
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


def test_two_values_are_equal_only_if_they_are_one_node():
    a, b = Value(1), Value(1)
    assert (a == a, a == b, a != a, a != b) == (True, False, False, True)
    assert (b in [a], [a, b].index(b), len({a, b})) == (False, 1, 2)


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
@pytest.mark.parametrize("other", [0, 1, 2])
def test_ordering_compares_numbers(compare, other):
    assert compare(Value(1), other) == compare(Value(1), Value(other)) == compare(1, other)


def test_a_value_equals_its_own_number():
    a = Value(1)
    assert (a == 1, a != 1, a == 2, a != 2, a == "1") == (True, False, False, True, False)
    assert (bool(a), bool(Value(0))) == (True, False)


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


def test_values_and_grads_refuse_what_is_not_an_array_of_values():
    with pytest.raises(ValueError, match="differ in length"):
        values([[Value(1)], [Value(1), Value(2)]])
    with pytest.raises(TypeError, match="no gradient"):
        grads([1.0])


def test_each_function_of_a_value_has_its_own_name_and_help():
    for name in ("tanh", "relu", "__add__"):
        assert getattr(Value, name).__name__ == name and getattr(Value, name).__doc__


def test_a_node_keeps_the_numbers_and_slopes_of_the_forward_pass():
    a, b = Value(2), Value(5)
    nodes = [a * b, 3 - a, a / 4, dot([a], [b], 1)]
    a.data = 100
    assert [(node.numbers, tuple(node.slopes)) for node in [*nodes, b]] == [
        ((2, 5), (5, 2)),
        ((3, 2), (1, -1)),
        ((2, 4), (0.25, -0.125)),
        ((2, 5, 1), (5, 2, 1)),
        ((), ()),
    ]
