"""Graphs, networks and data of any size, for the sweep."""

import random
from collections.abc import Callable
from typing import Any

from micrograd_course import Value, datasets, losses, nn, pick

from .timing import Work


def expression(nodes: int) -> tuple[Value, Value]:
    """A deep graph with shared nodes and a new leaf at each step: its root and its first leaf."""
    first = h = Value(0.5, label="x")
    for i in range(nodes // 4):
        h = (h * Value(1 + i % 3)).tanh() - h
    return h, first


def chain_of(operations: int) -> Value:
    h = Value(0.5, label="x")
    for _ in range(operations):
        h = h.sin()
    return h


def network(weights: int) -> nn.MLP:
    width = round(weights**0.5) - 1
    return nn.MLP(2, [width, width, 2], seed=1)


def one_pass(weights: int) -> Value:
    return losses.cross_entropy(network(weights)([0.3, -1.2]), 1)


def on_graph(work: Callable[[Value, Value], object]) -> Callable[[int], Work]:
    def prepare(nodes: int) -> Work:
        root, leaf = expression(nodes)
        return lambda: work(root, leaf)

    return prepare


def on_pass(work: Callable[[Value], object]) -> Callable[[int], Work]:
    def prepare(weights: int) -> Work:
        loss = one_pass(weights)
        return lambda: work(loss)

    return prepare


def on_rows(work: Callable[[nn.MLP, Any, Any], object]) -> Callable[[int], Work]:
    def prepare(rows: int) -> Work:
        model, (X, y) = network(200), datasets.moons(rows)
        return lambda: work(model, X, y)

    return prepare


def on_width(work: Callable[[nn.MLP], object]) -> Callable[[int], Work]:
    def prepare(weights: int) -> Work:
        model = network(weights)
        return lambda: work(model)

    return prepare


def words(count: int, longest: int = 6) -> tuple[list[list[int]], list[list[int]]]:
    """Random words of unequal length, and the letters that follow in each."""
    rng = random.Random(0)
    codes = [rng.choices(range(11), k=rng.randint(3, longest + 1)) for _ in range(count)]
    return [code[:-1] for code in codes], [code[1:] for code in codes]


class Recurrent(nn.Module):
    """An embedding, dropout and a recurrence, with logits at each position."""

    def __init__(self, letters: int = 11) -> None:
        self.table = nn.Layer(5, letters, bias=False, seed=0).weight
        self.dropout, self.cell = (
            nn.Dropout(0.1, seed=0),
            nn.Layer(12, 7, activation="tanh", seed=1),
        )
        self.head = nn.Layer(7, 11, nonlin=False, seed=2)

    def __call__(self, word: Any) -> list[Any]:
        h, logits = [0.0] * 7, []
        for letter in word:
            h = self.cell([*self.dropout(pick(self.table, letter)), *h])
            logits.append(self.head(h))
        return logits


def word_loss(logits: list[Any], following: Any) -> Any:
    return sum(map(losses.cross_entropy, logits, following)) / len(logits)
