"""Turn groups of instructions into records: a kernel's address, followed by its arguments."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import kernels
from .code import WORD, compiled
from .fusion import Lines, Work, fused
from .kernels import Formula
from .memory import Memory
from .primitives import PRIMITIVES

RECORD = 9  # words
WIDE = 4  # vectors that an entrywise loop may take at a time
Records = NDArray[np.int64]  # records × RECORD, and a last one of zeros
Call = tuple[Any, ...]  # a Kernel, and then its arguments: numbers, or arrays for their addresses


def bits_of(x: Any) -> Any:
    """Floats as the integers that hold the same bits, since a record has only integers."""
    return np.asarray(x, dtype=float).view(np.int64)


class Lowering:
    def __init__(self, memory: Memory, lanes: int) -> None:
        self._memory, self._lanes = memory, lanes
        self._registers = 32 if lanes == 8 else 16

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
                self._memory.release(buffer for buffer in read if not readers[buffer])
        compiled(call[0] for phase in calls for call in phase)
        return [self._linked(phase) for phase in calls]

    def _linked(self, calls: list[Call]) -> Records:
        records = np.zeros((len(calls) + 1, RECORD), np.int64)
        records[:-1, 0] = compiled(call[0] for call in calls)
        for record, (_, *arguments) in zip(records, calls):
            self._memory.kept += arguments
            words = [x.ctypes.data if isinstance(x, np.ndarray) else x for x in arguments]
            record[1 : 1 + len(words)] = words
        self._memory.kept.append(records)
        return records

    def _calls(self, group: list[Work], readers: dict[int, set[int]]) -> list[Call]:
        work = group[0]
        if work.name in PRIMITIVES:
            return self._entrywise(group, readers)
        a, count = work.reads[0], len(work.output.index)
        if work.name in ("total", "largest"):
            terms = self._memory.addresses(a, len(a.index)).reshape(-1, count)
            table = np.column_stack([self._memory.addresses(work.output, count), *terms])
            lanes = self._lanes if self._memory.buffers[a.buffer].per_row else 1
            kernel = (kernels.reduction, lanes, "add" if work.name == "total" else "maximum")
            return [(kernel, table, count, len(terms), self._memory.stride(a))]
        if work.name == "sum_rows":
            table = self._memory.table([a, work.output], count)
            return [((kernels.sum_rows, self._lanes), table, count, self._memory.length)]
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
            is_stored = out.buffer in self._memory.named or bool(readers[out.buffer])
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
        count, stride = len(out.index), self._memory.stride(out)
        table = self._memory.table([*read, *stored], count)
        steps = np.diff(table, axis=0)
        is_single = [
            self._memory.stride(x) == WORD and not step.any() for x, step in zip(read, steps.T)
        ]
        is_long = all(
            single or (self._memory.stride(x) == stride and (step == stride).all())
            for x, step, single in zip([*read, *stored], steps.T, is_single + [False] * len(stored))
        )
        if stride > WORD:
            shared = tuple(self._memory.stride(x) == WORD for x in read)
            if is_long:
                table, count, stride = table[:1].copy(), 1, count * stride
            # Several vectors at a time keep the processor busy while each waits for a result.
            is_wide = self._memory.length >= WIDE * self._lanes * WORD and not stride % (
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
        a, b, out = map(self._memory.start, (*work.reads, work.output))
        length = positions * self._memory.length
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
        count, stride = len(offsets), self._memory.stride(cells)
        starts = self._memory.start(cells) + np.array(offsets, np.int64) * stride
        table = np.column_stack([self._memory.table([indices, picks], count), starts])
        candidates = (len(cells.index) - 1 - max(offsets)) // width + 1
        kernel = (kernels.pick, stride == WORD, is_backward)
        return (kernel, table, count, self._memory.length, int(bits_of(candidates)), width * stride)


def _key(x: Lines | float) -> Any:
    return x if isinstance(x, Lines) else repr(x)
