"""How a Value gets on with other code: Python's comparisons and conversions, micrograd, NumPy."""

from __future__ import annotations

import functools
from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from typing import Any, NoReturn, Self

import numpy as np

from . import ops
from .watch import Use, notice

REAL = (float, int, Real, np.bool_, Decimal)
NEW_OPERATION = (
    'To add an operation, write cube = define_op("cube", lambda x: x**3, lambda x: 3 * x**2) in '
    'place of _children, _op and _backward. To name a Value, write Value(2.0, label="a").'
)
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "relu": "ReLU"}


def real(number: object) -> float:
    """Any real number as a Python float."""
    if isinstance(number, REAL):
        return float(number)
    advice = ""
    if isinstance(number, Interop):
        notice(Use.WRAP, number)
        advice = " It is a Value already: use it as it is, or use its .data."
    elif isinstance(number, str):
        advice = " Convert text with float()."
    elif np.iterable(number):
        advice = " Make one Value for each number."
    raise TypeError(f"Expected a real number but got {type(number).__name__}.{advice}")


def _refuse_new_operation(node: object, new: object) -> NoReturn:
    raise AttributeError(f"A Value's operation and inputs cannot be set. {NEW_OPERATION}")


class Interop:
    """The base class of Value. Nothing here is needed to understand backpropagation."""

    __slots__ = ()

    # Two Values are equal only if they are one node. Every other comparison is of numbers.

    __hash__ = object.__hash__

    def __eq__(self: Any, other: object) -> bool:
        return self is other if isinstance(other, Interop) else self.data == other

    def __ne__(self: Any, other: object) -> bool:
        return self is not other if isinstance(other, Interop) else self.data != other

    def __lt__(self: Any, other: Interop | float) -> Any:
        return self.data < other

    def __le__(self: Any, other: Interop | float) -> Any:
        return self.data <= other

    def __gt__(self: Any, other: Interop | float) -> Any:
        return self.data > other

    def __ge__(self: Any, other: Interop | float) -> Any:
        return self.data >= other

    def __bool__(self: Any) -> bool:
        return bool(self.data)

    def __pos__(self) -> Self:
        return self

    def __format__(self: Any, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    # micrograd

    def _sign_as_in_micrograd(self: Any) -> str:
        if self.op is ops.POWER:
            return f"**{self.numbers[1]:g}"
        name: str = self.op.name if self.op else ""
        return _SIGNS.get(name, name)

    def _pass_one_step_back(self: Any) -> None:
        notice(Use.BACKWARD, self)
        for x, slope in zip(self.inputs, self.slopes):
            if slope and type(x) is not float:
                x.grad += self.grad * slope

    _prev = property(lambda self: self.input_nodes, _refuse_new_operation)
    _op = property(_sign_as_in_micrograd, _refuse_new_operation)
    _backward = property(lambda self: self._pass_one_step_back, _refuse_new_operation)

    # Python's conversions, which would drop the gradient

    def __float__(self) -> NoReturn:
        notice(Use.FLOAT, self)
        raise TypeError(
            "Turning a Value into a float would drop its gradient. Use v.data for the bare number, "
            "or a method such as v.exp() in place of math.exp(v)."
        )

    def __index__(self, digits: object = None) -> NoReturn:
        notice(Use.INDEX, self)
        raise TypeError(
            "Turning a Value into a whole number, or rounding it, would drop its gradient. "
            "Use the bare number, as in int(v.data) or round(v.data, 2)."
        )

    __int__ = __round__ = __trunc__ = __index__

    # pickle

    def __setstate__(self, state: Any) -> None:
        """Take back the user's attributes and, for a subclass, the slots."""
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        vars(self).update(attributes or {})
        for name, content in slots.items():
            is_from_0_1_0 = name in ("numbers", "slopes")
            setattr(self, f"_{name}" if is_from_0_1_0 else name, content)

    # NumPy

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        cells = [np.array(x, object) if isinstance(x, Interop) else x for x in inputs]
        return getattr(_with_gradient(ufunc), method)(*cells, **options)

    def conjugate(self) -> Any:
        """A real number is its own conjugate. np.var and np.std ask for it."""
        return self

    def clip(self: Any, low: Any = None, high: Any = None, out: None = None) -> Any:
        """What np.clip calls."""
        raised = self if low is None else np.maximum(self, low)
        return raised if high is None else np.minimum(raised, high)


@functools.cache
def _with_gradient(ufunc: np.ufunc) -> np.ufunc:
    """Our version of the NumPy functions that would compare a Value, and so record nothing."""
    from .engine import Value
    from .functions import maximum, minimum

    ours: dict[np.ufunc, Callable[..., Any]] = {np.sign: Value.sign}
    ours |= {np.maximum: maximum, np.fmax: maximum, np.minimum: minimum, np.fmin: minimum}
    return np.frompyfunc(ours[ufunc], ufunc.nin, 1) if ufunc in ours else ufunc
