"""Which of a file's classes is the engine? It may have any name, and a Neuron beside it."""

import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from .loading import is_students
from .outcome import CannotCheck, Options
from .spellings import COURSE_ACTIVATIONS
from .subject import NUMBER_NAMES

_OPERATORS = {
    *("__add__", "__mul__", "__pow__", "__neg__", "__sub__", "__truediv__"),
    *("__radd__", "__rmul__", "__rsub__", "__rtruediv__"),
}


class _Likeness(NamedTuple):
    """How much a class is like an engine. An earlier field outweighs all later ones."""

    has_operators: bool
    holds_a_number: bool
    is_written_here: bool  # and not imported, as a solution to compare with might be
    methods: int  # how many of the course's operations it has
    layers: int  # a subclass that rewrites an operation goes before its base
    shallowness: int  # and one that does not, such as a Parameter, after it
    is_called_value: bool


def find_engine(module: ModuleType, path: Path, options: Options) -> tuple[type, list[str]]:
    """The engine, and the names of other classes that could have been meant."""
    classes = {
        name: cls
        for name, cls in vars(module).items()
        if isinstance(cls, type) and _is_own(cls, module, path)
    }
    if options.class_name in classes:
        return classes[options.class_name], []
    listed = f" It has {', '.join(classes)}." if classes else ""
    if options.class_name:
        raise CannotCheck(f"The file has no class {options.class_name} of its own.{listed}")
    if not classes:
        raise CannotCheck("Running the file defined no class of its own, so nothing was checked.")

    names: dict[type, str] = {}
    for name, cls in classes.items():
        names.setdefault(cls, name)  # after V = Value, the class keeps its first name
    likeness = {cls: _likeness(cls, module, options) for cls in names}
    best = max(likeness.values())
    if not (best.has_operators or best.holds_a_number or len(names) == 1):
        raise CannotCheck(f"No class looks like an engine.{listed} Name one with --class.")
    engine, *equals = [cls for cls in likeness if likeness[cls] == best]
    if equals:
        choices = " or ".join(names[cls] for cls in [engine, *equals])
        raise CannotCheck(f"The engine could be {choices}. Name one with --class.")
    others = [cls for cls in likeness if likeness[cls].has_operators and cls is not engine]
    return engine, [names[cls] for cls in others if _adds_to_engine(cls, options)]


def _is_own(cls: type, module: ModuleType, path: Path) -> bool:
    """Defined in the file or beside it, and not imported from a library such as this one."""
    home = sys.modules.get(cls.__module__)
    return home is module or is_students(getattr(home, "__file__", None) or "", path)


def _likeness(cls: type, module: ModuleType, options: Options) -> _Likeness:
    names = set(dir(cls))
    layers = [base for base in cls.__mro__ if _adds_to_engine(base, options)]
    return _Likeness(
        has_operators=bool(names & _OPERATORS),
        holds_a_number=_holds_a_number(cls, options),
        is_written_here=any(base.__module__ == module.__name__ for base in layers),
        methods=len(names & _operations(options)),
        layers=len(layers),
        shallowness=-len(cls.__mro__),
        is_called_value=cls.__name__ == "Value",
    )


def _operations(options: Options) -> set[str]:
    return {*_OPERATORS, *COURSE_ACTIVATIONS, *options.methods.values()}


def _adds_to_engine(cls: type, options: Options) -> bool:
    """A subclass with only a constructor and a backward() is one operation, such as ReLU(a)."""
    own = set(vars(cls))
    return bool(own & _operations(options)) or (options.backward in own and "__init__" not in own)


def _holds_a_number(cls: type, options: Options) -> bool:
    candidates = [options.data] if options.data else NUMBER_NAMES
    try:
        leaf = cls(2.0)
        return any(getattr(leaf, name, None) == 2.0 for name in candidates)
    except Exception:
        return False
