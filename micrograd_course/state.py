"""A Module's state_dict: a name for each array of Values or numbers that decides its output."""

import warnings
from collections.abc import Iterator, Mapping, MutableMapping, MutableSequence
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from .checks import checked_array
from .engine import Value
from .holdings import Holder, Holding, Kind, holdings, mentioned_by
from .nested import values

UNNAMED = "other_parameters"  # those that parameters() lists but that no attribute leads to


def everything_in(module: Holder) -> Iterator[Holding]:
    """The module itself, its holdings, and theirs, each with its whole path."""
    top = Holding(Kind.MODULE, module, "", None, None, frozenset(), direct=True, in_set=False)
    return _from(top, set(), set())


def _from(outer: Holding, entered: set[int], seen: set[int]) -> Iterator[Holding]:
    module, prefix = outer.thing, f"{outer.path}." if outer.path else ""
    if id(module) in entered or (id(module) in seen and not outer.direct):
        return
    seen.add(id(module))
    yield outer
    named = module.named_arrays()
    for name, cells in named.items():
        yield replace(outer, kind=Kind.LEAVES, thing=cells, path=prefix + name)
    for held in holdings(module, outer.names):
        direct = outer.direct and held.direct and not named
        held = replace(
            held, path=prefix + held.path, direct=direct, in_set=outer.in_set or held.in_set
        )
        if held.kind is Kind.MODULE:
            yield from _from(held, entered | {id(module)}, seen)
        else:
            yield held


class State:
    """Where each entry of a module's state_dict lives."""

    def __init__(self, module: Holder) -> None:
        found = list(everything_in(module))
        self.parameters = dict.fromkeys(module.parameters())
        self.holders = {h.path: h for h in found if h.kind in (Kind.MODULE, Kind.CONTAINER)}
        self.numbers = {h.path: h for h in found if h.kind is Kind.NUMBERS and self._is_read(h)}
        self.cells: dict[str, Any] = {}  # arrays of Values
        self.required: set[str] = set()  # the names that every release has written
        self._name_the_values(found)

    def _is_read(self, held: Holding) -> bool:
        """Whether a number is data that the model's code uses, and not a note attached to it."""
        is_mode = held.key == "training" and isinstance(held.holder, Holder)
        if is_mode or held.in_set or not isinstance(held.key, str | int):
            return False
        while held.path:
            is_item = isinstance(held.holder, Mapping) or isinstance(held.key, int)
            if isinstance(held.holder, FunctionType | partial):
                return False  # a function's settings are a part of the architecture
            if not is_item and held.key not in held.names:
                return False
            if isinstance(held.holder, Holder):
                return True
            held = self.holders[held.path.removesuffix(f".{held.key}")]
        return True

    def _name_the_values(self, found: list[Holding]) -> None:
        blocks = [h for h in found if h.kind is Kind.LEAVES]
        blocks += [h for h in found if h.kind is Kind.COMPUTED and h.thing in self.parameters]
        covered: set[Value] = set()
        for held in sorted(blocks, key=lambda held: (held.in_set, not held.direct)):
            cells = held.cells
            if not held.direct and covered.issuperset(cells.flat):
                continue
            if held.in_set or held.path in self.cells:
                raise TypeError(
                    f"{held.path} cannot be saved, as it has no place of its own in the model. "
                    "Keep Values and Modules in lists, or in dicts with a different name for each."
                )
            self.cells[held.path] = cells
            covered.update(cells.flat)
            is_trained = any(p in self.parameters for p in cells.flat)
            if held.direct and held.kind is Kind.LEAVES and is_trained:
                self.required.add(held.path)
        if rest := [p for p in self.parameters if p not in covered]:
            self.cells[UNNAMED] = np.array(rest, dtype=object)

    def read(self) -> dict[str, Any]:
        numbers = {name: np.array(held.thing) for name, held in self.numbers.items()}
        return {name: values(cells) for name, cells in self.cells.items()} | numbers

    def load(self, given: Mapping[str, Any]) -> None:
        """Check everything, and only then change anything."""
        cells = {name: cells for name, cells in self.cells.items() if name in given}
        cells |= self._unnamed(given)
        places = {name: self._place_for(name) for name in given if name not in cells}
        loaded = {p for block in cells.values() for p in block.flat}
        lacking = [name for name, block in self.cells.items() if not loaded.issuperset(block.flat)]
        # Release 0.1.0 wrote no frozen or indirectly held Values, and no plain numbers.
        is_from_0_1_0 = all(name in self.required or name.endswith(UNNAMED) for name in given)
        may_lack = set(self.cells) - self.required - {UNNAMED} if is_from_0_1_0 else set()
        for problem, names in [
            ("lacks", [name for name in lacking if name not in may_lack]),
            ("has the unknown", [name for name, place in places.items() if not place]),
        ]:
            if names:
                own = [*self.cells, *self.numbers]
                raise ValueError(f"The state {problem} {names}; this model has {own}.")
        arrays = {name: checked_array(given[name], name, cells[name].shape) for name in cells}
        numbers = [
            (place, _numbers_for(place, given[name])) for name, place in places.items() if place
        ]
        if kept := lacking + [name for name in self.numbers if name not in given]:
            warnings.warn(f"The state has no {kept}; the model keeps its own.", stacklevel=3)
        for name, block in cells.items():
            for p, number in zip(block.flat, arrays[name].flat):
                p.data = number
        for place, array in numbers:
            _put(place, array)

    def _unnamed(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """An `other_parameters` holds those of its Module's parameters that no other entry does."""
        names = [name for name in given if str(name).rpartition(".")[2] == UNNAMED]
        covered = {
            p for name in given if name not in names for p in np.ravel(self.cells.get(name, ()))
        }
        found = {}
        for name in sorted(names, key=len, reverse=True):  # the innermost first
            owner = self.holders.get(name.rpartition(".")[0])
            if owner and owner.kind is Kind.MODULE:
                rest = [p for p in dict.fromkeys(owner.thing.parameters()) if p not in covered]
                if len(rest) > np.size(given[name]):  # 0.1.0 did not look into helpers
                    unseen = _in_helpers(owner.thing)
                    rest = [p for p in rest if p not in unseen]
                found[name] = np.array(rest, dtype=object)
                covered.update(rest)
        return found

    def _place_for(self, name: str) -> Holding | None:
        """Where an array of numbers goes. It may be empty still, as after self.mean = None."""
        if name in self.numbers:
            return self.numbers[name]
        path, _, key = str(name).rpartition(".")
        if not (outer := self.holders.get(path)):
            return None
        holder, names = outer.thing, outer.names | mentioned_by(outer.thing.__class__)
        place = replace(outer, thing=None, path=name, holder=holder, key=key)
        if isinstance(holder, MutableMapping | list) and key.isdecimal():
            place = replace(place, key=int(key))
        if isinstance(holder, list):
            return place if isinstance(place.key, int) and place.key >= len(holder) else None
        if isinstance(holder, MutableMapping):
            old = holder.get(place.key)
        elif key in names:
            old = getattr(holder, key, None)
        else:
            return None
        return place if old is None or (type(old) is list and not old) else None


def _in_helpers(module: Holder) -> set[Value]:
    """The parameters that the module holds only through an activation, a helper or a closure."""
    found: set[Value] = set()
    for held in holdings(module):
        if held.kind is Kind.MODULE:
            is_part = held.direct and held.key != "activation"
            found |= _in_helpers(held.thing) if is_part else set(held.thing.parameters())
        elif held.kind is Kind.COMPUTED or (held.kind is Kind.LEAVES and not held.direct):
            found.update(held.cells.flat)
    return found


def _numbers_for(place: Holding, given: Any) -> Any:
    array = np.array(given)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{place.path} is not an array of numbers.")
    is_fixed = isinstance(place.holder, tuple) or hasattr(place.thing, "iloc")
    if is_fixed and array.shape != np.shape(place.thing):
        raise ValueError(
            f"{place.path} should have shape {np.shape(place.thing)} but has shape {array.shape}."
        )
    is_number_in_tuple = isinstance(place.holder, tuple) and not isinstance(place.thing, np.ndarray)
    if is_number_in_tuple and not np.array_equal(array, place.thing, equal_nan=True):
        raise ValueError(f"{place.path} lies in a tuple, so it cannot be set. Keep it in a list.")
    return array


def _put(place: Holding, array: Any) -> None:
    """Set plain numbers, in the kind of container that the model had there."""
    old, holder, key = place.thing, place.holder, place.key
    if old is not None and np.array_equal(old, array, equal_nan=True):
        return
    if isinstance(holder, tuple):
        old[...] = array
        return
    if hasattr(old, "iloc"):  # pandas: the labels stay
        new = old.astype(array.dtype)
        new.iloc[:] = array
    elif old is None:
        had_list = type(getattr(holder, str(key), None)) is list
        new = array.tolist() if had_list or array.ndim == 0 else array
    else:
        new = array if isinstance(old, np.ndarray) else _like(old, array.tolist())
    if isinstance(holder, list) and key >= len(holder):
        holder.append(new)
    elif isinstance(holder, MutableMapping | MutableSequence | np.ndarray):
        holder[key] = new
    else:
        object.__setattr__(holder, key, new)  # even in a frozen dataclass


def _like(old: Any, new: Any) -> Any:
    """An array holds one type of number; a tuple such as (3, 0.5) gets its own types back."""
    if not isinstance(old, tuple) or not isinstance(new, list):
        return new
    if len(old) == len(new):
        new = [int(b) if type(a) is int and b % 1 == 0 else _like(a, b) for a, b in zip(old, new)]
    return getattr(type(old), "_make", tuple)(new)
