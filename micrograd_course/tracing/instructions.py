"""Instructions: a pass as a flat list of plain data, which any runner can carry out.

Numbers lie in buffers, a line for each node. A line of a per-row buffer has a number for each row
of the batch; a line of a shared buffer has one number, which all rows use.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Buffer(NamedTuple):
    lines: int
    per_row: bool


class Span(NamedTuple):
    """Neighbouring lines of one buffer."""

    buffer: int
    start: int
    lines: int


class Instruction(NamedTuple):
    name: str  # from NAMES
    inputs: tuple[Span | float, ...]
    output: Span
    detail: Any = None


# Entry by entry, with NumPy's names. An input with fewer lines than the output is repeated, and a
# condition is 1.0 or 0.0.
ENTRYWISE = (
    *("add", "subtract", "multiply", "divide", "negative", "power"),
    *("exp", "log", "log1p", "sqrt", "sin", "cos", "tanh"),
    *("absolute", "sign", "floor", "maximum", "minimum"),
    *("less", "less_equal", "equal", "where"),
    "positive",  # a copy
    "pass_back",  # upstream × slope, but 0 where the slope is 0, even if upstream is infinite
    "require",  # a copy of a condition. Where that is 0, the pass has left an operation's domain
)
OTHERS = (
    "total",  # of an input that holds several terms for each line of the output, term by term
    "largest",  # likewise
    "gather",  # detail: for each line of the output, which line of the input it is
    "scatter",  # detail: which line of the output each input line is added to; and which to clear
    # detail: (width, offsets). Line j picks the table's line offsets[j] + width × its index.
    "pick",  # inputs: the table, and the indices
    "pick_back",  # inputs: the picks' gradients, and the indices. The output is the table's
    "sum_rows",  # of each line, into a shared one
    # detail: (m, k, p). W is m rows of k weights, shared; x has k × p lines, and z has m × p.
    "product",  # z = W x
    "product_back",  # x = Wᵀ z, for as many of x's lines as the output has
    "outer",  # W = z xᵀ, summed over the rows
)
PYTHON_ONLY = (  # for rules of the user's own that the others cannot express
    "ufunc",  # detail: the NumPy function
    "scalar_rule",  # detail: the Op. The output holds its results, and then each input's slopes
)
NAMES = (*ENTRYWISE, *OTHERS, *PYTHON_ONLY)


@dataclass(frozen=True)
class Listing:
    """The first `named` buffers are the caller's. Each later one holds one instruction's result."""

    buffers: list[Buffer]
    named: int
    on_new_data: list[Instruction]  # these read nothing that changes between steps
    each_step: list[Instruction]

    @property
    def instructions(self) -> list[Instruction]:
        return self.on_new_data + self.each_step
