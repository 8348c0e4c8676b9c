"""Graphs, networks and data of any size, for the sweep."""

from collections.abc import Callable
from typing import Any

from micrograd_course import Value, datasets, losses, nn

from .timing import Work


def expression(nodes: int) -> tuple[Value, Value]:
    """A deep graph with shared nodes and a new leaf at each step: its root and its first leaf."""
    first = h = Value(0.5, label="x")
    for i in range(nodes // 4):
        h = (h * Value(1 + i % 3)).tanh() - h
    return h, first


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
