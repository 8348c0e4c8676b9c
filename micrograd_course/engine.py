"""Value: a number that remembers how it was computed, so that backward() can find gradients.

>>> a, b = Value(2.0), Value(3.0)
>>> loss = (a * b - 4) ** 2
>>> loss.backward()
>>> loss.data, a.grad, b.grad
(4.0, 12.0, 8.0)
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, cast

from . import ops
from .elementary import inner
from .interop import NEW_OPERATION, Interop, real
from .ops import Op
from .watch import Use, notice, watcher

Operand: TypeAlias = "Value | float"  # a plain number is a constant and takes no gradient


class Value(Interop):
    """One node of a computation graph. `Value(2.0, label="a")` makes a leaf."""

    grad: float  # the derivative of the loss with respect to this node, after backward()
    op: Op | None  # the operation that made it; None for a leaf
    inputs: tuple[Any, ...]  # what that operation was given, in order: Values and floats
    label: str  # its name in pictures and explanations, such as w_1
    role: str  # what it is to a network, from roles.py; otherwise empty

    _data: float
    _numbers: tuple[float, ...]
    _slopes: Sequence[float] | None
    _left: float  # + − and × keep these two in place of the two tuples: see _arithmetic()
    _right: float
    __slots__ = ("__dict__", *__annotations__)

    def __init__(self, data: float, _children: Any = (), _op: str = "", label: str = "") -> None:
        if _children or _op:  # micrograd's arguments
            raise TypeError(NEW_OPERATION)
        self._data = data if type(data) is float else real(data)
        self.grad = 0.0
        self.op = None
        self.inputs = self._numbers = self._slopes = ()
        self.label = label
        self.role = ""

    def backward(self) -> None:
        """Add d(self)/d(leaf) to each leaf's .grad. Other nodes show this pass alone."""
        if watcher.get():
            notice(Use.BACKWARD, self)
        steps: list[Any] = order([self])
        for node in steps:
            node.grad = 0.0
        self.grad += 1.0
        for node in reversed(steps):  # so a node's gradient is complete before it is passed on
            upstream, slopes = node.grad, node._slopes
            if slopes is None:  # + − or ×: the loop below, written out for their two inputs
                a, b = node.inputs
                to_a, to_b = node.op.slopes(node._left, node._right, node._data)
                if to_a and type(a) is not float:
                    a.grad += upstream * to_a
                if to_b and type(b) is not float:
                    b.grad += upstream * to_b
            elif upstream or not math.isfinite(sum(slopes)):  # not so behind a ReLU that is off
                for x, slope in zip(node.inputs, slopes):
                    # A slope of 0 passes 0, even if the upstream gradient is infinite.
                    if slope and type(x) is not float:
                        x.grad += upstream * slope  # the chain rule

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
    def numbers(self) -> tuple[float, ...]:
        """The inputs' numbers, as they were in the forward pass."""
        return (self._left, self._right) if self._slopes is None else self._numbers

    @property
    def slopes(self) -> Sequence[float]:
        """The local derivative with respect to each input, at those numbers."""
        if self._slopes is None and self.op:
            return self.op.slopes(self._left, self._right, self._data)
        return self._slopes or ()

    @property
    def input_nodes(self) -> tuple[Value, ...]:
        """The inputs that are Values, and not constants."""
        return tuple([x for x in self.inputs if type(x) is not float])

    def __add__(self, other: Operand) -> Value:
        """self + other"""
        return _arithmetic(ops.ADD, self, other)

    def __sub__(self, other: Operand) -> Value:
        """self - other"""
        return _arithmetic(ops.SUBTRACT, self, other)

    def __mul__(self, other: Operand) -> Value:
        """self * other"""
        return _arithmetic(ops.MULTIPLY, self, other)

    def __truediv__(self, other: Operand) -> Value:
        """self / other"""
        return _binary(ops.DIVIDE, self, other)

    def __pow__(self, p: Operand) -> Value:
        """self ** p"""
        return _binary(ops.VARIABLE_POWER if isinstance(p, Value) else ops.POWER, self, p)

    def __radd__(self, other: float) -> Value:
        """other + self, where other is a plain number; and likewise the next four."""
        return _arithmetic(ops.ADD, other, self)

    def __rsub__(self, other: float) -> Value:
        return _arithmetic(ops.SUBTRACT, other, self)

    def __rmul__(self, other: float) -> Value:
        return _arithmetic(ops.MULTIPLY, other, self)

    def __rtruediv__(self, other: float) -> Value:
        return _binary(ops.DIVIDE, other, self)

    def __rpow__(self, other: float) -> Value:
        return _binary(ops.VARIABLE_POWER, other, self)

    def __neg__(self) -> Value:
        """-x"""
        return _unary(ops.NEGATE, self)

    def __abs__(self) -> Value:
        """|x|. Its slope is sign(x), and so 0 at 0."""
        return _unary(ops.ABS, self)

    def exp(self) -> Value:
        """eˣ, which is its own slope."""
        return _unary(ops.EXP, self)

    def log(self) -> Value:
        """The natural logarithm, for x > 0. Its slope is 1 / x."""
        return _unary(ops.LOG, self)

    def log1p(self) -> Value:
        """log(1 + x), accurate for a tiny x. Its slope is 1 / (1 + x)."""
        return _unary(ops.LOG1P, self)

    def sqrt(self) -> Value:
        """√x, for x ≥ 0. Its slope is 1 / (2√x), and so infinite at 0."""
        return _unary(ops.SQRT, self)

    def sin(self) -> Value:
        """sin x, in radians. Its slope is cos x."""
        return _unary(ops.SIN, self)

    def cos(self) -> Value:
        """cos x, in radians. Its slope is -sin x."""
        return _unary(ops.COS, self)

    def tanh(self) -> Value:
        """tanh x, between -1 and 1. Its slope is 1 - tanh² x."""
        return _unary(ops.TANH, self)

    def sigmoid(self) -> Value:
        """σ(x) = 1 / (1 + e⁻ˣ), between 0 and 1. Its slope is σ(x)(1 - σ(x))."""
        return _unary(ops.SIGMOID, self)

    def relu(self) -> Value:
        """max(x, 0). Its slope is 1 for x > 0 and otherwise 0, also at the kink."""
        return _unary(ops.RELU, self)

    def sign(self) -> Value:
        """-1, 0 or 1. Its slope is 0."""
        return _unary(ops.SIGN, self)

    def step(self) -> Value:
        """1 for x ≥ 0, and otherwise 0. Its slope is 0, so nothing behind it learns."""
        return apply(ops.STEP, self)

    def detach(self) -> Value:
        """The same number, passing no gradient back. Unlike .data, it works in traced code."""
        return apply(ops.DETACH, self if watcher.get() else self._data)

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
            if type(x) is not float and x.op is not None and x not in seen:
                seen.add(x)
                stack.append((x, pending))
                pending = iter(x.inputs)
                break
        else:
            if not stack:
                return ordered
            node, pending = stack.pop()
            ordered.append(node)


def apply(op: Op, *inputs: Operand) -> Value:
    """Run any operation on Values and plain numbers, and record it."""
    inputs, numbers = operands(inputs)
    y, slopes = op.evaluate(numbers)
    return new_node(y, op, inputs, numbers, slopes)


def operands(given: Iterable[Any]) -> tuple[tuple[Operand, ...], tuple[float, ...]]:
    """An operation's inputs as Values and floats, and their numbers."""
    inputs = tuple(given)
    try:
        return inputs, tuple([x._data for x in inputs])
    except AttributeError:
        inputs = tuple([x if isinstance(x, Value) else real(x) for x in inputs])
        return inputs, tuple([x if type(x) is float else x._data for x in inputs])


def assign(leaves: Iterable[Value], numbers: Iterable[float]) -> None:
    """Set the .data of many leaves at once, to Python floats."""
    notice(Use.LOOK, leaves)
    for leaf, number in zip(leaves, numbers):
        leaf._data = number


def new_node(
    y: float,
    op: Op | None,
    inputs: tuple[Operand, ...],
    numbers: tuple[float, ...],
    slopes: Sequence[float],
) -> Value:
    """`op` made y from `inputs`, which held these numbers, with these local derivatives."""
    node = _blank(Value)
    node._data = y
    node.grad = 0.0
    node.op = op
    node.inputs = inputs
    node._numbers = numbers
    node._slopes = slopes
    node.label = node.role = ""
    return node


_blank = object.__new__

# The rest are short cuts for apply(), and hand over to it when a rule raises.


def _unary(op: Op, x: Value) -> Value:
    number = x._data
    try:
        y = op.forward(number)
        return new_node(y, op, (x,), (number,), op.slopes(number, y))
    except (ArithmeticError, ValueError):
        return apply(op, x)


def _binary(op: Op, a: Any, b: Any) -> Value:
    try:
        left = a._data if isinstance(a, Value) else (a := real(a))
        right = b._data if isinstance(b, Value) else (b := real(b))
    except TypeError:
        return _LET_THE_OTHER_TRY
    try:
        y = op.forward(left, right)
        return new_node(y, op, (a, b), (left, right), op.slopes(left, right, y))
    except (ArithmeticError, ValueError):
        return apply(op, a, b)


def _arithmetic(op: Op, a: Any, b: Any) -> Value:
    """+ − and × are most of any graph, and cannot fail, so their slopes can wait for backward().

    That spares each node two tuples, and a large graph's time goes by the objects that it has.
    """
    node = _blank(Value)
    try:
        node._left = left = a._data if isinstance(a, Value) else (a := real(a))
        node._right = right = b._data if isinstance(b, Value) else (b := real(b))
    except TypeError:
        return _LET_THE_OTHER_TRY
    node._data = op.forward(left, right)
    node.grad = 0.0
    node.op = op
    node.inputs = (a, b)
    node._slopes = None
    node.label = node.role = ""
    return node


def dots(rows: Iterable[tuple[Iterable[Any], Any]], xs: Iterable[Operand]) -> list[Value]:
    """Wx + b: one weighted sum of the same xs for each (weights, bias). A bias may be None."""
    xs, x = operands(xs)  # the nodes, and their numbers
    bs: tuple[Operand, ...]
    b: tuple[float, ...]
    sums = []
    for weights, bias in rows:
        ws, w = operands(weights)
        if len(w) != len(x):
            raise ValueError(f"dot needs a weight for each input but got {len(w)} and {len(x)}.")
        if isinstance(bias, Value):
            bs, b = (bias,), (bias._data,)
        else:
            bs, b = operands(() if bias is None else (bias,))
        slopes = x + w + (1.0,) * len(b)  # those of ops.DOT, end to end
        sums.append(new_node(inner(w, x, b), ops.DOT, ws + xs + bs, w + x + b, slopes))
    return sums


_LET_THE_OTHER_TRY = cast(Value, NotImplemented)  # as an array does, entry by entry
