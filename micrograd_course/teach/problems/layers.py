"""A layer's lines: how each follows from the last, and how it goes wrong.

A Worksheet's own numbers come from the engine. These rules carry a student's numbers forward.
"""

from collections.abc import Iterator

import numpy as np

from ...nested import Array
from ...nn import MLP
from ...text.formulas import Formula, beside, minus, plus, times, transposed
from ..rounding import Numbers
from .activations import Activation
from .convention import NEW, Convention
from .line import Line, Slip


class LayerLines:
    """The lines of layer i. With a suffix, the forward lines are those after the update.

    W, b, u, z and h are names on the sheet: u is the layer's input, z its pre-activation and h its
    output. A last layer with no activation has one line for both z and h.
    """

    def __init__(self, model: MLP, i: int, convention: Convention, suffix: str) -> None:
        layer, is_last = model.layers[i - 1], i == len(model.layers)
        self.is_first, self.convention = i == 1, convention
        self.activation = Activation(layer, i, convention)
        self.W = f"W{i}{suffix}"
        self.b = f"b{i}{suffix}" if layer.bias else None
        self.u = "x" if i == 1 else f"h{i - 1}{suffix}"
        self.u_before_activation = "x" if i == 1 else f"z{i - 1}{suffix}"
        self.h = f"y_hat{suffix}" if is_last else f"h{i}{suffix}"
        self.z = self.h if is_last and self.activation.name == "none" else f"z{i}{suffix}"

    def forward(self) -> Iterator[Line]:
        yield self._weighted_sum()
        if self.z != self.h:
            yield self.activation.forward(self.z, self.h)

    def backward(self) -> Iterator[Line]:
        symbol, dz = self.convention.symbol, f"d{self.z}"
        if self.z != self.h:
            yield self.activation.backward(self.z, self.h)
        yield self._to_the_weights()
        if self.b:
            yield Line(f"d{self.b}", symbol(f"d{self.b}"), symbol(dz), lambda n: n[dz])
        if not self.is_first:
            yield self._to_the_input()

    def update(self) -> Iterator[Line]:
        return (_descent(name, self.convention) for name in (self.W, self.b) if name)

    def _weighted_sum(self) -> Line:
        W, b, u, c = self.W, self.b, self.u, self.convention

        def bias(n: Numbers) -> Array | float:
            return n[b] if b else 0.0

        def rule(n: Numbers, inputs: str = u) -> Array:
            return c.matrix(n[W]) @ n[inputs] + bias(n)

        def put_in(n: Numbers) -> Formula:
            product = c.product(c.shown(n[W]), c.shown(n[u]))
            return plus(product, c.shown(n[b])) if b else product

        slips: list[Slip] = [
            ("bias dropped", lambda n: c.matrix(n[W]) @ n[u]),
            ("W transposed", lambda n: _turned(c.matrix(n[W])) @ n[u] + bias(n)),
            ("z used for h", lambda n: rule(n, self.u_before_activation)),
        ]
        product = beside(*c.ordered(c.symbol(W), c.symbol(u)))
        formula = plus(product, c.symbol(b)) if b else product
        return Line(self.z, c.symbol(self.z), formula, rule, put_in, slips)

    def _to_the_weights(self) -> Line:
        u, dz, c = self.u, f"d{self.z}", self.convention

        def rule(n: Numbers, inputs: str = u) -> Array:
            return c.matrix(np.outer(n[dz], n[inputs]))

        return Line(
            f"d{self.W}",
            c.symbol(f"d{self.W}"),
            c.product(c.symbol(dz), transposed(c.symbol(u))),
            rule,
            put_in=lambda n: c.product(c.shown(n[dz]), c.shown_transposed(n[u])),
            slips=[
                ("outer product transposed", lambda n: rule(n).T),
                ("z used for h", lambda n: rule(n, self.u_before_activation)),
            ],
        )

    def _to_the_input(self) -> Line:
        W, dz, c = self.W, f"d{self.z}", self.convention
        return Line(
            f"d{self.u}",
            c.symbol(f"d{self.u}"),
            c.product(transposed(c.symbol(W)), c.symbol(dz)),
            rule=lambda n: c.matrix(n[W]).T @ n[dz],
            put_in=lambda n: c.product(c.shown_transposed(n[W]), c.shown(n[dz])),
            slips=[("W transposed", lambda n: _turned(c.matrix(n[W])).T @ n[dz])],
        )


def _descent(name: str, c: Convention) -> Line:
    """The line that updates the weights or the biases of this name."""
    gradient = f"d{name}"
    return Line(
        name + NEW,
        c.symbol(name + NEW),
        minus(c.symbol(name), times(c.symbol("lr"), c.symbol(gradient))),
        rule=lambda n: n[name] - n["lr"] * n[gradient],
        put_in=lambda n: minus(c.shown(n[name]), times(c.shown(n["lr"]), c.shown(n[gradient]))),
        slips=[
            ("gradient added", lambda n: n[name] + n["lr"] * n[gradient]),
            ("learning rate forgotten", lambda n: n[name] - n[gradient]),
            ("old weight dropped", lambda n: -n["lr"] * n[gradient]),
            ("not updated", lambda n: n[name]),
        ],
    )


def _turned(W: Array) -> Array:
    """W transposed, where that slip could go unnoticed: in a square matrix."""
    return W.T if W.shape[0] == W.shape[1] else W
