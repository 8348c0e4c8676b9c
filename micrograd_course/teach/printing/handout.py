"""Handout: what one student is given, in the order that both formats print it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from ...text.document import Block, Document, Heading
from ...text.equations import Equation, Question
from ...text.formulas import Matrix, Name, Number
from .diagram import TOO_LARGE, Diagram, diagram_of

if TYPE_CHECKING:
    from ..worksheet import Worksheet


@dataclass(frozen=True)
class Givens:
    """Names and their numbers, which stand side by side to save paper."""

    equations: list[Equation]


Part = Block | Givens | Diagram


@dataclass(frozen=True)
class Section:
    """One sheet of a handout."""

    prefix: str  # of its columns in the table of answers
    title: str  # empty if the handout's title says it all
    parts: list[Part]


@dataclass(frozen=True)
class Handout:
    sheets: Mapping[str, Worksheet]
    title: str
    student: str
    name: str

    def __post_init__(self) -> None:
        if not isinstance(self.sheets, Mapping):
            raise TypeError(
                f'Give the sheets by name, as in {{"p1": sheet}}, not as a '
                f"{type(self.sheets).__name__}."
            )
        if not self.sheets:
            raise ValueError("There are no sheets to print.")
        for prefix, sheet in self.sheets.items():
            if not isinstance(sheet, Document):
                raise TypeError(
                    f"Sheet {prefix!r} must be a Worksheet, not {type(sheet).__name__}."
                )
        texts = {"title": self.title, "student's id": self.student, "student's name": self.name}
        for what, text in texts.items():
            if not isinstance(text, str):
                raise TypeError(f"The {what} must be text, not {text!r}.")

    @property
    def is_solved(self) -> bool:
        return all(sheet.solved for sheet in self.sheets.values())

    def sections(self) -> Iterator[Section]:
        for count, (prefix, sheet) in enumerate(self.sheets.items(), 1):
            title = "" if sheet.title == self.title else sheet.title
            if len(self.sheets) > 1 and not title.startswith("Problem"):
                title = f"Problem {count}: {title}" if title else f"Problem {count}"
            yield Section(prefix, title, _parts_of(sheet))


def _parts_of(sheet: Worksheet) -> list[Part]:
    _title, *blocks = sheet.blocks()
    parts = list(_with_givens_together(blocks))
    if graph := sheet.graph:  # its picture comes after what is given
        first_heading = next(i for i, part in enumerate(parts) if isinstance(part, Heading))
        parts.insert(first_heading, diagram_of(sheet, graph) or TOO_LARGE)
    return parts


def _with_givens_together(blocks: list[Block]) -> Iterator[Part]:
    for are_given, run in groupby(blocks, _is_given):
        if are_given:
            yield Givens([block for block in run if isinstance(block, Equation)])
        else:
            yield from run


def _is_given(block: Block) -> bool:
    if not isinstance(block, Equation) or isinstance(block, Question) or block.remark:
        return False
    match block.sides:
        case [Name(), Number() | Matrix()]:
            return True
    return False
