"""What a Module holds: the Values, Modules and plain numbers in its attributes, at any depth."""

from __future__ import annotations

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass
from enum import Enum, auto
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from .engine import Value
from .roles import Role
from .usercode import functions_in, is_ours, is_users, names_in, users_classes

NUMBER = (float, int, np.floating, np.integer, np.bool_)


class Holder:
    """What the search needs to know of a Module."""

    __slots__ = ()

    def parameters(self) -> list[Value]:
        raise NotImplementedError

    def named_arrays(self) -> dict[str, Any]:
        """Arrays of its Values that a state_dict names otherwise than by their attributes."""
        return {}


class Kind(Enum):
    MODULE = auto()
    LEAVES = auto()  # a leaf, or a rectangular block of leaves
    COMPUTED = auto()  # a Value that an operation made
    NUMBERS = auto()  # a plain number, or an array of them
    CONTAINER = auto()  # its contents follow


@dataclass(slots=True)
class Holding:
    kind: Kind
    thing: Any
    path: str  # as in "layers.0.bias"
    holder: Any  # `thing` is its item or attribute `key`
    key: Any
    names: frozenset[str]  # what the user's classes on the way here mention
    direct: bool  # it was reached through lists, tuples, arrays and dicts alone
    in_set: bool  # so its path may be another one next time

    @property
    def cells(self) -> Any:
        """Its Values, as an array."""
        return np.array(self.thing, dtype=object)


def holdings(module: Holder, names: frozenset[str] = frozenset()) -> Iterator[Holding]:
    """Everything in the module, but not the contents of the Modules among it."""
    top = Holding(Kind.CONTAINER, module, "", None, None, names, direct=True, in_set=False)
    for held in _inside(top, {id(module)}):
        # A closure or a helper may lead back to the model that this module is a part of.
        if held.direct or held.kind is not Kind.MODULE or not _contains(held.thing, module, set()):
            yield held


def _contains(outer: Holder, inner: Holder, seen: set[int]) -> bool:
    seen.add(id(outer))
    top = Holding(Kind.CONTAINER, outer, "", None, None, frozenset(), direct=True, in_set=False)
    parts = [h.thing for h in _inside(top, {id(outer)}) if h.direct and h.kind is Kind.MODULE]
    return any(p is inner or (id(p) not in seen and _contains(p, inner, seen)) for p in parts)


def _inside(outer: Holding, entered: set[int]) -> Iterator[Holding]:
    holder = outer.thing
    names = outer.names | mentioned_by(holder.__class__)
    direct = outer.direct and (
        not outer.path or _is_sequence(holder) or isinstance(holder, Mapping)
    )
    in_set = outer.in_set or isinstance(holder, Set)
    for key, thing in _contents(holder, names):
        if id(thing) in entered or not (kind := kind_of(thing)):
            continue
        path = f"{outer.path}.{key}" if outer.path else str(key)
        held = Holding(kind, thing, path, holder, key, names, direct, in_set)
        yield held
        if kind is Kind.CONTAINER:
            entered.add(id(thing))
            yield from _inside(held, entered)
            if direct:  # tied weights have a name for each way to them
                entered.remove(id(thing))


def kind_of(thing: Any) -> Kind | None:
    """None for what holds no Values and no numbers, such as text or a plain function."""
    if thing is None or isinstance(thing, str | bytes | type | ModuleType):
        return None
    if isinstance(thing, Holder):
        return Kind.MODULE
    if _shape(thing, _is_leaf) is not None:
        return Kind.LEAVES
    if isinstance(thing, Value):
        return Kind.COMPUTED if thing.op else None
    if _shape(thing, _is_number) is not None or _is_array_of_numbers(thing):
        return Kind.NUMBERS
    if isinstance(thing, FunctionType) and not (thing.__closure__ or thing.__defaults__):
        return None
    return None if is_ours(type(thing).__module__) else Kind.CONTAINER


def _contents(holder: Any, names: frozenset[str]) -> list[tuple[Any, Any]]:
    if isinstance(holder, Holder):
        return _attributes(holder)
    if isinstance(holder, Mapping):
        return list(holder.items())
    if _is_sequence(holder) or isinstance(holder, deque | Set):
        return list(enumerate(holder))
    if isinstance(holder, FunctionType):
        return _captured(holder)
    if isinstance(holder, MethodType):
        return [("self", holder.__self__)]
    if isinstance(holder, functools.partial):
        return [("func", holder.func), *enumerate(holder.args), *holder.keywords.items()]
    if hasattr(type(holder), "to_numpy"):  # a pandas column of Values
        return [("values", holder.to_numpy())]
    if isinstance(holder, SimpleNamespace) or is_users(type(holder).__module__):
        return _attributes(holder)
    # Of a library's object, only what the user's code asks it for.
    return [(name, thing) for name, thing in _attributes(holder) if name in names]


def _attributes(holder: Any) -> list[tuple[str, Any]]:
    """Those in its __dict__, then its slots and its class's own."""
    found = dict(getattr(holder, "__dict__", {}))
    for base in users_classes(type(holder)):
        for name, attribute in vars(base).items():
            if isinstance(attribute, MemberDescriptorType):
                found.setdefault(name, getattr(holder, name, None))
            elif not name.startswith(("__", "_abc")) and not hasattr(attribute, "__get__"):
                found.setdefault(name, attribute)
    return list(found.items())


def _captured(function: FunctionType) -> list[tuple[Any, Any]]:
    """What a function of the user's keeps from where it was made."""
    if not is_users(function.__module__):
        return []
    found: list[tuple[Any, Any]] = list(enumerate(function.__defaults__ or ()))
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # a variable that has no value yet
            found.append((name, cell.cell_contents))
    return found


@functools.lru_cache(256)
def mentioned_by(kind: type) -> frozenset[str]:
    """The names in the methods that the user wrote for a class."""
    attributes = [each for base in users_classes(kind) for each in vars(base).values()]
    methods = [function for each in attributes for function in functions_in(each)]
    return frozenset().union(*(names_in(method.__code__) for method in methods))


def _is_sequence(holder: Any) -> bool:
    is_array = isinstance(holder, np.ndarray) and holder.dtype == object and holder.ndim > 0
    return is_array or isinstance(holder, list | tuple)


def _is_leaf(thing: Any) -> bool:
    return isinstance(thing, Value) and not thing.op and thing.role != Role.INPUT


def _is_number(thing: Any) -> bool:
    return isinstance(thing, NUMBER)


def _is_array_of_numbers(thing: Any) -> bool:
    is_array = isinstance(thing, np.ndarray) or hasattr(type(thing), "to_numpy")
    return is_array and np.asarray(thing).dtype.kind in "biuf"


def _shape(thing: Any, is_cell: Callable[[Any], bool], depth: int = 8) -> tuple[int, ...] | None:
    """Its shape, if it is a cell or a rectangular block of cells."""
    if is_cell(thing):
        return ()
    if not (depth and _is_sequence(thing) and len(thing)):
        return None
    if is_cell(thing[0]):
        return (len(thing),) if all(map(is_cell, thing)) else None
    inner = _shape(thing[0], is_cell, depth - 1)
    if inner is None or any(_shape(item, is_cell, depth - 1) != inner for item in thing[1:]):
        return None
    return (len(thing), *inner)


def is_scaled_leaf(value: Value, leaves: Set[Value]) -> bool:
    """Whether a computed Value is a weight written as Value(...) * 0.1, and no cached result."""
    while len(inputs := set(value.input_nodes)) == 1:
        value = inputs.pop()
    return not value.op and not value.role and value not in leaves
