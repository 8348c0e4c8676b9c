"""What other people's code expects of a Value: micrograd's attributes, and NumPy's hooks."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from . import ops
from .watch import Use, notice

NEW_OPERATION = (
    'To add an operation, write cube = define_op("cube", lambda x: x**3, lambda x: 3 * x**2) in '
    'place of _children, _op and _backward. To name a Value, write Value(2.0, label="a").'
)
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "relu": "ReLU"}


def _refuse_new_operation(node: object, new: object) -> NoReturn:
    raise AttributeError(f"A Value's operation and inputs cannot be set. {NEW_OPERATION}")


class Interop:
    """The base class of Value. Nothing here is needed to understand backpropagation."""

    __slots__ = ()
    grad: float
    op: ops.Op | None
    inputs: tuple[Any, ...]
    numbers: tuple[float, ...]
    slopes: Sequence[float]

    # micrograd

    def _inputs_as_in_micrograd(self) -> tuple[Any, ...]:
        return tuple(x for x in self.inputs if type(x) is not float)

    def _sign_as_in_micrograd(self) -> str:
        if self.op is ops.POWER:
            return f"**{self.numbers[1]:g}"
        return _SIGNS.get(self.op.name, self.op.name) if self.op else ""

    def _pass_one_step_back(self) -> None:
        notice(Use.BACKWARD, self)
        for x, slope in zip(self.inputs, self.slopes):
            if slope and type(x) is not float:
                x.grad += self.grad * slope

    _prev = property(_inputs_as_in_micrograd, _refuse_new_operation)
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
    from .engine import Value, maximum, minimum

    ours: dict[np.ufunc, Callable[..., Any]] = {np.sign: Value.sign}
    ours |= {np.maximum: maximum, np.fmax: maximum, np.minimum: minimum, np.fmin: minimum}
    return np.frompyfunc(ours[ufunc], ufunc.nin, 1) if ufunc in ours else ufunc
