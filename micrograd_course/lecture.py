"""The lectures' own networks."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .checks import as_list, checked_array, whole_number
from .engine import Value
from .losses import squared_error
from .nn import MLP
from .roles import Role
from .text.notation import indexed

__all__ = [
    "WorkedExample",
    "spam_network",
    "spiral_network",
    "tent_network",
    "worked_example",
    "xor_network",
]


@dataclass(frozen=True, eq=False)
class WorkedExample:
    """One forward pass of the 2-2-1 network, with each Value under the lecture's name."""

    model: MLP
    x: list[Value]
    W1: list[list[Value]]
    b1: list[Value]
    z: list[Value]
    h: list[Value]
    w2: list[Value]
    b2: Value
    y_hat: Value
    y: Value
    loss: Value


def worked_example(
    *,
    x: Any = (1, 2),
    y: Any = 1,
    W1: Any = ((1, -1), (1, 1)),
    b1: Any = (0, 0),
    w2: Any = (1, -1),
    b2: Any = 0,
) -> WorkedExample:
    """The lecture's hand calculation, with any of its numbers changed by keyword.

    >>> net = worked_example()
    >>> net.loss.backward()
    >>> net.loss.data, net.b2.grad
    (16.0, -8.0)
    """
    model = MLP.from_arrays([(W1, b1), (w2, b2)])
    hidden, output = model.layers
    if len(output.neurons) != 1:
        raise ValueError("The worked example has one output: w2 is a vector and b2 a number.")
    row = checked_array(as_list(x), "x").ravel()
    inputs = [Value(number, label=indexed("x", [i])) for i, number in enumerate(row, 1)]
    for entry in inputs:
        entry.role = Role.INPUT
    target = Value(checked_array(as_list(y), "y", (1,))[0], label="y")
    h = as_list(hidden(inputs))
    y_hat = output(h)
    loss = squared_error(y_hat, target)
    loss.label = "L"
    z = [activation.inputs[0] for activation in h]
    w2, b2 = output.weight[0], output.bias[0]
    return WorkedExample(
        model, inputs, hidden.weight, hidden.bias, z, h, w2, b2, y_hat, target, loss
    )


def xor_network() -> MLP:
    """ŷ = ReLU(x₁ + x₂) - 2 ReLU(x₁ + x₂ - 1), which solves XOR.

    >>> [xor_network()(x).data for x in [(0, 0), (1, 0), (0, 1), (1, 1)]]
    [0.0, 1.0, 1.0, 0.0]
    """
    return MLP.from_arrays([([[1, 1], [1, 1]], [0, -1]), ([1, -2], 0)])


def tent_network(depth: int) -> MLP:
    """The tent 2 ReLU(s) - 4 ReLU(s - 1), fed into itself: 2^depth straight pieces on [0, 2].

    The lecture's tent has half this height, and so never folds a second time.
    """
    if whole_number(depth, "depth") > 1000:
        raise ValueError(f"The depth is at most 1,000, not {depth:,}: the slopes would overflow.")
    first, again = ([[1], [1]], [0, -1]), ([[2, -4], [2, -4]], [0, -1])
    return MLP.from_arrays([first, *[again] * (depth - 1), ([2, -4], 0)])


def spiral_network(hidden: Sequence[int] = (32, 32), seed: int = 0) -> MLP:
    """A two-class ReLU network for `datasets.spirals`.

    Its first biases are spread over [-2, 2]. At 0, every crease would start through the origin.
    """
    rng = random.Random(seed)
    model = MLP(2, [*hidden, 2], seed=rng)
    for b in model.layers[0].bias:
        b.data = rng.uniform(-2, 2)
    return model


def spam_network(features: int = 30, seed: int = 0) -> MLP:
    """Three sigmoid units and one output, the logit: its sigmoid is the probability of spam."""
    return MLP(features, [3, 1], activation="sigmoid", seed=seed)
