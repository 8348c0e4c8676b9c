"""How code that records a graph in order to replay it hears of what a replay cannot repeat."""

from collections.abc import Callable
from contextvars import ContextVar
from enum import Enum, auto


class Use(Enum):
    """Something done with a Value that the graph does not record."""

    LOOK = auto()  # its number was read, set or compared
    FLOAT = auto()  # it was given to a function that needs a plain number
    INDEX = auto()  # it was used as a whole number
    KEY = auto()  # it was looked up in a dict or a set
    WRAP = auto()  # it was given to Value()
    BACKWARD = auto()


watcher: ContextVar[Callable[[Use, object], None] | None] = ContextVar("watcher", default=None)


def notice(use: Use, value: object) -> None:
    """Tell this thread's watcher, if it has one."""
    if tell := watcher.get():
        tell(use, value)
