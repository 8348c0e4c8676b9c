"""TileProgram: one trace's pass as three lists of records: before, for and after the tiles."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ..instructions import Buffer
from ..numpy_runner import aligned
from ..passes import GRADIENTS, SHARED_GRADIENTS, SHARED_VALUES, VALUES
from ..traced import Traced
from .code import WORD
from .fusion import Lines, Work, without_gathers
from .loop import Tally
from .lowering import Lowering
from .memory import Memory

if TYPE_CHECKING:
    from .machine import Machine

MOST_VECTORS = 36  # in a tile's line
TILE_BYTES = 1 << 20  # a tile's values and gradients should stay in the cache
_OVER_ALL_ROWS = ("outer", "sum_rows", "pick_back")  # these add to their output, tile by tile


def tile_rows(usual_rows: float, lines: int, lanes: int) -> int:
    """As many rows as the cache takes, in tiles of one size that leave few lanes empty."""
    most = min(MOST_VECTORS, max(4, TILE_BYTES // (2 * lines * lanes * WORD)))
    vectors = math.ceil(usual_rows / lanes)
    if vectors > 8 * most:
        return (most - most % 3) * lanes  # the products work on three vectors at a time
    return math.ceil(vectors / math.ceil(vectors / most)) * lanes


class TileProgram:
    """`tile` describes it to `one_pass`.

    A second half runs beside the first, so it leaves the machine's loss and gradient alone until
    it is told to hand its own in.
    """

    def __init__(
        self,
        machine: "Machine",
        traced: Traced,
        rows: int,
        backward: bool,
        is_second_half: bool = False,
    ) -> None:
        plan, listing = traced.plan, traced.listing(backward, False)
        values, gradients = aligned((plan.size, rows)), aligned((plan.size, rows))
        for line, number in plan.fixed.items():
            values[line] = number
        whole_vectors = (plan.shared_size // machine.lanes + 1) * machine.lanes
        shared, shared_gradients = aligned((plan.shared_size,)), aligned((whole_vectors,))
        shared[:] = traced.shared[0, :, 0]  # for the constants
        self._buffers = [*listing.buffers, Buffer(1, per_row=True), Buffer(1, per_row=False)]
        self._buffers[SHARED_GRADIENTS] = Buffer(whole_vectors, per_row=False)
        weighted, loss = (Lines.of(len(listing.buffers) + i, range(1)) for i in range(2))
        named = [values, shared, gradients, shared_gradients]
        memory = self._memory = Memory(self._buffers, named, rows)

        output = range(plan.outputs[0].index, plan.outputs[0].index + 1)
        before, each, after = self._phases(
            [
                *without_gathers(listing),
                Work("multiply", [Lines.of(VALUES, output), Lines.of(GRADIENTS, output)], weighted),
                Work("sum_rows", [weighted], loss),
            ]
        )
        parameters = range(plan.parameter_count)
        other_leaves = range(plan.parameter_count, len(plan.leaves))
        for source, lines in ((machine.theta, parameters), (traced.shared[0], other_leaves)):
            if lines:
                found = Lines.of(memory.adopt(source), lines)
                before.insert(0, Work("positive", [found], Lines.of(SHARED_VALUES, lines)))
        hand_in = _added_to(memory.adopt(machine.tally[Tally.BATCH_LOSS :]), loss)
        if backward and parameters:
            own = Lines.of(SHARED_GRADIENTS, parameters)
            hand_in += _added_to(memory.adopt(machine.gradient), own)
        if not is_second_half:
            after, hand_in = after + hand_in, []

        given = [node.index for block in plan.data for node in block]
        masks = sum(map(len, traced.noise.values()))
        self._lines = values.ctypes.data + np.array(given, np.int64) * rows * WORD
        lowering = Lowering(memory, machine.lanes)
        *phases, last = [x.ctypes.data for x in lowering.records(before, each, after, hand_in)]
        data = [self._lines.ctypes.data, len(given) - masks, masks]
        shares = gradients[output.start].ctypes.data
        self.tile = np.array([*phases, rows, *data, shares, last], np.int64)

    def _phases(self, works: list[Work]) -> tuple[list[Work], list[Work], list[Work]]:
        """The work to do before the first tile, for each tile, and after the last one."""
        every_gradient = Lines.of(SHARED_GRADIENTS, range(self._buffers[SHARED_GRADIENTS].lines))
        before, each, after = [Work("positive", [0.0], every_gradient)], list[Work](), list[Work]()
        late = {SHARED_GRADIENTS}  # the buffers that are complete only after the last tile
        for work in works:
            is_per_row = self._buffers[work.output.buffer].per_row
            if work.name in _OVER_ALL_ROWS:
                if work.output.buffer != SHARED_GRADIENTS:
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


def _added_to(buffer: int, part: Lines) -> list[Work]:
    total = Lines.of(buffer, part.index)
    return [Work("add", [total, part], total), Work("require_finite", [total], total)]
