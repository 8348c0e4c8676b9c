"""Marking with follow-through credit: one slip is one error, however many lines it reaches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

import numpy as np

from ..checks import checked_array
from ..nested import Array
from ..text.document import Block, Document, Heading
from ..text.notation import counted
from .problems.layers import Line, Numbers, Rule


class Verdict(StrEnum):
    """Marks hold these as plain strings, which is how users print, compare and pickle them."""

    RIGHT = "right"
    FOLLOWS = "follows"  # from the student's own earlier lines
    WRONG = "wrong"
    MISSING = "missing"


@dataclass(frozen=True, repr=False)
class Marks(Document):
    """What `Worksheet.check` returns. It is true if no line is wrong, and gives no answer away."""

    verdicts: dict[str, str]  # a Verdict for each line
    slips: dict[str, str]  # for a wrong line, the likely slip, if the numbers fit one

    @property
    def errors(self) -> list[str]:
        """The names of the real mistakes, in order."""
        return [name for name, verdict in self.verdicts.items() if verdict == Verdict.WRONG]

    @property
    def missing(self) -> list[str]:
        return [name for name, verdict in self.verdicts.items() if verdict == Verdict.MISSING]

    def __bool__(self) -> bool:
        return not self.errors

    def blocks(self) -> Iterator[Block]:
        given = counted(len(self.verdicts) - len(self.missing), "line")
        yield Heading(f"{counted(len(self.errors), 'mistake')} in {given}")
        for name, verdict in self.verdicts.items():
            if verdict == Verdict.FOLLOWS:
                yield f"{name}: follows from your earlier lines"
            elif verdict == Verdict.RIGHT:
                yield f"{name}: right"
            elif verdict == Verdict.WRONG:
                hint = f" (likely: {self.slips[name]})" if name in self.slips else ""
                yield f"{name}: WRONG{hint}"
        if self.missing:
            yield f"Not given: {', '.join(self.missing)}"


def mark(lines: list[Line], key: Numbers, answers: Mapping[str, Any]) -> Marks:
    """Judge each answer against what the student's earlier answers imply."""
    given = _read(lines, answers)
    entries = [x for answer in given.values() for x in answer.ravel().tolist()]
    decimals = 2 if any(_decimals(x) > 1 for x in entries) else 1
    # A student goes on either from the rounded number written down or from the calculator's.
    written, carried = dict(key), dict(key)
    verdicts, slips = dict[str, Verdict](), dict[str, str]()
    for position, line in enumerate(lines):
        name, shape = line.name, key[line.name].shape
        for numbers in (written, carried):
            numbers[name] = _follow(line.rule, numbers, shape)
        if name not in given:
            verdicts[name] = Verdict.MISSING
            continue
        answer = given[name]
        if _agrees(answer, decimals, key[name]):
            verdicts[name], carried[name] = Verdict.RIGHT, key[name]
        elif _agrees(answer, decimals, written[name], carried[name]):
            verdicts[name] = Verdict.FOLLOWS
        else:
            verdicts[name] = Verdict.WRONG
            skipped = [earlier for earlier in lines[:position] if earlier.name not in given]
            found = _diagnose(answer, decimals, line, skipped, written)
            if found:
                slips[name] = ", or ".join(found)
                written |= next(iter(found.values()))  # the slip may lie in a skipped line
            elif not _fits(answer, shape):
                slips[name] = f"shape {answer.shape} given for shape {shape}"
            carried = dict(written)
            if _fits(answer, shape):
                carried[name] = answer.reshape(shape)
        if _fits(answer, shape):
            written[name] = answer.reshape(shape)
    return Marks({name: verdict.value for name, verdict in verdicts.items()}, slips)


def _read(lines: list[Line], answers: Mapping[str, Any]) -> dict[str, Array]:
    names = [line.name for line in lines]
    if not isinstance(answers, Mapping):
        raise TypeError(f'check needs a dict such as {{"z1": [-1, 3]}}, with names from {names}.')
    if unknown := [name for name in answers if name not in names]:
        raise ValueError(
            f"This sheet has no line {unknown[0]!r}. Its lines are {', '.join(names)}."
        )
    return {name: checked_array(x, name) for name, x in answers.items() if x is not None}


def _follow(rule: Rule, numbers: Numbers, shape: tuple[int, ...]) -> Array:
    """What a rule gives, or NaN if the student's numbers are outside its domain."""
    try:
        with np.errstate(all="ignore"):
            return rule(numbers)
    except (ArithmeticError, ValueError):
        return np.full(shape, np.nan)


def _diagnose(
    answer: Array, decimals: int, line: Line, skipped: list[Line], numbers: Numbers
) -> dict[str, dict[str, Array]]:
    """The slips that fit, in this line or else in a skipped one, with the lines that they imply."""
    route = [*skipped, line]
    found: dict[str, dict[str, Array]] = {}
    for start in reversed(range(len(route))):
        slipped, *after = route[start:]
        for slip, rule in [*slipped.slips.items(), ("sign flipped", _negated(slipped.rule))]:
            trial, shape = dict(numbers), numbers[slipped.name].shape
            trial[slipped.name] = _follow(rule, trial, shape)
            for later in after:
                trial[later.name] = _follow(later.rule, trial, numbers[later.name].shape)
            if _agrees(answer, decimals, trial[line.name]):
                implied = {each.name: trial[each.name] for each in route[start:-1]}
                found.setdefault(f"{slip} in {slipped.name}" if after else slip, implied)
        if found and not after:
            break
    return found


def _negated(rule: Rule) -> Rule:
    return lambda numbers: -rule(numbers)


def _fits(answer: Array, shape: tuple[int, ...]) -> bool:
    """A row may be written as a column, and a matrix as one flat list."""
    flat = answer.ndim <= 1 and answer.size == np.prod(shape)
    return bool(flat) or answer.squeeze().shape == tuple(n for n in shape if n != 1)


def _agrees(answer: Array, decimals: int, *candidates: Array) -> bool:
    """Whether the answer is, up to its rounding, one of the candidates or between them."""
    if not _fits(answer, candidates[0].shape):
        return False
    low, high = np.min(candidates, axis=0).ravel(), np.max(candidates, axis=0).ravel()
    # A number that had to be rounded may also have been worked from rounded parts.
    slack = np.where(np.isclose(low, low.round(2), rtol=0, atol=1e-9), 1e-9, 2e-3) * abs(low)
    slack += [_rounding(number, decimals) for number in answer.ravel().tolist()]
    return bool(np.all((low - slack <= answer.ravel()) & (answer.ravel() <= high + slack)))


def _decimals(number: float) -> int:
    return -int(Decimal(repr(number)).normalize().as_tuple().exponent)


def _rounding(number: float, decimals: int) -> float:
    """How far off a number may be. `decimals` is 2 if the student uses that many: 0.7 is 0.70."""
    if (own := _decimals(number)) >= 2:
        return 0.99 * 10.0**-own + 1e-12  # rounded, or cut off
    if abs(number) >= 100:  # three digits are always enough
        decimals = 0
    elif abs(number) >= 10:
        decimals = 1
    return 0.5001 * 10.0 ** -max(own, decimals)
