"""The lectures' own networks."""

from dataclasses import dataclass
from typing import Any

from .engine import Value
from .losses import squared_error
from .module import checked_array
from .nested import as_list
from .nn import MLP
from .notation import indexed

__all__ = ["WorkedExample", "worked_example", "xor_network"]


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
        entry.role = "input"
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
