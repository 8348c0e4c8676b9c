"""Dropout: while training, silence each input at random, so that no unit can lean on another."""

import contextlib
import operator
import random
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import numpy as np

from .checks import setting
from .module import Module
from .nested import Array
from .watch import watcher

_dropping = ContextVar("dropping", default=True)


@contextlib.contextmanager
def never_dropping() -> Iterator[None]:
    """Within this block every Dropout passes its input on, whatever its mode."""
    token = _dropping.set(False)
    try:
        yield
    finally:
        _dropping.reset(token)


class Stream:
    """One Dropout's random numbers. A batch takes the very ones that the plain loop would."""

    def __init__(self, seed: int) -> None:
        self._generator = np.random.Generator(np.random.PCG64(seed))

    def take(self, count: int) -> Array:
        return self._generator.random(count)

    def put_back(self, count: int) -> None:
        self._generator.bit_generator.advance(-count)  # type: ignore[attr-defined]


def masks(draws: Array, p: Any) -> Array:
    """0 for a share p of the draws, and for the rest 1 / (1 - p), which keeps the mean at 1."""
    return np.asarray((draws >= p) / (1.0 - p))


class Dropout(Module):
    """Sets each input to 0 with probability p, and scales the others up by 1 / (1 - p).

    It takes a Value, or a list or array of them. After `eval()`, and within `predict` and
    validation, it changes nothing. Without a seed, its seed comes from the `random` module.

    >>> Dropout(0.5, seed=0)([1.0, 1.0, 1.0]), Dropout(0.5).eval()([1.0, 1.0, 1.0])
    ([2.0, 0.0, 0.0], [1.0, 1.0, 1.0])
    """

    def __init__(self, p: float, seed: int | random.Random | None = None) -> None:
        self.p = setting(p, "p", below=1.0)
        if seed is None or isinstance(seed, random.Random):
            seed = (seed or random).getrandbits(64)
        self._stream = Stream(operator.index(seed) % 2**64)

    def __call__(self, x: Any) -> Any:
        if not (self.training and self.p and _dropping.get()):
            return x
        cells = np.array(x, dtype=object)
        factors: list[Any]
        if tracer := watcher.get():
            factors = tracer.masks(self._stream, self.p, cells.size)
        else:
            factors = masks(self._stream.take(cells.size), self.p).tolist()
        dropped = np.array(list(map(operator.mul, cells.flat, factors)), dtype=object)
        dropped = dropped.reshape(cells.shape)
        return dropped if isinstance(x, np.ndarray) else dropped.tolist()

    def __repr__(self) -> str:
        return f"Dropout({self.p:g})"
