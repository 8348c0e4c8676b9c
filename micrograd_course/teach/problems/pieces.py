"""An activation as a formula for each range of z, since its code may branch on z.

A graph records only the branch that ran. So the function is tried at several z, and wherever two
of them give different formulas, bisection finds the point at which one gives way to the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...engine import Value
from ...nn import Neuron
from ...text.equations import TYPED_DIGITS
from ...text.formulas import Formula, Name
from ...text.notation import number
from ..node_formulas import written_out

Z = Name("z")
MOST_OPERATIONS, MOST_PIECES = 12, 5  # in a definition that is still worth printing
TRIED_AT = (-1e6, -10.0, -3.0, -1.0, 0.0, 1.0, 3.0, 10.0, 1e6)
HALVINGS, DECIMALS = 60, 9  # so many halvings find an edge to more than so many decimals


@dataclass(frozen=True)
class Piece:
    formula: Formula
    condition: str  # such as "0 < z ≤ 6"; empty if the formula holds for every z


@dataclass(frozen=True)
class _Edge:
    """Where one piece ends and the next begins."""

    z: float
    is_in_lower_piece: bool


def pieces_of(neuron: Neuron, needed_at: Sequence[float]) -> tuple[Piece, ...]:
    """From the lowest z to the highest; no pieces if a few short formulas do not describe it.

    A narrow piece can lie unseen between two trials, so it is also tried at each z in `needed_at`.
    """
    in_domain = [z for z in TRIED_AT if _formula_at(neuron, z) is not None]
    low, *higher = sorted({*in_domain, *needed_at})
    formulas = [_formula_at(neuron, low)]
    edges: list[_Edge] = []
    for high in higher:
        while _formula_at(neuron, high) != formulas[-1]:
            if len(formulas) == MOST_PIECES:
                return ()
            low = _start_of_next_piece(neuron, low, high)
            edge = round(low, DECIMALS)
            edges.append(_Edge(edge, is_in_lower_piece=_formula_at(neuron, edge) == formulas[-1]))
            formulas.append(_formula_at(neuron, low))
        low = high
    pieces = []
    for formula, start, end in zip(formulas, [None, *edges], [*edges, None]):
        if formula is None:
            return ()
        pieces.append(Piece(formula, _condition(start, end)))
    return tuple(pieces)


def _formula_at(neuron: Neuron, z: float) -> Formula | None:
    """None if it is too long to write, or if the function refuses this z."""
    leaf = Value(z)
    try:
        with np.errstate(all="ignore"):
            h = neuron.activate(leaf)
    except Exception:  # the user's code may refuse a number in any way
        return None
    return written_out(h, {leaf: Z}, MOST_OPERATIONS)


def _start_of_next_piece(neuron: Neuron, low: float, high: float) -> float:
    """A z just past the end of the piece that holds `low`. It does not hold `high`."""
    formula = _formula_at(neuron, low)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        if _formula_at(neuron, middle) == formula:
            low = middle
        else:
            high = middle
    return high


def _condition(start: _Edge | None, end: _Edge | None) -> str:
    if end is None:
        if start is None:
            return ""
        return f"z {'>' if start.is_in_lower_piece else '≥'} {number(start.z, TYPED_DIGITS)}"
    up_to_end = f"z {'≤' if end.is_in_lower_piece else '<'} {number(end.z, TYPED_DIGITS)}"
    if start is None:
        return up_to_end
    return f"{number(start.z, TYPED_DIGITS)} {'<' if start.is_in_lower_piece else '≤'} {up_to_end}"
