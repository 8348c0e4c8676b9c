"""Subject: a class under examination, with its own names for the number and the rest."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from .expressions import Expression

NUMBER_NAMES = ("data", "val", "value")
Call = tuple[str, bool]  # a method's name, and whether its other operand was a node


class NoNode(Exception):
    """An operation returned something other than a node with a number."""


@dataclass
class Run:
    """As far as an expression got."""

    values: dict[str, float] = field(default_factory=dict)
    gradients: dict[str, float | None] = field(default_factory=dict)
    error: Exception | None = None


class Subject:
    def __init__(
        self,
        kind: type,
        data: str | None = None,
        grad: str = "grad",
        backward: str = "backward",
        methods: Mapping[str, str] | None = None,
    ) -> None:
        if not isinstance(kind, type):
            raise TypeError(
                f"check_engine needs the class itself, as in check_engine(Value), but got a "
                f"{type(kind).__name__}."
            )
        self.cls, self.name, self.grad, self.backward = kind, kind.__name__, grad, backward
        self._methods = {name.lower(): name for name in dir(kind)} | dict(methods or {})
        self.needs_seed = False  # whether to set the root's gradient for it
        try:
            leaf = kind(2.0)
        except Exception as error:
            raise TypeError(
                f"{self.name}(2.0) should make a leaf, but raised {error!r}."
            ) from error
        found = [name for name in ([data] if data else NUMBER_NAMES) if hasattr(leaf, name)]
        if not found:
            raise TypeError(
                f"{self.name}(2.0) has no .{data or 'data'}. Say where it keeps its number, as in "
                f'check_engine({self.name}, data="x").'
            )
        self.data = found[0]

    def method(self, ours: str) -> str:
        """Its own name for one of ours, such as ReLU for relu."""
        return self._methods.get(ours, ours)

    def spelled(self, code: str) -> str:
        return re.sub(r"(?<=\.)[a-z]\w*(?=\(\))", lambda found: self.method(found[0]), code)

    def program(self, expression: Expression, backward: bool) -> list[str]:
        """The lines that `run` carries out."""
        root = expression.names[-1]
        lines = [f"{name} = {self.name}({x})" for name, x in expression.leaves.items()]
        lines += [f"{name} = {self.spelled(code)}" for name, code in expression.steps.items()]
        if backward and self.needs_seed:
            lines.append(f"{root}.{self.grad} = 1.0")
        return [*lines, f"{root}.{self.backward}()"] if backward else lines

    def run(self, expression: Expression, backward: bool) -> Run:
        outcome, nodes = Run(), dict[str, Any]()
        try:
            nodes |= {name: self.cls(x) for name, x in expression.leaves.items()}
            for name, code in expression.steps.items():
                nodes[name] = eval(_compiled(self.spelled(code)), {"__name__": __name__}, nodes)
                outcome.values[name] = self._number(nodes[name])
            outcome.values |= {name: self._number(nodes[name]) for name in expression.leaves}
            if backward:
                root = nodes[expression.names[-1]]
                if self.needs_seed:
                    setattr(root, self.grad, 1.0)
                getattr(root, self.backward)()
                outcome.gradients = {name: self.gradient(node) for name, node in nodes.items()}
        except Exception as error:
            outcome.error = error
        return outcome

    def _number(self, node: Any) -> float:
        if node is None or (isinstance(node, int | float) and not isinstance(node, self.cls)):
            raise NoNode("None" if node is None else "a plain number")
        try:
            return float(getattr(node, self.data))
        except (AttributeError, TypeError, ValueError):
            raise NoNode(f"a {type(node).__name__} with no number in .{self.data}") from None

    def check_keeps_gradients(self, outcome: Run) -> None:
        if all(gradient is None for gradient in outcome.gradients.values()):
            raise TypeError(
                f"After {self.backward}(), no {self.name} has a .{self.grad}. Say where it keeps "
                f'its gradient, as in check_engine({self.name}, grad="gradient").'
            )

    def gradient(self, node: Any) -> float | None:
        gradient = getattr(node, self.grad, None)
        if isinstance(gradient, self.cls):  # as in an engine for higher derivatives
            return self._number(gradient)
        return None if gradient is None else float(gradient)

    @contextlib.contextmanager
    def watching(self, methods: Iterable[str]) -> Iterator[list[Call]]:
        """Note each call of these methods, written or not. Then put the class back as it was."""
        calls: list[Call] = []
        with contextlib.ExitStack() as restore:
            for ours in methods:
                name = self.method(ours)
                if name in vars(self.cls):
                    restore.callback(setattr, self.cls, name, vars(self.cls)[name])
                else:
                    restore.callback(delattr, self.cls, name)
                setattr(self.cls, name, self._watched(ours, getattr(self.cls, name, None), calls))
            yield calls

    def _watched(self, name: str, method: Any, calls: list[Call]) -> Callable[..., Any]:
        def watched(node: Any, *others: Any, **options: Any) -> Any:
            calls.append((name, bool(others) and isinstance(others[0], self.cls)))
            if method is None:
                raise NotImplementedError(name)
            return method(node, *others, **options)

        return watched


@functools.lru_cache(1024)
def _compiled(code: str) -> Any:
    return compile(code, "<check_engine>", "eval")
