"""How code that records a graph in order to replay it hears of what a replay cannot repeat."""

from contextvars import ContextVar
from enum import Enum, auto
from typing import Any, Protocol


class Use(Enum):
    """Something done with a Value that the graph does not record."""

    LOOK = auto()  # its number was read, set or compared
    FLOAT = auto()  # it was given to a function that needs a plain number
    INDEX = auto()  # it was used as a whole number
    KEY = auto()  # it was looked up in a dict or a set
    WRAP = auto()  # it was given to Value()
    BACKWARD = auto()


class Watcher(Protocol):
    """The tracer, as the rest of the package sees it."""

    tables: dict[tuple[Any, ...], Any]  # a node for each table that has been picked from

    def __call__(self, use: Use, value: object) -> None: ...

    def masks(self, stream: Any, p: float, count: int) -> list[Any]:
        """Values that stand for dropout's next masks."""


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def notice(use: Use, value: object) -> None:
    """Tell this thread's watcher, if it has one."""
    if tell := watcher.get():
        tell(use, value)
