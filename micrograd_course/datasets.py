"""The lectures' data sets. Each is a pair (X, y): the inputs, and classes from 0."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .checks import whole_number
from .features import MessageFeatures
from .nested import Array
from .sms import sms_spam

__all__ = ["MessageFeatures", "lengths", "moons", "sms_spam", "spirals", "xor"]

Labelled: TypeAlias = tuple[Array, NDArray[np.int_]]


def xor() -> Labelled:
    """The corners of the unit square: class 1 where exactly one coordinate is 1."""
    return np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]]), np.array([0, 1, 1, 0])


def lengths() -> Labelled:
    """Six messages by their number of characters. The short and the long ones are spam."""
    return np.array([[10.0], [20], [70], [90], [150], [160]]), np.array([1, 1, 0, 0, 1, 1])


def spirals(n: int = 400, turns: float = 2, noise: float = 0.04, seed: int = 0) -> Labelled:
    """Two interleaved arms, whose radius grows from 0.4 to 2."""
    t, y, jitter = _two_curves(n, noise, seed)
    angle, radius = 2 * np.pi * turns * t + np.pi * y, 0.4 + 1.6 * t
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]) + jitter, y


def moons(n: int = 100, noise: float = 0.1, seed: int = 0) -> Labelled:
    """Two half circles that reach into each other."""
    t, y, jitter = _two_curves(n, noise, seed)
    upper = np.column_stack([np.cos(np.pi * t), np.sin(np.pi * t)])
    return np.where(y[:, None] == 0, upper, [1, 0.5] - upper) + jitter, y


def _two_curves(n: int, noise: float, seed: int) -> tuple[Array, NDArray[np.int_], Array]:
    """For each point: how far along its curve it is, its class, and its noise."""
    rng, i = np.random.default_rng(seed), np.arange(whole_number(n, "n", 2))
    t = (i // 2 + rng.random(n)) / ((n + 1) // 2)  # one point in each stretch, so no gaps
    return t, i % 2, rng.normal(0, noise, (n, 2))
