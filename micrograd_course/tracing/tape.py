"""Tape: run a rule from the table once on stand-ins, and keep the instructions that it made.

A repeated instruction is kept once, an unused one not at all, and those that depend only on the
data are set apart, to be carried out only when the data change.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..interop import REAL
from . import rewrites
from .instructions import ENTRYWISE, Buffer, Instruction, Listing, Span


class StandIn(NDArrayOperatorsMixin):
    """Stands for the numbers of a span. Arithmetic on it is written down, not done."""

    def __init__(self, tape: Tape, span: Span, varies: bool = True, terms: int = 1) -> None:
        self.tape, self.span = tape, span
        self.varies = varies  # it may change from step to step, even if the data do not
        self.terms = terms  # if it is a vector, how many entries that has

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if options.pop("out", inputs[:1])[0] is not inputs[0]:  # only x += y may name an output
            return NotImplemented
        if method != "__call__" or options or ufunc.nout != 1 or ufunc.signature:
            return NotImplemented
        name = ufunc.__name__
        if ufunc is getattr(np, name, None) and (name in ENTRYWISE or name in rewrites.COMPOUND):
            return self.tape.apply(name, *inputs)
        return self.tape.apply("ufunc", *inputs, detail=ufunc)

    def __array_function__(self, function: Any, _: object, inputs: Any, options: Any) -> Any:
        if function is np.where and len(inputs) == 3:
            return self.tape.apply("where", *inputs)
        return NotImplemented

    def sigmoid(self) -> Any:
        return self.tape.apply("sigmoid", self)

    def sign(self) -> Any:
        return self.tape.apply("sign", self)

    def total(self) -> StandIn:
        return self._reduced("total")

    def largest(self) -> StandIn:
        return self._reduced("largest")

    def _reduced(self, name: str) -> StandIn:
        if self.terms == 1:
            return self
        return self.tape.result_of(name, [self], self.span.lines // self.terms)

    def _has_no_numbers(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A stand-in has no numbers yet.")

    __array__ = __bool__ = _has_no_numbers


class Tape:
    """Unless it is `careful`, its instructions are right only while every number is finite."""

    def __init__(self, buffers: Sequence[Buffer], careful: bool = False) -> None:
        self.careful = careful
        self._buffers, self._named = list(buffers), len(buffers)
        self._written: list[tuple[Instruction, bool]] = []  # and whether each varies
        self._known: dict[Hashable, StandIn] = {}
        self._origin: dict[Span, tuple[str, Sequence[Any]]] = {}  # of an entrywise result
        self._moved: dict[int, Span] = {}  # results that are computed straight into a named buffer

    def per_row(self, x: StandIn) -> bool:
        return self._buffers[x.span.buffer].per_row

    def origin(self, x: Any, name: str) -> Sequence[Any] | None:
        """The inputs that x was made from, if it was made by this instruction."""
        if not isinstance(x, StandIn):
            return None
        made_by, inputs = self._origin.get(self._moved.get(x.span.buffer, x.span), ("", ()))
        return inputs if made_by == name else None

    def knows(self, name: str, *inputs: Any) -> bool:
        return self._key(name, inputs, None) in self._known

    def apply(self, name: str, *inputs: Any, detail: Any = None, fresh: bool = False) -> Any:
        """An entrywise instruction. A result that will be added to must be `fresh`."""
        if not all(isinstance(x, (StandIn, *REAL)) for x in inputs):
            raise TypeError("A rule may combine its inputs only with plain numbers.")
        inputs = tuple(x if isinstance(x, StandIn) else float(x) for x in inputs)
        if (better := rewrites.rewritten(self, name, inputs)) is not None:
            return better
        stand_ins = [x for x in inputs if isinstance(x, StandIn)]
        result = self.result_of(name, inputs, max(x.span.lines for x in stand_ins), detail, fresh)
        result.terms = max(x.terms for x in stand_ins)
        self._origin[self._moved.get(result.span.buffer, result.span)] = (name, inputs)
        return result

    def result_of(
        self,
        name: str,
        inputs: Sequence[Any],
        lines: int,
        detail: Any = None,
        fresh: bool = False,
        per_row: bool | None = None,
    ) -> StandIn:
        """Any instruction, with a new buffer for its result."""
        key = self._key(name, inputs, (lines, detail))
        if key in self._known and not fresh:
            return self._known[key]
        if per_row is None:
            per_row = any(self.per_row(x) for x in inputs if isinstance(x, StandIn))
        self._buffers.append(Buffer(lines, per_row))
        result = self.write(name, inputs, Span(len(self._buffers) - 1, 0, lines), detail)
        if not fresh:
            self._known[key] = self._known[self._key(name, inputs, None)] = result
        return result

    def write(self, name: str, inputs: Sequence[Any], out: Span, detail: Any = None) -> StandIn:
        varies = any(x.varies for x in inputs if isinstance(x, StandIn))
        spans = tuple(x.span if isinstance(x, StandIn) else float(x) for x in inputs)
        self._written.append((Instruction(name, spans, out, detail), varies))
        return StandIn(self, out, varies)

    def store(self, result: StandIn | float, out: Span, varies: bool = False) -> None:
        """Have a result end up in `out`: if possible, by computing it there in the first place.

        If `varies`, it is written at every step, whatever it depends on.
        """
        if isinstance(result, StandIn) and result.varies >= varies:
            buffer = result.span.buffer
            is_temporary = buffer >= self._named and buffer not in self._moved
            wanted = Buffer(out.lines, self._buffers[out.buffer].per_row)
            if is_temporary and self._buffers[buffer] == wanted:
                self._moved[buffer] = out
                if result.span in self._origin:
                    self._origin[out] = self._origin[result.span]
                return
        self.write("positive", [result], out)
        if varies:
            self._written[-1] = (self._written[-1][0], True)

    def _key(self, name: str, inputs: Sequence[Any], more: Hashable) -> Hashable:
        spans = (x.span if isinstance(x, StandIn) else repr(x) for x in inputs)
        return (name, more, *spans)

    def finish(self) -> Listing:
        def placed(x: Any) -> Any:
            if isinstance(x, Span) and (home := self._moved.get(x.buffer)):
                return Span(home.buffer, home.start + x.start, x.lines)
            return x

        read: set[int] = set()
        kept: dict[bool, list[Instruction]] = {False: [], True: []}
        for (name, inputs, output, detail), varies in reversed(self._written):
            output = placed(output)
            if output.buffer < self._named or output.buffer in read or name == "require":
                kept[varies].append(Instruction(name, tuple(map(placed, inputs)), output, detail))
                read.update(x.buffer for x in inputs if isinstance(x, Span))
        return Listing(self._buffers, self._named, kept[False][::-1], kept[True][::-1])
