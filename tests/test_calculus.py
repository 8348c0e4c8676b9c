import math
import random

import numpy as np
import pytest

from micrograd_course import (
    Value,
    calculus,
    define_op,
    grad,
    gradcheck,
    lecture,
    losses,
    maximum,
    nn,
)


def derivatives(f, at, count):
    x = Value(at)
    found = [f(x)]
    for _ in range(count):
        found += grad(found[-1], [x])
    assert x.grad == 0
    return [v.data for v in found]


@pytest.mark.parametrize(
    ("f", "at", "expected"),
    [
        (lambda x: x**3, 0, [0, 0, 0, 6, 0, 0]),
        (lambda x: x * x * x, -2, [-8, 12, -12, 6, 0]),
        (Value.sin, 0, [0, 1, 0, -1, 0]),
        (Value.tanh, 0, [0, 1, 0, -2, 0, 16]),
        (Value.sigmoid, 0, [0.5, 0.25, 0, -0.125]),
        (lambda x: x**x, 1, [1, 1, 2, 3, 8]),
        (lambda x: losses.cross_entropy([x, 0], 1), 0, [math.log(2), 0.5, 0.25, 0, -0.125]),
        (lambda x: losses.binary_cross_entropy(x, 0), 0, [math.log(2), 0.5, 0.25, 0, -0.125]),
        (define_op("exp2", np.exp2, lambda x, y: math.log(2) * y), 0, math.log(2) ** np.arange(4)),
    ],
)
def test_higher_derivatives(f, at, expected):
    assert derivatives(f, at, len(expected) - 1) == pytest.approx(expected, abs=1e-12)


def test_a_mixed_derivative_where_the_exponent_is_zero():
    x, p = Value(2), Value(0)
    assert grad(grad(x**p, [x])[0], [p])[0].data == 0.5


def test_grad_by_an_interior_node_and_by_a_stranger():
    x = Value(3)
    h = x * 2
    assert [g.data for g in grad(h * h, [h, x, Value(1)])] == [12, 24, 0]


def test_grad_refuses_a_changed_leaf():
    x = Value(3, label="x")
    y = x * x
    x.data = 4
    with pytest.raises(ValueError, match="x changed from 3 to 4"):
        grad(y, [x])


def test_a_rule_written_with_math_works_once_and_says_why_not_twice():
    sine = define_op("sine", math.sin, lambda x: math.cos(x))
    assert gradcheck(sine, [0.3])
    x = Value(0.3)
    with pytest.raises(TypeError, match="slopes of sine"):
        grad(sine(x), [x])


def test_define_op_names_its_mistakes():
    root = define_op("root", lambda x: x**0.5, lambda x, y: 0.5 / y, needs="x >= 0")
    assert root(Value(0)).slopes[0] == math.inf
    with pytest.raises(ValueError, match=r"root\(-1\) has no real value: root needs x >= 0"):
        root(Value(-1))
    with pytest.raises(ValueError, match=r"grow\(1000\) has no finite"):
        define_op("grow", np.exp, np.exp)(Value(1000))
    with pytest.raises(TypeError, match="each of its 2 inputs"):
        define_op("plus", lambda a, b: a + b, lambda a, b: 1)(Value(1), 2)
    with pytest.raises(TypeError, match="returned a Value"):
        define_op("scaled", lambda x: x * Value(2), lambda x: 2)(Value(1))


@pytest.mark.parametrize("at", [-8, -1, 0, 1e-3, 2, 30])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_gradcheck_catches_a_rule_that_is_a_twentieth_of_a_percent_wrong(at, scale):
    for error, passes in [(1, True), (1.0005, False)]:
        op = define_op("e", np.exp, lambda x, y, error=error: y * error)
        assert bool(gradcheck(lambda x, op=op: scale * op(x), [at])) is passes


@pytest.mark.parametrize(
    ("f", "point"),
    [
        (Value.log, [1e-9]),
        (Value.relu, [1e-6]),
        (Value.tanh, [20]),
        (Value.exp, [600]),
        (lambda x: x**2, [0]),
        (lambda x: x**3, [0]),
        (lambda x: x**4, [0]),
        (lambda x: 1000 * x**3, [0]),
        (lambda x: (1000 * x).sin(), [5]),
        (lambda x: (x + 1e6) - 1e6, [0.1]),
        (lambda x, unused: 1 / x, [1e-5, 1]),
    ],
)
def test_gradcheck_passes_right_slopes_at_awkward_points(f, point):
    assert {s.verdict for s in gradcheck(f, point).slopes} == {"ok"}


def test_gradcheck_passes_random_networks():
    for seed in range(30):
        rng = random.Random(seed)
        model = nn.MLP(3, [4, 4, 3], rng.choice(["relu", "tanh", "sigmoid"]), seed=seed)
        point = [rng.gauss(0, 3) for _ in range(3)]
        check = gradcheck(lambda *x, m=model: losses.cross_entropy(m(x), 1), point)
        assert check and not check.kinks


def test_the_xor_network_sits_on_three_kinks():
    model = lecture.xor_network()
    checks = [gradcheck(lambda *x: model(x), x) for x in [(0, 0), (1, 0), (0, 1), (1, 1)]]
    assert all(checks)
    assert [check.kinks for check in checks] == [[0, 1], [0, 1], [0, 1], []]


@pytest.mark.parametrize("f", [Value.step, Value.sqrt, abs, lambda x: maximum(x, 0) + 100])
def test_jumps_and_domain_edges_count_as_kinks(f):
    assert gradcheck(f, [0]).kinks == [0]


def test_gradcheck_sees_a_gradient_dropped_through_data():
    assert gradcheck(lambda a, b: a * b.data, [2, 3]).wrong == [1]


def test_one_value_in_gives_one_value_out():
    z = Value(2)
    assert grad(grad(z**3, z), z).data == 12


def test_derivatives_that_keep_growing_are_refused_at_the_limit(monkeypatch):
    monkeypatch.setattr(calculus, "MOST_NODES", 200)
    x = y = Value(0.5)
    for _ in range(300):
        y = y.sin()
    second = grad(grad(y, x), x)  # the first two may be of any size
    with pytest.raises(ValueError, match=r"Derivative 2 has grown to .* at most 200"):
        grad(2 * second, x)
    assert grad(y, x).data > 0


@pytest.mark.parametrize(
    ("f", "point"),
    [
        (lambda x: (x - 0.3) ** 2, [0.1 + 0.2]),
        (lambda x: x * x, [1e-50]),
        (lambda x: x * x * x, [-1e-200]),
        (lambda x: x.cos(), [math.pi]),
        (lambda x: (x * x - 2) ** 2, [2**0.5]),
    ],
)
def test_gradcheck_is_ok_where_the_slope_is_next_to_nothing(f, point):
    assert [s.verdict for s in gradcheck(f, point).slopes] == ["ok"]


@pytest.mark.parametrize("rows", [3, 8])  # an exact fit, and one with residuals
def test_gradcheck_is_ok_at_least_squares_optima(rows):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        A, b = rng.normal(size=(rows, 3)), rng.normal(size=rows)
        check = gradcheck(lambda *w, A=A, b=b: sum((A @ w - b) ** 2), np.linalg.lstsq(A, b)[0])
        assert {s.verdict for s in check.slopes} == {"ok"}


@pytest.mark.parametrize(
    ("at_zero", "verdict"),
    [(0, "kink"), (0.5, "kink"), (1, "kink"), (17, "wrong"), (1.01, "wrong"), (-0.01, "wrong")],
)
def test_a_slope_at_a_kink_lies_between_the_two_sides(at_zero, verdict):
    relu = define_op("my relu", lambda x: max(x, 0), lambda x: float(x > 0) if x else at_zero)
    for f in (relu, lambda x: 3 - 2 * relu(x) + x.exp()):
        assert [s.verdict for s in gradcheck(f, [0]).slopes] == [verdict]


def test_fair_slopes_pass_where_kinks_meet_but_a_dropped_gradient_does_not():
    assert gradcheck(lambda x: x.relu() - 2 * (-x).relu(), [0]).kinks == [0]
    assert gradcheck(lambda x: x.relu() + 5 * x.data, [0]).wrong == [0]


@pytest.mark.parametrize(("slope", "verdict"), [(math.inf, "kink"), (-7, "wrong")])
def test_a_slope_at_the_edge_of_a_domain(slope, verdict):
    root = define_op("my root", np.sqrt, lambda x, y: 0.5 / y if x else slope)
    assert [s.verdict for s in gradcheck(root, [0]).slopes] == [verdict]


def test_a_noisy_function_never_passes_a_wrong_slope():
    def square(slope):
        return define_op("square32", lambda x: np.float32(x) ** 2, slope)

    for x in np.random.default_rng(0).uniform(-5, 5, 50):
        assert gradcheck(square(lambda x: -17), [x]).wrong == [0]
        assert not gradcheck(square(lambda x: 0), [x])
        assert gradcheck(square(lambda x: 2 * x), [x], tolerance=0.02)
    check = gradcheck(square(lambda x: 2 * x), [1.3])
    assert not check and check.wrong == [] and "cannot tell" in repr(check)


def test_grad_wants_every_entry_to_be_a_value():
    x = Value(1)
    with pytest.raises(TypeError, match="flat list of the Values"):
        grad(x * x, [x, 2.0])


def test_where_kinks_meet_the_slopes_right_beside_them_are_what_counts():
    def right_only_from_afar(x):
        return x.relu() - 2 * (-x).relu() + 5 * math.tanh(x.data)

    assert gradcheck(right_only_from_afar, [0]).wrong == [0]


def test_a_kink_under_a_large_offset_is_judged_by_the_nudges_that_rounding_leaves():
    assert gradcheck(lambda x: x.relu() + 1e7, [0]).kinks == [0]
    assert gradcheck(lambda x: x**3 + 1e-2, [0]).slopes[0].verdict == "ok"
