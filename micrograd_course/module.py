"""Module: anything with parameters. It finds them in its attributes, saves and loads them."""

import reprlib
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, Self

from .attribute_paths import MODULES
from .engine import Value
from .holdings import Holder, Kind, holdings, is_scaled_leaf
from .state import State, everything_in
from .structure import structure
from .usercode import is_ours

# The Modules whose parameters() are being listed, in case two of them hold each other.
_listing: ContextVar[frozenset[int]] = ContextVar("listing", default=frozenset())


class Module(Holder):
    """Subclass it, keep Values or other Modules in attributes, and write `__call__`.

    >>> class Line(Module):
    ...     def __init__(self):
    ...         self.slope, self.intercept = Value(2.0), Value(1.0)
    ...     def __call__(self, x):
    ...         return self.slope * x + self.intercept
    >>> len(Line().parameters()), list(Line().state_dict())
    (2, ['slope', 'intercept'])
    """

    __slots__ = ("__dict__", "__weakref__", "_kept")  # the last: what fit and predict have traced

    training = True  # which train() and eval() set

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        if (arguments or options) and cls.__init__ is object.__init__:
            raise TypeError(f"{cls.__name__}() takes no arguments: it has no __init__.")
        module = super().__new__(cls)
        if not is_ours(cls.__module__):  # nn's own label their parameters as the lecture does
            MODULES[id(module)] = module
        return module

    @reprlib.recursive_repr()
    def __repr__(self) -> str:
        return structure(self)

    def __call__(self, x: Any) -> Any:
        raise TypeError(f"{type(self).__name__} needs a __call__(self, x) that gives its output.")

    def parameters(self) -> list[Value]:
        """Each leaf Value in its attributes, containers, helpers and Modules, once."""
        found: list[Value] = []
        computed: list[Value] = []
        token = _listing.set(_listing.get() | {id(self)})
        try:
            for held in holdings(self):
                if held.kind is Kind.MODULE and id(held.thing) not in _listing.get():
                    found += held.thing.parameters()
                elif held.kind is Kind.LEAVES:
                    found += held.cells.flat
                elif held.kind is Kind.COMPUTED:
                    computed.append(held.thing)
        finally:
            _listing.reset(token)
        leaves = dict.fromkeys(found)
        scaled = [value for value in computed if is_scaled_leaf(value, leaves.keys())]
        leaves |= dict.fromkeys(scaled)
        return list(leaves)

    def zero_grad(self) -> None:
        """Set every parameter's .grad to 0, since backward() adds to it."""
        for p in self.parameters():
            p.grad = 0.0

    def train(self, mode: bool = True) -> Self:
        """Set `training` here and in every Module within. Dropout drops only while it is true."""
        for held in everything_in(self):
            if held.kind is Kind.MODULE:
                vars(held.thing)["training"] = bool(mode)
        return self

    def eval(self) -> Self:
        """The same as train(False)."""
        return Module.train(self, False)

    def state_dict(self) -> dict[str, Any]:
        """A copy of its Values' numbers, frozen or not, and of the plain numbers that it uses.

        The arrays have the names that PyTorch would give them.
        """
        return State(self).read()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Take the numbers of a state_dict or an opened .npz file: all of them, or none."""
        if not hasattr(state, "keys"):
            raise TypeError("load_state_dict needs a dict of arrays, or np.load('model.npz').")
        State(self).load(dict(state))
