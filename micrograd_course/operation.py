"""Op: one entry in the table of operations, and what happens at the edge of its domain."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .elementary import Number, Vector
from .infinite import listed, with_origin

TABLE: dict[tuple[str, bool], Op] = {}  # by (name, built_in); pickles hold these keys


@dataclass(frozen=True, slots=True)
class Domain:
    """The inputs for which an operation has a real value."""

    needs: str  # in words, for the error message
    holds: Callable[..., Number] | None = None  # as a rule; None if the formula fails by itself
    written: str = ""  # how the message shows the inputs, if not as name(a, b)
    error: type[Exception] = ValueError


@dataclass(frozen=True, slots=True)
class VectorRules:
    """An operation's rules as they were written, on whole vectors."""

    split: Callable[[Vector], Sequence[Vector]]  # the inputs -> the vectors
    forward: Callable[..., Number]
    slopes: Callable[..., Sequence[Vector]]
    holds: Callable[..., Number] | None


@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class Op:
    """One operation. Making it enters it in the table."""

    name: str
    forward: Callable[..., Number]  # inputs -> y
    slopes: Callable[..., Sequence[Number]]  # inputs, y -> the local derivative to each input
    domain: Domain | None = None
    vector_rules: VectorRules | None = None
    built_in: bool = True  # as against made by define_op

    def __post_init__(self) -> None:
        TABLE[self.name, self.built_in] = self

    def __deepcopy__(self, memo: object) -> Op:
        return self

    def evaluate(self, numbers: Sequence[float]) -> tuple[float, Sequence[float]]:
        """The result and the local derivatives, or an error that names the numbers.

        Python raises where IEEE arithmetic gives inf or NaN, so a rule that raises gets a second
        try in IEEE: an infinite slope, or an overflow on the way to a finite result, is no error.
        """
        if math.isnan(sum(numbers)) and self.built_in and any(map(math.isnan, numbers)):
            y = math.nan  # which a rule with a condition in it would lose
        elif self.domain and self.domain.holds and not self.domain.holds(*numbers):
            raise self._undefined(numbers)
        else:
            try:
                y = self.forward(*numbers)
            except (ArithmeticError, ValueError) as error:
                (y,) = _in_ieee(lambda *inputs: [self.forward(*inputs)], numbers) or [math.nan]
                if not math.isfinite(y):
                    raise self._undefined(numbers, isinstance(error, OverflowError)) from None
        try:
            return y, self.slopes(*numbers, y)
        except (ArithmeticError, ValueError):
            slopes = _in_ieee(self.slopes, [*numbers, y]) or [math.nan] * len(numbers)
            return y, with_origin(slopes, self.name, numbers)

    def _undefined(self, numbers: Sequence[float], overflows: bool = False) -> Exception:
        call = f"{self.name}({listed(numbers, 15)})"
        if self.domain and self.domain.written:
            call = self.domain.written.format(*map(self._operand, numbers))
        error: Exception
        if overflows:
            error = OverflowError(f"{call} is too large for a float: {self.name} overflows.")
        elif self.domain:
            error = self.domain.error(
                f"{call} has no real value: {self.name} needs {self.domain.needs}."
            )
        else:
            error = ValueError(f"{call} has no finite real value.")
        vars(error)["outside_domain"] = True  # as against a mistake in the program
        return error

    def _operand(self, x: float) -> str:
        is_beside_a_sign = self.domain and self.domain.written.startswith("{")
        return f"({listed([x], 15)})" if x < 0 and is_beside_a_sign else listed([x], 15)


def on_vectors(
    name: str,
    split: Callable[[Vector], Sequence[Vector]],
    forward: Callable[..., Number],
    slopes: Callable[..., Sequence[Vector]],
    domain: Domain | None = None,
) -> Op:
    """An operation on any number of inputs, which `split` divides into the rules' vectors."""

    def on_inputs(rule: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *inputs: rule(*split(inputs))

    def flat_slopes(*inputs_and_y: Number) -> Vector:
        return tuple(chain(*slopes(*split(inputs_and_y[:-1]), inputs_and_y[-1])))

    holds = domain.holds if domain else None
    if domain and holds:
        domain = Domain(domain.needs, on_inputs(holds))
    return Op(
        name, on_inputs(forward), flat_slopes, domain, VectorRules(split, forward, slopes, holds)
    )


def checked_index(name: str, count: str, written: str) -> Op:
    """i itself, once it is known to be one of n places. `count` says in words what n is."""
    needs = f"a whole number from 0 to one less than {count}"
    domain = Domain(needs, lambda i, n: (i >= 0.0) & (i < n) & (i % 1.0 == 0.0), written)
    return Op(name, lambda i, n: i, lambda i, n, y: (0.0, 0.0), domain)


def _in_ieee(rule: Callable[..., Sequence[Number]], numbers: Sequence[float]) -> list[float]:
    try:
        with np.errstate(all="ignore"):
            return [float(result) for result in rule(*map(np.float64, numbers))]
    except (ArithmeticError, ValueError):
        return []
