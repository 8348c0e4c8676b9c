"""Find what a function could read: its closure, its globals, and the attributes that they name.

The search follows an attribute only if some function that it has reached mentions that name, so
a model's notes and its unused methods stay out of it.
"""

import dis
import functools
import random
import sys
from argparse import Namespace
from collections import defaultdict, deque
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from numbers import Number
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from ..engine import Value
from ..ops import Op
from ..usercode import codes_in, functions_in, is_ours, is_users, names_in

LONGEST = 8192  # numbers in one array or container; a longer one is not watched
MOST_THINGS = 20_000  # apart from Values and Modules
_UNCHANGING = (Number, str, bytes, range, slice, Enum, np.generic, np.ufunc, np.dtype, type(None))
_ANY_NAME = {"getattr", "vars", "__dict__"}  # code that uses these may read any attribute
_WRITES = {"STORE_ATTR", "STORE_DEREF", "STORE_GLOBAL", "STORE_SUBSCR", "RAISE_VARARGS"}
_THE_WORLD = {"environ", "getenv", "open", "load", "loadtxt", "read_text", "time", "globals"}
# A class's attributes that play no part in a call: Python's own, and those of its helpers.
_NEVER_RUN = {
    *vars(type("Empty", (), {})),
    *("__init__", "__repr__", "__post_init__", "__slots__", "__slotnames__", "__annotations__"),
    *("__match_args__", "__dataclass_fields__", "__dataclass_params__"),
    *("__abstractmethods__", "_abc_impl", "__orig_bases__", "__parameters__"),
}
ABSENT = object()  # what a variable holds if it is not set


@dataclass(slots=True)
class Variable:
    """A place that holds one thing: `holder[key]` for a dict, and otherwise an attribute."""

    holder: Any
    key: str
    name: str  # what the user's code calls it


class Reach:
    """Making one runs the search."""

    def __init__(self, start: object) -> None:
        self.variables: list[Variable] = []
        self.namespaces: list[dict[str, Any]] = []  # objects' __dict__, which may gain a key
        self.containers: list[tuple[Any, str]] = []  # each with its name
        self.arrays: list[tuple[Any, str]] = []
        self.generators: list[tuple[Any, str]] = []  # of random numbers
        self.functions: list[FunctionType] = []  # the user's
        self.names: set[str] = set()
        self.has_values = False
        self.is_complete = True  # False if something was too large, or cannot be looked into

        self._values: list[Value] = []
        self._seen: dict[int, object] = {}
        self._queue: deque[tuple[Any, str]] = deque([(start, "")])
        self._waiting: dict[str, list[Variable]] = defaultdict(list)  # for code to mention them
        self._any_name, self._things = False, 0
        while self._queue:
            thing, name = self._queue.popleft()
            if isinstance(thing, Value):
                self._values.append(thing)
            elif not isinstance(thing, _UNCHANGING) and id(thing) not in self._seen:
                self._seen[id(thing)] = thing
                self._visit(thing, name)
            if not self._queue:
                self._visit_values()

    def writes(self) -> bool:
        """Whether the user's code sets anything but its own locals, or raises, or prints."""
        steps = [step for function in self.functions for step in instructions_of(function)]
        return any(step.opname in _WRITES or step.argval == "print" for step in steps)

    def _visit(self, thing: Any, name: str) -> None:
        home = type(thing).__module__
        if isinstance(thing, FunctionType):
            self._visit_function(thing)
        elif isinstance(thing, MethodType | BuiltinFunctionType):
            self._queue += [(thing.__self__, name), (getattr(thing, "__func__", None), name)]
        elif isinstance(thing, functools.partial):
            self._queue += [(part, name) for part in (thing.func, thing.args, thing.keywords)]
        elif isinstance(thing, ModuleType):
            if is_users(thing.__name__):
                self._offer(vars(thing), vars(thing))
        elif isinstance(thing, type):
            self._visit_class(thing, constructed=True)
        elif isinstance(thing, Op):
            self._queue += [] if thing.built_in else [(thing.forward, name), (thing.slopes, name)]
        elif home == f"{__package__}.kept":
            pass  # earlier traces, which the function cannot read
        elif _is_generator(thing):
            self.generators.append((thing, name))
        elif isinstance(thing, list | tuple | dict | set | frozenset | deque | np.ndarray):
            self._visit_container(thing, name)
            if is_users(home):
                self._visit_object(thing)
        elif is_users(home) or is_ours(home) or isinstance(thing, SimpleNamespace | Namespace):
            self._visit_object(thing)
        elif not (callable(thing) and str(getattr(thing, "__module__", "")).startswith("numpy")):
            self.is_complete = False

    def _visit_function(self, function: FunctionType) -> None:
        code = function.__code__
        if is_users(function.__module__):
            self.functions.append(function)
            self._mention(names_in(code), any_name=bool(names_in(code) & _ANY_NAME))
            for name in names_in(code) & function.__globals__.keys():
                self._follow(Variable(function.__globals__, name, name))
            for name in ("__code__", "__defaults__", "__kwdefaults__"):
                self._follow(Variable(function, name, function.__name__))
            self._offer(vars(function), vars(function))
            imported = names_in(code) & sys.modules.keys()  # perhaps, inside the function
            self._queue += [(sys.modules[name], name) for name in imported]
            self.is_complete &= names_in(code).isdisjoint(_THE_WORLD)
        # Another's function may wrap one of the user's.
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            self._follow(Variable(cell, "cell_contents", name))

    def _visit_class(self, kind: type, constructed: bool = False) -> None:
        for base in kind.__mro__:
            if not (is_users(base.__module__) or is_ours(base.__module__)) or base is Value:
                break
            if constructed:
                self._queue.append((vars(base).get("__init__"), "__init__"))
            if id(base.__mro__) not in self._seen:
                self._seen[id(base.__mro__)] = base
                self._offer(base, [name for name in vars(base) if name not in _NEVER_RUN])

    def _visit_object(self, thing: object) -> None:
        self._visit_class(type(thing))
        if (attributes := getattr(thing, "__dict__", None)) is not None:
            self.namespaces.append(attributes)
            self._offer(attributes, attributes)
        for base in type(thing).__mro__:
            if "__slots__" in vars(base):
                slots = [n for n, a in vars(base).items() if isinstance(a, MemberDescriptorType)]
                self._offer(thing, slots)

    def _visit_container(self, container: Any, name: str) -> None:
        size = container.size if isinstance(container, np.ndarray) else len(container)
        is_numeric = isinstance(container, np.ndarray) and container.dtype != object
        first = next(iter(contents_of(container)), None)
        if not is_numeric and not is_ours(type(first).__module__):
            self._things += size
        if (size > LONGEST and not isinstance(first, Value)) or self._things > MOST_THINGS:
            self.is_complete = False
        elif is_numeric:
            self.arrays.append((container, name))
        else:
            if not isinstance(container, tuple | frozenset):
                self.containers.append((container, name))
            items = list(contents_of(container))
            if set(map(type, items)) == {Value}:
                self._values += items
            else:
                self._queue += [(item, name) for item in items]

    def _visit_values(self) -> None:
        """A Value's number is read at each call anyway. These are its other attributes."""
        values, self._values = self._values, []
        self.has_values |= bool(values)
        own = [name for name in ("grad", "label") if any(_reads(f, name) for f in self.functions)]
        for value in values if self.functions else []:
            for name in own:
                self._follow(Variable(value, name, name))
            if vars(value) and id(value) not in self._seen:
                self._seen[id(value)] = value
                self._offer(vars(value), vars(value))

    def _offer(self, holder: Any, names: Any) -> None:
        """Follow those of these attributes that are mentioned, now or later."""
        for name in list(names):
            variable = Variable(holder, name, name)
            is_operator = isinstance(holder, type) and name.startswith("__")
            if name in self.names or self._any_name or is_operator:
                self._follow(variable)
            else:
                self._waiting[name].append(variable)

    def _mention(self, names: frozenset[str], any_name: bool = False) -> None:
        self.names |= names
        self._any_name |= any_name
        for name in list(self._waiting) if any_name else names & self._waiting.keys():
            for variable in self._waiting.pop(name, []):
                self._follow(variable)

    def _follow(self, variable: Variable) -> None:
        thing = read(variable)
        if not isinstance(variable.holder, type):
            self.variables.append(variable)
            if not isinstance(thing, CodeType):
                self._queue.append((None if thing is ABSENT else thing, variable.name))
        elif is_ours(variable.holder.__module__):  # a method of ours, which reads attributes too
            for method in functions_in(thing):
                self._mention(names_in(method.__code__))
        elif not isinstance(thing, MemberDescriptorType):
            self.variables.append(variable)
            self._queue += [(each, variable.name) for each in functions_in(thing) or [thing]]


def read(variable: Variable) -> Any:
    holder, key = variable.holder, variable.key
    if isinstance(holder, dict | type):
        return (holder if isinstance(holder, dict) else vars(holder)).get(key, ABSENT)
    try:
        return getattr(holder, key)
    except (AttributeError, ValueError):  # an empty slot, or an empty cell
        return ABSENT


def contents_of(container: Any) -> Any:
    """A container's items in order; for a dict, its keys and then its values."""
    if isinstance(container, dict):
        return [*container, *container.values()]
    return container.flat if isinstance(container, np.ndarray) else container


def _is_generator(thing: object) -> bool:
    if isinstance(thing, random.Random):
        return not isinstance(thing, random.SystemRandom)
    is_loaded = "numpy.random" in sys.modules  # importing it only to look would be slow
    return is_loaded and isinstance(thing, np.random.Generator | np.random.RandomState)


def instructions_of(function: FunctionType) -> list[dis.Instruction]:
    return [step for code in codes_in(function.__code__) for step in dis.get_instructions(code)]


def _reads(function: FunctionType, attribute: str) -> bool:
    """Whether it reads an object's attribute, and not a global or a module's of that name."""
    return attribute in names_in(function.__code__) and any(
        (step.opname, step.argval) == ("LOAD_ATTR", attribute)
        and not isinstance(function.__globals__.get(str(before.argval)), ModuleType)
        for before, step in pairwise(instructions_of(function))
    )
