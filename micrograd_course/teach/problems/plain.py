"""Whether a model is the plain network that a sheet's formulas describe."""

from typing import Any

import numpy as np

from ...checks import as_list
from ...engine import Value
from ...nested import Array
from ...nn import MLP, Layer, Neuron
from ...record import Record
from .network import run_layer


def check_plain(model: MLP, x: Array) -> None:
    """Refuse a model for which the sheet's formulas would be those of some other network."""
    neurons = [neuron for layer in model.layers for neuron in layer.neurons]
    if any(0 < len(layer.bias) < len(layer.neurons) for layer in model.layers):
        raise ValueError("In a Worksheet, all of a layer's neurons have a bias, or none has.")
    parameters = [p for neuron in neurons for p in (*neuron.w, neuron.b) if p is not None]
    if len(set(parameters)) < len(parameters):
        raise ValueError(
            "A Worksheet gives each weight one place, but this model uses some in several. "
            "Use explain(loss), which adds up the uses."
        )
    kinds = {type(part) for part in (model, *model.layers, *neurons)}
    if kinds <= {MLP, Layer, Neuron}:  # only a subclass could compute something else
        return
    by_layers = [Value(number) for number in x]
    for layer in model.layers:
        _, by_layers = run_layer(layer, by_layers)
    own = as_list(model([Value(number) for number in x]))
    if not _same_outputs_and_slopes(own, by_layers, parameters):
        raise ValueError(
            f"A Worksheet applies each layer's weights and activation in turn, but this "
            f"{type(model).__name__} computes something else. Use explain(loss), which follows "
            "any code."
        )


def _same_outputs_and_slopes(own: list[Any], plain: list[Value], parameters: list[Value]) -> bool:
    def behaviour(output: Value) -> list[float]:
        gradient = Record(output, "Worksheet").gradient
        return [output.data, *(gradient.get(p, 0.0) for p in parameters)]

    if len(own) != len(plain) or not all(isinstance(output, Value) for output in own):
        return False
    return all(
        np.allclose(behaviour(a), behaviour(b), rtol=1e-9, atol=0) for a, b in zip(own, plain)
    )
