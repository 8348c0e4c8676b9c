"""Many of fit's epochs in one go: lay them out as records, run those, and take the results back."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from ...descent import Descent, shuffled
from ...nested import Array
from ..dataset import Dataset, Numbers
from ..noise import Draws
from ..numpy_runner import aligned
from ..rows import Rows
from .code import WORD
from .loop import Log, Pass, Tally
from .lowering import RECORD, Records, bits_of
from .machine import as_matrix, side_by_side
from .update import compiled_update

BETWEEN_PAUSES = 2e8  # work, as Traced counts it. Only in a pause can Python see a Ctrl-C


class NativeEpochs:
    def __init__(self, descent: Descent, batch_size: int, seed: int) -> None:
        self._machine, self._descent, self._seed = descent.runner.machine, descent, seed
        self._size = min(batch_size, descent.data.count)
        self._latest, self._best = (aligned(self._machine.theta.shape) for _ in range(2))
        self._prepared_for = -1

    def can_run(self) -> bool:
        """False if the loss or the optimizer's update has a part that only Python can run."""
        descent = self._descent
        traces = descent.runner.traces(descent.data)
        if descent.held_out:
            traces += descent.runner.traces(descent.held_out, dropping=False)
        update = compiled_update(self._machine, descent.optimizer)
        if update:
            self._update = update
        return bool(update) and all(traced.can_be_compiled for traced in traces)

    def run(self, rates: Array, finished: Callable[[Array], None]) -> None:
        """An epoch for each rate, but only up to one that meets a number that is not finite.

        `finished` gets the training and validation loss of each that ran, even after a Ctrl-C.
        """
        self._prepare()
        log = np.empty((len(rates), len(Log)))
        log[:-1, Log.NEXT_LR], log[-1, Log.NEXT_LR] = rates[1:], rates[-1]
        ending = np.vstack([self._validation, self._end_epoch(log)])
        records, draws = self._records(len(rates), ending)
        start = self._descent.theta.copy()  # the passes write to the runner's own
        self._start_from(start, rates[0])
        try:
            self._run(records, len(rates))
            if (good := self._epochs_done()) < len(rates):
                # Go again, as far as the epoch before the fault. NumPy will take that one.
                self._start_from(start, rates[0])
                self._run(records, good)
        finally:
            done = self._epochs_done()
            if draws:
                draws.put_back(from_row=done * self._descent.data.count)
            self._take_back()
            finished(log[:done])

    def loss_on_all_rows(self) -> float | None:
        """None if it takes NumPy to tell."""
        if not self.can_run():
            return None
        self._prepare()
        machine, data, passes = self._machine, self._descent.data, self._starts
        if not self._is_in_order:
            rows = np.arange(data.count)
            draws = Draws([traced.noise for traced in self._traces], data, rows)
            passes, _ = self._passes(rows, np.array([data.count]), draws)
            draws.put_back()
        machine.start_from(self._descent.theta)
        pieces = np.array_split(passes, max(1, int(self._work / BETWEEN_PAUSES)))
        return machine.loss if self._run_each(pieces) else None

    def _epochs_done(self) -> int:
        return int(bits_of(self._machine.tally[Tally.EPOCHS_DONE]))

    def _start_from(self, theta: Array, rate: float) -> None:
        machine, descent, count = self._machine, self._descent, self._machine.parameter_count
        machine.start_from(theta)
        self._latest[:count], self._best[:count] = theta, descent.best
        machine.tally[[Tally.LOWEST, Tally.LIMIT]] = descent.lowest, descent.limit
        self._update.load(descent.optimizer, rate)

    def _run(self, records: Records, epochs: int) -> None:
        """Epochs in order are all alike, so they have the records of one between them."""
        if not epochs:
            return
        machine, times = self._machine, epochs if self._is_in_order else 1
        bits_of(machine.tally)[Tally.EPOCHS_WANTED] = epochs
        pauses = int(epochs / times * self._work / BETWEEN_PAUSES)
        with machine.assistant.helping() if self._is_halved else nullcontext():
            if pauses > 1:
                self._run_each(np.array_split(records, pauses) * times)
            else:
                machine.run(records, times)

    def _run_each(self, pieces: list[Records]) -> bool:
        """Up to the first that says to stop."""
        return all(map(self._machine.run, pieces))

    def _take_back(self) -> None:
        machine, descent, count = self._machine, self._descent, self._machine.parameter_count
        descent.theta[:], descent.best[:] = machine.theta[:count], self._best[:count]
        descent.lowest = float(machine.tally[Tally.LOWEST])
        self._update.store(descent.optimizer)

    # Laying out the records

    def _prepare(self) -> None:
        descent = self._descent
        if self._prepared_for == descent.times_prepared:
            return
        self._prepared_for = descent.times_prepared
        self._matrices: list[Array] = []  # which the records point to
        self._traces = descent.runner.traces(descent.data)
        self._work = descent.runner.work(descent.data, self._size)
        self._rows_between_pauses = max(256, int(descent.data.count * BETWEEN_PAUSES / self._work))
        has_dropout = any(traced.noise for traced in self._traces)
        self._is_in_order = self._size == descent.data.count and not has_dropout
        self._validation = np.zeros((0, RECORD), np.int64)
        if descent.held_out:
            self._validation = self._in_order(descent.held_out, backward=False)
        if self._is_in_order:
            self._starts = self._in_order(descent.data, backward=True)
        else:
            self._starts = self._starts_of_batches()
        self._is_halved = any(self._starts[:, Pass.KERNEL] != self._machine.one_pass)

    def _in_order(self, data: Dataset, backward: bool) -> Records:
        """Passes that take all the rows between them."""
        passes, share = [], bits_of(1 / data.count)
        for traced, rows in zip(self._descent.runner.traces(data, backward), data.groups):
            program = self._machine.pass_over(traced, rows.count, backward)
            tiles = _as_tiles(rows, program.tile_rows)
            self._matrices.append(tiles)
            start = [*program.start, tiles.ctypes.data, tiles.shape[1] * WORD, 0]
            most = math.ceil(self._rows_between_pauses / program.tile_rows) * program.tile_rows
            for first in range(0, rows.count, most):
                passes.append([*start, first, min(most, rows.count - first), share, 0])
        return np.array(passes, np.int64)

    def _starts_of_batches(self) -> Records:
        """For each group of rows, its passes' records up to the order."""
        data, starts = self._descent.data, []
        for traced, rows in zip(self._traces, data.groups):
            program = self._machine.pass_over(traced, self._size * rows.count / data.count, True)
            matrix = as_matrix(rows)
            self._matrices.append(matrix)
            starts.append([*program.start, matrix.ctypes.data, matrix.shape[1] * WORD])
        return np.array(starts, np.int64)

    def _records(self, epochs: int, ending: Records) -> tuple[Records, Draws | None]:
        if not self._is_in_order:
            return self._in_batches(epochs, ending)
        return np.vstack([self._starts, self._end_steps(np.ones(1)), ending]), None

    def _end_steps(self, shares: Array) -> Records:
        records = np.zeros((len(shares), RECORD), np.int64)
        records[:, :3] = (
            self._machine.end_step,
            self._machine.tally.ctypes.data,
            self._update.records.ctypes.data,
        )
        records[:, 3] = bits_of(shares)
        return records

    def _end_epoch(self, log: Array) -> Records:
        machine = self._machine
        weights = [array.ctypes.data for array in (machine.theta, self._latest, self._best)]
        lr = self._update.lr.ctypes.data
        tally, length = machine.tally.ctypes.data, machine.theta.nbytes
        return np.array(
            [machine.end_epoch, tally, log.ctypes.data, *weights, length, lr, 0], np.int64
        )

    def _in_batches(self, epochs: int, ending: Records) -> tuple[Records, Draws]:
        data, first_epoch = self._descent.data, self._descent.optimizer.epochs
        count, size = data.count, self._size
        orders = [
            shuffled(count, self._seed, first_epoch + i) if size < count else np.arange(count)
            for i in range(epochs)
        ]
        which = np.concatenate(orders)
        draws = Draws([traced.noise for traced in self._traces], data, which)
        sizes = np.tile(np.diff([*range(0, count, size), count]), epochs)  # of each step's batch
        passes, steps = self._passes(which, sizes, draws)

        # Each step's end follows its passes, and each epoch's ending follows its last step.
        last_steps = np.arange(1, epochs + 1) * (len(sizes) // epochs) - 1
        parts = [passes, self._end_steps(sizes / count), np.tile(ending, (epochs, 1))]
        when = np.concatenate([steps, np.arange(len(sizes)), last_steps.repeat(len(ending))])
        return np.vstack(parts)[when.argsort(kind="stable")], draws

    def _passes(self, which: Numbers, sizes: Numbers, draws: Draws) -> tuple[Records, Numbers]:
        """A pass for the rows that one group has in one step's batch; and each pass's step."""
        ends = np.cumsum(sizes)
        # Places in `which` where a pass ends: with its step, and within a step that needs pauses.
        most = self._rows_between_pauses
        cuts = np.union1d(ends, np.arange(most, len(which), most)) if sizes[0] > most else ends
        parts, steps = [], []
        self._for_this_run: list[Any] = []  # what the records point to
        for k, places, among in self._descent.data.divided(which):
            order, masks = np.asarray(places, np.int64), side_by_side(draws.masks(k, among))
            self._for_this_run += [order, masks]
            lasts = cuts if len(among) == len(which) else np.searchsorted(among, cuts)
            counts = np.diff(lasts, prepend=0)
            firsts, step = lasts - counts, np.searchsorted(ends, cuts)
            passes = np.empty((len(cuts), RECORD), np.int64)
            passes[:, : Pass.FIRST] = *self._starts[k], order.ctypes.data
            passes[:, Pass.FIRST], passes[:, Pass.COUNT] = firsts, counts
            passes[:, Pass.SHARE] = bits_of(1 / sizes[step])
            passes[:, Pass.MASKS] = masks.ctypes.data + firsts * masks.shape[1] * WORD
            parts.append(passes[counts > 0])
            steps.append(step[counts > 0])
        return np.vstack(parts), np.concatenate(steps)


def _as_tiles(rows: Rows, size: int) -> Array:
    """Tiles × columns × rows. The last tile is filled up with copies of the last row."""
    whole, widths = rows.count // size, [array.shape[1] for array in rows.arrays]
    tiles = aligned((whole + 1, sum(widths), size))
    last = np.minimum(np.arange(size) + whole * size, rows.count - 1)
    for array, part in zip(rows.arrays, np.split(tiles, np.cumsum(widths), axis=1)):
        part[:-1] = array[: whole * size].reshape(whole, size, array.shape[1]).swapaxes(1, 2)
        part[-1] = array[last].T
    return tiles
