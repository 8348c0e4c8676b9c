"""Keep a model's runners with the model, so that another fit or predict need not trace again."""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from types import FunctionType

from ..module import Module
from .runner import Runner

MOST_KEPT = 4  # for one model: it may meet several losses, and be partly frozen


class Kept:
    """It lies in the model, and so is freed with it."""

    def __init__(self, model: object) -> None:
        self.model = model
        self.runners: dict[Hashable, Runner] = {}

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()


@contextlib.contextmanager
def borrowed(model: object, purpose: Hashable, make: Callable[[], Runner]) -> Iterator[Runner]:
    """While a runner is out, a callback or another thread that asks for it gets one of its own."""
    kept = getattr(model, "_kept", None)
    if not (isinstance(kept, Kept) and kept.model is model):  # it may be a copy's or a wrapper's
        kept = Kept(model)
    runner = kept.runners.pop(purpose, None) or make()
    yield runner
    kept.runners[purpose] = runner
    for oldest in list(kept.runners)[:-MOST_KEPT]:
        kept.runners.pop(oldest, None)
    if isinstance(model, Module | FunctionType):
        object.__setattr__(model, "_kept", kept)
