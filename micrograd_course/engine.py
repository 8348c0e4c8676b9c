"""Value: a number that remembers how it was computed, so that backward() can find gradients.

>>> a, b = Value(2.0), Value(3.0)
>>> loss = (a * b - 4) ** 2
>>> loss.backward()
>>> loss.data, a.grad, b.grad
(4.0, 12.0, 8.0)
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from . import ops
from .interop import NEW_OPERATION, Interop
from .ops import Op
from .watch import Use, notice, watcher

Operand: TypeAlias = "Value | float"  # a plain number is a constant and takes no gradient
REAL = (float, int, Real, np.bool_, Decimal)


# Each operator and method of Value is made from an entry of the table by one of the next three
# functions. They are short cuts for apply(), below, which takes over when a rule raises.


def _unary(op: Op) -> Callable[[Value], Value]:
    """The method that applies a one-input operation."""
    forward, slopes = op.forward, op.slopes

    def method(self: Value) -> Value:
        x = self._data
        try:
            y = forward(x)
            return new_node(y, op, (self,), (x,), slopes(x, y))
        except (ArithmeticError, ValueError):
            return apply(op, self)

    return method


def _binary(op: Op) -> Callable[[Value, Operand], Value]:
    """The method for `value (op) other`."""
    forward, slopes = op.forward, op.slopes

    def method(self: Value, other: Operand) -> Value:
        a = self._data
        if isinstance(other, Value):
            b = other._data
        elif isinstance(other, REAL):
            b = other = float(other)
        else:
            return NotImplemented  # an array takes it from here
        try:
            y = forward(a, b)
            return new_node(y, op, (self, other), (a, b), slopes(a, b, y))
        except (ArithmeticError, ValueError):
            return apply(op, self, other)

    return method


def _reflected(op: Op) -> Callable[[Value, float], Value]:
    """The method for `number (op) value`."""

    def method(self: Value, other: float) -> Value:
        if not isinstance(other, REAL):
            return NotImplemented
        a = float(other)
        numbers = (a, self._data)
        y, slopes = op.evaluate(numbers)
        return new_node(y, op, (a, self), numbers, slopes)

    return method


class Value(Interop):
    """One node of a computation graph. `Value(2.0, label="a")` makes a leaf."""

    __slots__ = ("__dict__", "_data", "grad", "inputs", "label", "numbers", "op", "role", "slopes")

    _data: float
    grad: float  # the derivative of the loss with respect to this node, after backward()
    label: str  # its name in pictures and explanations; _{...} and ^{...} are scripts
    role: str  # what it is to a network, such as "parameter"; otherwise empty
    op: Op | None  # the operation that made it; None for a leaf
    inputs: tuple[Any, ...]  # what that operation was given, in order: Values and floats
    numbers: tuple[float, ...]  # the inputs' numbers at that moment
    slopes: Sequence[float]  # the local derivative with respect to each input

    def __init__(self, data: float, _children: Any = (), _op: str = "", label: str = "") -> None:
        if _children or _op:  # micrograd's arguments
            raise TypeError(NEW_OPERATION)
        self._data = data if type(data) is float else real(data)
        self.grad = 0.0
        self.label = label
        self.role = ""
        self.op = None
        self.inputs = self.numbers = self.slopes = ()

    @property
    def data(self) -> float:
        """The number itself, always a Python float."""
        if watcher.get():
            notice(Use.LOOK, self)
        return self._data

    @data.setter
    def data(self, number: float) -> None:
        if watcher.get():
            notice(Use.LOOK, self)
        self._data = number if type(number) is float else real(number)

    @property
    def input_nodes(self) -> tuple[Value, ...]:
        """The inputs that are Values, and not constants."""
        return tuple(x for x in self.inputs if isinstance(x, Value))

    def backward(self) -> None:
        """Add d(self)/d(leaf) to each leaf's .grad. Other nodes show this pass alone."""
        notice(Use.BACKWARD, self)
        steps = order([self])
        for node in steps:
            node.grad = 0.0
        self.grad += 1.0
        for node in reversed(steps):  # so a node's gradient is complete before it is passed on
            upstream = node.grad
            if upstream == 0.0 and math.isfinite(sum(node.slopes)):
                continue  # nothing to pass on, as behind a ReLU that is off
            for x, slope in zip(node.inputs, node.slopes):
                # A slope of 0 passes 0, even if the upstream gradient is infinite.
                if slope and type(x) is not float:
                    x.grad += upstream * slope  # the chain rule

    __add__, __radd__ = _binary(ops.ADD), _reflected(ops.ADD)
    __sub__, __rsub__ = _binary(ops.SUBTRACT), _reflected(ops.SUBTRACT)
    __mul__, __rmul__ = _binary(ops.MULTIPLY), _reflected(ops.MULTIPLY)
    __truediv__, __rtruediv__ = _binary(ops.DIVIDE), _reflected(ops.DIVIDE)
    _to_constant, _to_variable = _binary(ops.POWER), _binary(ops.VARIABLE_POWER)
    __rpow__ = _reflected(ops.VARIABLE_POWER)
    __neg__ = _unary(ops.NEGATE)
    __abs__ = _unary(ops.ABS)
    exp = _unary(ops.EXP)
    log = _unary(ops.LOG)
    log1p = _unary(ops.LOG1P)
    sqrt = _unary(ops.SQRT)
    sin = _unary(ops.SIN)
    cos = _unary(ops.COS)
    tanh = _unary(ops.TANH)
    sigmoid = _unary(ops.SIGMOID)
    relu = _unary(ops.RELU)
    step = _unary(ops.STEP)
    sign = _unary(ops.SIGN)

    def __pow__(self, p: Operand) -> Value:
        return self._to_variable(p) if isinstance(p, Value) else self._to_constant(p)

    def __pos__(self) -> Value:
        return self

    # Two Values are equal only if they are one node. Every other comparison is of numbers.

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, Value) else self.data == other

    def __ne__(self, other: object) -> bool:
        return self is not other if isinstance(other, Value) else self.data != other

    def __lt__(self, other: Operand) -> bool:
        return self.data < other

    def __le__(self, other: Operand) -> bool:
        return self.data <= other

    def __gt__(self, other: Operand) -> bool:
        return self.data > other

    def __ge__(self, other: Operand) -> bool:
        return self.data >= other

    def __bool__(self) -> bool:
        return self.data != 0.0

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        label = f", label={self.label!r}" if self.label else ""
        return f"Value(data={self._data}, grad={self.grad}{label})"


def order(roots: Iterable[Value], seen: set[Value] | None = None) -> list[Value]:
    """The nodes that operations made on the way to the roots, each after its inputs.

    Leaves, and nodes in `seen`, are left out. The search has its own stack: no graph is too deep.
    """
    seen = set() if seen is None else seen
    ordered: list[Value] = []
    stack: list[tuple[Value, Any]] = []  # nodes that wait for an input, and where to resume
    pending: Any = iter(roots)
    while True:
        for x in pending:
            if type(x) is not float and x.op and x not in seen:
                seen.add(x)
                stack.append((x, pending))
                pending = iter(x.inputs)
                break
        else:
            if not stack:
                return ordered
            node, pending = stack.pop()
            ordered.append(node)


def new_node(
    y: float,
    op: Op,
    inputs: tuple[Operand, ...],
    numbers: tuple[float, ...],
    slopes: Sequence[float],
) -> Value:
    """A new node: `op` made y from `inputs`, with these local derivatives."""
    node = _blank(Value)
    node._data = y
    node.grad = 0.0
    node.label = node.role = ""
    node.op = op
    node.inputs = inputs
    node.numbers = numbers
    node.slopes = slopes
    return node


_blank = object.__new__


def apply(op: Op, *inputs: Operand) -> Value:
    """Run any operation on Values and plain numbers, and record it."""
    inputs, numbers = _operands(inputs)
    y, slopes = op.evaluate(numbers)
    return new_node(y, op, inputs, numbers, slopes)


def _operands(given: Iterable[Any]) -> tuple[tuple[Operand, ...], tuple[float, ...]]:
    """The inputs as Values and floats, and their numbers."""
    inputs = tuple(given)
    try:
        return inputs, tuple([x._data for x in inputs])
    except AttributeError:
        inputs = tuple([x if isinstance(x, Value) else real(x) for x in inputs])
        return inputs, tuple([x if type(x) is float else x._data for x in inputs])


def real(number: object) -> float:
    """Any real number as a Python float."""
    if isinstance(number, REAL):
        return float(number)
    advice = ""
    if isinstance(number, Value):
        notice(Use.WRAP, number)
        advice = " It is a Value already: use it as it is, or use its .data."
    elif isinstance(number, str):
        advice = " Convert text with float()."
    elif np.iterable(number):
        advice = " Make one Value for each number."
    raise TypeError(f"Expected a real number but got {type(number).__name__}.{advice}")


def dot(ws: Iterable[Operand], xs: Iterable[Operand], bias: Operand | None = None) -> Value:
    """w₁x₁ + w₂x₂ + ... + bias, as a single node.

    >>> dot([Value(1), Value(-1)], [1, 2], 0.5).data
    -0.5
    """
    return dots([(ws, bias)], xs)[0]


def dots(
    rows: Iterable[tuple[Iterable[Operand], Operand | None]], xs: Iterable[Operand]
) -> list[Value]:
    """Wx + b: one weighted sum of the same xs for each (weights, bias)."""
    xs, x = _operands(xs)  # the nodes, and their numbers
    bs: tuple[Operand, ...]
    b: tuple[float, ...]
    sums = []
    for weights, bias in rows:
        ws, w = _operands(weights)
        if isinstance(bias, Value):
            bs, b = (bias,), (bias._data,)
        else:
            bs, b = _operands(() if bias is None else (bias,))
        if len(w) != len(x):
            raise ValueError(f"dot needs a weight for each input but got {len(w)} and {len(x)}.")
        y, slopes = ops.weighted_sum(w, x, b), ops.weighted_sum_slopes(w, x, b)
        sums.append(new_node(y, ops.DOT, ws + xs + bs, w + x + b, slopes))
    return sums


def maximum(a: Operand, b: Operand) -> Value:
    """The larger of a and b. On a tie each gets half of the gradient."""
    return apply(ops.MAXIMUM, a, b)


def minimum(a: Operand, b: Operand) -> Value:
    """The smaller of a and b. On a tie each gets half of the gradient."""
    return apply(ops.MINIMUM, a, b)
