"""An optimizer's update as records, with its own copy of the optimizer's state."""

from typing import Any

import numpy as np

from ...optim import Optimizer
from ..instructions import Buffer
from ..numpy_runner import aligned
from ..updates import GRADIENT, THETA, Update, update_of
from .fusion import Lines, Work, without_gathers
from .lowering import Lowering
from .machine import Machine
from .memory import Memory


def compiled_update(machine: Machine, optimizer: Optimizer) -> "CompiledUpdate | None":
    """The machine's last one, if that still fits. None if only Python can run the update."""
    if not (machine.update and machine.update.fits(optimizer)):
        update = update_of(optimizer)
        machine.update = CompiledUpdate(machine, update, optimizer) if update else None
    return machine.update


class CompiledUpdate:
    """`records` move the machine's θ by its gradient, and clear that."""

    def __init__(self, machine: Machine, update: Update, optimizer: Optimizer) -> None:
        self._count = count = machine.parameter_count
        # With the spare entries as a part of them, the vectors need no loop for a remainder.
        every = range(len(machine.theta) if count > 1 else 1)

        def widened(x: Any) -> Any:
            is_vector = isinstance(x, Lines) and len(x.index) == count
            return Lines.of(x.buffer, every) if is_vector else x

        listing = update.listing
        buffers = [Buffer(len(every) if b.lines == count else 1, False) for b in listing.buffers]
        self._state = {name: aligned((b.lines,)) for name, b in zip(update.attributes, buffers[2:])}
        self._settings = self._settings_of(optimizer)
        works = [
            Work(work.name, [*map(widened, work.inputs)], widened(work.output))
            for work in without_gathers(listing)
        ]
        theta, gradient = Lines.of(THETA, every), Lines.of(GRADIENT, every)
        works += [Work("require_finite", [theta], theta), Work("positive", [0.0], gradient)]
        arrays = [machine.theta, machine.gradient, *self._state.values()]
        self._memory = Memory(buffers, arrays, machine.lanes)
        # Single numbers, such as Adam's corrections, go first, so that the vectors share one loop.
        early, late = list[Work](), list[Work]()
        for work in works:
            is_early = len(work.output.index) == 1 and work.output.buffer >= listing.named
            (early if is_early else late).append(work)
        first, second = Lowering(self._memory, machine.lanes).records(early, late)
        self.records = np.vstack([first[:-1], second])
        self.lr = self._state["lr"]

    def _settings_of(self, optimizer: Optimizer) -> object:
        """What the instructions were made with, such as the momentum."""
        changing = {"parameters", "epochs", *self._state}
        return type(optimizer), {k: x for k, x in vars(optimizer).items() if k not in changing}

    def fits(self, optimizer: Optimizer) -> bool:
        return self._settings == self._settings_of(optimizer)

    def load(self, optimizer: Optimizer, lr: float) -> None:
        for name, array in self._state.items():
            array[: self._count] = getattr(optimizer, name)
        self.lr[0] = lr

    def store(self, optimizer: Optimizer) -> None:
        for name, array in self._state.items():
            old, number = getattr(optimizer, name), array[0].item()
            if isinstance(old, np.ndarray):
                setattr(optimizer, name, array[: self._count].copy())
            else:
                setattr(
                    optimizer, name, int(number) if type(old) is int and number % 1 == 0 else number
                )
