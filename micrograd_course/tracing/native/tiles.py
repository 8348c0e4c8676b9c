"""TileProgram: one trace's pass as three lists of records: before, for and after the tiles."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..instructions import Buffer, Listing
from ..numpy_runner import aligned
from ..passes import GRADIENTS, SHARED_GRADIENTS, SHARED_VALUES, VALUES
from ..traced import Traced
from .code import WORD
from .fusion import Lines, Work, without_gathers
from .loop import Tally, Tile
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
        memory = self._memory = _memory_for(traced, listing, rows, machine.lanes)
        output = range(plan.outputs[0].index, plan.outputs[0].index + 1)
        shares = Lines.of(GRADIENTS, output)  # a row's share of the mean is its loss's gradient
        weighted, loss = memory.new_line(per_row=True), memory.new_line(per_row=False)
        works = [
            *_leaves_copied_in(machine, traced, memory),
            *without_gathers(listing),
            Work("multiply", [Lines.of(VALUES, output), shares], weighted),
            Work("sum_rows", [weighted], loss),
        ]
        before, each, after = _phases(works, memory.buffers)
        hand_in = _added_to(memory.adopt(machine.tally[Tally.BATCH_LOSS :]), loss)
        if backward and plan.parameter_count:
            own = Lines.of(SHARED_GRADIENTS, range(plan.parameter_count))
            hand_in += _added_to(memory.adopt(machine.gradient), own)
        if not is_second_half:
            after, hand_in = after + hand_in, []

        lists = Lowering(memory, machine.lanes).records(before, each, after, hand_in)
        given = np.array([node.index for block in plan.data for node in block], np.int64)
        self._data_lines = memory.start(Lines.of(VALUES, range(1))) + given * memory.length
        masks = sum(map(len, traced.noise.values()))
        words = {
            Tile.ROWS: rows,
            Tile.DATA_LINES: self._data_lines.ctypes.data,
            Tile.DATA_COUNT: len(given) - masks,
            Tile.MASK_COUNT: masks,
            Tile.SHARES: memory.start(shares),
        }
        for place, records in zip((Tile.BEFORE, Tile.EACH, Tile.AFTER, Tile.HAND_IN), lists):
            words[place] = records.ctypes.data
        self.tile = np.array([words[place] for place in Tile], np.int64)


def _memory_for(traced: Traced, listing: Listing, rows: int, lanes: int) -> Memory:
    """The values and gradients of one tile, and of the shared numbers, with the constants set."""
    plan = traced.plan
    values, gradients = aligned((plan.size, rows)), aligned((plan.size, rows))
    for line, number in plan.fixed.items():
        values[line] = number
    shared = aligned((plan.shared_size,))
    shared[:] = traced.shared[0, :, 0]
    whole_vectors = (plan.shared_size // lanes + 1) * lanes  # so that one loop clears them all
    buffers = list(listing.buffers)
    buffers[SHARED_GRADIENTS] = Buffer(whole_vectors, per_row=False)
    return Memory(buffers, [values, shared, gradients, aligned((whole_vectors,))], rows)


def _leaves_copied_in(machine: "Machine", traced: Traced, memory: Memory) -> Iterator[Work]:
    """The parameters from the machine, and any other Values from the trace."""
    count, all_leaves = traced.plan.parameter_count, len(traced.plan.leaves)
    for source, lines in (
        (machine.theta, range(count)),
        (traced.shared[0], range(count, all_leaves)),
    ):
        if lines:
            found = Lines.of(memory.adopt(source), lines)
            yield Work("positive", [found], Lines.of(SHARED_VALUES, lines))


def _phases(works: list[Work], buffers: list[Buffer]) -> tuple[list[Work], list[Work], list[Work]]:
    """The work to do before the first tile, for each tile, and after the last one."""
    every_gradient = Lines.of(SHARED_GRADIENTS, range(buffers[SHARED_GRADIENTS].lines))
    before, each, after = [Work("positive", [0.0], every_gradient)], list[Work](), list[Work]()
    late = {SHARED_GRADIENTS}  # the buffers that are complete only after the last tile
    for work in works:
        is_per_row = buffers[work.output.buffer].per_row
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
