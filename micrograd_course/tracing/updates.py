"""An optimizer's `update` as instructions, made by running it on stand-ins as a rule is run."""

import copy
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from ..optim import Optimizer
from .choice import can_be_compiled
from .instructions import Buffer, Listing, Span
from .reach import Reach, read
from .tape import StandIn, Tape

THETA, GRADIENT = 0, 1  # the first two buffers


@dataclass(frozen=True)
class Update:
    """The listing's named buffers are θ, the gradient, and then these attributes in order."""

    listing: Listing
    attributes: list[str]  # arrays of θ's size, and numbers that may change, such as lr


class _Variable(StandIn):
    """An array that `update` may change in place."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        frozen = [StandIn(x.tape, x.span) if isinstance(x, _Variable) else x for x in inputs]
        if "out" not in options:
            return super().__array_ufunc__(ufunc, method, *frozen, **options)
        (target,) = options.pop("out")
        result = super().__array_ufunc__(ufunc, method, *frozen, **options)
        if not isinstance(target, _Variable):  # a temporary, which Python goes on to rebind
            return result if target is inputs[0] else NotImplemented
        target.span = result.span
        return target


def update_of(optimizer: Optimizer) -> Update | None:
    """None if the update does something that no instruction can, such as branch on a number."""
    if not _is_self_contained(optimizer):
        return None
    size = len(optimizer.parameters)
    attributes = _state_of(optimizer)
    lines = [size, size, *(np.size(getattr(optimizer, name)) for name in attributes)]
    tape = Tape([Buffer(count, per_row=False) for count in lines])
    homes = [Span(buffer, 0, count) for buffer, count in enumerate(lines)]
    theta, gradient = _Variable(tape, homes[THETA]), _Variable(tape, homes[GRADIENT])
    twin = copy.copy(optimizer)
    for name, home in zip(attributes, homes[2:]):
        is_array = isinstance(getattr(optimizer, name), np.ndarray)
        setattr(twin, name, _Variable(tape, home) if is_array else StandIn(tape, home))
    try:
        twin.update(theta, gradient)  # type: ignore[arg-type]
        results = [theta, gradient, *(getattr(twin, name) for name in attributes)]
        # Take every result out of its buffer before any buffer is written.
        changed = [(x, home) for x, home in zip(results, homes) if x.span != home]
        copies = [tape.result_of("positive", [x], home.lines, fresh=True) for x, home in changed]
    except (AttributeError, TypeError):
        return None
    for result, (_, home) in zip(copies, changed):
        tape.write("positive", [result], home)
    listing = tape.finish()
    return Update(listing, attributes) if can_be_compiled(listing) else None


def _is_self_contained(optimizer: Optimizer) -> bool:
    """Whether a user's update reads only its own numbers, and arrays of θ's shape."""
    reach = Reach(optimizer.update)
    if not reach.functions:
        return True
    own = [x for x in vars(optimizer).values() if isinstance(x, np.ndarray)]
    is_plain = all(x.shape == (len(optimizer.parameters),) and x.dtype == float for x in own)
    foreign = [
        v
        for v in reach.variables
        if not isinstance(v.holder, type | FunctionType)
        and v.holder is not vars(optimizer)
        and read(v) is not np
    ]
    is_impure = reach.containers or reach.generators or reach.names & {"epochs", "random", "print"}
    return is_plain and reach.is_complete and not foreign and not is_impure


def _state_of(optimizer: Optimizer) -> list[str]:
    """lr, and the attributes that a trial update changes."""
    trial = copy.deepcopy(optimizer, {id(optimizer.parameters): optimizer.parameters})
    with np.errstate(all="ignore"):
        trial.update(np.ones(len(trial.parameters)), np.full(len(trial.parameters), 0.5))
    names = ["lr"]
    for name, old in vars(optimizer).items():
        is_changed = isinstance(old, int | float) and getattr(trial, name) != old
        if name != "lr" and (isinstance(old, np.ndarray) or is_changed):
            names.append(name)
    return names
