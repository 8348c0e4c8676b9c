"""Tell state that carries from one row to the next from state that does no harm.

`self.h = h` only keeps the latest row's result, and nothing reads back `log.append(h)`. But
`self.mean = 0.9 * self.mean + 0.1 * x` builds on the rows before, which a batch cannot do.
"""

from collections import deque
from collections.abc import Iterator, Set
from types import FunctionType
from typing import Any

import numpy as np

from ..engine import Value, order
from ..interop import REAL
from ..record import with_leaves
from ..usercode import is_users
from .guards import Change, Guards
from .reach import contents_of, instructions_of


def remembered(guards: Guards, earlier_row: Set[Value]) -> str | None:
    """The name of what a second run has built on the first, if there is any."""
    if guards.hold():
        return None
    for change in guards.changes():
        is_tally = _is_only_added_to(change.name, guards.reach.functions)
        if not is_tally and not _is_overwritten(change, earlier_row):
            return change.name
    return None


def _is_overwritten(change: Change, earlier_row: Set[Value]) -> bool:
    old, new = list(_cells(change.old)), list(_cells(change.new))
    if list(map(type, old)) != list(map(type, new)):
        return False
    if any(isinstance(a, (*REAL, str)) and repr(a) != repr(b) for a, b in zip(old, new)):
        return False
    now = [cell for cell in new if isinstance(cell, Value)]
    replaced = {cell for cell in old if isinstance(cell, Value) and cell.op}.difference(now)
    return (replaced | earlier_row).isdisjoint(with_leaves(order(now), *now))


def _cells(thing: Any, depth: int = 5) -> Iterator[Any]:
    """What lies at the bottom of nested containers and plain objects."""
    if depth and isinstance(thing, list | tuple | dict | set | deque | np.ndarray):
        for item in contents_of(thing):
            yield from _cells(item, depth - 1)
    elif depth and is_users(type(thing).__module__) and hasattr(thing, "__dict__"):
        yield from _cells(vars(thing), depth)
    else:
        yield thing


def _is_only_added_to(name: str, functions: list[FunctionType]) -> bool:
    """Whether the code reads the name only in `name.append(...)` and `name += 1`."""
    found = False
    for function in functions:
        steps = [step for step in instructions_of(function) if step.opname != "PUSH_NULL"]
        for step, after, last in zip(steps, steps[1:], [*steps[2:], steps[-1]]):
            if step.argval == name and step.opname in _READS:
                is_count = type(after.argval) is int and last.argrepr == "+="
                if after.argval != "append" and not is_count:
                    return False
                found = True
    return found


_READS = ("LOAD_ATTR", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_CONST")  # the last for getattr
