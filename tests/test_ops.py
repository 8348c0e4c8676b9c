"""Every entry of the table against mpmath, and a literal table of edge points."""

import math
import random

import mpmath as mp
import pytest

from micrograd_course import Value, grad, losses, maximum, minimum
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE

INF, NAN = math.inf, math.nan


def anywhere(count):
    return lambda r: [r.choice([-1, 1]) * 10 ** r.uniform(-2, 1.5) for _ in range(count)]


def positive(r):
    return [10 ** r.uniform(-2, 2)]


def cross_entropy(a, b, c, *y):
    return sum(t * (mp.log(mp.exp(a) + mp.exp(b) + mp.exp(c)) - z) for z, t in zip((a, b, c), y))


# name: (the function in mpmath, a random point, how many leading inputs take a gradient)
REFERENCE = {
    "add": (lambda a, b: a + b, anywhere(2), 2),
    "subtract": (lambda a, b: a - b, anywhere(2), 2),
    "multiply": (lambda a, b: a * b, anywhere(2), 2),
    "divide": (lambda a, b: a / b, anywhere(2), 2),
    "negate": (lambda x: -x, anywhere(1), 1),
    "power": (mp.power, lambda r: [*anywhere(1)(r), float(r.randint(-3, 4))], 1),
    "pow": (mp.power, lambda r: [*positive(r), r.uniform(-3, 3)], 2),
    "exp": (mp.exp, anywhere(1), 1),
    "log": (mp.log, positive, 1),
    "log1p": (mp.log1p, positive, 1),
    "sqrt": (mp.sqrt, positive, 1),
    "sin": (mp.sin, anywhere(1), 1),
    "cos": (mp.cos, anywhere(1), 1),
    "sigmoid": (mp.sigmoid, anywhere(1), 1),
    "tanh": (mp.tanh, anywhere(1), 1),
    "relu": (lambda x: max(x, 0), anywhere(1), 1),
    "abs": (abs, anywhere(1), 1),
    "sign": (mp.sign, anywhere(1), 1),
    "step": (lambda x: int(x >= 0), anywhere(1), 1),
    "max": (max, anywhere(3), 3),
    "min": (min, anywhere(2), 2),
    "sum": (lambda a, b, c: a + b + c, anywhere(3), 3),
    "dot": (lambda a, b, c, d, e: a * c + b * d + e, anywhere(5), 5),
    "half_squared_error": (lambda a, b, c, d: ((a - c) ** 2 + (b - d) ** 2) / 2, anywhere(4), 4),
    "squared_error": (lambda a, b, c, d: (a - c) ** 2 + (b - d) ** 2, anywhere(4), 4),
    "binary_cross_entropy": (
        lambda z, y: -y * mp.log(mp.sigmoid(z)) - (1 - y) * mp.log(mp.sigmoid(-z)),
        lambda r: [*anywhere(1)(r), r.choice([0.0, 1.0, r.random()])],
        2,
    ),
    "hinge": (lambda s, y: max(0, 1 - y * s), lambda r: [*anywhere(1)(r), r.choice([-1, 1.0])], 2),
    "cross_entropy": (
        cross_entropy,
        lambda r: anywhere(3)(r) + r.choice([[0.0, 1.0, 0.0], [0.25, 0.25, 0.5]]),
        6,
    ),
    "binary_log_loss": (
        lambda p, y: -y * mp.log(p) - (1 - y) * mp.log(1 - p),
        lambda r: [r.uniform(0.01, 0.99), r.choice([0.0, 1.0, r.random()])],
        2,
    ),
    "log_loss": (
        lambda p, q, s, t: -s * mp.log(p) - t * mp.log(q),
        lambda r: [p := r.uniform(0.01, 0.99), 1 - p, *r.choice([[0.0, 1.0], [0.25, 0.75]])],
        4,
    ),
    "logaddexp": (lambda a, b: mp.log(mp.exp(a) + mp.exp(b)), anywhere(2), 2),
    "equals": (lambda a, b: int(a == b), anywhere(2), 2),
    "pick": (lambda i, k: mp.nint(i), lambda r: [float(r.randrange(3)), 3.0], 1),
    "class": (lambda i, k: mp.nint(i), lambda r: [float(r.randrange(3)), 3.0], 1),
}


def test_every_built_in_operation_has_a_reference():
    without_a_formula = {"singular", "batch_mean", "table", "picked", "detach"}
    assert {name for name, built_in in TABLE if built_in} - without_a_formula == set(REFERENCE)


@pytest.mark.parametrize("name", REFERENCE)
def test_value_slopes_and_second_derivatives_match_high_precision(name):
    f, sample, free = REFERENCE[name]
    rng = random.Random(name)
    for _ in range(25):
        point = sample(rng)
        xs = [Value(x) for x in point[:free]]
        y = apply(TABLE[name, True], *xs, *point[free:])
        y.backward()
        second = grad(grad(y, xs)[0], xs)
        with mp.workdps(80):
            assert y.data == pytest.approx(float(f(*map(mp.mpf, point))), rel=1e-12, abs=1e-60)
            for i, x in enumerate(xs):
                orders = [int(j == i) for j in range(len(point))]
                assert x.grad == pytest.approx(
                    float(mp.diff(f, point, orders)), rel=1e-11, abs=1e-60
                )
                orders[0] += 1
                exact = float(mp.diff(f, point, orders))
                assert second[i].data == pytest.approx(exact, rel=1e-9, abs=1e-14)


EDGES = [  # function, point, value, slopes
    (Value.relu, [0], 0, [0]),
    (abs, [0], 0, [0]),
    (Value.step, [0], 1, [0]),
    (Value.step, [-1e-300], 0, [0]),
    (Value.sqrt, [0], 0, [INF]),
    (Value.sqrt, [-0.0], 0, [INF]),
    (maximum, [2, 2], 2, [0.5, 0.5]),
    (minimum, [2, 2], 2, [0.5, 0.5]),
    (lambda x: x**0, [0], 1, [0]),
    (lambda x: x**1, [0], 0, [1]),
    (lambda x: x**0.5, [0], 0, [INF]),
    (lambda x: x**3, [-2], -8, [12]),
    (lambda p: 0**p, [0], 1, [0]),
    (lambda p: 0**p, [0.5], 0, [0]),
    (lambda p: 2**p, [3], 8, [5.5451774444795625]),
    (pow, [2, 3], 8, [12, 5.5451774444795625]),
    (pow, [0, 0], 1, [0, 0]),
    (pow, [0, 2], 0, [0, 0]),
    (pow, [-2, 2], 4, [-4, NAN]),
    (lambda x: x**-1, [1e-200], 1e200, [-INF]),
    (lambda a, b: a / b, [49, 49], 1, [1 / 49, -1 / 49]),
    (lambda a, b: a * b, [1e200, 1e200], INF, [1e200, 1e200]),
    (lambda x: x.relu().sqrt(), [-1], 0, [0]),
    (Value.tanh, [355], 1, [4 * math.exp(-355) ** 2]),
    (Value.tanh, [20], 1, [1.6993417021166356e-17]),
    (Value.tanh, [-1e308], -1, [0]),
    (Value.sigmoid, [-1000], 0, [0]),
    (Value.sigmoid, [1000], 1, [0]),
    (Value.sigmoid, [50], 1, [1.9287498479639178e-22]),
    (lambda *z: losses.cross_entropy(z, 1), [1000, 0], 1000, [1, -1]),
    (
        lambda *z: losses.cross_entropy(z, 0),
        [50, 0],
        math.exp(-50),
        [-math.exp(-50), math.exp(-50)],
    ),
    (lambda *z: losses.cross_entropy(z, 0), [1e9, 1e9], math.log(2), [-0.5, 0.5]),
    (lambda *z: losses.softmax(z)[0], [50, 0], 1, [math.exp(-50), -math.exp(-50)]),
    (lambda *z: losses.softmax(z)[2], [1000, 0, 1000], 0.5, [-0.25, 0, 0.25]),
    (lambda z: losses.binary_cross_entropy(z, 1), [50], math.exp(-50), [-math.exp(-50)]),
    (lambda z: losses.binary_cross_entropy(z, 1), [-1000], 1000, [-1]),
    (lambda z: losses.binary_cross_entropy(z, 1), [0], math.log(2), [-0.5]),
    (lambda z: losses.cross_entropy([z, -INF, 0], 0), [0], math.log(2), [-0.5]),
    (lambda z: losses.softmax([z, -INF, -INF])[0], [0], 1, [0]),
    (lambda z: losses.softmax([z])[0], [1000], 1, [0]),
    (lambda p: losses.binary_cross_entropy(p, 1, from_logits=False), [1], 0, [-1]),
    (lambda p: losses.binary_cross_entropy(p, 0, from_logits=False), [0], 0, [1]),
    (lambda *p: losses.cross_entropy(p, 0, from_logits=False), [1, 0], 0, [-1, 0]),
    (lambda s: losses.hinge(s, 1), [1], 0, [0]),
    (Value.relu, [NAN], NAN, [NAN]),
    (Value.step, [NAN], NAN, [0]),
    (maximum, [1, NAN], NAN, [NAN, NAN]),
    (minimum, [NAN, 1], NAN, [NAN, NAN]),
    (lambda x: x**0, [NAN], NAN, [0]),
    (lambda s: losses.hinge(s, 1), [NAN], NAN, [NAN]),
    (lambda *z: losses.cross_entropy(z, 0), [0, NAN], NAN, [NAN, NAN]),
]


@pytest.mark.parametrize(("f", "point", "value", "slopes"), EDGES)
def test_edge_points(f, point, value, slopes):
    xs = [Value(x) for x in point]
    y = f(*xs)
    y.backward()
    expected = pytest.approx([value, *slopes], rel=1e-14, abs=1e-307, nan_ok=True)
    assert [y.data, *(x.grad for x in xs)] == expected
    assert [y.data, *(g.data for g in grad(y, xs))] == expected


@pytest.mark.parametrize(
    ("compute", "kind", "message"),
    [
        (lambda: Value(-3).log(), ValueError, "log(-3) has no real value: log needs a positive"),
        (lambda: Value(0).log(), ValueError, "log(0)"),
        (lambda: Value(-1).sqrt(), ValueError, "sqrt(-1)"),
        (lambda: 1 / Value(0), ZeroDivisionError, "1 / 0"),
        (lambda: Value(0) / 0, ZeroDivisionError, "0 / 0"),
        (lambda: Value(-8) ** (1 / 3), ValueError, "(-8)^0.333333333333333"),
        (lambda: (-8) ** Value(0.5), ValueError, "(-8)^0.5"),
        (lambda: Value(0) ** -1, ValueError, "0^(-1)"),
        (lambda: Value(1000).exp(), OverflowError, "exp(1000) is too large"),
        (lambda: Value(1e200) ** 2, OverflowError, "1e200^2"),
        (lambda: Value(INF).sin(), ValueError, "sin(inf)"),
    ],
)
def test_no_finite_result_is_an_error_that_names_the_numbers(compute, kind, message):
    with pytest.raises(kind) as error:
        compute()
    assert message in str(error.value)
