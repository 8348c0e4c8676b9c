"""Convention: how one course writes a network's vectors, their products and their gradients."""

import re
from dataclasses import dataclass

from ...nested import Array
from ...text.formulas import Formula, Gradient, Name, matrix_times
from ...text.notation import indexed
from ..arrays import shown

NOTATIONS = ("lecture", "delta", "rows")
NEW = "_new"  # ends the name of each line that comes after the update


@dataclass(frozen=True)
class Convention:
    notation: str
    depth: int  # the number of layers

    @property
    def in_rows(self) -> bool:
        """z = xW + b, as against z = Wx + b. Every product is then the mirror image."""
        return self.notation == "rows"

    def matrix(self, W: Array) -> Array:
        """From outputs × inputs to the way that the sheet has it, or back."""
        return W.T if self.in_rows else W

    def ordered(self, left: Formula, right: Formula) -> tuple[Formula, Formula]:
        """Two factors, given in the order for column vectors."""
        return (right, left) if self.in_rows else (left, right)

    def product(self, left: Formula, right: Formula) -> Formula:
        return matrix_times(*self.ordered(left, right))

    def laid_out(self, array: Array) -> Array:
        """A vector is shown as a column, unless it is made a matrix of one row."""
        return array[None, :] if self.in_rows and array.ndim == 1 else array

    def shown(self, array: Array) -> Formula:
        return shown(self.laid_out(array))

    def shown_transposed(self, array: Array) -> Formula:
        if array.ndim == 1 and not self.in_rows:
            return shown(array[None, :])
        return shown(array.T)

    def symbol(self, name: str) -> Formula:
        """How the given or line of this name is written."""
        if self.notation == "delta" and (z := re.fullmatch(r"dz(\d+)", name)):
            return Name(indexed("δ", layer=int(z[1])))
        if name.startswith("d"):
            return Gradient("L", self.label(name[1:]))
        return Name(self.label(name))

    def label(self, name: str) -> str:
        """W1 is written W⁽¹⁾, and b2_new is b_{new}⁽²⁾."""
        before_update = name.removesuffix(NEW)
        letter = before_update.rstrip("0123456789")
        digits = before_update.removeprefix(letter)
        is_only_hidden_layer = letter == "h" and self.depth <= 2
        layer = int(digits) if digits and not is_only_hidden_layer else None
        letter = {"y_hat": "ŷ", "lr": "η"}.get(letter, letter)
        if name.endswith(NEW):
            letter += "_{new}"
        return indexed(letter, layer=layer)
