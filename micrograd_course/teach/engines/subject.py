"""Subject: a class under examination, with its own names for the number and the rest."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .expressions import Expression

NUMBER_NAMES = ("data", "val", "value")


class NotAnEngine(TypeError):
    """The class cannot be examined. The message says what it lacks."""


class NoNode(Exception):
    """An operation returned something other than a node with a number."""


@dataclass
class Run:
    """As far as an expression got."""

    values: dict[str, float] = field(default_factory=dict)
    gradients: dict[str, float | None] = field(default_factory=dict)
    node_gradients: list[str] = field(default_factory=list)  # whose gradient is itself a node
    error: Exception | None = None


class Subject:
    def __init__(
        self,
        cls: type,
        data: str | None = None,
        grad: str = "grad",
        backward: str = "backward",
        methods: Mapping[str, str] | None = None,
    ) -> None:
        if not isinstance(cls, type):
            raise TypeError(
                f"check_engine needs the class itself, as in check_engine(Value), but got a "
                f"{type(cls).__name__}."
            )
        self.cls, self.name = cls, cls.__name__
        self.grad, self.backward = grad, backward
        self._methods = {name.lower(): name for name in dir(cls)}  # so ReLU is found for relu
        self._methods.update(methods or {})
        self.needs_seed = False  # whether to set the root's gradient for it
        self.keeps_nodes = False  # as gradients, throughout: an engine for higher derivatives does
        try:
            leaf = cls(2.0)
        except Exception as error:
            raise NotAnEngine(
                f"{self.name}(2.0) should make a leaf, but raised {error!r}."
            ) from error
        candidates = [data] if data else NUMBER_NAMES
        found = [name for name in candidates if hasattr(leaf, name)]
        if not found:
            raise NotAnEngine(
                f"{self.name}(2.0) has no .{data or 'data'}. Say where it keeps its number, as in "
                f'check_engine({self.name}, data="x"), or with the command\'s --data.'
            )
        self.data = found[0]

    def method(self, ours: str) -> str:
        """Its own name for one of ours, such as ReLU for relu."""
        return self._methods.get(ours, ours)

    def likely_backward(self) -> str | None:
        """A public method whose name suggests a backward pass, such as backprop."""
        for name in dir(self.cls):
            is_method = not name.startswith("_") and callable(getattr(self.cls, name, None))
            if is_method and re.search("back|propagate|reverse", name, re.IGNORECASE):
                return name
        return None

    def spelled(self, code: str) -> str:
        """The code with its own names in it: a.relu() may become a.ReLU()."""
        return re.sub(r"(?<=\.)[a-z]\w*(?=\(\))", lambda found: self.method(found[0]), code)

    def program(self, expression: Expression, backward: bool) -> list[str]:
        """The lines that `run` carries out."""
        root = expression.names[-1]
        leaves = [f"{name} = {self.name}({x})" for name, x in expression.leaves.items()]
        passes = [f"{name} = {self.spelled(code)}" for name, code in expression.steps.items()]
        if backward:
            if self.needs_seed:
                passes.append(f"{root}.{self.grad} = 1.0")
            passes.append(f"{root}.{self.backward}()")
        if not expression.is_repeated:
            return leaves + passes
        resets = [f"{name}.{self.grad} = {self._no_gradient()!r}" for name in expression.leaves]
        return leaves + passes + resets + passes

    def run(self, expression: Expression, backward: bool) -> Run:
        run = Run()
        try:
            leaves = {name: self.cls(x) for name, x in expression.leaves.items()}
            if expression.is_repeated:
                self._passes(expression, leaves, backward, Run())
                for leaf in leaves.values():
                    setattr(leaf, self.grad, self._no_gradient())
            self._passes(expression, leaves, backward, run)
        except Exception as error:
            run.error = error
        return run

    def _passes(
        self, expression: Expression, leaves: dict[str, Any], backward: bool, run: Run
    ) -> None:
        """Fill in `run` step by step, so that it keeps what came before an error."""
        nodes = dict(leaves)
        for name, code in expression.steps.items():
            # With this module's name, a traceback's step is not taken for the student's code.
            nodes[name] = eval(_compiled(self.spelled(code)), {"__name__": __name__}, nodes)
            run.values[name] = self._number(nodes[name])
        run.values |= {name: self._number(leaf) for name, leaf in leaves.items()}
        if backward:
            root = nodes[expression.names[-1]]
            if self.needs_seed:
                setattr(root, self.grad, 1.0)
            getattr(root, self.backward)()
            run.gradients = {name: self.gradient(node) for name, node in nodes.items()}
            for name, node in nodes.items():
                if isinstance(getattr(node, self.grad, None), self.cls):
                    run.node_gradients.append(name)

    def _no_gradient(self) -> Any:
        """What a new leaf has for a gradient, such as 0.0 or None."""
        return getattr(self.cls(2.0), self.grad, 0.0)

    def _number(self, node: Any) -> float:
        if node is None:
            raise NoNode("None")
        if isinstance(node, int | float) and not isinstance(node, self.cls):
            raise NoNode("a plain number")
        try:
            return float(getattr(node, self.data))
        except (AttributeError, TypeError, ValueError):
            raise NoNode(f"a {type(node).__name__} with no number in .{self.data}") from None

    def check_keeps_gradients(self, run: Run) -> None:
        if all(gradient is None for gradient in run.gradients.values()):
            raise NotAnEngine(
                f"After {self.backward}(), no {self.name} has a .{self.grad}. Say where it keeps "
                f'its gradient, as in check_engine({self.name}, grad="gradient"), or with the '
                "command's --grad."
            )

    def gradient(self, node: Any) -> float | None:
        gradient = getattr(node, self.grad, None)
        if isinstance(gradient, self.cls):
            return self._number(gradient)
        return None if gradient is None else float(gradient)


@functools.lru_cache(1024)
def _compiled(code: str) -> Any:
    return compile(code, "<check_engine>", "eval")
