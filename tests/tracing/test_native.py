"""The native runner gives what NumPy's and the scalar engine give, or hands the work back."""

import math
import os
import random
import signal
import threading

import mpmath as mp
import numpy as np
import pytest

from micrograd_course import (
    Value,
    datasets,
    define_op,
    dot,
    fit,
    losses,
    nn,
    optim,
    pick,
    values,
    vectorize,
)
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE
from micrograd_course.tracing import choice
from micrograd_course.tracing.native import code, training

from ..test_ops import EDGES, REFERENCE
from ..test_training import OPTIMIZERS
from .test_instructions import SignDescent
from .test_real_models import FOLLOWING, WORDS, Recurrent, flat, matrix, softmax_by_hand, word_loss
from .test_vectorize import assert_same, outcome, random_function

X, Y = datasets.moons(50)


@pytest.fixture(params=[2, 4, 8])
def lanes(request, monkeypatch):
    monkeypatch.setattr(code, "LANES", request.param)


def assert_a_random_graph_agrees(seed, monkeypatch, rows, trained):
    """The number of rows is drawn from the range `rows`, and that of parameters from `trained`."""
    monkeypatch.setattr(code, "LANES", [2, 4, 8][seed % 3])
    rng = np.random.default_rng(seed)
    parameters = [Value(x) for x in rng.integers(-3, 4, 5) / 2]
    X = rng.integers(-3, 4, (rng.integers(*rows), 3)) / 2
    function = random_function(seed, parameters, Value(0.5), only_on_arrays=True)
    assert_same(function, parameters[: rng.choice(trained)], X, runner="native")


@pytest.mark.parametrize("seed", range(90))
def test_random_graphs_equal_the_scalar_engine(seed, monkeypatch):
    assert_a_random_graph_agrees(seed, monkeypatch, rows=(1, 20), trained=[5, 5, 2, 0])


@pytest.mark.parametrize("name", REFERENCE)
def test_every_operation_runs_natively(name, lanes, numpy_passes):
    _, sample, free = REFERENCE[name]
    r = random.Random(name)
    X, ws = [sample(r) for _ in range(9)], [Value(0) for _ in range(free)]

    def row_loss(x):
        return apply(TABLE[name, True], *(w + each for w, each in zip(ws, x)), *x[free:])

    assert assert_same(row_loss, ws, X, runner="native") and not numpy_passes


@pytest.mark.parametrize(("f", "point", "value", "slopes"), EDGES)
def test_edge_points_equal_the_scalar_engine(f, point, value, slopes):
    ws = [Value(x) for x in point]
    batch_loss = vectorize(lambda x: f(*(w * x for w in ws)), ws, "native")
    expected = pytest.approx([value, *slopes], rel=1e-13, abs=1e-307, nan_ok=True)
    assert outcome(lambda: batch_loss([1, 1]), ws).tolist() == expected


def spread(low, high, signs=(1,)):
    return np.outer(signs, np.geomspace(low, high, 150)).ravel()


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("exp", [*spread(1e-300, 709, (1, -1)), *np.linspace(-745, 709.7, 200)]),
        ("log", [*spread(5e-324, 1e308), *(1 + spread(1e-15, 0.9, (1, -1)))]),
        ("log1p", [*spread(1e-300, 1e300), *-spread(1e-300, 1 - 1e-15), *np.linspace(-0.9, 3, 99)]),
        ("tanh", [*spread(1e-300, 1e300, (1, -1)), *np.linspace(-20, 20, 199)]),
        ("sigmoid", np.linspace(-700, 700, 299)),
    ],
)
def test_exp_and_its_kin_are_right_to_a_few_units_in_the_last_place(name, points, numpy_passes):
    w = Value(1)
    batch_loss = vectorize(lambda x: getattr(w * x, name)(), [], "native")
    with mp.workdps(40):
        exact = np.array([float(getattr(mp, name)(x)) for x in points])
    found = np.array([batch_loss([x]).data for x in points])
    assert (abs(found - exact) / np.spacing(abs(exact))).max() <= 3 and not numpy_passes


@pytest.mark.parametrize("rows", [1, 7, 300])
@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("sizes", [(1, 1, 2), (2, 3, 5), (6, 7, 9, 2), (17, 13, 4)])
def test_products_of_every_awkward_size(sizes, activation, rows, lanes, numpy_passes):
    model, rng = nn.MLP(sizes[0], sizes[1:], activation, seed=0), np.random.default_rng(0)
    X, Y = rng.normal(size=(rows, sizes[0])), rng.integers(sizes[-1], size=rows)
    parameters = model.parameters()

    def result(runner):
        batch_loss = vectorize(lambda x, y: losses.cross_entropy(model(x), y), parameters, runner)
        return outcome(lambda: batch_loss(X, Y), parameters)

    native = result("native")
    assert not numpy_passes
    np.testing.assert_allclose(native, result("numpy"), rtol=1e-10, atol=1e-13)


@pytest.mark.parametrize(
    "after",
    [
        lambda z, x, gains: [each * gain for each, gain in zip(z, gains)],  # one number to a line
        lambda z, x, gains: [each + entry for each, entry in zip(z, x)],  # its gradient is added to
        lambda z, x, gains: [each.relu() * each for each in z],  # z is needed again
        lambda z, x, gains: [a * b for a, b in zip(z, z[1:] + z[:1])],
    ],
)
def test_a_product_and_what_follows_it(after, lanes, numpy_passes):
    first, second, (gains,) = matrix(7, 7), matrix(7, 7), matrix(1, 7)

    def row_loss(x):
        for W in (first, second):
            x = after([dot(row, x) for row in W], x, gains)
        return sum(each.tanh() for each in x)

    rows = np.random.default_rng(0).normal(0, 0.2, (13 * code.LANES, 7))
    parameters = [*flat(first), *flat(second), *gains]
    assert assert_same(row_loss, parameters, rows, runner="native") and not numpy_passes


def test_a_relu_does_not_hide_a_product_that_overflows(numpy_passes):
    ws = [Value(-1e300), Value(1)]
    vectorize(lambda x: dot(ws, x).relu(), [], "native")([[1e300, 1]])
    assert numpy_passes


def test_attention_embeddings_and_a_penalty(lanes, numpy_passes):
    table = matrix(4, 3)

    def row_loss(x):
        keys, total = [pick(table, letter) for letter in x], sum(p * p for p in flat(table)).sqrt()
        for t, query in enumerate(keys, 1):
            shares = softmax_by_hand([dot(query, key) for key in keys[:t]])
            total += dot(shares, [key[0] for key in keys[:t]]) + pick(shares, 0 * x[0]).log()
        return total

    words = np.random.default_rng(0).integers(4, size=(5, 6))
    assert assert_same(row_loss, flat(table), words, runner="native") and not numpy_passes


@pytest.mark.parametrize(
    ("f", "bad"),
    [
        (lambda x: x.log().relu(), 0),
        (lambda x: (1 / x).tanh(), 0),
        (lambda x: x.sqrt().step(), -1),
        (lambda x: 1 / x.exp(), 999),
        (lambda x: pick([1, 2], x) * x, 2),
        (lambda x: pick([1, 2], x) * x, -1e18),
        (lambda x: losses.hinge(x, x), 3),
    ],
)
def test_a_fault_that_a_later_step_would_hide_gives_numpys_error(f, bad):
    w, messages = Value(1), []
    for runner in ("numpy", "native"):
        with pytest.raises((ArithmeticError, ValueError), match="row 9") as caught:
            vectorize(lambda x: f(w * x), [w], runner)([1] * 9 + [bad, 1])
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def both_runners(make_model, train):
    """The history and the weights, which must agree."""
    results = []
    for runner in ("numpy", "native"):
        model = make_model()
        history = train(model, runner)
        results.append([*history.loss, *history.validation_loss, *values(model.parameters())])
    np.testing.assert_allclose(*results, rtol=1e-9, atol=1e-11)
    return history


def network():
    return nn.MLP(2, [5, 1], "tanh", seed=0)


@pytest.mark.parametrize("batch_size", [None, 16])
@pytest.mark.parametrize(("kind", "settings"), [*OPTIMIZERS, (SignDescent, {"lr": 1e-3})])
def test_each_optimizer_trains_alike_over_two_calls(kind, settings, batch_size, numpy_epochs):
    def train(model, runner):
        optimizer = kind(model.parameters(), **settings)
        options = {"batch_size": batch_size, "validation": (X[:9], Y[:9]), "runner": runner}
        fit(model, X, Y, optimizer=optimizer, epochs=3, **options)
        return fit(model, X, Y, optimizer=optimizer, epochs=4, lr=lambda e: 0.1 / e, **options)

    both_runners(network, train)
    assert len(numpy_epochs) == 7


@pytest.mark.parametrize("batch_size", [None, 1, 3])
def test_unequal_rows_and_dropout_train_alike(batch_size, lanes, numpy_epochs, monkeypatch):
    monkeypatch.setattr(training, "BETWEEN_PAUSES", 1e5)

    def train(model, runner):
        options = {"batch_size": batch_size, "validation": (WORDS[:3], FOLLOWING[:3])}
        return fit(model, WORDS, FOLLOWING, word_loss, epochs=4, runner=runner, **options)

    both_runners(lambda: Recurrent(0.3), train)
    assert len(numpy_epochs) == 4


@pytest.mark.parametrize("batch_size", [None, 700])
def test_a_long_epoch_is_run_in_pieces(batch_size, monkeypatch):
    monkeypatch.setattr(training, "BETWEEN_PAUSES", 1e3)
    data = datasets.moons(1500)
    both_runners(network, lambda m, r: fit(m, *data, epochs=2, batch_size=batch_size, runner=r))


def test_a_callback_may_change_the_weights_the_optimizer_and_the_model(numpy_epochs):
    def train(model, runner):
        optimizer = optim.SGD(model.parameters(), 0.1)

        def callback(history):
            model.parameters()[0].data, optimizer.momentum = 0.5, len(history.loss) / 10
            model.layers[0].neurons[0].nonlin = len(history.loss) > 2
            optimizer.lr *= 0.9
            return len(history.loss) == 5

        return fit(model, X, Y, optimizer=optimizer, callback=callback, runner=runner)

    assert len(both_runners(network, train).loss) == len(numpy_epochs) == 5


def test_numpy_takes_only_the_epochs_with_a_number_that_is_not_finite(numpy_epochs):
    class Model(nn.Module):
        def __init__(self):
            self.w, self.dropout = Value(-4), nn.Dropout(0.2, seed=0)

        def __call__(self, x):  # exp(-z) overflows in the sigmoid while w is near 0
            return self.dropout(self.w) + (self.w * self.w * x - 800).sigmoid() * 0

    def train(model, runner):
        optimizer = optim.SGD(model.parameters(), 0.01)
        return fit(model, [200] * 4, [5] * 4, optimizer=optimizer, epochs=120, runner=runner)

    both_runners(Model, train)
    assert 120 < len(numpy_epochs) < 120 + 20


@pytest.mark.parametrize("batch_size", [None, 8])
def test_divergence_is_the_same(batch_size):
    def train(model, runner):
        optimizer = optim.SGD(model.parameters(), 0.1)
        options = {
            "batch_size": batch_size,
            "lr": lambda e: 0.02 if e < 20 else 9,
            "runner": runner,
        }
        with pytest.raises(optim.Diverged, match="in epoch 2") as caught:
            fit(model, X, Y, optimizer=optimizer, **options)
        return caught.value.history

    both_runners(network, train)


def test_ctrl_c_ends_a_long_native_run_and_keeps_the_progress():
    model = network()
    optimizer = optim.Adam(model.parameters())
    fit(model, X, Y, optimizer=optimizer, epochs=1, runner="native")
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    history = fit(model, X, Y, optimizer=optimizer, epochs=10**9, runner="native", progress=False)
    assert history.interrupted and len(history.loss) + 1 == optimizer.epochs == optimizer.steps


def test_what_cannot_be_compiled_runs_on_numpy(numpy_epochs):
    class Noisy(optim.SGD):
        def update(self, theta, gradient):
            theta -= self.lr * gradient * noise.random()

    noise, atan = random.Random(0), define_op("atan", math.atan, lambda x: 1 / (1 + x * x))
    fit(nn.MLP(2, [2, 1], atan, seed=0), X, Y, epochs=2, runner="native")
    model = network()
    fit(model, X, Y, optimizer=Noisy(model.parameters()), epochs=3, runner="native")
    assert len(numpy_epochs) == 5


def test_auto_goes_by_the_amount_of_work_and_by_whether_llvm_is_there(numpy_epochs, monkeypatch):
    fit(network(), X, Y, epochs=50)
    assert len(numpy_epochs) == 50
    first, again = (fit(network(), X, Y, epochs=20_000).loss for _ in range(2))
    assert len(numpy_epochs) == 50 and first == again
    monkeypatch.setattr(choice, "_has_llvm", lambda: False)
    monkeypatch.setattr(choice, "REPAYS_COMPILING", 0)
    fit(network(), X, Y, epochs=5)
    assert len(numpy_epochs) == 55
    with pytest.raises(ImportError, match="fast extra"):
        fit(network(), X, Y, runner="native")
    with pytest.raises(ValueError, match='"auto", "numpy" or "native"'):
        vectorize(Value.relu, [], "llvm")


def test_a_batch_loss_goes_native_once_its_calls_add_up(numpy_passes, monkeypatch):
    monkeypatch.setattr(choice, "REPAYS_COMPILING", 1e5)
    w = Value(2)
    batch_loss = vectorize(lambda x: w * x, [w])
    assert {batch_loss([1, 3]).data for _ in range(20)} == {4} and 0 < len(numpy_passes) < 20


@pytest.mark.parametrize("batch_size", [None, 2])
def test_fit_checks_its_rows_natively_and_numpy_names_a_bad_one(batch_size, numpy_passes):
    w = Value(1)
    options = {"optimizer": optim.SGD([w]), "batch_size": batch_size, "runner": "native"}
    fit(lambda x: (w * x).log(), [1, 2, 3], [0, 0, 0], **options)
    assert not numpy_passes
    with pytest.raises(ValueError, match="row 2"):
        fit(lambda x: (w * x).log(), [1, 2, -3], [0, 0, 0], **options)
