"""Tape: run a rule from the table once on stand-in arrays, and keep the NumPy calls that it made.

Replaying those calls allocates nothing. Repeated calls are made once, unused ones not at all, and
those that depend only on the data are set apart, to be made only when the data change.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..engine import REAL
from ..nested import Array

Call = Callable[[], object]

# Conditions are kept as 0.0 and 1.0, so that every block holds floats.
_LOGICAL = {np.bitwise_and: np.logical_and, np.bitwise_or: np.logical_or, np.invert: np.logical_not}
_NEEDS_OUT_BY_NAME = (np.maximum, np.minimum)


class Block(NDArrayOperatorsMixin):
    """Stands for an array of nodes × rows. Arithmetic on it is written down, not done."""

    def __init__(self, tape: Tape, shape: tuple[int, ...], varies: bool, array: Any = None) -> None:
        self.tape, self.shape, self.varies = tape, shape, varies
        self.array = array  # None until the tape is finished, for a temporary result

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if options.pop("out", inputs[:1])[0] is not inputs[0]:  # only x += y may name an output
            return NotImplemented
        if method != "__call__" or options or ufunc.nout != 1 or ufunc.signature:
            return NotImplemented
        return self.tape.apply(_LOGICAL.get(ufunc, ufunc), inputs)

    def __array_function__(self, function: Any, _: object, inputs: Any, options: Any) -> Any:
        if function is np.where and len(inputs) == 3:
            return self.tape.apply(_where, inputs)
        return NotImplemented

    def after_overflow(self, limit: float) -> Block:
        """This block, with `limit` in place of the NaN that an overflow would leave in it."""
        return self.tape.apply(np.fmin, [self, limit]) if self.tape.careful else self

    def __array__(self, *_: object, **__: object) -> Array:
        raise TypeError("A block has no numbers yet.")

    def __bool__(self) -> bool:
        raise TypeError("A block has no numbers yet.")


def aligned(shape: tuple[int, ...]) -> Array:
    """Zeros that start on a 64-byte boundary, from which vector instructions read fastest."""
    size = math.prod(shape)
    padded = np.zeros(size + 8)
    return padded[-padded.ctypes.data % 64 // 8 :][:size].reshape(shape)


def _where(condition: Array, a: Array, b: Array, out: Array) -> None:
    out[...] = np.where(condition, a, b)


@dataclass
class _Entry:
    function: Callable[..., object]  # takes the inputs and then the output
    inputs: Sequence[Any]
    output: Block


class Tape:
    """Unless it is `careful`, its calls are right only while every number is finite."""

    def __init__(self, careful: bool = False) -> None:
        self.careful = careful
        self._entries: list[_Entry] = []
        self._known: dict[Hashable, Block] = {}
        self._filled: dict[tuple[float, tuple[int, ...]], Array] = {}

    def block(self, array: Array, varies: bool = True) -> Block:
        return Block(self, array.shape, varies, array)

    def write(self, function: Any, inputs: Sequence[Any], out: Array) -> Block:
        """Note the call function(*inputs, out)."""
        output = self.block(out, any(x.varies for x in inputs if isinstance(x, Block)))
        self._entries.append(_Entry(function, inputs, output))
        return output

    def apply(self, function: Any, inputs: Sequence[Any], shared: bool = True) -> Block:
        """Note an entry-by-entry call. A result that is added to later must not be `shared`."""
        if not all(isinstance(x, (Block, *REAL)) for x in inputs):
            raise TypeError("A rule may combine its inputs only with plain numbers.")
        inputs = [x if isinstance(x, Block) else float(x) for x in inputs]
        blocks = [x for x in inputs if isinstance(x, Block)]
        number = next((x for x in inputs if isinstance(x, float)), None)
        last = number is inputs[-1]
        if function is np.power and last and number == 2.0:
            return self.apply(np.square, blocks)
        if (function is np.add and number == 0.0) or (
            number == 1.0 and (function is np.multiply or (function is np.power and last))
        ):
            return blocks[0]
        key = (function, *(id(x) if isinstance(x, Block) else repr(x) for x in inputs))
        if shared and key in self._known:
            return self._known[key]
        shape = (max(x.shape[0] for x in blocks), max(x.shape[1] for x in blocks))
        result = Block(self, shape, any(x.varies for x in blocks))
        self._entries.append(_Entry(function, inputs, result))
        if shared:
            self._known[key] = result
        return result

    def store(self, result: Block | float, out: Array) -> None:
        """Have a result end up in `out`: if possible, by computing it there in the first place."""
        if isinstance(result, Block) and result.array is None and result.shape == out.shape:
            result.array = out
        else:
            self.write(np.positive, [result if isinstance(result, Block) else float(result)], out)

    def finish(self) -> tuple[list[Call], list[Call]]:
        """The calls to make when the data change, and those to make at every step."""
        last_use: dict[int, _Entry] = {}
        needed = []
        for entry in reversed(self._entries):
            if entry.output.array is not None or id(entry.output) in last_use:
                needed.append(entry)
                for x in entry.inputs:
                    last_use.setdefault(id(x), entry)

        # A temporary's array serves again once it has been read for the last time.
        spare: dict[tuple[int, ...], list[Array]] = {}
        borrowed: set[int] = set()
        once, always = list[Call](), list[Call]()
        for entry in reversed(needed):
            for x in entry.inputs:
                if id(x) in borrowed and last_use[id(x)] is entry:
                    borrowed.remove(id(x))
                    spare.setdefault(x.shape, []).append(x.array)
            out = entry.output
            if out.array is None:
                reusable = spare.get(out.shape) if out.varies else None
                out.array = reusable.pop() if reusable else aligned(out.shape)
                borrowed.update([id(out)] * out.varies)
            (always if out.varies else once).append(self._bound(entry))
        return once, always

    def _bound(self, entry: _Entry) -> Call:
        function = entry.function
        # NumPy takes a number fastest as an array: of no dimensions, or of full size for maximum.
        by_name = function in _NEEDS_OUT_BY_NAME
        shape = entry.output.shape if by_name else ()
        inputs = [x.array if isinstance(x, Block) else self._full(x, shape) for x in entry.inputs]
        if by_name:
            return partial(function, *inputs, out=entry.output.array)
        return partial(function, *inputs, entry.output.array)

    def _full(self, number: float, shape: tuple[int, ...]) -> Array:
        if (number, shape) not in self._filled:
            self._filled[number, shape] = aligned(shape)
            self._filled[number, shape][...] = number
        return self._filled[number, shape]
