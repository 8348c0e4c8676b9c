"""Small programs to try an engine on. They are kept as code, so what is shown is what was run."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Expression:
    """a = Value(2.0); L = a * a is Expression({"a": 2.0}, {"L": "a * a"})."""

    leaves: dict[str, float]
    steps: dict[str, str]  # the code for each name, in order; the last is the root
    is_repeated: bool = False  # both passes run twice on the same leaves, as in a training loop

    @property
    def names(self) -> list[str]:
        return [*self.leaves, *self.steps]

    def inputs(self, name: str) -> list[str]:
        words = re.findall(r"\b[A-Za-z]\w*", self.steps.get(name, ""))
        return [word for word in words if word in self.leaves or word in self.steps]


@dataclass(frozen=True)
class Case:
    """One operation at one point."""

    template: str  # such as "{0} * {1}"
    point: tuple[float, ...]

    @property
    def leaves(self) -> dict[str, float]:
        return dict(zip("ab", self.point))

    def code(self, first: str, second: str) -> str:
        """The operation on these names. One with a single input ignores the second."""
        return self.template.format(first, second)

    def alone(self) -> Expression:
        return Expression(self.leaves, {"L": self.code("a", "b")})

    @property
    def takes_two_values(self) -> bool:
        return len(self.point) == 2

    def followed_by(self, outer: str) -> Expression:
        """With another operation after it, so that its upstream gradient is not 1."""
        leaves = self.leaves
        if "{1}" in outer:
            leaves["k"] = 1.25
        return Expression(leaves, {"c": self.code("a", "b"), "L": outer.format("c", "k")})

    def preceded_by(self, inner: str) -> Iterator[Expression]:
        """Each input in turn is the result c of another operation."""
        leaves = {"a": 0.5}
        if "{1}" in inner:
            leaves["k"] = 1.25
        roots = [self.code("c", "b")]
        if self.takes_two_values:
            leaves["b"] = 3.0
            roots.append(self.code("b", "c"))
        for root in roots:
            yield Expression(leaves, {"c": inner.format("a", "k"), "L": root})

    def twice(self, join: str) -> Iterator[Expression]:
        """Each input in turn goes into it twice, and into nothing else."""
        leaves = self.leaves
        second_uses = [self.code("a", "k")]
        if self.takes_two_values:
            leaves["k"] = 4.0
            second_uses.append(self.code("k", "b"))
        for second_use in second_uses:
            steps = {"c": self.code("a", "b"), "d": second_use, "L": join.format("c", "d")}
            yield Expression(leaves, steps)

    def on_itself(self) -> Expression:
        return Expression({"a": self.point[-1]}, {"L": self.code("a", "a")})


# Below, `step` and `join` are the templates of two operations that have proved sound, such as
# "{0} * {1}" to make a new node and "{0} + {1}" to bring two routes together.


def with_equal_numbers(step: str, join: str) -> Iterator[Expression]:
    """Different nodes that happen to hold the same number."""
    yield Expression({"a": 3.0, "b": 3.0}, {"L": step.format("a", "b")})
    steps = {"u": step.format("a", "b"), "v": step.format("c", "d"), "L": join.format("u", "v")}
    for c, d in [(1.5, 4.0), (1.0, 4.0), (3.0, 2.0)]:  # the same product, the same sum, or both
        yield Expression({"a": 2.0, "b": 3.0, "c": c, "d": d}, steps)


def with_a_shared_node(step: str, join: str) -> Iterator[Expression]:
    """An inner node u with several routes to L. Nothing else is used twice."""
    leaves = {"a": 2.0, "b": 3.0, "c": 4.0, "d": 7.0}
    start = {"u": step.format("a", "b"), "v": step.format("u", "c")}
    yield Expression(leaves, start | {"w": step.format("u", "d"), "L": join.format("v", "w")})
    long_route = start | {"w": step.format("v", "d")}  # beside a short one, from u straight to L
    yield Expression(leaves, long_route | {"L": join.format("u", "w")})
    yield Expression(leaves, long_route | {"L": join.format("w", "u")})


def repeated(step: str) -> Expression:
    """A second graph on leaves that have been through a backward pass."""
    return Expression({"a": 2.0, "b": 3.0}, {"L": step.format("a", "b")}, is_repeated=True)


def tangles(step: str, join: str) -> Iterator[Expression]:
    """Random graphs in which each node takes the one before it, and any earlier one."""
    rng = random.Random(0)
    for size in [4, 5, 6, 7, 8] * 3:
        steps = {"u1": step.format("a", "b")}
        for i in range(2, size + 1):
            inputs = [f"u{i - 1}", rng.choice(list(steps))]
            rng.shuffle(inputs)
            name = "L" if i == size else f"u{i}"
            template = step if i == 3 else join  # more products would make the numbers huge
            steps[name] = template.format(*inputs)
        yield Expression({"a": 0.5, "b": 2.5}, steps)


def chain(length: int, step: str) -> Expression:
    steps = {f"u{i}": step.format(f"u{i - 1}", "a") for i in range(1, length)}
    return Expression({"u0": 1.0, "a": 1.0}, steps)


LECTURE = Expression(  # the 2-2-1 network, with the numbers of lecture.worked_example
    {"x1": 1.0, "x2": 2.0, "w11": 1.0, "w12": -1.0, "w21": 1.0, "w22": 1.0}
    | {"b1": 0.0, "b2": 0.0, "v1": 1.0, "v2": -1.0, "c": 0.0, "y": 1.0},
    {
        "z1": "w11 * x1 + w12 * x2 + b1",
        "z2": "w21 * x1 + w22 * x2 + b2",
        "h1": "z1.relu()",
        "h2": "z2.relu()",
        "y_hat": "v1 * h1 + v2 * h2 + c",
        "L": "(y_hat - y) ** 2",
    },
)
