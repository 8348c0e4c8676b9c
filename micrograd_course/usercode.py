"""Tell the user's code from a library's, and find the names that it mentions."""

import functools
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType

OURS = ("micrograd_course", "viz")


def is_ours(module_name: object) -> bool:
    return str(module_name).partition(".")[0] in OURS


@functools.cache
def is_users(module_name: str | None) -> bool:
    """Whether a module is the user's: one that is not installed, or that builds on this package."""
    if is_ours(module_name) or str(module_name).partition(".")[0] in sys.stdlib_module_names:
        return False
    contents = getattr(sys.modules.get(module_name or ""), "__dict__", {})
    if "-packages" not in str(contents.get("__file__")):
        return True
    homes = (_home(thing) for thing in list(contents.values()))
    return any(map(is_ours, homes))


def _home(thing: object) -> str | None:
    if isinstance(thing, type | FunctionType):
        return thing.__module__
    return thing.__name__ if isinstance(thing, type(sys)) else None


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@functools.lru_cache(4096)
def names_in(code: CodeType) -> frozenset[str]:
    """The attributes and globals that code mentions, and strings that getattr may be given."""
    words = (word for each in codes_in(code) for word in (*each.co_names, *each.co_consts))
    return frozenset(word for word in words if isinstance(word, str))


def functions_in(attribute: object) -> list[FunctionType]:
    """The functions behind an attribute of a class: a method, a property, or a wrapper of one."""
    inner = [getattr(attribute, name, None) for name in ("__func__", "fget", "func", "__wrapped__")]
    return [each for each in (attribute, *inner) if isinstance(each, FunctionType)]


def users_classes(kind: type) -> list[type]:
    """The user's own among a class and its bases."""
    return [base for base in kind.__mro__ if is_users(base.__module__)]
