import copy
import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pytest

from micrograd_course import (
    Value,
    datasets,
    fit,
    losses,
    nn,
    optim,
    predict,
    progress,
    values,
    vectorize,
)

X, Y = datasets.moons(40)
OPTIMIZERS = [
    (optim.SGD, {"lr": 0.05}),
    (optim.SGD, {"lr": 0.05, "momentum": 0.9, "weight_decay": 0.1}),
    (optim.Adam, {}),
    (optim.Adam, {"lr": 0.1, "betas": (0.5, 0.9), "eps": 0.01, "weight_decay": 0.1}),
    (optim.AdamW, {"lr": 0.1}),
]


def network():
    return nn.MLP(2, [4, 1], "tanh", seed=0)


def weights(model):
    return values(model.parameters())


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),  # PyTorch's w after 5 steps on (w - 1)⁴ from w = 2
    [
        (*pair, w)
        for pair, w in zip(
            OPTIMIZERS,
            [
                1.540789561440131,
                0.6661211078827246,
                1.9950013204526549,
                1.5774142262197703,
                1.5259134363239961,
            ],
        )
    ],
)
def test_optimizers_follow_pytorch(kind, settings, expected):
    w = Value(2)
    optimizer = kind([w], **settings)
    for _ in range(5):
        optimizer.zero_grad()
        ((w - 1) ** 4).backward()
        optimizer.step()
    assert w.data == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(("kind", "settings"), OPTIMIZERS)
def test_fit_equals_a_scalar_loop(kind, settings):
    fast, slow = network(), network()
    history = fit(fast, X, Y, optimizer=kind(fast.parameters(), **settings), epochs=4)
    optimizer, seen = kind(slow.parameters(), **settings), []
    for _ in range(4):
        optimizer.zero_grad()
        loss = sum(losses.squared_error(slow(x), y) for x, y in zip(X, Y)) / len(X)
        loss.backward()
        optimizer.step()
        seen.append(loss.data)
    np.testing.assert_allclose([*history.loss, *weights(fast)], [*seen, *weights(slow)], 1e-9)


@pytest.mark.parametrize("batch_size", [None, 16])
def test_a_second_call_goes_on_where_the_first_stopped(batch_size):
    options = {"batch_size": batch_size, "seed": 3, "lr": lambda epoch: 0.1 / (1 + epoch)}
    once, twice = network(), network()
    whole = fit(once, X, Y, epochs=6, **options).loss
    halves = [loss for _ in range(2) for loss in fit(twice, X, Y, epochs=3, **options).loss]
    assert whole == halves and (weights(once) == weights(twice)).all()


def test_minibatches_cover_every_row_in_an_order_set_by_the_seed():
    still = fit(network(), X, Y, epochs=1, batch_size=7, lr=0).loss
    assert still == pytest.approx(fit(network(), X, Y, epochs=1).loss)
    runs = [fit(network(), X, Y, epochs=2, batch_size=7, seed=seed).loss for seed in (0, 0, 1)]
    assert runs[0] == runs[1] != runs[2]


def test_validation_of_the_same_size_does_not_disturb_training():
    model, (X_held, Y_held) = network(), datasets.moons(40, seed=1)
    history = fit(model, X, Y, epochs=5, validation=(X_held, Y_held[:, None]))
    assert history.loss == fit(network(), X, Y, epochs=5).loss
    error = np.mean((predict(model, X_held)[:, 0] - Y_held) ** 2)
    assert history.validation_loss[4] == pytest.approx(error)


def test_any_module_trains():
    @dataclass
    class Line(nn.Module):
        slope: Value

        def __call__(self, x):
            return self.slope * x

    line = Line(Value(0))
    fit(line, [1, 2], [0.5, 1], epochs=400)
    assert line.slope.data == pytest.approx(0.5)


def test_parameters_outside_the_optimizer_stay_frozen():
    model = network()
    before = weights(model)
    fit(model, X, Y, optimizer=optim.SGD(model.layers[1].parameters(), 0.1), epochs=3)
    assert (weights(model) != before).tolist() == [False] * 12 + [True] * 5


def test_ctrl_c_keeps_the_progress(capsys):
    def interrupting(epoch):
        if epoch == 3:
            raise KeyboardInterrupt
        return 0.01

    stopped, finished = network(), network()
    history = fit(stopped, X, Y, epochs=100, lr=interrupting)
    assert history.interrupted and history.loss == fit(finished, X, Y, epochs=3).loss
    assert (weights(stopped) == weights(finished)).all()
    assert "after 3 epochs" in capsys.readouterr().err


@pytest.mark.parametrize("batch_size", [None, 8])
@pytest.mark.parametrize(("lr", "epochs"), [(50, 1000), (1e200, 1)])
def test_divergence_names_the_epoch_and_leaves_usable_weights(lr, epochs, batch_size):
    model = network()
    optimizer = optim.SGD(model.parameters(), lr, momentum=0.5)
    with pytest.raises(optim.Diverged, match=r"in epoch \d+\..*too high a learning rate"):
        fit(model, X, Y, optimizer=optimizer, epochs=epochs, batch_size=batch_size)
    assert np.isfinite(fit(model, X, Y, optimizer=optimizer, epochs=2, lr=1e-12).loss).all()


@pytest.mark.parametrize("batch_size", [None, 8])
def test_divergence_leaves_the_best_weights_and_carries_the_history(batch_size):
    def error_of(model):
        return np.mean((predict(model, X)[:, 0] - Y) ** 2)

    model = network()
    start, optimizer = error_of(model), optim.SGD(model.parameters(), 0.123)
    with pytest.raises(optim.Diverged) as caught:
        fit(
            model,
            X,
            Y,
            losses.squared_error,
            optimizer,
            999,
            batch_size,
            lr=lambda e: 0.05 * 1.1**e,
        )
    seen = caught.value.history.loss
    assert len(seen) == optimizer.epochs > 10 and optimizer.lr == 0.123
    assert error_of(model) < start / 2
    assert batch_size or error_of(model) == pytest.approx(min(seen))


def test_a_call_that_only_makes_things_worse_leaves_the_weights_as_they_were():
    model = network()
    fit(model, X, Y)
    before = weights(model)
    with pytest.raises(optim.Diverged):
        fit(model, X, Y, optimizer=optim.SGD(model.parameters(), 30), batch_size=8)
    assert (weights(model) == before).all()


@pytest.mark.parametrize("f", [Value.sqrt, lambda x: x.sqrt() ** 2])
def test_an_infinite_slope_is_named_by_fit_and_by_step(f):
    model, named = nn.MLP.from_arrays([([0, 0], 0)]), r"infinite slope: that of sqrt at 0\. [^(]"
    with pytest.raises(optim.Diverged, match=named):
        fit(model, X, Y, loss=lambda out, y: f(out))
    batch_loss = vectorize(lambda x: f(model(x)), model.parameters())
    for loss in (f(model([1, 1])), batch_loss(X)):
        model.zero_grad()
        loss.backward()
        with pytest.raises(optim.Diverged, match=named) as caught:
            optim.SGD(model.parameters()).step()
        assert "learning rate" not in str(caught.value)
    assert not weights(model).any()


@pytest.mark.parametrize(("kind", "settings"), OPTIMIZERS)
def test_fit_in_batches_equals_a_scalar_loop(kind, settings):
    fast, slow = network(), network()
    history = fit(
        fast, X, Y, optimizer=kind(fast.parameters(), **settings), epochs=3, batch_size=16, seed=5
    )
    optimizer, seen = kind(slow.parameters(), **settings), []
    for epoch in range(3):
        order, total = np.random.default_rng([5, epoch]).permutation(len(X)), 0
        for rows in (order[:16], order[16:32], order[32:]):
            optimizer.zero_grad()
            loss = sum(losses.squared_error(slow(X[i]), Y[i]) for i in rows)
            (loss / len(rows)).backward()
            optimizer.step()
            total += loss.data
        seen.append(total / len(X))
    np.testing.assert_allclose([*history.loss, *weights(fast)], [*seen, *weights(slow)], 1e-9)


def test_the_default_optimizer_goes_on_only_from_weights_that_fit_left():
    model = network()
    start = model.state_dict()
    first = fit(model, X, Y, epochs=5, batch_size=8).loss
    model.load_state_dict(start)
    assert fit(model, X, Y, epochs=5, batch_size=8).loss == first


def test_a_data_frames_columns_are_matched_by_name():
    model, frame = network(), pd.DataFrame(X, columns=["a", "b"])
    swapped = frame[["b", "a"]].assign(extra="text")
    history = fit(model, frame, Y, epochs=2, validation=(swapped, Y))
    assert history == fit(network(), X, Y, epochs=2, validation=(X, Y))
    assert (predict(copy.deepcopy(model), swapped) == predict(model, X)).all()
    assert fit(model, swapped, Y, epochs=1).loss == history.validation_loss[-1:]
    with pytest.raises(ValueError, match=r"columns \['a', 'c'\], but .* \['a', 'b'\]"):
        predict(model, frame.rename(columns={"b": "c"}))


def test_weights_that_no_optimizer_could_have_are_named():
    class Late(nn.Module):
        def __init__(self):
            self.b, self.w = Value(0), None

        def __call__(self, x):
            if self.w is None:
                self.w = Value(1)
            return self.w * x + self.b

    with pytest.raises(ValueError, match="makes parameters when it is first called"):
        fit(Late(), [1], [1])
    model = Late()
    model.w = Value(1) * Value(2)
    with pytest.raises(ValueError, match="model's w was computed by multiply"):
        fit(model, [1], [1])


def test_a_long_run_without_a_standard_error(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr", None)
    assert len(fit(network(), X, Y, epochs=3).loss) == 3


def test_only_a_long_run_shows_a_bar(capsys, monkeypatch):
    fit(network(), X, Y, epochs=3)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    fit(network(), X, Y, epochs=3, progress=False)
    assert capsys.readouterr().err == ""
    assert len(fit(network(), X, Y, epochs=3).loss) == 3 and "3/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizer": optim.Adam(network().parameters())}, "another model"),
        ({"optimizer": optim.Adam}, "Make the optimizer first"),
        ({"loss": "hinge"}, "loss is a function"),
        ({"epochs": -1}, "epochs must be"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"lr": -1}, "lr must be"),
        ({"validation": X}, "a pair"),
        ({"validation": (X[:, :1], Y)}, "validation row"),
        ({"loss": losses.hinge, "batch_size": 4}, "-1 or 1.*row 0"),
        ({"loss": losses.binary_cross_entropy, "validation": (X, 2 * Y)}, "validation.*row 1"),
    ],
)
def test_bad_input_changes_nothing(options, message):
    model = network()
    with pytest.raises((TypeError, ValueError), match=message):
        fit(model, X, Y, **options)
    assert (weights(model) == weights(network())).all()


def test_an_optimizer_refuses_what_it_cannot_train():
    for parameters, message in [
        ([Value(1) * 2], "computed by"),
        (network(), "model.parameters"),
        ([], "no param"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            optim.SGD(parameters)


def test_an_infinite_number_is_not_blamed_on_the_slope_that_it_reaches():
    w = Value(0)
    ((w - math.inf) ** (w + 2)).backward()
    with pytest.raises(optim.Diverged, match="learning rate"):
        optim.SGD([w]).step()


def test_a_callback_sees_the_model_after_each_epoch_and_stops_it_with_true():
    model, errors = network(), []

    def callback(history):
        errors.append(np.mean((predict(model, X)[:, 0] - Y) ** 2))
        return np.True_ if len(history.loss) == 4 else errors

    history = fit(model, X, Y, callback=callback)
    assert history.loss == fit(network(), X, Y, epochs=4).loss and not history.interrupted
    assert errors[:3] == pytest.approx(history.loss[1:])


def test_what_a_callback_does_to_the_weights_stands():
    model = network()
    start = model.state_dict()
    history = fit(model, X, Y, epochs=3, callback=lambda _: model.load_state_dict(start))
    assert len(set(history.loss)) == 1 and (weights(model) == weights(network())).all()


def test_a_plain_function_trains_with_an_optimizer():
    w = Value(0)
    fit(lambda x: w * x, [1, 2], [3, 6], optimizer=optim.SGD([w], 0.1))
    assert w.data == pytest.approx(3)
    with pytest.raises(TypeError, match="say what to train"):
        fit(lambda x: w * x, [1], [3])
    with pytest.raises(ValueError, match="uses none of this optimizer's"):
        fit(lambda x: w * x, [1], [3], optimizer=optim.SGD([Value(0)]))


def test_a_sequence_models_usual_first_mistakes_get_their_cures():
    with pytest.raises(TypeError, match="add up its positions"):
        losses.cross_entropy([[Value(1), Value(2)]] * 3, [0, 1, 0])
    with pytest.raises(TypeError, match="Y should be a list or array of rows, not None"):
        fit(nn.MLP(1, [1]), [[1], [2, 3]], None)
    with pytest.raises(TypeError, match="one flat list"):
        optim.Adam([[Value(1)], [Value(2)]])


def test_the_slips_of_porting_a_script_are_named():
    weights = {"w": [Value(1)]}

    class Wrapper(nn.Module):
        def __call__(self, x):
            return weights["w"][0] * x

    for options in ({}, {"optimizer": optim.Adam(weights["w"])}):
        with pytest.raises(ValueError, match=r"Wrapper has no parameters.* in an attribute"):
            fit(Wrapper(), [1], [1], **options)
    with pytest.raises(TypeError, match="flat list of Values, not a dict"):
        optim.Adam(weights)
    with pytest.raises(TypeError, match=r"pass \[X\]"):
        predict(lambda word: [weights["w"][0] * letter for letter in word], [0, 1])
    with pytest.raises(TypeError, match=r"squared_error takes one list.* loss="):
        fit(lambda word: [[x, x] for x in word], [[0, 1]], [[1, 0]], **options)


def test_a_schedule_that_runs_out_in_a_second_call_says_why():
    train = partial(fit, nn.MLP(1, [1], seed=0), [1], [1], epochs=4, lr=lambda e: 0.1 - e / 40)
    train()
    with pytest.raises(ValueError, match="lr for epoch 5, counting on from the earlier calls"):
        train()
