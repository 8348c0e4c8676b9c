"""Machine: a runner's traces as native programs, with the memory that they share."""

import math
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...nested import Array
from ..dataset import Dataset
from ..noise import Draws
from ..numpy_runner import aligned
from ..rows import Rows
from ..traced import Traced
from . import code, halves, loop
from .code import WORD
from .loop import Tally
from .lowering import RECORD, Records, bits_of
from .tiles import TileProgram, tile_rows

if TYPE_CHECKING:
    from .update import CompiledUpdate

# Two cores must signal to each other and exchange the weights and their gradients. A pass is halved
# if its rows are more work than this, as choice.py counts it.
REPAYS_HALVING, FOR_EACH_WEIGHT = 15_000, 10


class Machine:
    """`theta` and `gradient` have spare entries at their ends, up to a whole number of vectors."""

    def __init__(self, parameter_count: int) -> None:
        self.lanes, self.parameter_count = code.LANES, parameter_count
        size = max(1, math.ceil(parameter_count / self.lanes)) * self.lanes
        self.theta, self.gradient = aligned((size,)), aligned((size,))
        self.tally = np.zeros(len(Tally))
        self.assistant = halves.Assistant()
        self.update: CompiledUpdate | None = None  # the latest optimizer's
        self.one_pass, self.end_step, self.end_epoch, _ = code.compiled(
            [
                (loop.one_pass, self.lanes),
                (loop.end_step,),
                (loop.end_epoch, self.lanes),
                (loop.run,),
            ]
        )
        self._run = code.callable_from_python((loop.run,))
        self._programs: weakref.WeakKeyDictionary[Traced, dict[Any, _Whole | _Halved]]
        self._programs = weakref.WeakKeyDictionary()

    def start_from(self, theta: Array) -> None:
        self.theta[: len(theta)], self.gradient[:], self.tally[:] = theta, 0.0, 0.0

    @property
    def loss(self) -> float:
        """What the passes have added up since the last step."""
        return float(self.tally[Tally.BATCH_LOSS])

    def run(self, records: Records, times: int = 1) -> bool:
        """Whether all the records ran. One that meets a number that is not finite stops them."""
        ended = np.concatenate([records, np.zeros((1, RECORD), np.int64)])
        arguments = np.array([ended.ctypes.data, times], np.int64)
        return not self._run(arguments.ctypes.data)

    def pass_over(self, traced: Traced, usual_rows: float, backward: bool) -> "_Whole | _Halved":
        """Its `start` is that of a record: the kernel and the program."""
        least_work = REPAYS_HALVING + FOR_EACH_WEIGHT * self.parameter_count
        is_halved = usual_rows >= 4 * self.lanes and usual_rows * traced.work[1] >= least_work
        rows = tile_rows(usual_rows / 2 if is_halved else usual_rows, traced.plan.size, self.lanes)
        programs, key = self._programs.setdefault(traced, {}), (rows, backward, is_halved)
        if key not in programs:
            programs[key] = (_Halved if is_halved else _Whole)(self, traced, rows, backward)
        return programs[key]

    def mean(self, traces: list[Traced], data: Dataset, theta: Array) -> float | None:
        """The mean loss, with its gradient left in `gradient`. None if NumPy has to take over."""
        self.start_from(theta)
        draws, share = Draws([traced.noise for traced in traces], data, None), 1 / data.count
        records, kept = [], []
        for k, (traced, rows) in enumerate(zip(traces, data.groups)):
            numbers, masks = as_matrix(rows), side_by_side(draws.masks(k, rows.numbers))
            order = np.arange(rows.count, dtype=np.int64)
            kept += [numbers, masks, order]
            start = self.pass_over(traced, rows.count, backward=True).start
            where = [numbers.ctypes.data, numbers.shape[1] * WORD, order.ctypes.data]
            records.append([*start, *where, 0, rows.count, bits_of(share), masks.ctypes.data])
        if self.run(np.array(records, np.int64)):
            return self.loss
        draws.put_back()
        return None


class _Whole:
    def __init__(self, machine: Machine, traced: Traced, rows: int, backward: bool) -> None:
        self.tile_rows, self._program = rows, TileProgram(machine, traced, rows, backward)
        self.start = [machine.one_pass, self._program.tile.ctypes.data]


class _Halved:
    def __init__(self, machine: Machine, traced: Traced, rows: int, backward: bool) -> None:
        self.tile_rows = rows
        self._halves = [TileProgram(machine, traced, rows, backward, x) for x in (False, True)]
        first, second = ([machine.one_pass, half.tile.ctypes.data] for half in self._halves)
        self._program = halves.both_halves(first, second, machine.assistant.desk)
        self.start = [*code.compiled([(halves.in_halves,)]), self._program.ctypes.data]


def as_matrix(rows: Rows) -> Array:
    return np.ascontiguousarray(np.concatenate(rows.arrays, axis=1, dtype=float))


def side_by_side(masks: Sequence[Array]) -> Array:
    return np.ascontiguousarray(np.hstack(masks)) if masks else np.zeros((1, 0))
