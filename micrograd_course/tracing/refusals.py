"""TraceError, and its wording: the user's line, what it does, and the cure."""

import linecache
import traceback
from collections.abc import Iterable
from types import FrameType, FunctionType

from ..usercode import is_users
from ..watch import Use
from .reach import instructions_of


class TraceError(TypeError):
    """The function does something that one recorded row cannot stand for."""


_ONE_ROW = "The function is recorded for one row, so what it found would be frozen for all rows."
_PICK = "To look something up by number, write pick(table, x) in place of table[x]."

FOR_USE = {
    Use.LOOK: f"looks at a Value's number (by if, a comparison, max, min or .data). {_ONE_ROW} Use "
    "maximum(xs), minimum(xs), .relu() or .step(): `a if x >= 0 else b` is "
    "b + (a - b) * x.step(). For a number that passes no gradient, use .detach(): a softmax's "
    "max(x.data for x in xs) is maximum(xs).detach().",
    Use.FLOAT: "needs a plain number, but here even the data are Values. Use a Value's own "
    "methods or NumPy's functions, such as x.exp() or np.exp(x) in place of math.exp(x).",
    Use.INDEX: f"needs a whole number, but here even the data are Values. {_PICK}",
    Use.KEY: f"looks a number of the data up in a dict or a set. {_ONE_ROW} {_PICK}",
    Use.WRAP: "makes a Value of what is one already: here the data arrive as Values. Write x in "
    "place of Value(x).",
    Use.BACKWARD: "calls backward(), whose .grad is a plain number for one row. For a derivative "
    "inside the loss, use grad(y, x). To train, call backward() on the batch's loss.",
}
ONLY_ON_NUMBERS = (
    "works on plain numbers but not on Values, and here even the data are Values ({error}). "
    "Work that out beforehand, and pass it as one more array of data."
)
BARE_NUMBERS = "Each row of X is one number. If the function takes X as a whole, pass [X]."
RANDOM = (
    "draws random numbers, which would be drawn once and used for every row. For dropout, use "
    "nn.Dropout. Pass other noise as one more array of data, and build the model outside."
)
STATE = (
    "changes `{name}` from one row to the next, but the rows of a batch run side by side. Keep "
    "what a sequence remembers in a local variable, and update statistics outside the function."
)
UNSTEADY = (
    "records another graph each time it runs, so it depends on something besides its row: random "
    "numbers, a clock or an iterator. Pass that as one more array of data."
)
DIFFERS = (
    "gives {} for row {row} as plain numbers, but {} as recorded with Values. It treats "
    "the two differently, as isinstance, str and `is` do. Use arithmetic alone, or work that part "
    "out beforehand and pass it as one more array of data."
)
STALE = (
    "uses a Value that was computed from the parameters outside it (by {operation}), and that "
    "would not follow them as they change. Compute it inside the function."
)


def refusal(where: str, reason: str) -> TraceError:
    return TraceError(f"{where}\n{reason}")


def line_running(frames: Iterable[tuple[FrameType, int]]) -> str:
    """The first of these frames that is the user's."""
    for frame, line in frames:
        if is_users(frame.f_globals.get("__name__")):
            return _line(frame.f_code.co_filename, line)
    return "The function"


def line_that_raised(error: BaseException) -> str:
    return line_running(reversed(list(traceback.walk_tb(error.__traceback__))))


def line_mentioning(name: str, functions: list[FunctionType]) -> str:
    """Where one of the functions sets or else uses a name; failing that, where the first starts."""
    uses = [
        (not step.opname.startswith("STORE"), function.__code__.co_filename, step.positions.lineno)
        for function in functions
        for step in instructions_of(function)
        if step.argval == name and step.positions and step.positions.lineno
    ]
    if uses:
        _, file, line = min(uses, key=lambda use: use[0])
        return _line(file, line)
    if functions:
        return _line(functions[0].__code__.co_filename, functions[0].__code__.co_firstlineno)
    return "The function"


def _line(file: str, line: int) -> str:
    text = linecache.getline(file, line).strip()
    return f"{file}, line {line}" + (f": {text}" if text else "")
