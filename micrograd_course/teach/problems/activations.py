"""The two lines that go through a layer's activation, and their slips."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...engine import Value
from ...nested import Array, values
from ...nn import Layer
from ...record import Record
from ...text.evaluation import sigmoid
from ...text.formulas import Formula, call, entrywise, is_positive
from ..rounding import Numbers, Rule, rounded
from .convention import Convention
from .definitions import activation_of, function_name
from .line import HAND_DIGITS, Line, Slip

SLOPE_FROM_OUTPUT: dict[str | None, Callable[[Array], Array]] = {
    "relu": lambda h: np.where(h > 0, 1.0, 0.0),
    "sigmoid": lambda h: h * (1 - h),
    "tanh": lambda h: 1 - h * h,
}


class Activation:
    """The activation of layer i. In `forward` and `backward`, z and h are names of lines."""

    def __init__(self, layer: Layer, i: int, convention: Convention) -> None:
        self.layer, self.convention = layer, convention
        self.name, self.written = activation_of(layer), function_name(layer, i)

    def of(self, z: Array) -> Array:
        """a(z), from the layer's own neurons."""
        return values([neuron.activate(Value(x)) for neuron, x in zip(self.layer.neurons, z)])

    def slope_at(self, z: Array) -> Array:
        """a′(z)."""
        slopes = []
        for neuron, x in zip(self.layer.neurons, map(Value, z)):
            slopes.append(Record(neuron.activate(x), "check").gradient.get(x, 0.0))
        return np.array(slopes)

    def forward(self, z: str, h: str) -> Line:
        symbol = self.convention.symbol
        slips: list[Slip] = [("z used for h", lambda n: n[z])]
        if self.name == "sigmoid":
            slips.append(("the minus in σ's exponent lost", lambda n: self.of(-n[z])))
            slips.append(("tanh used for σ", lambda n: np.tanh(n[z])))
        if self.name == "tanh":
            slips.append(("σ used for tanh", lambda n: sigmoid(n[z])))
            slips.append(("tan used for tanh", lambda n: np.tan(n[z])))
        formula = symbol(z) if self.name == "none" else call(self.written, symbol(z))
        return Line(h, symbol(h), formula, lambda n: self.of(n[z]), slips=slips)

    def backward(self, z: str, h: str) -> Line:
        c, dh = self.convention, f"d{h}"
        return Line(
            f"d{z}",
            c.symbol(f"d{z}"),
            self._chain_rule(c.symbol(dh), c.symbol(z)),
            rule=lambda n: n[dh] * self.slope_at(n[z]),
            put_in=lambda n: entrywise(c.shown(n[dh]), c.shown(self.slope_at(n[z]))),
            slips=self._backward_slips(z, h),
            other_ways=self._ways_from_the_output(h),
        )

    def _chain_rule(self, dh: Formula, z: Formula) -> Formula:
        if self.name == "none":
            return dh
        slope = is_positive(z) if self.name == "relu" else call(f"{self.written}′", z)
        return entrywise(dh, slope)

    def _ways_from_the_output(self, h: str) -> list[Rule]:
        """A student may find the slope from h, and may round it before multiplying."""
        if self.name not in SLOPE_FROM_OUTPUT:
            return []
        slope, dh = SLOPE_FROM_OUTPUT[self.name], f"d{h}"

        def with_slope_rounded(digits: int, n: Numbers) -> Array:
            return n[dh] * rounded(slope(n[h]), digits)

        ways: list[Rule] = [lambda n: n[dh] * slope(n[h])]
        if self.name != "relu":  # whose slopes are 0 and 1
            ways += [partial(with_slope_rounded, digits) for digits in HAND_DIGITS]
        return ways

    def _backward_slips(self, z: str, h: str) -> list[Slip]:
        dh = f"d{h}"
        if self.name == "relu":
            return [
                ("ReLU mask forgotten", lambda n: n[dh]),
                ("ReLU applied to the gradient", lambda n: np.maximum(n[dh], 0)),
            ]
        slips: list[Slip] = [
            ("the activation's slope forgotten", lambda n: n[dh]),
            ("the upstream gradient forgotten", lambda n: self.slope_at(n[z])),
            ("h used for z in the slope", lambda n: n[dh] * self.slope_at(n[h])),
            ("h used for the slope", lambda n: n[dh] * n[h]),
        ]
        if self.name in ("sigmoid", "tanh"):
            other = "tanh" if self.name == "sigmoid" else "sigmoid"
            own_slope, other_slope = SLOPE_FROM_OUTPUT[self.name], SLOPE_FROM_OUTPUT[other]
            slips += [
                ("z used for h in the slope", lambda n: n[dh] * own_slope(n[z])),
                (f"{other}'s slope used", lambda n: n[dh] * other_slope(n[h])),
                ("1 - h used for the slope", lambda n: n[dh] * (1 - n[h])),
            ]
        return slips
