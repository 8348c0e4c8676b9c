"""Choose between the NumPy runner and the native one: by counting the work, never by a clock."""

import functools
import importlib.util

from .instructions import PYTHON_ONLY, Listing

RUNNERS = ("auto", "numpy", "native")

# Work is counted in rough nanoseconds of the NumPy runner, on no machine in particular.
FOR_EACH_CALL, FOR_EACH_NUMBER, FOR_EACH_MULTIPLICATION, FOR_EACH_STEP = 900, 0.5, 0.04, 15_000
REPAYS_COMPILING = 3e8


def checked_runner(runner: object) -> str:
    if not (isinstance(runner, str) and runner in RUNNERS):
        raise ValueError(f'runner is "auto", "numpy" or "native", not {runner!r}.')
    if runner == "native" and not _has_llvm():
        raise ImportError('runner="native" needs the fast extra: run `pip install llvmlite`.')
    return runner


def goes_native(runner: str, work: float) -> bool:
    return runner == "native" or (runner == "auto" and work >= REPAYS_COMPILING and _has_llvm())


def can_be_compiled(listing: Listing) -> bool:
    return not any(instruction.name in PYTHON_ONLY for instruction in listing.instructions)


def work_of(listing: Listing) -> tuple[float, float]:
    """That of one pass, and that of each row in it."""
    for_each_row = 0.0
    for name, _, output, detail in listing.each_step:
        if name in ("product", "product_back", "outer"):
            m, k, positions = detail
            for_each_row += FOR_EACH_MULTIPLICATION * m * k * positions
        elif listing.buffers[output.buffer].per_row and name != "scatter":
            for_each_row += FOR_EACH_NUMBER * output.lines
    return FOR_EACH_CALL * len(listing.each_step), for_each_row


@functools.cache
def _has_llvm() -> bool:
    return importlib.util.find_spec("llvmlite") is not None
