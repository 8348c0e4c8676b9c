"""The lines from ŷ to the loss, and back to ŷ, for each loss that a Worksheet knows."""

from dataclasses import dataclass

import numpy as np

from ...nested import Array
from ...text.evaluation import sigmoid, softmax
from ...text.formulas import (
    ONE,
    TWO,
    Formula,
    Number,
    Operator,
    beside,
    call,
    divided,
    minus,
    negated,
    power,
    some_of,
    sum_of,
    times,
    transposed,
)
from ..rounding import Numbers, Rule
from .convention import Convention
from .line import Line, Slip, Working

HALF = divided(ONE, TWO)


@dataclass(frozen=True)
class LossLines:
    """A subclass for each loss. With a suffix, the forward lines are those after the update."""

    convention: Convention
    suffix: str = ""

    def forward(self) -> list[Line]:
        raise NotImplementedError

    def backward(self) -> Line:
        raise NotImplementedError

    @property
    def y_hat(self) -> str:
        return f"y_hat{self.suffix}"

    @property
    def p(self) -> str:
        return f"p{self.suffix}"

    def _probabilities(self, function: str, rule: Rule, *slips: Slip) -> Line:
        symbol = self.convention.symbol
        formula = call(function, symbol(self.y_hat))
        return Line(self.p, symbol(self.p), formula, rule, slips=slips, states_the_problem=True)

    def _loss(self, formula: Formula, rule: Rule, put_in: Working | None, *slips: Slip) -> Line:
        name = f"L{self.suffix}"
        symbol = self.convention.symbol(name)
        return Line(name, symbol, formula, rule, put_in, slips, states_the_problem=not self.suffix)

    def _gradient(self, formula: Formula, rule: Rule, put_in: Working | None, *slips: Slip) -> Line:
        return Line("dy_hat", self.convention.symbol("dy_hat"), formula, rule, put_in, slips)

    def _minus_y(self, name: str) -> Formula:
        return minus(self.convention.symbol(name), self.convention.symbol("y"))


class SquaredError(LossLines):
    def error(self, n: Numbers) -> Array:
        return n[self.y_hat] - n["y"]

    def squares(self, n: Numbers) -> Array:
        return _total(self.error(n) ** 2)

    def formula(self) -> Formula:
        return power(Operator.LENGTH.of(self._minus_y(self.y_hat)), TWO)

    def put_in(self, n: Numbers) -> Formula:
        c = self.convention
        if n["y"].size == 1:
            return power(minus(c.shown(n[self.y_hat]), c.shown(n["y"])), TWO)
        return c.product(c.shown_transposed(self.error(n)), c.shown(self.error(n)))

    def forward(self) -> list[Line]:
        halved: Slip = ("a factor ½ put in", lambda n: self.squares(n) / 2)
        unsquared: Slip = ("square forgotten", lambda n: _total(self.error(n)))
        return [self._loss(self.formula(), self.squares, self.put_in, halved, unsquared)]

    def backward(self) -> Line:
        return self._gradient(
            beside(TWO, self._minus_y("y_hat")),
            lambda n: 2 * self.error(n),
            lambda n: times(TWO, self.convention.shown(self.error(n))),
            ("factor 2 lost", self.error),
        )


class HalfSquaredError(SquaredError):
    def forward(self) -> list[Line]:
        loss = self._loss(
            times(HALF, self.formula()),
            lambda n: self.squares(n) / 2,
            lambda n: times(Number(0.5), self.put_in(n)),
            ("factor ½ lost", self.squares),
            ("square forgotten", lambda n: _total(self.error(n)) / 2),
        )
        return [loss]

    def backward(self) -> Line:
        shown = self.convention.shown
        return self._gradient(
            self._minus_y("y_hat"),
            self.error,
            lambda n: minus(shown(n["y_hat"]), shown(n["y"])),
            ("a factor 2 put in", lambda n: 2 * self.error(n)),
            ("the factor ½ kept", lambda n: self.error(n) / 2),
        )


class CrossEntropy(LossLines):
    def log_p(self, n: Numbers) -> Array:
        """From the logits where p has underflowed to 0."""
        if (n[self.p] != 0).all():
            return np.log(n[self.p])
        return np.asarray(n[self.y_hat] - np.logaddexp.reduce(n[self.y_hat]))

    def forward(self) -> list[Line]:
        c, z = self.convention, self.y_hat

        def rule(n: Numbers) -> Array:
            return -_total(n["y"] * self.log_p(n))

        slips: list[Slip] = [
            ("exp forgotten", lambda n: n[z] / n[z].sum()),
            ("not divided by the sum", lambda n: np.exp(n[z])),
            ("σ used for softmax", lambda n: sigmoid(n[z])),
        ]
        log_p = call("log", c.symbol(self.p))
        return [
            self._probabilities("softmax", lambda n: softmax(n[z]), *slips),
            self._loss(
                negated(beside(*c.ordered(transposed(c.symbol("y")), log_p))),
                rule,
                lambda n: negated(c.product(c.shown_transposed(n["y"]), c.shown(self.log_p(n)))),
                ("summed over all classes", lambda n: -_total(self.log_p(n))),
                *_in_other_bases(rule),
            ),
        ]

    def backward(self) -> Line:
        shown = self.convention.shown
        return self._gradient(
            self._minus_y("p"),
            lambda n: n["y"].sum() * n["p"] - n["y"],
            lambda n: minus(shown(n["p"]), shown(n["y"])),
            ("target not subtracted", lambda n: n["p"]),
            ("1 subtracted from every class", lambda n: n["p"] - 1),
            ("logits used for p", lambda n: n["y_hat"] - n["y"]),
        )


class BinaryOfProbabilities(LossLines):
    """Binary cross-entropy, where the network ends in a sigmoid and so ŷ is p."""

    def forward(self) -> list[Line]:
        return [self._binary_loss(self.y_hat)]

    def backward(self) -> Line:
        y_hat, y = map(self.convention.symbol, ("y_hat", "y"))
        return self._gradient(
            minus(divided(minus(ONE, y), minus(ONE, y_hat)), divided(y, y_hat)),
            lambda n: binary_slope(n["y_hat"], 1 - n["y_hat"], n["y"]),
            None,  # no working to show
            ("the gradient to z given", lambda n: n["y_hat"] - n["y"]),
        )

    def _binary_loss(self, p: str) -> Line:
        def formula(p: Formula, y: Formula) -> Formula:
            for_class_1 = times(y, call("log", p))
            for_class_0 = times(minus(ONE, y), call("log", minus(ONE, p)))
            return minus(negated(for_class_1), for_class_0)

        def rule(n: Numbers) -> Array:
            return _surprise(n[p], n["y"]) + _surprise(1 - n[p], 1 - n["y"])

        def put_in(n: Numbers) -> Formula:
            def term(i: int) -> Formula:
                return formula(Number(n[p].item(i)), Number(n["y"].item(i)))

            return sum_of(some_of(range(n[p].size), term))

        symbol = self.convention.symbol
        return self._loss(
            formula(symbol(p), symbol("y")),
            rule,
            put_in,
            ("the classes swapped", lambda n: rule({p: n[p], "y": 1 - n["y"]})),
            *_in_other_bases(rule),
        )


class BinaryOfLogits(BinaryOfProbabilities):
    """Binary cross-entropy, where ŷ is the logit and so p = σ(ŷ) is a line of its own."""

    def forward(self) -> list[Line]:
        p = self._probabilities("σ", lambda n: sigmoid(n[self.y_hat]))
        return [p, self._binary_loss(self.p)]

    def backward(self) -> Line:
        return self._gradient(self._minus_y("p"), lambda n: n["p"] - n["y"], None)


def binary_slope(p: Array, one_minus_p: Array, y: Array) -> Array:
    """(1 - y)/(1 - p) - y/p, where a class that has no share adds nothing."""
    return (1 - y) / np.where(y == 1, 1.0, one_minus_p) - y / np.where(y == 0, 1.0, p)


def _surprise(p: Array, y: Array) -> Array:
    """-Σ y log p, where 0 · log 0 is 0."""
    return -_total(y * np.log(np.where(y == 0, 1.0, p)))


def _total(terms: Array) -> Array:
    """Their sum, as an array of one entry: a rule always gives an array."""
    return np.array([terms.sum()])


def _in_other_bases(rule: Rule) -> list[Slip]:
    return [
        ("log to base 10", lambda n: rule(n) / np.log(10)),
        ("log to base 2", lambda n: rule(n) / np.log(2)),
    ]
