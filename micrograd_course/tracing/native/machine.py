"""Machine: a runner's traces as native programs, with the memory that they share."""

import math
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...nested import Array
from ..dataset import Dataset
from ..instructions import Buffer
from ..noise import Draws
from ..numpy_runner import aligned
from ..passes import GRADIENTS, SHARED_GRADIENTS, SHARED_VALUES, VALUES
from ..rows import Rows
from ..traced import Traced
from . import code, loop
from .code import WORD
from .fusion import Lines, Work, without_gathers
from .loop import State
from .lowering import RECORD, Lowering, Records, bits_of

if TYPE_CHECKING:
    from .update import CompiledUpdate

MOST_VECTORS = 36  # in a tile's line
TILE_BYTES = 1 << 20  # a tile's values and gradients should stay in the cache
_OVER_ALL_ROWS = ("outer", "sum_rows", "pick_back")  # these add to their output, tile by tile


class Machine:
    """`theta` and `gradient` have spare entries at their ends, up to a whole number of vectors."""

    def __init__(self, parameter_count: int) -> None:
        self.lanes, self.parameter_count = code.LANES, parameter_count
        size = max(1, math.ceil(parameter_count / self.lanes)) * self.lanes
        self.theta, self.gradient = aligned((size,)), aligned((size,))
        self.state = np.zeros(len(State))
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
        self._programs: weakref.WeakKeyDictionary[Traced, dict[Any, _Program]]
        self._programs = weakref.WeakKeyDictionary()

    def run(self, records: Records) -> bool:
        """Whether all the records ran, with every number finite."""
        ended = np.concatenate([records, np.zeros((1, RECORD), np.int64)])
        return not self._run(ended.ctypes.data)

    def pass_over(
        self, traced: Traced, data: Array, usual_rows: float, backward: bool
    ) -> list[int]:
        """The start of a `one_pass` record: the kernel, the program and the data."""
        programs = self._programs.setdefault(traced, {})
        key = (_tile_rows(usual_rows, traced.plan.size, self.lanes), backward)
        if key not in programs:
            programs[key] = _Program(self, traced, *key)
        return [self.one_pass, programs[key].tile.ctypes.data, data.ctypes.data, *data.strides]

    def mean(self, traces: list[Traced], data: Dataset, theta: Array) -> float | None:
        """The mean loss, with its gradient left in `gradient`. None if NumPy has to take over."""
        self.theta[: len(theta)], self.gradient[:], self.state[:] = theta, 0.0, 0.0
        draws, share = Draws([traced.noise for traced in traces], data, None), 1 / data.count
        records, kept = [], []
        for k, (traced, rows) in enumerate(zip(traces, data.groups)):
            numbers, masks = as_matrix(rows), side_by_side(draws.masks(k, rows.numbers))
            kept += [numbers, masks]
            start = self.pass_over(traced, numbers, rows.count, backward=True)
            records.append([*start, 0, 0, rows.count, bits_of(share), masks.ctypes.data])
        if self.run(np.array(records, np.int64)):
            return float(self.state[State.BATCH_LOSS])
        draws.put_back()
        return None


def as_matrix(rows: Rows) -> Array:
    return np.concatenate(rows.arrays, axis=1, dtype=float)


def side_by_side(masks: Sequence[Array]) -> Array:
    return np.ascontiguousarray(np.hstack(masks)) if masks else np.zeros((1, 0))


def _tile_rows(usual_rows: float, lines: int, lanes: int) -> int:
    """As many rows as the cache takes, in tiles of one size that leave few lanes empty."""
    most = min(MOST_VECTORS, max(4, TILE_BYTES // (2 * lines * lanes * WORD)))
    vectors = math.ceil(usual_rows / lanes)
    if vectors > 8 * most:
        return (most - most % 3) * lanes  # the products work on three vectors at a time
    return math.ceil(vectors / math.ceil(vectors / most)) * lanes


class _Program:
    """One trace's pass, for tiles of so many rows. `tile` describes it to `one_pass`."""

    def __init__(self, machine: Machine, traced: Traced, rows: int, backward: bool) -> None:
        plan, listing = traced.plan, traced.listing(backward, False)
        values, gradients = aligned((plan.size, rows)), aligned((plan.size, rows))
        for line, number in plan.fixed.items():
            values[line] = number
        self._buffers = [*listing.buffers, Buffer(1, per_row=True)]
        lowering = self._lowering = Lowering(
            self._buffers,
            [values, traced.shared[0], gradients, traced.shared[1]],
            machine.lanes,
            rows,
        )
        theta, gradient, loss = (
            lowering.adopt(array)
            for array in (machine.theta, machine.gradient, machine.state[State.BATCH_LOSS :])
        )
        before, each, after = self._phases(without_gathers(listing))

        output = range(plan.outputs[0].index, plan.outputs[0].index + 1)
        weighted, total = Lines.of(len(listing.buffers), range(1)), Lines.of(loss, range(1))
        each.append(
            Work("multiply", [Lines.of(VALUES, output), Lines.of(GRADIENTS, output)], weighted)
        )
        each.append(Work("sum_rows", [weighted], total))
        after.append(Work("require_finite", [total], total))
        if every := range(plan.parameter_count):
            before.insert(
                0, Work("positive", [Lines.of(theta, every)], Lines.of(SHARED_VALUES, every))
            )
            if backward:
                so_far = Lines.of(gradient, every)
                after.append(Work("add", [so_far, Lines.of(SHARED_GRADIENTS, every)], so_far))
                after.append(Work("require_finite", [so_far], so_far))

        given = [node.index for block in plan.data for node in block]
        masks = sum(map(len, traced.noise.values()))
        self._lines = values.ctypes.data + np.array(given, np.int64) * rows * WORD
        phases = [records.ctypes.data for records in lowering.records(before, each, after)]
        shares = gradients[output.start].ctypes.data
        self.tile = np.array(
            [*phases, rows, self._lines.ctypes.data, len(given) - masks, masks, shares], np.int64
        )

    def _phases(self, works: list[Work]) -> tuple[list[Work], list[Work], list[Work]]:
        """The work to do before the first tile, for each tile, and after the last one."""
        before, each, after = list[Work](), list[Work](), list[Work]()
        late = {SHARED_GRADIENTS}  # the buffers that are complete only after the last tile
        for work in works:
            is_per_row = self._buffers[work.output.buffer].per_row
            if work.name in _OVER_ALL_ROWS:
                (each if is_per_row else before).append(Work("positive", [0.0], work.output))
                each.append(work)
                late.add(work.output.buffer)
            elif is_per_row:
                each.append(work)
            elif any(x.buffer in late for x in (*work.reads, work.output)):
                after.append(work)
                late.add(work.output.buffer)
            else:
                before.append(work)
        return before, each, after
