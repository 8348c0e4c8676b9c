"""Decide which instructions share a loop, and so hand their results on in registers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..instructions import Buffer, Instruction, Listing, Span
from .primitives import CHEAP, PRIMITIVES

_NEED_NEIGHBOURS = ("product", "product_back", "outer", "pick")


@dataclass(frozen=True)
class Lines:
    """Any lines of one buffer, in order."""

    buffer: int
    index: Sequence[int]  # a range if they are neighbours
    low: int = field(compare=False)
    high: int = field(compare=False)

    @classmethod
    def of(cls, buffer: int, index: Sequence[int]) -> "Lines":
        if isinstance(index, range):
            return cls(buffer, index, index[0], index[-1])
        return cls(buffer, tuple(index), min(index), max(index))

    def may_overlap(self, other: "Lines") -> bool:
        return self.buffer == other.buffer and self.low <= other.high and other.low <= self.high


@dataclass
class Work:
    """An instruction whose operands may be any lines."""

    name: str
    inputs: list[Lines | float]
    output: Lines
    detail: Any = None

    @property
    def reads(self) -> list[Lines]:
        return [x for x in self.inputs if isinstance(x, Lines)]


def without_gathers(listing: Listing) -> list[Work]:
    """A kernel finds each line by its address, so most gathers and scatters need no copy."""
    copied = {
        x.buffer
        for name, inputs, _, _ in listing.instructions
        for x in inputs
        if name in _NEED_NEIGHBOURS and isinstance(x, Span)
    }
    gathered: dict[int, Lines] = {}

    def lines(x: Any) -> Any:
        if not isinstance(x, Span):
            return x
        return gathered.get(x.buffer) or Lines.of(x.buffer, range(x.start, x.start + x.lines))

    works = []
    for instruction in listing.instructions:
        name, inputs, output, detail = instruction
        if name == "gather":
            source = Lines.of(lines(inputs[0]).buffer, detail)
            if output.buffer in copied or output.buffer < listing.named:
                works.append(Work("positive", [source], lines(output)))
            else:
                gathered[output.buffer] = source
        elif name == "scatter":
            works += _scattered(instruction, lines(inputs[1]))
        else:
            works.append(Work(name, [*map(lines, inputs)], lines(output), detail))
    return works


def _scattered(instruction: Instruction, share: Lines | float) -> Iterable[Work]:
    """A copy to the lines that hold nothing yet, and then an addition to the others."""
    index, to_clear = instruction.detail
    empty = set(to_clear)
    first, later = list[int](), list[int]()
    for place, line in enumerate(index):
        (first if line in empty else later).append(place)
        empty.discard(line)
    for places in filter(None, (first, later)):
        target, part = Lines.of(instruction.output.buffer, [index[i] for i in places]), share
        if isinstance(share, Lines):
            part = Lines.of(share.buffer, [share.index[i % len(share.index)] for i in places])
        if places is first:
            yield Work("positive", [part], target)
        else:
            yield Work("add", [target, part], target)


def fused(works: Iterable[Work], buffers: Sequence[Buffer]) -> list[list[Work]]:
    """Groups, in an order that gives the same results. Each has one loop."""
    groups: list[list[Work]] = []
    for work in works:
        # It may go past a group that it has nothing to do with, and so let that group go on.
        may_pass = bool(groups) and not any(_meets(work, other) for other in groups[-1])
        if groups and _may_join(work, groups[-1]):
            groups[-1].append(work)
        elif may_pass and len(groups) > 1 and _may_join(work, groups[-2]):
            groups[-2].append(work)
        elif may_pass:
            groups.insert(-1, [work])
        else:
            groups.append([work])
    joined: list[list[Work]] = []
    for group in groups:
        if joined and _may_follow_product(group, joined[-1], buffers):
            joined[-1] += group
        else:
            joined.append(group)
    return joined


def _may_follow_product(group: list[Work], earlier: list[Work], buffers: Sequence[Buffer]) -> bool:
    """Whether a product can go on to these while its result is still in the registers.

    It works some entries out twice, so they must not write to anything that they or it reads.
    """
    if len(earlier) > 1 or earlier[0].name not in ("product", "product_back"):
        return False
    z, read = earlier[0].output, list(earlier[0].reads)
    if len(group) > 3 or not any(z in work.reads for work in group):
        return False

    def lies_as_z_does(x: Lines) -> bool:
        return buffers[x.buffer].per_row and type(x.index) is range and len(x.index) == len(z.index)

    for work in group:
        read += work.reads
        if work.name not in CHEAP or any(map(work.output.may_overlap, read)):
            return False
        if not all(map(lies_as_z_does, [*work.reads, work.output])):
            return False
    return all(x == z or not x.may_overlap(z) for x in read)


def _shared_lines(work: Work, other: Work) -> list[tuple[Lines, Lines]]:
    """The pairs of their operands that may overlap, where at least one is written."""
    pairs = [(x, other.output) for x in (*work.reads, work.output)]
    pairs += [(work.output, x) for x in other.reads]
    return [(a, b) for a, b in pairs if a.may_overlap(b)]


def _meets(work: Work, other: Work) -> bool:
    return bool(_shared_lines(work, other))


def _may_join(work: Work, group: list[Work]) -> bool:
    """Whether line i of each needs only line i of the others."""
    if not (_is_line_by_line(work) and _is_line_by_line(group[0])):
        return False
    if len(work.output.index) != len(group[0].output.index):
        return False
    return all(a == b for other in group for a, b in _shared_lines(work, other))


def _is_line_by_line(work: Work) -> bool:
    index = work.output.index
    return work.name in PRIMITIVES and (isinstance(index, range) or len(set(index)) == len(index))
