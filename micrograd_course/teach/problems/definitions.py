"""What a Worksheet calls a layer's activation, and how it defines one that the lecture does not."""

from collections.abc import Iterator

from ...engine import Value
from ...nested import Array
from ...nn import Layer
from ...text.document import Block
from ...text.equations import Equation, as_typed
from ...text.formulas import ZERO, Formula, Leaf, Name, Number, Operator, call, with_leaves_changed
from ...text.notation import abridged, indexed
from ..node_formulas import written_out

MOST_OPERATIONS = 12  # in a definition
_NAMES = {"relu": "ReLU", "sigmoid": "σ", "tanh": "tanh", "step": "step"}
_Z = Name("z")


def activation_of(layer: Layer) -> str | None:
    """The name that all its neurons were given. A function's own name proves nothing."""
    first, *others = [n.activation if n.nonlin and n.activation else "none" for n in layer.neurons]
    if isinstance(first, str) and all(other == first for other in others):
        return first
    return None


def function_name(layer: Layer, i: int) -> str:
    """What the sheet calls the activation of layer i."""
    return _NAMES.get(activation_of(layer) or "", indexed("a", [i]))


def definitions(layer: Layer, i: int, z: Array) -> Iterator[Block]:
    """A function may branch on z, so each unit's formula is the one that it used for this z."""
    activation, applied = activation_of(layer), call(function_name(layer, i), _Z)
    if activation == "step":
        yield Equation([applied, Operator.IS_AT_LEAST.of(_Z, ZERO)], "its slope is taken as 0")
    if activation is not None:
        return
    units: dict[Formula | None, list[int]] = {}
    for j, (neuron, number) in enumerate(zip(layer.neurons, z), 1):
        leaf = Value(number)
        formula = written_out(neuron.activate(leaf), {leaf: _Z}, MOST_OPERATIONS)
        units.setdefault(formula, []).append(j)
    for formula, numbers in units.items():
        where = f"in layer {i}"
        if len(units) > 1:
            noun = "unit" if len(numbers) == 1 else "units"
            where += f", for {noun} {', '.join(abridged(numbers))}"
        if formula is None:
            yield Equation([applied], f"is the model's own activation {where}: too long to write")
        else:
            yield Equation([applied, with_leaves_changed(formula, _in_full)], where)


def _in_full(leaf: Leaf) -> Leaf:
    return as_typed(leaf.value) if isinstance(leaf, Number) else leaf
