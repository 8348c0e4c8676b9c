"""Guards: a snapshot of all that a function could read, to notice a change and to undo one."""

import pickle
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from operator import getitem, is_
from typing import Any

import numpy as np

from .reach import ABSENT, Reach, Variable, contents_of, read


@dataclass
class Change:
    name: str
    old: Any
    new: Any


class Guards:
    def __init__(self, function: object) -> None:
        self.reach = reach = Reach(function)
        self._held = [read(variable) for variable in reach.variables]
        self._keys = [set(namespace) for namespace in reach.namespaces]
        self._contents = [list(contents_of(container)) for container, _ in reach.containers]
        self._arrays = [array.copy() for array, _ in reach.arrays]
        self._generators = [state_of(generator) for generator, _ in reach.generators]
        self._at_a_glance = _AtAGlance(reach, self._held)

    def hold(self) -> bool:
        """Whether nothing has changed. Random generators do not count."""
        return self._at_a_glance.is_the_same()

    def changes(self) -> Iterator[Change]:
        reach = self.reach
        for variable, old in zip(reach.variables, self._held):
            if (new := read(variable)) is not old:
                yield Change(variable.name, old, new)
        for (container, name), old in zip(reach.containers, self._contents):
            if not _same_things(new := list(contents_of(container)), old):
                yield Change(name, old, new)
        for (array, name), old in zip(reach.arrays, self._arrays):
            if array.tobytes() != old.tobytes():
                yield Change(name, old, array)

    def drawn_from(self) -> list[str]:
        """The names of the function's own random generators that have moved on."""
        pairs = zip(self.reach.generators, self._generators)
        return [name for (generator, name), old in pairs if state_of(generator) != old]

    def restore(self) -> None:
        """Put everything back as it was."""
        reach = self.reach
        for (generator, _), old in zip(reach.generators, self._generators):
            if state_of(generator) != old:
                _set_state(generator, old)
        if self.hold():
            return
        for namespace, keys in zip(reach.namespaces, self._keys):
            for key in namespace.keys() - keys:
                del namespace[key]
        for variable, thing in zip(reach.variables, self._held):
            if read(variable) is not thing and thing is not ABSENT:
                _write(variable, thing)
        for (container, _), contents in zip(reach.containers, self._contents):
            if not _same_things(list(contents_of(container)), contents):
                _refill(container, contents)
        for (array, _), copy in zip(reach.arrays, self._arrays):
            if array.tobytes() != copy.tobytes():
                array[...] = copy


class _AtAGlance:
    """The same snapshot, laid out so that a comparison runs no Python code for each item."""

    def __init__(self, reach: Reach, held: list[Any]) -> None:
        self._dicts: list[Any] = []
        self._keys: list[str] = []
        self._objects: list[Any] = []
        self._attributes: list[str] = []
        in_dicts, in_objects = [], []
        for variable, thing in zip(reach.variables, held):
            holder = variable.holder
            if thing is ABSENT:
                continue
            if isinstance(holder, dict | type):
                self._dicts.append(vars(holder) if isinstance(holder, type) else holder)
                self._keys.append(variable.key)
                in_dicts.append(thing)
            else:
                self._objects.append(holder)
                self._attributes.append(variable.key)
                in_objects.append(thing)
        self._views = [view for container, _ in reach.containers for view in _views(container)]
        self._things = [*in_dicts, *in_objects, *chain(*self._views)]
        self._sized = self._views + reach.namespaces
        self._sizes = list(map(len, self._sized))
        self._bytes = [(array, array.shape, array.tobytes()) for array, _ in reach.arrays]

    def is_the_same(self) -> bool:
        things = chain(
            map(getitem, self._dicts, self._keys),
            map(getattr, self._objects, self._attributes),
            *self._views,
        )
        try:
            if not all(map(is_, things, self._things)):
                return False
        except (KeyError, AttributeError, ValueError):  # something has been deleted
            return False
        for array, shape, content in self._bytes:
            if array.shape != shape or array.tobytes() != content:
                return False
        return list(map(len, self._sized)) == self._sizes


class _Cells:
    """An array's cells, whatever its shape or layout."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __iter__(self) -> Iterator[Any]:
        yield from self.array.flat

    def __len__(self) -> int:
        return int(self.array.size)


def _views(container: Any) -> list[Any]:
    """Iterables that show what it holds at the moment when they are read."""
    if isinstance(container, dict):
        return [container, container.values()]
    return [_Cells(container) if isinstance(container, np.ndarray) else container]


def _same_things(these: list[Any], those: list[Any]) -> bool:
    return len(these) == len(those) and all(map(is_, these, those))


def _write(variable: Variable, thing: Any) -> None:
    if isinstance(variable.holder, dict):
        variable.holder[variable.key] = thing
    else:
        setattr(variable.holder, variable.key, thing)


def _refill(container: Any, contents: list[Any]) -> None:
    if isinstance(container, np.ndarray):
        for i, thing in enumerate(contents):
            container.flat[i] = thing
        return
    container.clear()
    if isinstance(container, dict):
        half = len(contents) // 2
        for key, thing in zip(contents[:half], contents[half:]):
            container[key] = thing
    elif isinstance(container, list | deque):
        container.extend(contents)
    else:
        container.update(contents)


def state_of(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.Generator):
        return pickle.dumps(generator.bit_generator.state)
    return pickle.dumps(generator.get_state(legacy=False))


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif isinstance(generator, np.random.Generator):
        generator.bit_generator.state = pickle.loads(state)
    else:
        generator.set_state(pickle.loads(state))
