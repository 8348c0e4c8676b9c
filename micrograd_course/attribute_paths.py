"""Where in a Module a parameter lives, such as blocks.0.query.

A Value does not know what holds it, so the Modules of users' classes are listed as they are made.
"""

import contextlib
from collections.abc import Set
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from .engine import Value
from .holdings import Holder, Kind
from .state import everything_in

MODULES: WeakValueDictionary[int, Holder] = WeakValueDictionary()  # by id, for as long as they live


def arrays_holding(leaves: Set[Value]) -> dict[str, Any]:
    """The Modules' arrays that hold any of these leaves, by path. No leaf is in two of them."""
    candidates = []
    for module in list(MODULES.values()) if leaves else []:
        with contextlib.suppress(AttributeError):  # its __init__ did not finish
            found = [(h.path, h.cells) for h in everything_in(module) if h.kind is Kind.LEAVES]
            candidates.append([(path, xs) for path, xs in found if not leaves.isdisjoint(xs.flat)])
    # A whole model holds more than any of its parts, and so its paths are the ones to use.
    candidates.sort(key=lambda arrays: -sum(cells.size for _, cells in arrays))
    named: dict[str, Any] = {}
    covered: set[Value] = set()
    for arrays in candidates:
        for path, cells in arrays:
            if covered.isdisjoint(cells.flat):
                covered.update(cells.flat)
                while path in named:  # two models of one class
                    path += "′"
                named[path] = cells
    return named


def paths_of(leaves: Set[Value]) -> dict[Value, str]:
    """A name such as slope or query[2,0] for each of these leaves that a Module holds."""
    return {
        x: f"{path}[{','.join(map(str, index))}]" if index else path
        for path, cells in arrays_holding(leaves).items()
        for index, x in np.ndenumerate(cells)
        if x in leaves
    }
