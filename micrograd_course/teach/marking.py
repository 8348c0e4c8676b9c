"""Marks: the verdict on each line of a sheet, and the score."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ..text.document import Block, Document, Heading
from ..text.notation import counted

OR = ", or "  # between slips that fit equally well


class Verdict(StrEnum):
    """Marks hold these as plain strings, which is how users print, compare and pickle them."""

    RIGHT = "right"
    FOLLOWS = "follows"  # from the student's own earlier lines
    TRIVIAL = "trivial"  # it follows too, but an earlier mistake left nothing to work out
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    MISSING = "missing"


_WORDS = {
    Verdict.RIGHT: "right",
    Verdict.FOLLOWS: "follows from your earlier lines",
    Verdict.TRIVIAL: "no credit, as an earlier mistake left nothing to work out",
    Verdict.WRONG: "WRONG",
    Verdict.UNREADABLE: "UNREADABLE",
}


@dataclass(frozen=True, repr=False)
class Marks(Document):
    """What `Worksheet.check` returns. It gives no answer away.

    It is true if some line is given, and none is wrong or unreadable.
    """

    verdicts: dict[str, str]  # a Verdict for each line
    slips: dict[str, str]  # for a wrong line, the likely slip, if the numbers fit one
    reasons: dict[str, str] | None = None  # for an unreadable line, why

    def _lines(self, *verdicts: Verdict) -> list[str]:
        return [name for name, verdict in self.verdicts.items() if verdict in verdicts]

    @property
    def errors(self) -> list[str]:
        """The names of the real mistakes, in order."""
        return self._lines(Verdict.WRONG)

    @property
    def unreadable(self) -> list[str]:
        return self._lines(Verdict.UNREADABLE)

    @property
    def missing(self) -> list[str]:
        return self._lines(Verdict.MISSING)

    @property
    def score(self) -> float:
        """The share of all the lines that are right or follow."""
        return len(self._lines(Verdict.RIGHT, Verdict.FOLLOWS)) / len(self.verdicts)

    @property
    def causes(self) -> dict[str, tuple[str, ...]]:
        """The slips by their bare names, without the skipped line that they were made in."""
        any_line = "|".join(map(re.escape, self.verdicts))
        causes = {}
        for name, slips in self.slips.items():
            bare = [re.sub(f" in (?:{any_line})$", "", slip) for slip in slips.split(OR)]
            causes[name] = tuple(dict.fromkeys(bare))  # each once, in order
        return causes

    def __bool__(self) -> bool:
        return self.score > 0 and not self._lines(Verdict.WRONG, Verdict.UNREADABLE)

    def blocks(self) -> Iterator[Block]:
        given = counted(len(self.verdicts) - len(self.missing), "line")
        yield Heading(f"{counted(len(self.errors), 'mistake')} in {given}")
        remarks = {name: f" (likely: {slip})" for name, slip in self.slips.items()}
        remarks |= {name: f" ({reason})" for name, reason in (self.reasons or {}).items()}
        for name, verdict in self.verdicts.items():
            if verdict != Verdict.MISSING:
                yield f"{name}: {_WORDS[Verdict(verdict)]}{remarks.get(name, '')}"
        if self.missing:
            yield f"Not given: {', '.join(self.missing)}"
