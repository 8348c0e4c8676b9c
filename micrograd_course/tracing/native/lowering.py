"""Turn groups of instructions into records: a kernel's address, followed by its arguments."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..instructions import Buffer
from ..numpy_runner import aligned
from . import kernels
from .code import WORD, compiled
from .fusion import Lines, Work, fused
from .kernels import Formula
from .primitives import PRIMITIVES

RECORD = 9  # words
WIDE = 4  # vectors that an entrywise loop may take at a time
Records = NDArray[np.int64]  # records × RECORD, and a last one of zeros
Call = tuple[Any, ...]  # a Kernel, and then its arguments: numbers, or arrays for their addresses


def bits_of(x: Any) -> Any:
    """Floats as the integers that hold the same bits, since a record has only integers."""
    return np.asarray(x, dtype=float).view(np.int64)


class Lowering:
    """Owns the memory that its records point to, so it must live as long as they are run."""

    def __init__(
        self, buffers: Sequence[Buffer], arrays: Sequence[Any], lanes: int, tile_rows: int
    ) -> None:
        """`arrays` are the first buffers. The others get memory once they are stored to."""
        self._buffers, self._lanes, self._length = list(buffers), lanes, tile_rows * WORD
        self._named = set(range(len(arrays)))
        self._starts: dict[int, int] = {
            buffer: array.ctypes.data for buffer, array in enumerate(arrays)
        }
        self._kept: list[Any] = list(arrays)
        self._constants: dict[str, int] = {}
        self._spare: dict[Buffer, list[int]] = defaultdict(list)
        self._registers = 32 if lanes == 8 else 16

    def adopt(self, array: Any) -> int:
        """Make an array of shared numbers one more buffer."""
        buffer = len(self._buffers)
        self._buffers.append(Buffer(len(array), per_row=False))
        self._named.add(buffer)
        self._starts[buffer] = array.ctypes.data
        self._kept.append(array)
        return buffer

    def records(self, *phases: list[Work]) -> list[Records]:
        """A list of records for each phase. A later phase may read what an earlier one made."""
        grouped = [fused(works) for works in phases]
        readers: dict[int, set[int]] = defaultdict(set)  # for each buffer, the groups that read it
        for group in (group for groups in grouped for group in groups):
            for x in (x for work in group for x in work.reads):
                readers[x.buffer].add(id(group))
        calls: list[list[Call]] = []
        for groups in grouped:
            calls.append([])
            for group in groups:
                read = {x.buffer for work in group for x in work.reads}
                for buffer in read:
                    readers[buffer].remove(id(group))
                calls[-1] += self._calls(group, readers)
                self._release(buffer for buffer in read if not readers[buffer])
        compiled(call[0] for phase in calls for call in phase)
        return [self._linked(phase) for phase in calls]

    def _linked(self, calls: list[Call]) -> Records:
        records = np.zeros((len(calls) + 1, RECORD), np.int64)
        records[:-1, 0] = compiled(call[0] for call in calls)
        for record, (_, *arguments) in zip(records, calls):
            self._kept += arguments
            words = [x.ctypes.data if isinstance(x, np.ndarray) else x for x in arguments]
            record[1 : 1 + len(words)] = words
        self._kept.append(records)
        return records

    # Memory

    def _release(self, buffers: Any) -> None:
        """A tile's temporaries serve again at once, so that the tile stays in the cache."""
        for buffer in buffers:
            is_tiles = buffer not in self._named and self._buffers[buffer].per_row
            if is_tiles and buffer in self._starts:
                self._spare[self._buffers[buffer]].append(self._starts[buffer])

    def _stride(self, x: Lines | float) -> int:
        return self._length if isinstance(x, Lines) and self._buffers[x.buffer].per_row else WORD

    def _start(self, x: Lines) -> int:
        """The address of the first line."""
        if x.buffer not in self._starts:
            kind = self._buffers[x.buffer]
            if not self._spare[kind]:
                self._kept.append(aligned((kind.lines, self._stride(x) // WORD)))
                self._spare[kind].append(self._kept[-1].ctypes.data)
            self._starts[x.buffer] = self._spare[kind].pop()
        return self._starts[x.buffer] + x.index[0] * self._stride(x)

    def _addresses(self, x: Lines | float, count: int) -> Records:
        """Of each line, repeated until there are `count`."""
        if not isinstance(x, Lines):
            if repr(x) not in self._constants:
                self._kept.append(np.array([x]))
                self._constants[repr(x)] = self._kept[-1].ctypes.data
            return np.full(count, self._constants[repr(x)], np.int64)
        index = (
            np.arange(len(x.index))
            if isinstance(x.index, range)
            else np.subtract(x.index, x.index[0])
        )
        found = self._start(x) + index.astype(np.int64) * self._stride(x)
        return found if len(found) == count else np.tile(found, count // len(found))

    def _table(self, operands: Sequence[Lines | float], count: int) -> Records:
        return np.column_stack([self._addresses(x, count) for x in operands])

    # Kernels

    def _calls(self, group: list[Work], readers: dict[int, set[int]]) -> list[Call]:
        work = group[0]
        if work.name in PRIMITIVES:
            return self._entrywise(group, readers)
        a, count = work.reads[0], len(work.output.index)
        if work.name in ("total", "largest"):
            terms = self._addresses(a, len(a.index)).reshape(-1, count)
            table = np.column_stack([self._addresses(work.output, count), *terms])
            lanes = self._lanes if self._buffers[a.buffer].per_row else 1
            kernel = (kernels.reduction, lanes, "add" if work.name == "total" else "maximum")
            return [(kernel, table, count, len(terms), self._stride(a))]
        if work.name == "sum_rows":
            table = self._table([a, work.output], count)
            return [((kernels.sum_rows, self._lanes), table, count, self._length)]
        return [self._pick(work) if work.name.startswith("pick") else self._product(work)]

    def _entrywise(self, group: list[Work], readers: dict[int, set[int]]) -> list[Call]:
        made: set[Lines] = set()
        operands: dict[Any, Lines | float] = {}  # those that come from memory
        for work in group:
            operands |= {_key(x): x for x in work.inputs if x not in made}
            made.add(work.output)
        place = {key: i for i, key in enumerate(operands)}
        formulas, stored = [], []
        for i, work in enumerate(group, len(operands)):
            out = work.output
            is_stored = out.buffer in self._named or bool(readers[out.buffer])
            formulas.append(
                Formula(work.name, tuple(place[_key(x)] for x in work.inputs), is_stored)
            )
            place[out] = i
            if is_stored:
                stored.append(out)
        return self._loops([*operands.values()], stored, tuple(formulas), group[0].output)

    def _loops(
        self,
        read: list[Lines | float],
        stored: list[Lines],
        formulas: tuple[Formula, ...],
        out: Lines,
    ) -> list[Call]:
        """Where all the lines are neighbours they make one long line, which is quicker."""
        count, stride = len(out.index), self._stride(out)
        table = self._table([*read, *stored], count)
        steps = np.diff(table, axis=0)
        is_single = [self._stride(x) == WORD and not step.any() for x, step in zip(read, steps.T)]
        is_long = all(
            single or (self._stride(x) == stride and (step == stride).all())
            for x, step, single in zip([*read, *stored], steps.T, is_single + [False] * len(stored))
        )
        if stride > WORD:
            shared = tuple(self._stride(x) == WORD for x in read)
            if is_long:
                table, count, stride = table[:1].copy(), 1, count * stride
            # Several vectors at a time keep the processor busy while each waits for a result.
            is_wide = self._length >= WIDE * self._lanes * WORD and not stride % (
                WIDE * self._lanes * WORD
            )
            lanes = WIDE * self._lanes if is_wide else self._lanes
            return [((kernels.entrywise, lanes, shared, formulas), table, count, stride)]
        # Shared numbers: if they are neighbours, they fill the lanes in place of the rows.
        whole = count - count % self._lanes if is_long else 0
        calls: list[Call] = []
        if whole:
            kernel = (kernels.entrywise, self._lanes, tuple(is_single), formulas)
            calls.append((kernel, table[:1].copy(), 1, whole * WORD))
        if whole < count:
            kernel = (kernels.entrywise, 1, (False,) * len(read), formulas)
            calls.append((kernel, table[whole:].copy(), count - whole, WORD))
        return calls

    def _product(self, work: Work) -> Call:
        m, k, positions = work.detail
        a, b, out = map(self._start, (*work.reads, work.output))
        length = positions * self._length
        if work.name == "outer":
            block = self._best_block(m, k, widest=4)
            return ((kernels.outer_product, self._lanes, *block), a, b, out, m, k, length)
        strides = (k * WORD, WORD)
        if work.name == "product_back":
            m, k, strides = len(work.output.index) // positions, m, (WORD, k * WORD)
        block = self._best_block(m, length // (WORD * self._lanes), widest=6)
        return ((kernels.matrix_product, self._lanes, *block), a, *strides, b, out, m, k, length)

    def _best_block(self, rows: int, columns: int, widest: int) -> tuple[int, int]:
        """The block that fits the registers and covers rows × columns soonest."""

        def cycles(block: tuple[int, int]) -> float:
            height, width = block
            # Two multiplications or two loads a cycle, and four cycles before a sum is ready.
            each = max(height * width / 2, (height + width) / 2, 4) + 0.2
            return math.ceil(rows / height) * math.ceil(columns / width) * each

        blocks = [
            (height, width)
            for height in range(1, min(rows, 6) + 1)
            for width in range(1, min(columns, widest) + 1)
            if height * width + min(height, width) + 1 <= self._registers
        ]
        return min(reversed(blocks), key=cycles)

    def _pick(self, work: Work) -> Call:
        (width, offsets), is_backward = work.detail, work.name == "pick_back"
        first, indices = work.reads
        cells, picks = (work.output, first) if is_backward else (first, work.output)
        count, stride = len(offsets), self._stride(cells)
        starts = self._start(cells) + np.array(offsets, np.int64) * stride
        table = np.column_stack([self._table([indices, picks], count), starts])
        candidates = (len(cells.index) - 1 - max(offsets)) // width + 1
        kernel = (kernels.pick, stride == WORD, is_backward)
        return (kernel, table, count, self._length, int(bits_of(candidates)), width * stride)


def _key(x: Lines | float) -> Any:
    return x if isinstance(x, Lines) else repr(x)
