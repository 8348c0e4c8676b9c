"""Rewrites: cheaper ways to the same numbers, so that rules stay as a lecturer writes them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .tape import Tape


def _log_add_exp(a: Any, b: Any) -> Any:
    return np.maximum(a, b) + np.log1p(np.exp(-abs(a - b)))


def _remainder(a: Any, b: Any) -> Any:
    if isinstance(b, float) and b == 1.0:
        return a - np.floor(a)
    tape = (b if isinstance(a, float) else a).tape
    return tape.apply("ufunc", a, b, detail=np.remainder)


def _sigmoid(x: Any) -> Any:
    tape = x.tape
    if not tape.careful and (inputs := tape.origin(x, "negative")):
        (opposite,) = inputs
        if tape.knows("exp", x):  # σ(-u) = σ(u) · exp(-u), and that exp is inside σ(u) already
            return _sigmoid(opposite) * np.exp(x)
    return 1.0 / (1.0 + np.exp(-x))


# Functions that are no instruction, in terms of those that are.
COMPOUND: dict[str, Callable[..., Any]] = {
    "sigmoid": _sigmoid,
    "logaddexp": _log_add_exp,
    "remainder": _remainder,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1.0 / x,
    "fabs": abs,
    "greater": lambda a, b: np.less(b, a),
    "greater_equal": lambda a, b: np.less_equal(b, a),
    "not_equal": lambda a, b: 1.0 - np.equal(a, b),
    "bitwise_and": lambda a, b: a * b,
    "bitwise_or": np.maximum,
    "invert": lambda x: 1.0 - x,
}


def rewritten(tape: Tape, name: str, inputs: tuple[Any, ...]) -> Any:
    """A stand-in or a number to use in place of this instruction's result, or None."""
    if name in COMPOUND:
        return COMPOUND[name](*inputs)
    instruction: tuple[Any, ...] = (name, *inputs)
    match instruction:
        case ("add", float(0.0), x) | ("add" | "subtract", x, float(0.0)):
            return x
        case ("multiply", float(1.0), x) | ("multiply" | "divide" | "power", x, float(1.0)):
            return x
        case "power", x, float(2.0):
            return x * x
        case "power", x, float(3.0) if not tape.careful:
            return x * x * x
        case "power", x, float(-1.0):
            return 1.0 / x
        case "power", x, float(0.5) if not tape.careful:
            return np.sqrt(x)
        case "power", x, float(-0.5) if not tape.careful:
            return 1.0 / np.sqrt(x)
        case "power", x, float(-1.5 | -2.0) as p if not tape.careful:  # the slopes of those
            return x ** (p + 1.0) / x
        case "divide", x, y if _is_one_for_many(y, x) and not (tape.careful or tape.per_row(x)):
            return x * (1.0 / y)  # a division takes as long as several multiplications
        case "negative", x if twice := tape.origin(x, "negative"):
            return twice[0]
        case "sign", y if not tape.careful and (pair := tape.origin(y, "maximum")):
            is_relu = isinstance(pair[1], float) and pair[1] == 0.0
            return y > 0.0 if is_relu else None
    return None


def _is_one_for_many(one: Any, many: Any) -> bool:
    if isinstance(one, float) or isinstance(many, float):
        return False
    return bool(many.span.lines >= 8 * one.span.lines)
