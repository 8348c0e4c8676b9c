"""The lines of a hand calculation: how each follows from the last, and how it goes wrong.

A Worksheet's own numbers come from the engine. These rules carry a student's numbers forward.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ... import losses
from ...engine import Value
from ...nested import Array, values
from ...nn import MLP, Layer
from ...record import Record
from ...text.formulas import (
    TWO,
    Formula,
    Gradient,
    Name,
    Operator,
    beside,
    call,
    entrywise,
    is_positive,
    matrix_times,
    minus,
    negated,
    plus,
    power,
    times,
    transposed,
)
from ...text.notation import indexed
from ..arrays import shown
from .activations import activation_of, function_name

Numbers = Mapping[str, Array]  # the givens and the lines so far, by name
Rule = Callable[[Numbers], Array]
Working = Callable[[Numbers], Formula]  # a line's formula with the numbers put in

Y_HAT, Y, P, LOSS = Name("ŷ"), Name("y"), Name("p"), Name("L")


@dataclass(frozen=True)
class Line:
    name: str  # as in Worksheet.answers
    symbol: Formula  # as written
    formula: Formula
    rule: Rule
    put_in: Working | None = None
    slips: Mapping[str, Rule] = field(default_factory=dict)


def lines_of(model: MLP, softmax: bool) -> list[Line]:
    """All the lines, in the order in which the lecture writes them."""
    steps = [_Step(model, i) for i in range(1, len(model.layers) + 1)]
    forward = [line for step in steps for line in step.forward()]
    backward = [line for step in reversed(steps) for line in step.backward()]
    return [*forward, *(_cross_entropy() if softmax else _squared_error()), *backward]


class _Step:
    """One layer's lines: u is its input, z its weighted sum and h its output."""

    def __init__(self, model: MLP, i: int) -> None:
        depth = len(model.layers)
        self.i, self.layer = i, model.layers[i - 1]
        self.activation = activation_of(self.layer)
        self.a = function_name(self.layer, i)
        self.W, self.b, self.z, self.h = f"W{i}", f"b{i}", f"z{i}", f"h{i}"
        self.u = "x" if i == 1 else f"h{i - 1}"
        self.u_before_activation = "x" if i == 1 else f"z{i - 1}"  # for the slip "z used for h"
        label = {name: indexed(name[0], layer=i) for name in (self.W, self.b, self.z)}
        label |= {f"h{k}": indexed("h", layer=k if depth > 2 else None) for k in (i - 1, i)}
        label |= {"x": "x", "y_hat": "ŷ"}
        if i == depth:
            self.h = "y_hat"
            if self.activation == "none":
                self.z = "y_hat"
        self.symbol: dict[str, Formula] = {name: Name(text) for name, text in label.items()}
        self.symbol |= {f"d{name}": Gradient("L", text) for name, text in label.items()}

    def line(
        self,
        name: str,
        formula: Formula,
        rule: Rule,
        put_in: Working | None = None,
        slips: Mapping[str, Rule] | None = None,
    ) -> Line:
        return Line(name, self.symbol[name], formula, rule, put_in, slips or {})

    def forward(self) -> Iterator[Line]:
        W, b, u, z, earlier_z = self.W, self.b, self.u, self.z, self.u_before_activation
        s = self.symbol
        yield self.line(
            z,
            plus(beside(s[W], s[u]), s[b]),
            lambda n: n[W] @ n[u] + n[b],
            lambda n: plus(matrix_times(shown(n[W]), shown(n[u])), shown(n[b])),
            {
                "bias dropped": lambda n: n[W] @ n[u],
                "W transposed": lambda n: _turned(n[W]) @ n[u] + n[b],
                "z used for h": lambda n: n[W] @ n[earlier_z] + n[b],
            },
        )
        if z != self.h:
            yield self.line(
                self.h,
                s[z] if self.activation == "none" else call(self.a, s[z]),
                lambda n: _activate(self.layer, n[z])[0],
                slips={"z used for h": lambda n: n[z]},
            )

    def backward(self) -> Iterator[Line]:
        W, u, earlier_z, dz = self.W, self.u, self.u_before_activation, f"d{self.z}"
        s = self.symbol
        if self.z != self.h:
            yield self._through_activation()
        yield self.line(
            f"d{W}",
            matrix_times(s[dz], transposed(s[u])),
            lambda n: np.outer(n[dz], n[u]),
            lambda n: matrix_times(shown(n[dz]), shown(_row(n[u]))),
            {
                "outer product transposed": lambda n: np.outer(n[u], n[dz]),
                "z used for h": lambda n: np.outer(n[dz], n[earlier_z]),
            },
        )
        yield self.line(f"d{self.b}", s[dz], lambda n: n[dz])
        if self.i > 1:
            yield self.line(
                f"d{u}",
                matrix_times(transposed(s[W]), s[dz]),
                lambda n: n[W].T @ n[dz],
                lambda n: matrix_times(shown(n[W].T), shown(n[dz])),
                {"W transposed": lambda n: _turned(n[W]).T @ n[dz]},
            )

    def _through_activation(self) -> Line:
        z, dh, s = self.z, f"d{self.h}", self.symbol

        def slope(n: Numbers) -> Array:
            return _activate(self.layer, n[z])[1]

        formula: Formula = entrywise(s[dh], call(f"{self.a}′", s[z]))
        slips: dict[str, Rule] = {"the activation's slope forgotten": lambda n: n[dh]}
        if self.activation == "none":
            formula = s[dh]
        elif self.activation == "relu":
            formula = entrywise(s[dh], is_positive(s[z]))
            slips = {
                "ReLU mask forgotten": lambda n: n[dh],
                "ReLU applied to the gradient": lambda n: np.maximum(n[dh], 0),
            }
        return self.line(
            f"d{z}",
            formula,
            lambda n: n[dh] * slope(n),
            lambda n: entrywise(shown(n[dh]), shown(slope(n))),
            slips,
        )


def _row(vector: Array) -> Array:
    return vector[None, :]


def _turned(W: Array) -> Array:
    """W transposed, where that slip could go unnoticed: in a square matrix."""
    return W.T if W.shape[0] == W.shape[1] else W


def _activate(layer: Layer, z: Array) -> tuple[Array, Array]:
    """a(z) and a′(z), from the layer's own neurons."""
    inputs = [Value(number) for number in z]
    outputs = [neuron.activate(each) for neuron, each in zip(layer.neurons, inputs)]
    slopes = [Record(h, "check").gradient.get(each, 0.0) for h, each in zip(outputs, inputs)]
    return values(outputs), np.array(slopes)


def _squared_error() -> list[Line]:
    def error(n: Numbers) -> Array:
        return n["y_hat"] - n["y"]

    def squares(n: Numbers) -> Formula:
        if n["y"].size == 1:
            return power(minus(shown(n["y_hat"]), shown(n["y"])), TWO)
        return matrix_times(shown(_row(error(n))), shown(error(n)))

    length = Operator.LENGTH.of(minus(Y_HAT, Y))
    return [
        Line("L", LOSS, power(length, TWO), lambda n: _row(error(n)) @ error(n), squares),
        Line(
            "dy_hat",
            Gradient("L", "ŷ"),
            beside(TWO, minus(Y_HAT, Y)),
            lambda n: 2 * error(n),
            lambda n: times(TWO, shown(error(n))),
            {"factor 2 lost": error},
        ),
    ]


def _cross_entropy() -> list[Line]:
    def log_p(n: Numbers) -> Array:
        """From the logits where p has been rounded to 0, or has underflowed to it."""
        exact = n["y_hat"] - np.logaddexp.reduce(n["y_hat"])
        return np.asarray(np.log(n["p"], out=exact, where=n["p"] > 0))

    return [
        Line("p", P, call("softmax", Y_HAT), lambda n: values(losses.softmax(n["y_hat"]))),
        Line(
            "L",
            LOSS,
            negated(beside(transposed(Y), call("log", P))),
            lambda n: -_row(n["y"]) @ log_p(n),
            lambda n: negated(matrix_times(shown(_row(n["y"])), shown(log_p(n)))),
        ),
        Line(
            "dy_hat",
            Gradient("L", "ŷ"),
            minus(P, Y),
            lambda n: n["y"].sum() * n["p"] - n["y"],
            lambda n: minus(shown(n["p"]), shown(n["y"])),
        ),
    ]
