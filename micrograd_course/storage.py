"""Pickling and copying for graphs of any depth.

Left alone, pickle follows `inputs` by recursion and gives up after a few hundred nodes. So a node
first hands over all its ancestors in order: each one's inputs are then stored already.

Stored files name `restore` and `find_op` and rely on their arguments: only ever add to those.
"""

import copyreg
import threading
import weakref
from typing import Any

import numpy as np

from .custom import DEFINED, behaviour
from .engine import Value, new_node, order
from .ops import TABLE, Op

_current = threading.local()


class _Ledger:
    """The nodes that one pickler has been handed. The pickler's memo keeps it alive."""

    def __init__(self) -> None:
        self.seen: set[Value] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ()


class _Start:
    """Opens a ledger. A pickler reduces an object only once, so that is one for each pickler."""

    def __reduce__(self) -> tuple[Any, ...]:
        ledger = _Ledger()
        _current.ledger = weakref.ref(ledger)
        return bool, (ledger,)


class _Ancestors:
    """Stands for the ancestors of a node that the pickler has not yet been handed."""

    def __init__(self, node: Value) -> None:
        self.node = node

    def __reduce__(self) -> tuple[Any, ...]:
        ledger = _current.ledger() or _Ledger()
        return len, (order(self.node.inputs, ledger.seen),)


_START = _Start()


def _reduce_value(v: Value) -> tuple[Any, ...]:
    first = (_START, _Ancestors(v)) if v.op else ()
    fields = (v.data, v.grad, v.label, str(v.role), v.op, v.inputs, v.numbers, v.slopes)
    return restore, (first, *fields), vars(v) or None  # the last: attributes of the user's own


def restore(_ancestors: object, data: float, *fields: Any) -> Value:
    grad, label, role, op, inputs, numbers, slopes = fields
    v = new_node(data, op, inputs, numbers, slopes)
    v.grad, v.label, v.role = grad, label, role
    return v


def find_op(name: str, built_in: bool, stored: list[float] | None = None) -> Op:
    """The operation of that name. If it is the user's, it must behave as the stored one did."""
    if (name, built_in) not in TABLE:
        raise LookupError(f"This pickle uses {name!r}: run its define_op call before loading it.")
    if stored is None:
        return TABLE[name, built_in]
    for op in [TABLE[name, built_in], *DEFINED]:
        if op.name == name and _alike(behaviour(op), stored):
            return op
    raise LookupError(
        f"This pickle was made with another definition of {name!r}, which gave other numbers. "
        "Run that define_op call before loading it."
    )


def _alike(these: list[float], those: list[float]) -> bool:
    return len(these) == len(those) and np.allclose(these, those, 1e-9, 1e-12, equal_nan=True)


def _reduce_op(op: Op) -> tuple[Any, ...]:
    if op.built_in:
        return find_op, (op.name, True)
    found = behaviour(op)
    is_repeatable = _alike(found, behaviour(op))
    return find_op, (op.name, False, found if is_repeatable else None)


copyreg.pickle(Value, _reduce_value)
copyreg.pickle(Op, _reduce_op)
