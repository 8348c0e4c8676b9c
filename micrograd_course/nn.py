"""Neurons, layers and multi-layer perceptrons, made of Values.

>>> model = MLP(2, [16, 16, 1], seed=0)
>>> len(model.parameters())
337
>>> model([1.0, -2.0]).backward()
"""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from .checks import as_list, checked_array, whole_number
from .dropout import Dropout
from .engine import Value, dots
from .holdings import kind_of
from .init import Init, drawer
from .module import Module
from .roles import Role
from .text.notation import counted, indexed

__all__ = ["MLP", "Dropout", "Layer", "Module", "Neuron"]

Activation: TypeAlias = str | Callable[[Value], Any] | None
Seed: TypeAlias = int | random.Random | None
ACTIVATIONS = {"relu": Value.relu, "sigmoid": Value.sigmoid, "tanh": Value.tanh, "step": Value.step}
_PRE_ACTIVATION, _ACTIVATION = Role.PRE_ACTIVATION, Role.ACTIVATION  # an enum is slow to look into
MOST_PARAMETERS = 5_000_000  # each is a Python object, so that many take over a gigabyte
_NEURON_ATTRIBUTES = {"activation", "nonlin", "w", "b", "z_label", "h_label", "training"}


class Neuron(Module):
    """h = activation(z), where z = w·x + b. `nonlin=False` leaves the activation out.

    `init` says how to draw the weights: see init.py. The bias starts at 0, and `bias=False` leaves
    it out. Without a seed, the draws come from the `random` module.
    """

    def __init__(
        self,
        nin: int,
        nonlin: bool = True,
        *,
        activation: Activation = "relu",
        init: Init = "scaled",
        seed: Seed = None,
        bias: bool = True,
    ) -> None:
        _check_sizes([nin, 1])
        if not isinstance(nonlin, int | np.bool_):
            raise TypeError(f"nonlin is True or False. To choose one, use activation={nonlin!r}.")
        self.activation = _checked(activation)
        self.nonlin = bool(nonlin) and self.activation is not None
        is_relu = self.nonlin and self.activation == "relu"
        draw = drawer(init, nin, is_relu, _generator(seed) or random)
        self.w = [Value(draw()) for _ in range(nin)]
        self.b: Any = Value(0.0) if bias else None
        self.name_parts([], None, "h")

    def name_parts(self, index: list[int], layer: int | None, output: str) -> None:
        """Label the parameters, and choose the labels of z and h, for this place in a network."""
        for k, w in enumerate(self.w, 1):
            w.label, w.role = indexed("w", [*index, k], layer), Role.PARAMETER
        if self.b is not None:
            self.b.label, self.b.role = indexed("b", index, layer), Role.PARAMETER
        self.z_label, self.h_label = indexed("z", index, layer), output

    def __call__(self, x: Any) -> Value:
        (z,) = dots([(self.w, self.b)], _inputs(x, len(self.w), "neuron"))
        return self.activate(z)

    def activate(self, z: Value) -> Value:
        """The neuron's output, from its weighted sum."""
        a = self.activation
        if self.nonlin and a:
            h = ACTIVATIONS[a](z) if isinstance(a, str) else _activated(z, a(z))
            if h is not z:
                z.label, z.role = self.z_label, _PRE_ACTIVATION
                h.label, h.role = self.h_label, _ACTIVATION
                return h
        z.label, z.role = self.h_label, Role.LINEAR_NEURON
        return z

    @property
    def activation_name(self) -> str:
        """`relu`, `none`, or the name of the function."""
        a = self.activation if self.nonlin else None
        return a if isinstance(a, str) else getattr(a, "__name__", "custom") if a else "none"

    def parameters(self) -> list[Value]:
        is_plain = type(self) is Neuron and vars(self).keys() <= _NEURON_ATTRIBUTES
        if is_plain and not kind_of(self.activation):
            # The same, but quickly: zero_grad asks at every step.
            return [*self.w, self.b] if isinstance(self.b, Value) else self.w[:]
        return super().parameters()

    def named_arrays(self) -> dict[str, Any]:
        arrays = {"weight": np.array(self.w, object)}
        return arrays if self.b is None else arrays | {"bias": np.array(self.b, object)}

    def __repr__(self) -> str:
        name = self.activation_name
        kind = {"relu": "ReLU", "none": "Linear"}.get(name, name.capitalize())
        return f"{kind}Neuron({len(self.w)})"


class Layer(Module):
    """`nout` neurons that read the same input. One neuron gives a bare Value, more give a list."""

    def __init__(self, nin: int, nout: int, *, seed: Seed = None, **options: Any) -> None:
        """The options are Neuron's: nonlin, activation, init and bias."""
        _check_sizes([nin, nout])
        rng = _generator(seed)
        self.neurons = [Neuron(nin, seed=rng, **options) for _ in range(nout)]
        self.name_parts(None, "h", None)

    def name_parts(self, layer: int | None, letter: str, output_layer: int | None) -> None:
        """Label each neuron. A network's only output needs no index."""
        for j, neuron in enumerate(self.neurons, 1):
            index = [] if letter == "ŷ" and len(self.neurons) == 1 else [j]
            neuron.name_parts(index, layer, indexed(letter, index, output_layer))

    @property
    def weight(self) -> list[list[Value]]:
        """W: a row of weights for each neuron."""
        return [neuron.w for neuron in self.neurons]

    @property
    def bias(self) -> list[Value]:
        """b, which is empty after bias=False."""
        return [neuron.b for neuron in self.neurons if neuron.b is not None]

    def __call__(self, x: Any) -> Any:
        if set(map(type, self.neurons)) == {Neuron}:
            hs = list(map(Neuron.activate, self.neurons, self.pre_activations(x)))
        else:  # a subclass of Neuron may have its own __call__
            hs = [neuron(x) for neuron in self.neurons]
        return hs[0] if len(hs) == 1 else hs

    def pre_activations(self, x: Any) -> list[Value]:
        """z = Wx + b."""
        rows = [(neuron.w, neuron.b) for neuron in self.neurons]
        return dots(rows, _inputs(x, len(self.neurons[0].w), "layer"))

    def named_arrays(self) -> dict[str, Any]:
        arrays = {"weight": np.array(self.weight, object)}
        return arrays | {"bias": np.array(self.bias, object)} if self.bias else arrays

    def __repr__(self) -> str:
        return f"Layer of [{', '.join(map(repr, self.neurons))}]"


class MLP(Module):
    """Layers of the widths `nouts`, each feeding the next.

    `activation` is one for all hidden layers, or a list with one for each hidden layer or for
    each layer. An activation is "relu", "sigmoid", "tanh", "step", None, or a function of a Value.
    """

    def __init__(
        self,
        nin: int,
        nouts: Sequence[int],
        activation: Activation | Sequence[Activation] = "relu",
        output_activation: Activation = None,
        init: Init = "scaled",
        seed: Seed = None,
        bias: bool = True,
    ) -> None:
        if not np.iterable(nouts) or len(nouts) == 0:
            raise ValueError(f"MLP needs a list of widths, as in MLP(2, [4, 1]), not {nouts!r}.")
        _check_sizes([nin, *nouts])
        depth, rng = len(nouts), _generator(seed)
        activations = _one_for_each_layer(activation, output_activation, depth)
        self.layers = [
            Layer(width_in, width_out, activation=a, init=init, seed=rng, bias=bias)
            for width_in, width_out, a in zip([nin, *nouts], nouts, activations)
        ]
        for i, layer in enumerate(self.layers, 1):
            hidden = i < depth
            layer.name_parts(i, "h" if hidden else "ŷ", i if hidden and depth > 2 else None)

    @classmethod
    def from_arrays(
        cls,
        layers: Iterable[tuple[Any, Any]],
        activation: Activation | Sequence[Activation] = "relu",
        output_activation: Activation = None,
    ) -> MLP:
        """A network with the given (W, b) for each layer. W is outputs × inputs.

        A layer whose b is None has no biases.

        >>> MLP.from_arrays([([[1, -1], [1, 1]], [0, 0]), ([1, -1], 0)])([1, 2]).data
        -3.0
        """
        state, sizes = dict[str, Any](), list[int]()
        for i, pair in enumerate(layers, 1):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise TypeError(f"Layer {i} should be a pair (W, b): from_arrays([(W1, b1), ...]).")
            W = np.atleast_2d(checked_array(pair[0], f"W{i}"))
            b = np.zeros(len(W)) if pair[1] is None else checked_array(pair[1], f"b{i}").ravel()
            sizes = sizes or [W.shape[-1]]
            if W.shape != (len(b), sizes[-1]):
                raise ValueError(
                    f"W{i} has shape {W.shape} but should be {(len(b), sizes[-1])}: a row for each "
                    f"entry of b{i}, and a column for each input of layer {i}."
                )
            sizes.append(len(b))
            state[f"layers.{i - 1}.weight"] = W
            if pair[1] is not None:
                state[f"layers.{i - 1}.bias"] = b
        if not sizes:
            raise ValueError("from_arrays needs at least one layer: from_arrays([(W1, b1), ...]).")
        model = cls(sizes[0], sizes[1:], activation, output_activation, seed=0)
        for i, layer in enumerate(model.layers):
            if f"layers.{i}.bias" not in state:
                for neuron in layer.neurons:
                    neuron.b = None
        model.load_state_dict(state)
        return model

    def __call__(self, x: Any) -> Any:
        for layer in self.layers:
            x = layer(x)
        return x

    def __repr__(self) -> str:
        return f"MLP of [{', '.join(map(repr, self.layers))}]"


def _check_sizes(sizes: Sequence[int]) -> None:
    """Refuse a network of these inputs and widths if it would not fit in memory."""
    nin, *nouts = sizes
    widths = [whole_number(nin, "The number of inputs")]
    widths += [whole_number(nout, "A width") for nout in nouts]
    count = sum((before + 1) * width for before, width in pairwise(widths))
    if count > MOST_PARAMETERS:
        raise ValueError(
            f"This network would have {count:,} parameters, and the limit is {MOST_PARAMETERS:,}. "
            "Make it narrower, or use a tensor library such as PyTorch."
        )


def _inputs(x: Any, expected: int, receiver: str) -> list[Value]:
    """One row as Values. Plain numbers become leaves named x₁, x₂, ..."""
    xs = list(x) if type(x) is list else as_list(x)
    for i, entry in enumerate(xs):
        if not isinstance(entry, Value):
            if np.iterable(entry) and not isinstance(entry, str):
                raise TypeError(f"A {receiver} takes one row. For many, use predict(model, X).")
            xs[i] = Value(entry, label=f"x_{{{i + 1}}}")
            xs[i].role = Role.INPUT
    if len(xs) != expected:
        raise ValueError(f"This {receiver} takes {counted(expected, 'input')} but got {len(xs)}.")
    return xs


def _activated(z: Value, result: Any) -> Value:
    """What an activation function returned, as a node that the neuron may label."""
    if isinstance(result, Value) and (result.op or result is z):
        return result
    if not isinstance(result, Value):
        result = Value(result)
    return dots([((0.0,), result)], [z])[0]  # a constant: it has slope 0 to z


def _checked(activation: Activation) -> Activation:
    if activation is None or callable(activation):
        return activation
    name = activation.lower() if isinstance(activation, str) else activation
    if name not in (*ACTIVATIONS, "none"):
        raise ValueError(
            f"Unknown activation {activation!r}. Use {', '.join(ACTIVATIONS)}, none, or a function."
        )
    return None if name == "none" else name


def _one_for_each_layer(hidden: Any, output: Activation, depth: int) -> list[Activation]:
    if not isinstance(hidden, list | tuple):
        return [_checked(hidden)] * (depth - 1) + [output]
    if len(hidden) == depth - 1:
        return [*hidden, output]
    if len(hidden) == depth and output is None:
        return list(hidden)
    raise ValueError(
        f"This network has {counted(depth, 'layer')} but got {counted(len(hidden), 'activation')}. "
        "List one for each hidden layer, or one for each layer and no output_activation."
    )


def _generator(seed: Seed) -> random.Random | None:
    if seed is None or isinstance(seed, random.Random):
        return seed
    return random.Random(operator.index(seed))
