"""The fastest peer in plain Python: a node that stores its slopes, in the style of microgpt."""

from __future__ import annotations

import math


class Lean:
    __slots__ = ("data", "grad", "inputs", "slopes")

    def __init__(
        self, data: float, inputs: tuple[Lean, ...] = (), slopes: tuple[float, ...] = ()
    ) -> None:
        self.data = data
        self.grad = 0.0
        self.inputs = inputs
        self.slopes = slopes

    def __add__(self, other: Lean | float) -> Lean:
        other = other if isinstance(other, Lean) else Lean(other)
        return Lean(self.data + other.data, (self, other), (1.0, 1.0))

    def __sub__(self, other: Lean | float) -> Lean:
        other = other if isinstance(other, Lean) else Lean(other)
        return Lean(self.data - other.data, (self, other), (1.0, -1.0))

    def __mul__(self, other: Lean | float) -> Lean:
        other = other if isinstance(other, Lean) else Lean(other)
        return Lean(self.data * other.data, (self, other), (other.data, self.data))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Lean:
        return self * -1.0

    def __truediv__(self, other: Lean | float) -> Lean:
        return self * other**-1

    def __pow__(self, p: float) -> Lean:
        return Lean(self.data**p, (self,), (p * self.data ** (p - 1),))

    def exp(self) -> Lean:
        y = math.exp(self.data)
        return Lean(y, (self,), (y,))

    def log(self) -> Lean:
        return Lean(math.log(self.data), (self,), (1 / self.data,))

    def relu(self) -> Lean:
        return Lean(max(self.data, 0.0), (self,), (float(self.data > 0),))

    def backward(self) -> None:
        ordered: list[Lean] = []
        seen: set[Lean] = set()

        def visit(node: Lean) -> None:
            if node not in seen:
                seen.add(node)
                for x in node.inputs:
                    visit(x)
                ordered.append(node)

        visit(self)
        self.grad = 1.0
        for node in reversed(ordered):
            for x, slope in zip(node.inputs, node.slopes):
                x.grad += slope * node.grad
