"""Module: anything with parameters. It finds them in its attributes, saves and loads them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .engine import Value
from .nested import Array, values


class Module:
    """Subclass it, keep Values or other Modules in attributes, and write `__call__`.

    >>> class Line(Module):
    ...     def __init__(self):
    ...         self.slope, self.intercept = Value(2.0), Value(1.0)
    ...     def __call__(self, x):
    ...         return self.slope * x + self.intercept
    >>> len(Line().parameters()), list(Line().state_dict())
    (2, ['slope', 'intercept'])
    """

    def __call__(self, x: Any) -> Any:
        raise TypeError(f"{type(self).__name__} needs a __call__(self, x) that gives its output.")

    def parameters(self) -> list[Value]:
        """Every leaf Value in the attributes, their lists, arrays, dicts and Modules, once each."""
        found: list[Value] = []
        for _, part in _parts(vars(self), "", self):
            found += part.parameters() if isinstance(part, Module) else part.flat
        return list(dict.fromkeys(found))

    def zero_grad(self) -> None:
        """Set every parameter's .grad to 0, since backward() adds to it."""
        for p in self.parameters():
            p.grad = 0.0

    def state_dict(self) -> dict[str, Array]:
        """A copy of the parameters' numbers, under the names that PyTorch would give them."""
        return {name: values(cells) for name, cells in self._state().items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Set the parameters from a state_dict or an opened .npz file: all of them, or none."""
        if not hasattr(state, "keys"):
            raise TypeError("load_state_dict needs a dict of arrays, or np.load('model.npz').")
        own = self._state()
        for problem, names in [
            ("lacks", [name for name in own if name not in state]),
            ("has the unknown", [name for name in state if name not in own]),
        ]:
            if names:
                raise ValueError(f"The state {problem} {names}; this model has {list(own)}.")
        new = {name: checked_array(state[name], name, own[name].shape) for name in own}
        for name, cells in own.items():
            for p, x in zip(cells.flat, new[name].flat):
                p.data = x

    def _arrays(self) -> dict[str, Any]:
        """The Values in the attributes, as named arrays."""
        named: dict[str, Any] = {}
        for name, part in _parts(vars(self), "", self):
            if isinstance(part, Module):
                named |= {f"{name}.{key}": cells for key, cells in part._state().items()}
            else:
                named[name] = part
        return named

    def _state(self) -> dict[str, Any]:
        """The same, made to agree with parameters(), which a subclass may have written itself."""
        wanted = dict.fromkeys(self.parameters())
        named = {k: v for k, v in self._arrays().items() if any(p in wanted for p in v.flat)}
        covered = {p for cells in named.values() for p in cells.flat}
        if rest := [p for p in wanted if p not in covered]:
            named["other_parameters"] = np.array(rest, dtype=object)
        return named


def _parts(holder: Any, path: str, owner: Module) -> Iterator[tuple[str, Any]]:
    """The Modules and the arrays of leaves inside `holder`, each with its dotted path."""
    if isinstance(holder, Module):
        if holder is not owner:
            yield path, holder
    elif _shape_of_leaves(holder) is not None:
        yield path, np.array(holder, dtype=object)
    elif isinstance(holder, Mapping) or _is_sequence(holder):
        for key, item in holder.items() if isinstance(holder, Mapping) else enumerate(holder):
            yield from _parts(item, f"{path}.{key}" if path else str(key), owner)


def _is_sequence(holder: Any) -> bool:
    is_array = isinstance(holder, np.ndarray) and holder.dtype == object and holder.ndim > 0
    return is_array or isinstance(holder, list | tuple)


def _shape_of_leaves(holder: Any) -> tuple[int, ...] | None:
    """Its shape, if it is a leaf or a rectangular block of leaves."""
    if isinstance(holder, Value):
        return None if holder.op or holder.role == "input" else ()
    if _is_sequence(holder) and len(shapes := set(map(_shape_of_leaves, holder))) == 1:
        inner = shapes.pop()
        return None if inner is None else (len(holder), *inner)
    return None


def checked_array(given: Any, name: str, shape: tuple[int, ...] | None = None) -> Array:
    """Finite real numbers as a float array, or an error that says what is wrong with `name`."""
    try:
        array = values(given)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} is not an array of numbers. {error}") from None
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} should have shape {shape} but has shape {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds a NaN or an infinity.")
    return array
