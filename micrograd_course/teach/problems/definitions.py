"""What a Worksheet calls a layer's activation, and how it defines one that the lecture does not."""

from collections.abc import Iterator

from ...nested import Array
from ...nn import Layer
from ...text.document import Block
from ...text.equations import Equation
from ...text.formulas import ZERO, Operator, call
from ...text.notation import abridged, indexed
from .line import with_long_numbers
from .pieces import Piece, Z, pieces_of

_NAMES = {"relu": "ReLU", "sigmoid": "σ", "tanh": "tanh", "step": "step"}


def activation_of(layer: Layer) -> str | None:
    """The name that all its neurons were given, such as "relu" or "none".

    None if they differ or were given a function, whose own name proves nothing.
    """
    first, *others = [n.activation if n.nonlin and n.activation else "none" for n in layer.neurons]
    if isinstance(first, str) and all(other == first for other in others):
        return first
    return None


def function_name(layer: Layer, i: int) -> str:
    """What the sheet calls the activation of layer i."""
    return _NAMES.get(activation_of(layer) or "", indexed("a", [i]))


def definitions(layer: Layer, i: int, z: Array) -> Iterator[Block]:
    """Each branch comes with its range of z. To say which units took it would give answers away."""
    activation, applied = activation_of(layer), call(function_name(layer, i), Z)
    if activation == "step":
        yield Equation([applied, Operator.IS_AT_LEAST.of(Z, ZERO)], "its slope is taken as 0")
    if activation is not None:
        return
    units_with: dict[tuple[Piece, ...], list[int]] = {}  # a layer's neurons need not be alike
    for unit, neuron in enumerate(layer.neurons, 1):
        units_with.setdefault(pieces_of(neuron, z.tolist()), []).append(unit)
    for pieces, units in units_with.items():
        place = f"in layer {i}"
        if len(units_with) > 1:
            noun = "unit" if len(units) == 1 else "units"
            place += f", for {noun} {', '.join(abridged(units))}"
        if not pieces:
            remark = f"is the model's own activation {place}: it has no short formula"
            yield Equation([applied], remark)
        for piece in pieces:
            remark = f"{place}, where {piece.condition}" if piece.condition else place
            yield Equation([applied, with_long_numbers(piece.formula)], remark)
