"""Carry out a listing with NumPy: each instruction becomes one call on arrays made beforehand."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..nested import Array
from ..ops import Op
from .instructions import ENTRYWISE, Buffer, Instruction, Listing, Span

Call = Callable[[], object]


def aligned(shape: tuple[int, ...]) -> Array:
    """Zeros that start on a 64-byte boundary, from which vector instructions read fastest."""
    size = math.prod(shape)
    padded = np.zeros(size + 8)
    return padded[-padded.ctypes.data % 64 // 8 :][:size].reshape(shape)


class Calls:
    """`named` are the listing's named buffers, as arrays of lines × rows or lines × 1.

    Unless it is `careful`, a call raises FloatingPointError where a rule's domain is left.
    """

    def __init__(
        self, listing: Listing, named: Sequence[Array], rows: int, careful: bool = False
    ) -> None:
        self._rows, self._careful = rows, careful
        self._arrays = dict(enumerate(named))
        self._constants: dict[tuple[str, tuple[int, ...]], Array] = {}
        self._allocate(listing)
        self.on_new_data = [self._call(instruction) for instruction in listing.on_new_data]
        self.each_step = [self._call(instruction) for instruction in listing.each_step]

    def _allocate(self, listing: Listing) -> None:
        """A temporary's array serves again once it has been read for the last time."""
        for instruction in listing.on_new_data:
            if instruction.output.buffer >= listing.named:
                self._arrays[instruction.output.buffer] = self._new(listing, instruction.output)
        last_use = {
            x.buffer: i
            for i, instruction in enumerate(listing.each_step)
            for x in instruction.inputs
            if isinstance(x, Span) and x.buffer not in self._arrays
        }
        spare: dict[Buffer, list[Array]] = {}
        for i, (name, inputs, output, _) in enumerate(listing.each_step):
            done = {x.buffer for x in inputs if isinstance(x, Span) and last_use.get(x.buffer) == i}
            may_overwrite_input = name in ENTRYWISE
            for buffer in done if may_overwrite_input else ():
                spare.setdefault(listing.buffers[buffer], []).append(self._arrays[buffer])
            if output.buffer >= listing.named:
                reusable = spare.get(listing.buffers[output.buffer])
                array = reusable.pop() if reusable else self._new(listing, output)
                self._arrays[output.buffer] = array
            for buffer in () if may_overwrite_input else done:
                spare.setdefault(listing.buffers[buffer], []).append(self._arrays[buffer])

    def _new(self, listing: Listing, span: Span) -> Array:
        lines, per_row = listing.buffers[span.buffer]
        return aligned((lines, self._rows if per_row else 1))

    def _array(self, x: Span | float, shape: tuple[int, ...] = ()) -> Array:
        if isinstance(x, Span):
            return self._arrays[x.buffer][x.start : x.start + x.lines]
        if (repr(x), shape) not in self._constants:  # NumPy takes a number fastest as an array
            self._constants[repr(x), shape] = constant = aligned(shape)
            constant[...] = x
        return self._constants[repr(x), shape]

    def _call(self, instruction: Instruction) -> Call:
        name, _, output, detail = instruction
        inputs, out = [self._array(x) for x in instruction.inputs], self._array(output)
        match name:
            case "total" | "largest":
                return _reduction(name, inputs[0].reshape(-1, out.size), out.reshape(-1))
            case "gather":
                return partial(inputs[0].take, np.array(detail), 0, out, "clip")  # spares a copy
            case "scatter":
                return _scatter(inputs[1], out, *detail)
            case "pick":
                table, indices = inputs
                return partial(_pick, _Addresses(indices, table, *detail), table.reshape(-1), out)
            case "pick_back":
                upstream, indices = inputs
                addresses = _Addresses(indices, out, *detail)
                return partial(_pick_back, addresses, upstream.reshape(-1), out.reshape(-1))
            case "sum_rows":
                return partial(inputs[0].dot, np.ones((self._rows, 1)), out)
            case "product" | "product_back" | "outer":
                return self._product(name, inputs[0], inputs[1], out, *detail[:2])
            case "scalar_rule":
                return partial(one_at_a_time, detail, inputs, out, strict=not self._careful)
            case "require":
                return partial(_require, inputs[0])
        if name in ("maximum", "minimum"):  # these are quick only on arrays of full size
            inputs = [self._array(x, out.shape) for x in instruction.inputs]
        *inputs, out = _lined_up([*inputs, out])
        if name in ("maximum", "minimum"):
            return partial(getattr(np, name), *inputs, out=out)
        return partial(detail or _NOT_IN_NUMPY.get(name) or getattr(np, name), *inputs, out)

    def _product(self, name: str, a: Array, b: Array, out: Array, m: int, k: int) -> Call:
        if name == "product":
            return partial(a.reshape(m, k).dot, b.reshape(k, -1), out.reshape(m, -1))
        if name == "outer":
            dz, x_T, dW = a.reshape(m, -1), b.reshape(k, -1).T, out.reshape(m, k)
            return partial(_times_slopes if self._careful else np.dot, dz, x_T, dW)
        dz = b.reshape(m, -1)
        dx = out.reshape(-1, dz.shape[1])
        W = a.reshape(m, k)[:, : len(dx)]
        if self._careful:
            return partial(_times_slopes, dz.T, W, dx.T)
        return partial(np.multiply if m == 1 else np.matmul, W.T, dz, dx)  # the same, but faster


def _lined_up(arrays: list[Array]) -> list[Array]:
    """Views in which NumPy repeats an array of fewer lines, as it does one of a single line."""
    several = {len(array) for array in arrays if array.ndim and len(array) > 1}
    if len(several) < 2:
        return arrays
    period = min(several)
    return [a.reshape(-1, period, a.shape[1]) if a.ndim and len(a) > 1 else a for a in arrays]


def _reduction(name: str, terms: Array, out: Array) -> Call:
    function = np.add if name == "total" else np.maximum
    if len(terms) == 2:
        return partial(function, terms[0], terms[1], out=out)
    if name == "total":
        return partial(np.ones(len(terms)).dot, terms, out)
    return partial(function.reduce, terms, 0, None, out)


def _scatter(share: Array, out: Array, index: Sequence[int], to_clear: Sequence[int]) -> Call:
    lines, cleared, rows = np.array(index), np.array(to_clear, int), out.shape[1]
    period = len(share) if share.ndim else 1
    if len(set(index)) == len(index):
        lines = lines.reshape(-1, period)
        if len(to_clear) == len(index):
            return partial(out.__setitem__, lines, share)

        def add() -> None:
            out[cleared] = 0.0
            out[lines] += share

        return add
    # np.add.at is quick only on flat arrays.
    entries = (lines[:, None] * rows + np.arange(rows)).ravel()
    repeated, flat = np.broadcast_to(share, (len(index) // period, period, rows)), out.reshape(-1)

    def add_with_repeats() -> None:
        out[cleared] = 0.0
        np.add.at(flat, entries, repeated.ravel())

    return add_with_repeats


class _Addresses:
    """Where in a flattened table each pick is. A bad index, reported elsewhere, stays inside."""

    def __init__(self, indices: Array, table: Array, width: int, offsets: Sequence[int]) -> None:
        columns = table.shape[1]  # 1 if all rows share the table
        self._indices, self._stride, self._last = indices, width * columns, table.size - 1
        self._starts = np.array(offsets)[:, None] * columns + np.arange(columns)

    def __call__(self) -> Any:
        addresses = self._indices.astype(np.intp) * self._stride + self._starts
        return np.minimum(np.maximum(addresses, 0), self._last)


def _pick(addresses: _Addresses, table: Array, out: Array) -> None:
    table.take(addresses(), None, out, "clip")


def _pick_back(addresses: _Addresses, upstream: Array, out: Array) -> None:
    out.fill(0.0)
    np.add.at(out, addresses().ravel(), upstream)


def _require(condition: Array) -> None:
    if np.count_nonzero(condition) < condition.size:
        raise FloatingPointError


def _where(condition: Array, a: Array, b: Array, out: Array) -> None:
    out[...] = np.where(condition, a, b)


def _pass_back(upstream: Array, slope: Array, out: Array) -> None:
    out[...] = np.where(slope == 0, 0.0, upstream * slope)


_NOT_IN_NUMPY: dict[str, Any] = {"where": _where, "pass_back": _pass_back}


def _times_slopes(upstream: Array, slopes: Array, out: Array) -> None:
    """upstream @ slopes, where a slope of 0 passes 0 even if upstream is infinite."""
    out[...] = upstream @ slopes
    products = np.empty(slopes.shape)
    for i in np.flatnonzero(~np.isfinite(upstream).all(axis=1)):
        _pass_back(upstream[i, :, None], slopes, products)
        out[i] = products.sum(axis=0)


def one_at_a_time(op: Op, inputs: Sequence[Array], out: Array, strict: bool) -> None:
    """Fill in the results and then the slopes, with a plain loop over the scalar rule."""
    table = out.reshape(1 + len(inputs), -1, out.shape[1])
    columns = [np.broadcast_to(x, table.shape[1:]).ravel().tolist() for x in inputs]
    results = []
    for numbers in zip(*columns):
        try:
            y, slopes = op.evaluate(numbers)
        except (ArithmeticError, ValueError):
            if strict:
                raise FloatingPointError from None
            y, slopes = math.nan, [math.nan] * len(numbers)
        results.append((y, *slopes))
    table[...] = np.array(results).T.reshape(table.shape)
