"""Check what users give: each function returns it in a standard form, or says what is wrong."""

import math
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .engine import Value
from .interop import REAL
from .nested import Array, values
from .text.notation import counted, printable

CHECKED_AT_ONCE = 1 << 18  # numbers


def as_list(x: Any) -> list[Any]:
    """A vector as a list. A lone number or Value counts as a vector of one."""
    if isinstance(x, Set) or (hasattr(x, "keys") and getattr(x, "ndim", None) != 1):
        raise TypeError(f"Expected a list of numbers or Values, not a {type(x).__name__}.")
    return list(x) if np.iterable(x) and not isinstance(x, str) else [x]


def leaves(parameters: Any, needed_by: str) -> list[Value]:
    """The given parameters, each once, after checking that each is a leaf."""
    if hasattr(parameters, "parameters"):
        raise TypeError(f"{needed_by} needs a list of Values: pass model.parameters().")
    if isinstance(parameters, Mapping):
        raise TypeError(
            f"{needed_by} needs one flat list of Values, not a dict. If a Module keeps the dict in "
            "an attribute, its parameters() gives that list."
        )
    found = as_list(parameters)
    for i, p in enumerate(found):
        if not isinstance(p, Value):
            advice = " Give one flat list, as parameters() does." if np.iterable(p) else ""
            raise TypeError(
                f"{needed_by} needs Values, but parameter {i} is {type(p).__name__}.{advice}"
            )
        if p.op:
            raise ValueError(
                f"Parameter {i} was computed by {p.op.name}, so it cannot be trained. "
                "Do the arithmetic on the plain number, as in Value(0.1 * number), or give "
                f"{needed_by} the leaves that it was computed from."
            )
    return list(dict.fromkeys(found))


def whole_number(number: Any, what: str, least: int = 1) -> int:
    if not isinstance(number, int | np.integer) or number < least:
        raise ValueError(f"{what} must be a whole number of {least} or more, not {number!r}.")
    return int(number)


def checked_array(given: Any, name: str, shape: tuple[int, ...] | None = None) -> Array:
    """Finite real numbers as a float array, or an error that says what is wrong with `name`."""
    try:
        array = values(given)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} is not an array of numbers. {error}") from None
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} should have shape {shape} but has shape {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds a NaN or an infinity.")
    return array


def setting(number: object, name: str, below: float = math.inf) -> float:
    if not isinstance(number, REAL) or not 0 <= float(number) < below:
        limit = f" and below {below:g}" if below < math.inf else ""
        raise ValueError(f"{name} must be a finite number of 0 or more{limit}, not {number!r}.")
    return float(number)


def check_root(root: object, reader: str) -> None:
    """Refuse anything but one Value, and show the right call."""
    if isinstance(root, Value):
        return
    kind = type(root).__name__
    if hasattr(root, "backward") and hasattr(root, "grad"):
        kind = f"{type(root).__module__}.{kind}, from another engine"
        advice = (
            "Use `from micrograd_course import Value`, or draw that graph with viz.draw_dot(root)."
        )
    elif hasattr(root, "loss"):
        advice = f"Pass its loss: {reader}(net.loss)."
    elif callable(root):
        advice = f"Run it on an input first: {reader}(model([1.0, 2.0]))."
    elif isinstance(root, list | tuple):
        advice = f"Pass one of them, or a loss made from them all: {reader}(outputs[0])."
    else:
        advice = f"Compute with Values: {reader}(Value(2.0) * 3)."
    raise TypeError(f"{reader} needs one Value but got {kind}. {advice}")


def numbers_in(data: Any, name: str, numbers: Sequence[int] | None = None) -> NDArray[Any]:
    """A list, array or data frame as an array of finite numbers, or an error that names the row.

    If these are only some of the user's rows, `numbers` says which.
    """
    if hasattr(data, "filled"):  # a masked array, whose mask np.asarray would drop
        data = data.astype(float).filled(math.nan)
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError(_ragged(data, name, numbers or range(len(data)))) from None
    if array.ndim == 0:
        raise TypeError(f"{name} should be a list or array of rows, not {type(data).__name__}.")
    if array.size == 0 and not numbers:
        raise ValueError(f"{name} is empty.")
    if array.dtype.kind not in "biuf":
        array = _from_objects(np.asarray(data, dtype=object), name, numbers or range(len(array)))
    if array.dtype.kind == "f" and array.size:
        _check_finite(array, name, numbers or range(len(array)))
    return array


def _check_finite(array: NDArray[Any], name: str, numbers: Sequence[int]) -> None:
    step = max(1, CHECKED_AT_ONCE * len(array) // array.size)
    for start in range(0, len(array), step):
        finite = np.isfinite(array[start : start + step])
        if np.count_nonzero(finite) < finite.size:
            row, *column = np.argwhere(~finite)[0]
            found = array[(start + row, *column)]
            found = "NaN" if np.isnan(found) else found
            raise ValueError(
                f"{name} holds {found} in row {numbers[start + row]}. Fill it in or drop the row."
            )


def _ragged(data: Any, name: str, numbers: Sequence[int]) -> str:
    shapes = [np.array(row, dtype=object).shape for row in data]
    for row, shape in zip(numbers, shapes):
        if shape != shapes[0]:
            return (
                f"{name} is ragged: row {row} has shape {shape} but row {numbers[0]} has "
                f"{shapes[0]}. Rows may differ only in their length."
            )
    return f"{name} is ragged: the parts of its rows differ in length."


def _from_objects(cells: NDArray[Any], name: str, numbers: Sequence[int]) -> NDArray[Any]:
    for index, cell in enumerate(cells.flat):
        if not isinstance(cell, REAL):
            if cells.ndim == 1 and isinstance(cell, list | tuple | np.ndarray):
                return numbers_in(cells.tolist(), name, numbers)
            row = numbers[index // (cells.size // len(cells))]
            raise TypeError(
                f"{name} should hold numbers, but row {row} has {printable(repr(cell))}."
            )
    return cells.astype(float)


def check_same_count(counts: Mapping[str, int]) -> int:
    """The number of rows that all these arrays have."""
    (first, count), *others = counts.items()
    for name, other in others:
        if other != count:
            raise ValueError(f"{first} has {counted(count, 'row')} but {name} has {other:,}.")
    return count
