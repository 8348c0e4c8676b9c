"""Memory: where each buffer's lines lie."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..instructions import Buffer
from ..numpy_runner import aligned
from .code import WORD
from .fusion import Lines

Addresses = NDArray[np.int64]


class Memory:
    """It owns the arrays that records point to, so it must live as long as they are run."""

    def __init__(self, buffers: Sequence[Buffer], arrays: Sequence[Any], tile_rows: int) -> None:
        """`arrays` are the first buffers. The others get memory once they are stored to."""
        self.buffers, self.length = list(buffers), tile_rows * WORD  # bytes in a tile's line
        self._named = set(range(len(arrays)))
        self._starts: dict[int, int] = {
            buffer: array.ctypes.data for buffer, array in enumerate(arrays)
        }
        self.kept: list[Any] = list(arrays)
        self._constants: dict[str, int] = {}
        self._spare: dict[Buffer, list[int]] = defaultdict(list)
        self._last_use: dict[int, int] = {}  # for each buffer, the last turn that reads it
        self._last_read: dict[int, Any] = {}  # and likewise for each of its lines

    def adopt(self, array: Any) -> int:
        """Make an array of shared numbers one more buffer."""
        buffer = len(self.buffers)
        self.buffers.append(Buffer(len(array), per_row=False))
        self._named.add(buffer)
        self._starts[buffer] = array.ctypes.data
        self.kept.append(array)
        return buffer

    def new_line(self, per_row: bool) -> Lines:
        """One more temporary."""
        self.buffers.append(Buffer(1, per_row))
        return Lines.of(len(self.buffers) - 1, range(1))

    def note_reads(self, reads: Iterable[Lines], turn: int) -> None:
        """Tell it, in order and ahead of time, what each group of instructions will read."""
        for x in reads:
            if x.buffer not in self._last_read:
                self._last_read[x.buffer] = np.full(self.buffers[x.buffer].lines, -1)
            self._last_read[x.buffer][_places(x)] = self._last_use[x.buffer] = turn

    def is_needed_after(self, x: Lines, turn: int) -> bool:
        """Whether a later group reads it, or it is a shared number that the caller will."""
        if x.buffer in self._named and not self.buffers[x.buffer].per_row:
            return True
        return x.buffer in self._last_read and self._last_read[x.buffer][_places(x)].max() > turn

    def release(self, reads: Iterable[Lines], turn: int) -> None:
        """A tile's temporaries serve again at once, so that the tile stays in the cache."""
        for buffer in sorted({x.buffer for x in reads if self._last_use[x.buffer] == turn}):
            is_tiles = buffer not in self._named and self.buffers[buffer].per_row
            if is_tiles and buffer in self._starts:
                self._spare[self.buffers[buffer]].append(self._starts[buffer])

    def stride(self, x: Lines | float) -> int:
        return self.length if isinstance(x, Lines) and self.buffers[x.buffer].per_row else WORD

    def start(self, x: Lines | float) -> int:
        """The address of the first line."""
        if not isinstance(x, Lines):
            if repr(x) not in self._constants:
                self.kept.append(np.array([x]))
                self._constants[repr(x)] = self.kept[-1].ctypes.data
            return self._constants[repr(x)]
        if x.buffer not in self._starts:
            kind = self.buffers[x.buffer]
            if not self._spare[kind]:
                self.kept.append(aligned((kind.lines, self.stride(x) // WORD)))
                self._spare[kind].append(self.kept[-1].ctypes.data)
            self._starts[x.buffer] = self._spare[kind].pop()
        return self._starts[x.buffer] + x.index[0] * self.stride(x)

    def addresses(self, x: Lines | float, count: int) -> Addresses:
        """Of each line, repeated until there are `count`."""
        if not isinstance(x, Lines):
            return np.full(count, self.start(x), np.int64)
        index = (
            np.arange(len(x.index))
            if isinstance(x.index, range)
            else np.subtract(x.index, x.index[0])
        )
        found = self.start(x) + index.astype(np.int64) * self.stride(x)
        return found if len(found) == count else np.tile(found, count // len(found))

    def table(self, operands: Sequence[Lines | float], count: int) -> Addresses:
        return np.column_stack([self.addresses(x, count) for x in operands])


def _places(x: Lines) -> slice | list[int]:
    return slice(x.low, x.high + 1) if isinstance(x.index, range) else list(x.index)
