"""Marking with follow-through credit: one slip is one error, however many lines it reaches.

The rule: a line is accepted if the interval that the student's number stands for meets the key, or
meets what the line gives from the intervals of the student's own earlier numbers.
"""

import re
import unicodedata
from collections import ChainMap, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from .answers import Answer, Unreadable, is_blank, read
from .marking import OR, Marks, Verdict
from .problems.line import Line, Slip
from .rounding import Numbers, Rule, Span, all_whole, carry, inputs_of, stands_for

MOST_SKIPPED = 12  # lines, in which to look back for a slip


def mark(lines: list[Line], key: Numbers, answers: Mapping[str, Any], digits: int) -> Marks:
    given = _by_line(answers, [line.name for line in lines], key)
    marker = _Marker(key, digits)
    for line in lines:
        marker.mark(line, given.get(line.name))
    verdicts = {name: verdict.value for name, verdict in marker.verdicts.items()}
    return Marks(verdicts, marker.slips, marker.reasons)


class _Marker:
    def __init__(self, key: Numbers, digits: int) -> None:
        self.key, self.digits = key, digits
        self.verdicts: dict[str, Verdict] = {}
        self.slips: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self.spans = {name: Span.exactly(numbers) for name, numbers in key.items()}  # so far
        self.skipped: dict[str, Line] = {}
        self.astray: set[str] = set()  # lines that are wrong, or that follow from one
        self.emptied: set[str] = set()  # of those, the ones that are all 0, or follow from such
        self.is_in_integers = all_whole(key)

    def mark(self, line: Line, given: object) -> None:
        name = line.name
        sources = [each for each in inputs_of(line.rule, self.spans) if each in self.verdicts]
        try:
            answer = None if is_blank(given) else read(given, self.key[name].shape)
        except Unreadable as reason:
            answer, self.reasons[name] = None, str(reason)
        if answer is None:
            verdict = Verdict.UNREADABLE if name in self.reasons else Verdict.MISSING
            self._fill_in(line)
        else:
            verdict = self._judge(line, answer)

        is_astray = verdict != Verdict.RIGHT and not self.astray.isdisjoint(sources)
        if is_astray or verdict == Verdict.WRONG:
            self.astray.add(name)
            is_zero = self.key[name].any() and not self.spans[name].at.any()
            if is_zero or (verdict != Verdict.WRONG and self.emptied.issuperset(sources)):
                self.emptied.add(name)
        if verdict == Verdict.FOLLOWS and name in self.emptied:
            verdict = Verdict.TRIVIAL
        elif verdict == Verdict.FOLLOWS and not self.astray:
            verdict = Verdict.RIGHT  # it differs from the key by the student's rounding alone
        self.verdicts[name] = verdict

    def _fill_in(self, line: Line) -> None:
        """Take a line that is not given to be what the student's earlier lines imply."""
        self.skipped[line.name] = line
        self.spans[line.name] = carry(line.rule, self.spans) or self.spans[line.name]

    def _judge(self, line: Line, answer: Answer) -> Verdict:
        name, shape = line.name, self.key[line.name].shape
        if not answer.fits(shape):
            self._fill_in(line)
            self.slips[name] = self._wrong_shape(line, answer)
            return Verdict.WRONG
        written, key = stands_for(answer, shape, self.digits), Span.exactly(self.key[name])
        ways = [carry(rule, self.spans) for rule in (line.rule, *line.other_ways)]
        sources = [span for span in (key, *ways) if span and written.meets(span)]
        if sources:
            self.spans[name] = written.narrowed(sources)
            return Verdict.RIGHT if sources[0] is key else Verdict.FOLLOWS
        if slips := self._diagnose(line, written) or _rounding_slips(answer, ways[0] or key):
            self.slips[name] = OR.join(slips)
        is_exact = self.is_in_integers and (abs(written.at) < 100).all()
        self.spans[name] = Span.exactly(written.at) if is_exact else written
        return Verdict.WRONG

    def _wrong_shape(self, line: Line, answer: Answer) -> str:
        own = answer.numbers.shape
        written = stands_for(answer, own, self.digits)
        for slip, rule in line.slips:
            if (span := carry(rule, self.spans)) and written.meets(span):
                return slip
        return f"shape {own} given for shape {self.key[line.name].shape}"

    def _diagnose(self, line: Line, written: Span) -> list[str]:
        """The slips that fit, in this line or else in a skipped one, which then takes it on."""
        route = [*self._skipped_before(line), line]
        found: dict[str, dict[str, Span]] = {}
        for start in reversed(range(len(route))):
            slipped, *after = route[start:]
            for slip, rule in _slips_of(slipped):
                trial = self._if_it_gave(rule, slipped, after)
                if trial and written.meets(trial.pop(line.name)):
                    found.setdefault(f"{slip} in {slipped.name}" if after else slip, trial)
            if found and not after:
                break
        if found:
            implied = next(iter(found.values()))
            self.spans |= implied
            self.astray.update(implied)
        return list(found)

    def _skipped_before(self, line: Line) -> list[Line]:
        """The skipped lines that this one rests on, with no given line between."""
        needed, found = set(inputs_of(line.rule, self.spans)), list[Line]()
        for name, skipped in reversed(self.skipped.items()):
            if name in needed and len(found) < MOST_SKIPPED:
                found.append(skipped)
                needed.update(inputs_of(skipped.rule, self.spans))
        return found[::-1]

    def _if_it_gave(self, rule: Rule, slipped: Line, after: list[Line]) -> dict[str, Span] | None:
        """These lines, had the first of them followed this rule."""
        trial: dict[str, Span] = {}
        for name, step in [(slipped.name, rule), *((line.name, line.rule) for line in after)]:
            span = carry(step, ChainMap(trial, self.spans))
            if span is None or span.at.shape != self.key[name].shape:
                return None
            trial[name] = span
        return trial


def _slips_of(line: Line) -> list[Slip]:
    return [*line.slips, ("sign flipped", lambda n: -line.rule(n))]


def _rounding_slips(answer: Answer, right: Span) -> list[str]:
    """Whether it is right as far as it goes, but has too few digits."""
    off_by = abs(answer.numbers.reshape(right.at.shape) - right.at)
    unit = np.minimum(answer.last_digit.reshape(right.at.shape), 0.1)
    return ["too few significant digits"] if (off_by <= unit / 2).all() else []


def _by_line(answers: Mapping[str, Any], lines: list[str], key: Numbers) -> dict[str, Any]:
    """The answers under their lines' own names. One that only repeats a given is passed over."""
    if not hasattr(answers, "items"):
        raise TypeError(f'check needs a dict such as {{"z1": [-1, 3]}}, with names from {lines}.')
    alike = defaultdict(list)
    for name in lines:
        alike[_loosely(name)].append(name)
    given: dict[str, Any] = {}
    for typed, answer in answers.items():
        spelled = _loosely(str(typed))
        names = (
            [typed]
            if typed in key
            else alike[spelled] or alike[re.sub("^(delta|δ)", "dz", spelled)]
        )
        if len(names) != 1:
            raise ValueError(f"This sheet has no line {typed!r}. Its lines are {', '.join(lines)}.")
        if names[0] in given:
            raise ValueError(
                f"The line {names[0]} is answered twice, the second time as {typed!r}."
            )
        given[names[0]] = answer
    return given


def _loosely(name: str) -> str:
    """The same for dW1, DW_1 and dw¹, and for y_hat and ŷ."""
    return re.sub(r"[\s_^{}()]", "", unicodedata.normalize("NFKC", name).casefold()).replace(
        "ŷ", "yhat"
    )
