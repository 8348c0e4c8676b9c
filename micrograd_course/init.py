"""How a neuron's first weights are drawn.

"scaled"      normal, with variance 2/nin before a ReLU and 1/nin otherwise, so that signals keep
              their size from layer to layer
"uniform"     from U(-1, 1), as in micrograd
a number      normal, with that standard deviation
a function    called once for each weight. An argument named `rng` gets the network's random
              generator, and any other the number of inputs: lambda nin, rng: rng.gauss(0, 1 / nin)
"""

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from .checks import setting
from .interop import REAL

Init: TypeAlias = str | float | Callable[..., float]


def drawer(init: Init, nin: int, is_relu: bool, rng: Any) -> Callable[[], float]:
    """A function that draws one weight."""
    if callable(init):
        parameters = inspect.signature(init).parameters.values()
        wanted = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
        return partial(init, *(rng if name == "rng" else nin for name in wanted))
    if isinstance(init, REAL):
        return partial(rng.normalvariate, 0.0, setting(init, "init"))
    if init == "scaled":
        return partial(rng.normalvariate, 0.0, math.sqrt((2 if is_relu else 1) / nin))
    if init == "uniform":
        return partial(rng.uniform, -1, 1)
    raise ValueError(
        f'init is "scaled", "uniform", a standard deviation or a function, not {init!r}.'
    )
