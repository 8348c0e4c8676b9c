"""How tightly each part of a formula holds together, and so where it needs brackets."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from .formulas import Operator
from .notation import label_parts


class Binding(IntEnum):
    """From the loosest to the tightest."""

    LOOSE = auto()  # −3, or a label such as a*b + c: in brackets beside any operator
    SUM = auto()
    QUOTIENT = auto()
    PRODUCT = auto()
    DERIVATIVE = auto()
    RAISED = auto()  # x², h⁽²⁾ or 1e-5: in brackets only under another exponent
    ATOM = auto()


class Syntax(NamedTuple):
    """An operator's own binding, and the least that its parts need to go without brackets."""

    binding: Binding
    first: Binding = Binding.LOOSE
    others: Binding = Binding.LOOSE


SYNTAX = {
    Operator.PLUS: Syntax(Binding.SUM, Binding.SUM, Binding.QUOTIENT),
    Operator.MINUS: Syntax(Binding.SUM, Binding.SUM, Binding.QUOTIENT),
    Operator.NEGATE: Syntax(Binding.LOOSE, Binding.QUOTIENT),
    Operator.TIMES: Syntax(Binding.PRODUCT, Binding.PRODUCT, Binding.PRODUCT),
    Operator.DIVIDE: Syntax(Binding.QUOTIENT, Binding.PRODUCT, Binding.RAISED),
    Operator.POWER: Syntax(Binding.RAISED, Binding.ATOM, Binding.ATOM),
    Operator.MATRIX_TIMES: Syntax(Binding.PRODUCT, Binding.PRODUCT, Binding.PRODUCT),
    Operator.BESIDE: Syntax(Binding.PRODUCT, Binding.RAISED, Binding.RAISED),
    Operator.ENTRYWISE: Syntax(Binding.QUOTIENT, Binding.DERIVATIVE, Binding.DERIVATIVE),
    Operator.TRANSPOSE: Syntax(Binding.RAISED, Binding.ATOM),
    Operator.LENGTH: Syntax(Binding.ATOM),
    Operator.IS_ABOVE: Syntax(Binding.ATOM),
    Operator.IS_AT_LEAST: Syntax(Binding.ATOM),
    Operator.IS_EQUAL: Syntax(Binding.ATOM),
    Operator.LIST: Syntax(Binding.ATOM),
}


@lru_cache(4096)
def label_binding(label: str) -> Binding:
    """A label may be a formula itself, as x1*w1 + x2*w2 is in micrograd's lecture."""
    parts = label_parts(label)
    ordinary = "".join([text for position, text in parts if not position])
    has_a_sign_or_space = re.search(r"[^\w\u0300-\u036f#'′…]", ordinary)  # the range is accents
    starts_with_a_digit = re.match(r"\d", ordinary)
    if has_a_sign_or_space or starts_with_a_digit:
        return Binding.LOOSE
    if "#" in ordinary or any(position == "^" for position, _ in parts):
        return Binding.RAISED
    return Binding.ATOM
