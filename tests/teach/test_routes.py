import math
import re

import pytest

from micrograd_course import Value, dot, losses, nn, paths


def test_a_hidden_weights_route_is_the_five_factor_chain():
    model = nn.MLP(30, [3, 1], "sigmoid", "sigmoid", seed=0)
    loss, w = losses.squared_error(model([0.1] * 30), 1), model.layers[0].neurons[1].w[2]
    (route,) = paths(loss, w)
    names = ["∂L/∂ŷ", "∂ŷ/∂z⁽²⁾", "∂z⁽²⁾/∂h₂", "∂h₂/∂z₂⁽¹⁾", "∂z₂⁽¹⁾/∂w₂₃⁽¹⁾"]
    assert [factor.name for factor in route.factors] == names
    loss.backward()
    assert route.product == math.prod(route.factors) == w.grad


def test_the_routes_add_up_to_the_gradient():
    x = Value(0.3)
    out = nn.MLP(2, [3, 4, 1], "tanh", seed=0)([x, x])
    found = paths(out, x)
    assert found.count == len(list(found)) == 2 * 3 * 4
    assert sum(route.product for route in found) == pytest.approx(found.total)


def test_two_to_the_eighty_routes():
    x = y = Value(1)
    for _ in range(80):
        y = y + y
    found = paths(y, x)
    assert (found.count, found.total, len(next(iter(found)).factors)) == (2**80, 2.0**80, 80)
    assert f"and {2**80 - 5:,} more" in str(found)


def test_more_routes_than_python_will_print():
    x = y = Value(1)
    for _ in range(20_000):
        y = y * y
    assert "about 10^6021 routes" in str(paths(y, x))


def test_no_route_the_empty_route_and_swapped_arguments():
    x = Value(2)
    y = x * x
    assert (paths(y, Value(1)).count, list(paths(y, Value(1))), paths(y, y).total) == (0, [], 1)
    assert "0 routes" in str(paths(y, Value(1))) and "1 route" in str(paths(y, y))
    with pytest.raises(ValueError, match="swap"):
        paths(x, y)


def results(document):
    """The number at the end of each printed equation."""
    return [float(x) for x in re.findall(r"= (-?[\d.]+)(?:  |$)", str(document), re.MULTILINE)]


def test_the_five_strongest_routes_are_printed_and_the_rest_are_added_up():
    x = Value(1)
    few, many = (paths(dot([x] * n, range(11, 11 + n)), x) for n in (5, 7))
    assert results(few) == [15, 14, 13, 12, 11, 65] and "more" not in str(few)
    assert "2 more, none of them larger, which add up to 23" in str(many)
    assert "17 + 16 + 15 + 14 + 13 + 23 = 98" in str(many)


@pytest.mark.parametrize("seed", range(3))
def test_the_routes_printed_for_a_relu_network_are_its_strongest(seed):
    x = Value(0.7, label="x")
    found = paths(nn.MLP(2, [16, 16, 1], seed=seed)([x, -0.4]), x)
    products = sorted((route.product for route in found), key=abs, reverse=True)
    printed = re.findall(r"(\S+)    route \d", str(found))
    assert [float(p) for p in printed] == pytest.approx(products[:5], rel=1e-3)
    rest = float(re.search(r"251 more.* (\S+)", str(found))[1])
    assert rest == pytest.approx(sum(products[5:]), rel=1e-3)


def test_a_factor_names_its_edge_where_the_derivative_has_several():
    x = Value(3, label="x")
    names = [[factor.name for factor in route.factors] for route in paths(x * x * x, x)]
    assert names == [["∂L/∂v₁", "(∂v₁/∂x)₁"], ["∂L/∂v₁", "(∂v₁/∂x)₂"], ["(∂L/∂x)₂"]]


def test_a_long_route_shows_its_two_ends():
    x = y = Value(1, label="x")
    for factor in range(2, 12):
        y = y * factor
    text = " ".join(str(paths(y, x)).split())
    assert "∂L/∂v₉ · ∂v₉/∂v₈ · ∂v₈/∂v₇ · ∂v₇/∂v₆ · … 4 more … · ∂v₂/∂v₁ · ∂v₁/∂x" in text
    assert "11 · 10 · 9 · 8 · … 4 more … · 3 · 2" in text


def test_a_value_that_the_loss_does_not_use_has_a_total_of_zero():
    assert paths(Value(2).exp(), Value(1)).total == 0
    with pytest.raises(TypeError, match="one Value"):
        paths(Value(2).exp(), [Value(1)])
