"""An infinite slope that remembers where it arose, so that an optimizer can name the place.

By the time a step fails the graph is gone, and only each parameter's .grad is left to ask.
"""

import math
from collections.abc import Sequence
from typing import Any


class InfiniteSlope(float):
    """inf or NaN. Sums and products with it, which are all that backward() makes, keep `origin`."""

    __slots__ = ("origin",)
    origin: str

    def __add__(self, other: Any) -> Any:
        return marked(float(self) + other, self.origin)

    def __mul__(self, other: Any) -> Any:
        return marked(float(self) * other, self.origin)

    __radd__, __rmul__ = __add__, __mul__

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


def marked(x: Any, origin: str) -> Any:
    """x as an InfiniteSlope, if it is a float that is not finite."""
    if type(x) is not float or math.isfinite(x):
        return x
    slope = InfiniteSlope(x)
    slope.origin = origin
    return slope


def with_origin(slopes: Sequence[float], operation: str, numbers: Sequence[float]) -> list[float]:
    """An operation's slopes at these numbers. If one is not finite already, it is not the cause."""
    if not all(map(math.isfinite, numbers)):
        return list(slopes)
    origin = f"{operation} at {listed(numbers, 4)}"
    return [marked(slope, origin) for slope in slopes]


def listed(numbers: Sequence[float], digits: int) -> str:
    """The first few numbers, for an error message."""
    shown = [f"{x + 0.0:.{digits}g}".replace("e+", "e") for x in numbers[:8]]
    return ", ".join(shown) + (", …" if len(numbers) > len(shown) else "")


def blame(origin: str) -> str:
    return (
        f"The cause is an undefined or infinite slope: that of {origin}. "
        "Keep its input away from there, as (x + 1e-12).sqrt() does."
    )
