"""Traced code gives what the plain loop over the rows would give, or says why it cannot."""

import itertools
import math
import os
import random
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache, partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from micrograd_course import (
    TraceError,
    Value,
    define_op,
    fit,
    grads,
    nn,
    optim,
    predict,
    values,
    vectorize,
)
from micrograd_course.tracing import reach


def plain_loop(row_loss, parameters, *data):
    return pytest.approx(outcome(sum(map(row_loss, *data)) / len(data[0]), parameters))


def outcome(loss, parameters):
    for p in parameters:
        p.grad = 0.0
    loss.backward()
    return [loss.data, *grads(parameters)]


def refused(cure):
    return pytest.raises(TraceError, match=rf"(?s)test_audit.py, line \d+: .*{cure}")


def swallowing(x, w):
    try:
        return w * x.data
    except TypeError:
        return w * x


@pytest.mark.parametrize(
    "looking",
    [
        lambda x, w: w * x if x > 0 else w,
        lambda x, w: max(w * x, 0),
        lambda x, w: x * w.data,
        lambda x, w: x * (w * x).data,
        lambda x, w: x if w else w,
        lambda x, w: np.maximum([x], [w])[0],
        lambda x, w: (w * x).backward() or setattr(w, "data", 5),
        lambda x, w: (w * x).backward() or optim.SGD([w]).step() or w * x,
        lambda x, w: w * (x + 1 == x * 2),
        lambda x, w: w * (w * 1 != x),
        swallowing,
    ],
)
def test_looking_at_a_number_names_the_line_and_leaves_the_model_alone(looking):
    w = Value(2)
    with refused("maximum.*relu.*step"):
        vectorize(lambda x: looking(x, w), [w])([1, -1])
    assert (w.data, w.grad, type(w)) == (2, 0, Value)


@pytest.mark.parametrize(
    ("row_loss", "message"),
    [
        (lambda x: x * random.random(), "random numbers"),
        (lambda x: x * np.random.rand(), "random numbers"),
        (lambda x: [Value(1), Value(2)][x], "pick"),
        (lambda x: [x, x], "one Value, not 2"),
        (lambda x: 3.0, "must return"),
    ],
)
def test_other_things_that_one_row_cannot_stand_for(row_loss, message):
    np.random.seed(0)
    with pytest.raises(TypeError, match=message):
        vectorize(row_loss, [])([1, 0])


@pytest.mark.parametrize(
    ("weight", "cure"),
    [
        (lambda y: {0: 1, 1: 10}.get(y, 1), "dict or a set.*pick"),
        (lambda y: 1 + (y in {1}), "dict or a set"),
        (lambda y: 1 + Counter([1, 1])[y], "dict or a set"),
        (lambda y: defaultdict(float, {77: 2.0})[abs(2 * y - 1)], "dict or a set"),
        (lru_cache(lambda y: y + 1), "dict or a set"),
        (lambda y: np.array([1, 10])[y], "whole number.*pick"),
        (lambda y: 1 + int(y), "whole number"),
        (lambda y: math.exp(y), r"np.exp\(x\)"),
        (lambda y: Value(y), r"Write x in place of Value\(x\)"),
        (lambda y: 1 + y % 2, "works on plain numbers but not on Values.*one more array"),
        (lambda y: 10 if isinstance(y, int) else 1, "gives 40 for row 0 as plain numbers, but 4"),
        (lambda y: {"1": 10}.get(str(y), 1), "gives 40 for row 1 as plain numbers, but 4"),
    ],
)
def test_a_weight_for_each_class_that_no_graph_records(weight, cure):
    w = Value(1)
    with refused(cure):
        vectorize(lambda x, y: weight(y) * (w * x - y) ** 2, [w])([2, 3, 2], [0, 1, 0])


def test_a_mistake_of_the_users_own_is_raised_as_it_is():
    with pytest.raises(IndexError):
        predict(lambda x: x[5], np.ones((2, 2)))


def test_backward_inside_points_to_grad_and_leaves_every_gradient_alone():
    w, other = Value(1), Value(2)

    def row_loss(x):
        (w * other * x * x).backward()
        return w * x.grad

    with refused(r"grad\(y, x\)"):
        vectorize(row_loss, [w])([1, 2, 3])
    assert (w.grad, other.grad) == (0, 0)


class Stateful(nn.Module):
    def __init__(self, step):
        self.w, self.step = Value(2), step
        self.memory, self.count, self.log, self.total = 0.0, 0, [], np.zeros(1)

    def __call__(self, x):
        return self.step(self, x)


def recurrent(model, x):
    model.memory = x + 0.5 * model.memory
    return model.memory


def running_mean(model, x):
    model.memory = 0.9 * model.memory + 0.1 * x
    return model.w * x


def warming_up(model, x):
    model.count += 1
    return model.w * x if model.count > 100 else x


def delayed(model, x):
    model.log.append(x)
    return model.log[-9] if len(model.log) > 9 else x


def summing(model, x):
    np.add(model.total, 1, out=model.total)
    return x


def anchored(model, x):
    if not hasattr(model, "first"):
        model.first = x
    return x - model.first


@pytest.mark.parametrize("step", [recurrent, running_mean, warming_up, delayed, summing, anchored])
def test_state_that_carries_over_is_refused_and_undone(step):
    model = Stateful(step)
    with refused("from one row to the next|another graph each time"):
        predict(model, [1, 2, 3])
    assert repr(vars(model) | {"w": 0}) == repr(vars(Stateful(step)) | {"w": 0})


def test_the_line_that_changes_the_state_is_named():
    with refused(r"model.memory = x \+ 0.5.*changes `memory`"):
        predict(Stateful(recurrent), [1, 2, 3])


def test_state_that_nothing_builds_on_is_left_as_one_run_leaves_it():
    def keeping(model, x):
        model.count += 1
        model.log.append(x)
        model.memory = {"h": [model.w * x, 1.5]}
        return model.memory["h"][0]

    model = Stateful(keeping)
    assert predict(model, [1, 2, 3]).tolist() == [[2], [4], [6]]
    assert (model.count, len(model.log), type(model.log[0])) == (1, 1, Value)


@pytest.mark.parametrize("make", [np.random.default_rng, random.Random, np.random.RandomState])
def test_dropout_from_ones_own_generator_is_refused_however_rarely_it_drops(make):
    generator = make(0)
    with refused("random numbers"):
        predict(lambda x: x * float(generator.random() > 1e-9), [1, 2])
    assert generator.random() == make(0).random()


@pytest.mark.parametrize("module", [random, np.random])
def test_so_is_dropout_from_a_shared_generator(module):
    with refused("random numbers"):
        predict(lambda x: x * float(module.random() > 1e-9), [1, 2])


def test_an_iterator_is_refused():
    ticks = itertools.count()
    with refused("another graph each time"):
        predict(lambda x: x * next(ticks), [1, 2])


def test_another_threads_random_numbers_do_not_count():
    def model(x):
        other = threading.Thread(target=random.random)
        other.start()
        other.join()
        return 2 * x

    assert predict(model, [1, 2]).tolist() == [[2], [4]]


@pytest.mark.parametrize("container", [np.array, list, pd.DataFrame, lambda X: list(np.array(X))])
def test_a_row_is_an_array_or_a_list_as_it_was_given(container):
    layer, X = nn.Layer(2, 2, nonlin=False, seed=0), container([[1.0, 2.0], [3.0, -4.0]])
    rows = X.to_numpy() if container is pd.DataFrame else X
    expected = values([[np.mean(x + layer(x))] for x in rows])
    assert predict(lambda x: np.mean(x + layer(x)), X) == pytest.approx(expected)


def test_a_function_that_only_makes_sense_on_lists_gets_lists():
    assert predict(lambda x: x.pop() * len(x + [0]), np.array([[1, 2]])).tolist() == [[4]]  # noqa: RUF005


STRENGTH = 0.0


def strength():
    return STRENGTH


@dataclass(slots=True)
class Settings:
    strength: float = 0.0

    @property
    def doubled(self):
        return 2 * self.strength


def ways_to_change_a_number():
    """Pairs of functions: one reads a number, and one changes it."""
    local, array, large, table = 0.0, np.zeros(2), np.zeros(10_000), {"a": [0.0]}
    settings, space, frame, leaf = Settings(), SimpleNamespace(), pd.Series([0.0]), Value(1)
    leaf.mask = 0.0

    class Model(nn.Module):
        training = False

        def number(self):
            return float(self.training)

    class Reader:
        def __init__(self):
            self.number = array[0]

    tagged = type("Tagged", (list,), {"tag": 0.0})()

    def rebind():
        nonlocal local
        local = 1.0

    model, other, rebind.number = Model(), Model(), 0.0
    yield "closure", lambda: local, rebind
    yield "global", strength, partial(globals().__setitem__, "STRENGTH", 1.0)
    yield "array", lambda: array[1], partial(array.fill, 1)
    yield "large array", large.mean, partial(large.fill, 1)
    yield "nested", lambda: table["a"][0], partial(table["a"].__setitem__, 0, 1.0)
    yield "property", lambda: settings.doubled, partial(setattr, settings, "strength", 1.0)
    yield "new attribute", lambda: getattr(space, "a", 0), partial(setattr, space, "a", 1.0)
    yield "flag", model.number, partial(setattr, model, "training", True)
    yield "class", other.number, partial(setattr, Model, "training", True)
    yield "pandas", lambda: frame.sum(), partial(frame.__setitem__, 0, 1.0)
    yield "a Value's attribute", lambda: leaf.mask, partial(setattr, leaf, "mask", 1.0)
    yield "constructor", lambda: Reader().number, partial(array.fill, 1)
    yield "attribute of a list", lambda: tagged.tag, partial(setattr, tagged, "tag", 1.0)
    yield "a function's attribute", lambda: rebind.number, partial(setattr, rebind, "number", 1.0)
    yield "environment", lambda: float(os.environ["LAMBDA"]), partial(os.environ.update, LAMBDA="1")
    yield "a Value's grad", lambda: leaf.grad, partial(setattr, leaf, "grad", 1.0)


@pytest.mark.parametrize("way", [way for way, _, _ in ways_to_change_a_number()])
def test_a_changed_number_is_noticed_wherever_it_lives(way, monkeypatch):
    monkeypatch.setitem(globals(), "STRENGTH", 0.0)
    monkeypatch.setenv("LAMBDA", "0")
    ((read, change),) = [pair for name, *pair in ways_to_change_a_number() if name == way]
    w = Value(3)

    def row_loss(x):
        return w * x + read() * w * w

    batch_loss = vectorize(row_loss, [w])
    assert batch_loss([1, 3]).data == batch_loss([1, 3]).data == 6
    change()
    assert outcome(batch_loss([1, 3]), [w]) == plain_loop(row_loss, [w], [1, 3])
    assert batch_loss([1, 3]).data > 6


@pytest.mark.parametrize(
    "surgery",
    [
        lambda model: model.layers.insert(0, nn.Layer(2, 2, seed=1)),
        lambda model: model.layers[1].neurons[0].w.reverse(),
        lambda model: setattr(model.layers[0].neurons[1], "nonlin", False),
        lambda model: setattr(model.layers[1].neurons[0], "b", 0.0),
    ],
)
def test_a_changed_network_is_traced_again(surgery):
    model, X = nn.MLP(2, [3, 1], "tanh", seed=0), [[1, 2], [3, -1]]
    parameters = model.parameters()
    batch_loss = vectorize(model, parameters)
    batch_loss(X)
    surgery(model)
    assert outcome(batch_loss(X), parameters) == plain_loop(model, parameters, X)


def test_a_setting_inside_a_defined_operation():
    leak = [0.1]
    op = define_op("leak", lambda x: np.where(x > 0, x, leak[0] * x), lambda x: 1)
    batch_loss = vectorize(op, [])
    assert batch_loss([1, -1]).data == 0.45
    leak[0] = 0.5
    assert batch_loss([1, -1]).data == 0.25


def test_nothing_is_traced_again_for_a_change_that_the_function_cannot_read():
    model, large = nn.MLP(1, [1], seed=0), np.ones(10_000)
    model.notes = []
    for row_loss in (model, lambda x: model(x) / len(large)):
        batch_loss = vectorize(row_loss, model.parameters())
        batch_loss([1]).backward()
        plan = batch_loss.plan.plan
        model.notes.append(1)
        optim.SGD(model.parameters()).step()
        batch_loss([2, 3])
        assert batch_loss.plan.plan is plan


def test_a_value_computed_outside_counts_by_its_number_now():
    u = Value(1) * 0.1
    u.data = 3
    assert predict(lambda x: u * x, [2]).tolist() == [[6]]


def test_a_value_computed_outside_from_a_parameter_is_refused():
    w = Value(1)
    scale = w.exp()
    with refused("computed from the parameters outside it .by exp"):
        vectorize(lambda x: scale * x, [w])([1])


def test_fit_sees_what_a_schedule_changes():
    def run(change):
        model = Stateful(lambda model, x: model.w * x * model.memory * gain)

        def schedule(epoch):
            change(model, epoch)
            return 0.0

        return fit(model, [1], [0], epochs=3, lr=schedule).loss

    gain = Value(1)
    assert run(lambda model, epoch: setattr(model, "memory", epoch)) == [0, 4, 16]
    assert run(lambda model, e: (setattr(model, "memory", 1), setattr(gain, "data", e))) == [
        0,
        4,
        16,
    ]


@pytest.mark.parametrize(("entry", "is_watched"), [(1.0, False), (Value(1), True)])
def test_a_long_list_is_copied_only_if_it_holds_weights(entry, is_watched):
    long = [entry] * (reach.LONGEST + 1)
    assert reach.Reach(lambda: long).is_complete is is_watched
