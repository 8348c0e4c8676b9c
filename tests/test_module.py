"""What a Module trains and what it saves."""

import functools
from collections import deque, namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from micrograd_course import Value, datasets, fit, optim, values
from micrograd_course.nn import MLP, Layer, Module, Neuron

from .stored.models import Helper, Leaky, Patchwork

X, Y = datasets.moons(20)


class Mixed(Module):
    def __init__(self, seed):
        self.table = [[Value(seed + i + j) for j in range(2)] for i in range(3)]
        self.parts = {"net": MLP(2, [1], seed=seed), "scale": Value(seed)}
        self.tied = self.parts["net"]
        self.cached = self.table[0][0] * 2
        self.me = self


def test_a_subclass_finds_its_parameters_once_each_and_restores_them(tmp_path):
    saved, other = Mixed(1), Mixed(2)
    assert len(saved.parameters()) == 6 + 3 + 1
    np.savez(tmp_path / "model.npz", **saved.state_dict())
    other.load_state_dict(np.load(tmp_path / "model.npz"))
    assert values(other.parameters()).tolist() == values(saved.parameters()).tolist()


def test_a_subclass_of_neuron_has_its_own_parameters_and_call():
    class Gained(Neuron):
        def __call__(self, x):
            return self.gain * super().__call__(x)

    layer = Layer(1, 1)
    neuron = layer.neurons[0] = Gained(1, False)
    neuron.w[0].data, neuron.gain = 2, Value(5)
    assert (layer(3).data, values(layer.parameters()).tolist()) == (30, [2, 0, 5])


def test_state_dict_keeps_parameters_that_only_the_subclass_knows():
    hidden = [Value(4)]
    module = type("Own", (Module,), {"parameters": lambda self: hidden})()
    assert [array.tolist() for array in module.state_dict().values()] == [[4]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"layers.1.bias": [1, 2]}, r"layers.1.bias should have shape \(1,\)"),
        ({"layers.1.bias": ["a"]}, "layers.1.bias is not an array of numbers"),
        ({"layers.1.bias": [np.nan]}, "layers.1.bias holds a NaN"),
        ({"extra": 1}, r"unknown \['extra'\]"),
        ({"layers.1.bias": None}, r"lacks \['layers.1.bias'\]"),
    ],
)
def test_a_bad_state_is_named_and_changes_nothing(change, message):
    model = MLP(2, [2, 1], seed=0)
    before = values(model.parameters())
    state = MLP(2, [2, 1], seed=1).state_dict() | change
    with pytest.raises((TypeError, ValueError), match=message):
        model.load_state_dict({key: array for key, array in state.items() if array is not None})
    assert (values(model.parameters()) == before).all()


def through_a_file(model, fresh, tmp_path):
    np.savez(tmp_path / "model.npz", **model.state_dict())
    fresh.load_state_dict(np.load(tmp_path / "model.npz"))
    return fresh


class Slotted:
    __slots__ = ("layer",)

    def __init__(self, layer):
        self.layer = layer

    def run(self, x):
        return self.layer(x)


WAYS_TO_HOLD = {  # how a layer is kept, and how it is then called
    "slots": (Slotted, Slotted.run),
    "namespace": (lambda layer: SimpleNamespace(it=layer), lambda kept, x: kept.it(x)),
    "deque": (lambda layer: deque([layer]), lambda kept, x: kept[0](x)),
    "closure": (lambda layer: lambda x: layer(x), lambda kept, x: kept(x)),
    "default": (lambda layer: lambda x, it=layer: it(x), lambda kept, x: kept(x)),
    "method": (lambda layer: Slotted(layer).run, lambda kept, x: kept(x)),
    "partial": (lambda layer: functools.partial(Layer.__call__, layer), lambda kept, x: kept(x)),
    "series": (lambda layer: pd.Series([layer]), lambda kept, x: kept[0](x)),
}


@pytest.mark.parametrize("way", WAYS_TO_HOLD)
def test_a_layer_is_trained_and_saved_however_it_is_held(way, tmp_path):
    keep, call = WAYS_TO_HOLD[way]

    class Model(Module):
        def __init__(self, seed):
            self.kept = keep(Layer(2, 8, activation="tanh", seed=seed))
            self.head = Neuron(8, False, seed=seed)

        def __call__(self, x):
            return self.head(call(self.kept, x))

    model = Model(0)
    before = values(model.parameters())
    fit(model, X, Y, epochs=2)
    assert (values(model.parameters()) != before).sum() == 33
    assert through_a_file(model, Model(1), tmp_path)([1, 2]).data == model([1, 2]).data


def test_an_activation_with_a_slope_of_its_own(tmp_path):
    model, fresh = (MLP(2, [8, 1], activation=Leaky(), seed=seed) for seed in (0, 1))
    fit(model, X, Y, epochs=2)
    assert len(model.parameters()) == 34 and len(model.state_dict()) == 5
    assert model.layers[0].neurons[7].activation.slope.data != 0.25
    assert through_a_file(model, fresh, tmp_path)([1, 2]).data == model([1, 2]).data


def test_a_part_that_refers_to_the_whole_lists_only_its_own_parameters():
    class Model(Module):
        def __init__(self):
            self.slope, self.other = Value(0.1), Helper(0)
            self.layer = Layer(1, 1, activation=lambda z: self.slope * z)
            self.other.layer.partner, self.layer.partner = self.layer, self.other.layer

    model = Model()
    assert len(model.parameters()) == 1 + 6 + 2
    assert model.layer.neurons[0].parameters() == [*model.layer.weight[0], *model.layer.bias]


class Scaled(Module):
    def __init__(self, start):
        self.w = [Value(start + i) * 0.1 for i in range(2)]

    def __call__(self, x):
        self.output = self.w[0] * x[0] + self.w[1] * x[1]
        return self.output


def test_weights_that_were_scaled_as_values_are_listed_and_saved_but_refused_by_fit(tmp_path):
    model = Scaled(1)
    model([1, 2])
    assert model.parameters() == model.w
    assert values(through_a_file(model, Scaled(5), tmp_path).w).tolist() == [0.1, 0.2]
    with pytest.raises(ValueError, match=r"computed by multiply.*Value\(0.1 \* number\)"):
        fit(model, X, Y)


def test_frozen_layers_and_arrays_are_saved(tmp_path):
    model, fresh = Patchwork(1), Patchwork(2)
    for p in model.frozen.parameters():
        p.data += 1
    model.mean = model.mean + 1
    frozen = values(model.frozen.parameters())
    fit(model, X, Y, epochs=2)
    assert (values(model.frozen.parameters()) == frozen).all()
    assert through_a_file(model, fresh, tmp_path)([1, 2]).data == model([1, 2]).data
    with pytest.raises(ValueError, match=r"lacks \['frozen.bias'\]"):
        fresh.load_state_dict({k: a for k, a in model.state_dict().items() if k != "frozen.bias"})


@dataclass(frozen=True)
class Settings:
    scale: float


Pair = namedtuple("Pair", "count share")


@pytest.mark.parametrize(
    ("fresh", "saved"),
    [
        (1.0, 2.5),
        (1, 2),
        (False, True),
        (None, 2.5),
        (0.0, -np.inf),
        (np.zeros(2, int), np.array([0.5, 1.5])),
        (None, np.array([[1, 2]])),
        ([], [0.5, 0.25]),
        ([], [np.ones(1), np.ones(2)]),
        ({}, {"mean": 2.0, 7: 1}),
        (Pair(1, 0.5), Pair(3, 0.25)),
        ((np.zeros(1), np.zeros(2)), (np.ones(1), np.ones(2))),
        (Settings(1.0), Settings(3.0)),
        (pd.Series({"a": 0, "b": 0}), pd.Series({"a": 0.5, "b": 2})),
    ],
)
def test_plain_numbers_come_back_as_they_were(fresh, saved, tmp_path):
    class Model(Module):
        def __init__(self, numbers):
            self.numbers = numbers

    loaded = through_a_file(Model(saved), Model(fresh), tmp_path).numbers
    assert repr(loaded) == repr(saved)


def test_a_note_that_the_models_code_never_reads_is_not_state():
    model = MLP(2, [1], seed=0)
    model.accuracy, model.optimizer = 0.9, optim.Adam(model.parameters())
    assert list(model.state_dict()) == ["layers.0.weight", "layers.0.bias"]


def test_a_set_may_refer_to_parameters_but_cannot_be_their_only_home():
    model = MLP(2, [1], seed=0)
    model.frozen = set(model.parameters())
    assert len(model.state_dict()) == 2
    model.frozen.add(Value(1))
    assert len(model.parameters()) == 4
    with pytest.raises(TypeError, match=r"cannot be saved.*in lists"):
        model.state_dict()


def test_tied_containers_have_a_name_for_each_way_to_them_but_a_shared_helper_has_one():
    model = Module()
    model.a = model.b = {"w": Value(1)}
    model.c = model.d = SimpleNamespace(w=Value(2))
    assert list(model.state_dict()) == ["a.w", "b.w", "c.w"]


def test_a_state_from_0_1_0_whose_unnamed_parameters_leave_out_an_activations():
    layer = Layer(2, 1, activation=Leaky(), seed=0)
    layer.neurons[0].gain = Value(1)
    with pytest.warns(UserWarning, match="activation.slope"):
        layer.load_state_dict({"weight": [[1, 2]], "bias": [3], "other_parameters": [4]})
    assert values(layer.parameters()).tolist() == [0.25, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"fixed.0": "text", "fixed.1": 1}, "not an array of numbers"),
        ({"fixed.0": [1, 2, 3], "fixed.1": 1}, r"should have shape \(2,\)"),
        ({"fixed.0": [5, 5], "fixed.1": 2}, "lies in a tuple"),
        ({"fixed.0": [5, 5], "fixed.1": 1, "fixed.2": 0}, "unknown"),
    ],
)
def test_plain_numbers_that_do_not_fit_change_nothing(state, message):
    class Model(Module):
        def __init__(self):
            self.fixed = (np.zeros(2), 1)

    model = Model()
    with pytest.raises((TypeError, ValueError), match=message):
        model.load_state_dict(state)
    assert not model.fixed[0].any()
