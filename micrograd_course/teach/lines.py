"""The lines of a hand calculation: how each follows from the last, and how it goes wrong.

A Worksheet's own numbers come from the engine. These rules carry a student's numbers forward.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from .. import losses
from ..engine import Value
from ..nested import Array, values
from ..nn import MLP, Layer
from ..record import Record
from ..text.notation import indexed

Numbers = Mapping[str, Array]  # the givens and the lines so far, by name
Rule = Callable[[Numbers], Array]


@dataclass(frozen=True)
class Line:
    name: str  # as in Worksheet.answers
    label: str  # as written; a leading ∂ means the loss's gradient with respect to the rest
    formula: str  # with a {field} for each term
    terms: dict[str, str]  # the name and the label of each thing in the formula
    rule: Rule
    put_in: Callable[[Numbers], list[Array | str]] = lambda n: []  # arrays, and signs between them
    slips: list[tuple[str, Rule]] = field(default_factory=list)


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
        names = {neuron.activation_name for neuron in self.layer.neurons}
        self.activation = names.pop() if len(names) == 1 else "mixed"
        self.W, self.b, self.z, self.u, self.h = f"W{i}", f"b{i}", f"z{i}", f"h{i - 1}", f"h{i}"
        self.u = "x" if i == 1 else self.u
        self.label = {name: indexed(name[0], layer=i) for name in (self.W, self.b, self.z)}
        self.label |= {f"h{k}": indexed("h", layer=k if depth > 2 else None) for k in (i - 1, i)}
        self.label |= {"x": "x", "y_hat": "ŷ"}
        if i == depth:
            self.h = "y_hat"
            self.z = "y_hat" if self.activation == "none" else self.z
        self.label |= {f"d{name}": f"∂{label}" for name, label in self.label.items()}
        self.u_before_activation = "x" if i == 1 else f"z{i - 1}"  # for the slip "z used for h"
        self.a = {"relu": "ReLU", "sigmoid": "σ", "tanh": "tanh"}.get(self.activation, "a")

    def line(
        self,
        name: str,
        formula: str,
        terms: list[str],
        rule: Rule,
        put_in: Callable[[Numbers], list[Array | str]] = lambda n: [],
        slips: Mapping[str, Rule] | None = None,
    ) -> Line:
        labels = {term: self.label[term] for term in terms}
        return Line(name, self.label[name], formula, labels, rule, put_in, [*(slips or {}).items()])

    def forward(self) -> Iterator[Line]:
        W, b, u, z, earlier_z = self.W, self.b, self.u, self.z, self.u_before_activation
        yield self.line(
            z,
            "{0} {1} + {2}",
            [W, u, b],
            lambda n: n[W] @ n[u] + n[b],
            lambda n: [n[W], " · ", n[u], " + ", n[b]],
            {
                "bias dropped": lambda n: n[W] @ n[u],
                "W transposed": lambda n: _turned(n[W]) @ n[u] + n[b],
                "z used for h": lambda n: n[W] @ n[earlier_z] + n[b],
            },
        )
        if z != self.h:
            yield self.line(
                self.h,
                "{0}" if self.activation == "none" else self.a + "({0})",
                [z],
                lambda n: _activate(self.layer, n[z])[0],
                slips={"z used for h": lambda n: n[z]},
            )

    def backward(self) -> Iterator[Line]:
        W, u, z, earlier_z = self.W, self.u, self.z, self.u_before_activation
        dh, dz = f"d{self.h}", f"d{self.z}"

        def slope(n: Numbers) -> Array:
            return _activate(self.layer, n[z])[1]

        if z != self.h:
            slips: dict[str, Rule] = {"the activation's slope forgotten": lambda n: n[dh]}
            formula = "{0}" if self.activation == "none" else "{0} ⊙ " + self.a + "′({1})"
            if self.activation == "relu":
                formula = "{0} ⊙ [{1} > 0]"
                slips = {
                    "ReLU mask forgotten": lambda n: n[dh],
                    "ReLU applied to the gradient": lambda n: np.maximum(n[dh], 0),
                }
            yield self.line(
                dz,
                formula,
                [dh, z],
                lambda n: n[dh] * slope(n),
                lambda n: [n[dh], " ⊙ ", slope(n)],
                slips,
            )
        yield self.line(
            f"d{W}",
            "{0} · {1}^T",
            [dz, u],
            lambda n: np.outer(n[dz], n[u]),
            lambda n: [n[dz], " · ", n[u][None, :]],
            {
                "outer product transposed": lambda n: np.outer(n[u], n[dz]),
                "z used for h": lambda n: np.outer(n[dz], n[earlier_z]),
            },
        )
        yield self.line(f"d{self.b}", "{0}", [dz], lambda n: n[dz])
        if self.i > 1:
            yield self.line(
                f"d{u}",
                "{0}^T · {1}",
                [W, dz],
                lambda n: n[W].T @ n[dz],
                lambda n: [n[W].T, " · ", n[dz]],
                {"W transposed": lambda n: _turned(n[W]).T @ n[dz]},
            )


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
    terms = {"y_hat": "ŷ", "y": "y"}

    def error(n: Numbers) -> Array:
        return n["y_hat"] - n["y"]

    def squares(n: Numbers) -> list[Array | str]:
        if n["y"].size == 1:
            return ["(", n["y_hat"], " − ", n["y"], ")^2"]
        return [error(n)[None, :], " · ", error(n)]

    return [
        Line("L", "L", "|{0} − {1}|^2", terms, lambda n: error(n)[None, :] @ error(n), squares),
        Line(
            "dy_hat",
            "∂ŷ",
            "2({0} − {1})",
            terms,
            lambda n: 2 * error(n),
            lambda n: ["2 · ", error(n)],
            [("factor 2 lost", error)],
        ),
    ]


def _cross_entropy() -> list[Line]:
    terms = {"p": "p", "y": "y"}

    def log_p(n: Numbers) -> Array:
        """From the logits where p has been rounded to 0, or has underflowed to it."""
        exact = n["y_hat"] - np.logaddexp.reduce(n["y_hat"])
        return np.asarray(np.log(n["p"], out=exact, where=n["p"] > 0))

    return [
        Line(
            "p", "p", "softmax({0})", {"y_hat": "ŷ"}, lambda n: values(losses.softmax(n["y_hat"]))
        ),
        Line(
            "L",
            "L",
            "−{1}^T log({0})",
            terms,
            lambda n: -n["y"][None, :] @ log_p(n),
            lambda n: ["−", n["y"][None, :], " · ", log_p(n)],
        ),
        Line(
            "dy_hat",
            "∂ŷ",
            "{0} − {1}",
            terms,
            lambda n: n["y"].sum() * n["p"] - n["y"],
            lambda n: [n["p"], " − ", n["y"]],
        ),
    ]
