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
NEVER_ROUNDED = 100  # on a sheet in integers, a smaller number is taken exactly as written
NOT_ANSWERS = ("id", "homework")  # the other columns of the row that a page saves


def mark(lines: list[Line], key: Numbers, answers: Mapping[str, Any], digits: int) -> Marks:
    given = _by_line(answers, [line.name for line in lines], key)
    marker = _Marker(key, digits)
    for line in lines:
        marker.mark(line, given.get(line.name))
    verdicts = {name: verdict.value for name, verdict in marker.verdicts.items()}
    return Marks(verdicts, marker.slips, marker.reasons)


class _Marker:
    """Goes down the sheet a line at a time, and keeps what the student's numbers stand for."""

    def __init__(self, key: Numbers, digits: int) -> None:
        self.key, self.digits = key, digits
        self.verdicts: dict[str, Verdict] = {}
        self.slips: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        # The key's numbers, until the student's own take their place.
        self.spans = {name: Span.exactly(numbers) for name, numbers in key.items()}
        self.skipped: dict[str, Line] = {}
        self.astray: set[str] = set()  # lines that are wrong, or that follow from one
        self.is_in_integers = all_whole(key)

    def mark(self, line: Line, given: object) -> None:
        name = line.name
        earlier = [each for each in inputs_of(line.rule, self.spans) if each in self.verdicts]
        try:
            answer = None if is_blank(given) else read(given, self.key[name].shape)
        except Unreadable as reason:
            answer, self.reasons[name] = None, str(reason)
        if answer is None:
            verdict = Verdict.UNREADABLE if name in self.reasons else Verdict.MISSING
            self._fill_in(line)
        else:
            verdict = self._judge(line, answer)
        self._track_mistakes(name, verdict, earlier)
        if verdict == Verdict.FOLLOWS and self._is_trivial(name, earlier):
            verdict = Verdict.TRIVIAL
        elif verdict == Verdict.FOLLOWS and not self.astray:
            verdict = Verdict.RIGHT  # it differs from the key by the student's rounding alone
        self.verdicts[name] = verdict

    def _track_mistakes(self, name: str, verdict: Verdict, earlier: list[str]) -> None:
        """Note whether this line, which is worked from the `earlier` ones, is astray."""
        is_wrong = verdict == Verdict.WRONG
        inherits_a_mistake = verdict != Verdict.RIGHT and not self.astray.isdisjoint(earlier)
        if is_wrong or inherits_a_mistake:
            self.astray.add(name)

    def _is_trivial(self, name: str, earlier: list[str]) -> bool:
        """Whether a mistake made this line all zeros, or left it only zeros to work from."""
        if name not in self.astray:
            return False
        return self._is_zero(name) or all(self._is_zero(each) for each in earlier)

    def _is_zero(self, name: str) -> bool:
        return not self.spans[name].at.any()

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
        by_rule = carry(line.rule, self.spans)
        by_other_ways = [carry(rule, self.spans) for rule in line.other_ways]
        met = [span for span in (key, by_rule, *by_other_ways) if span and written.meets(span)]
        if met:
            self.spans[name] = written.narrowed(met)
            return Verdict.RIGHT if written.meets(key) else Verdict.FOLLOWS
        if slips := self._diagnose(line, written) or _rounding_slips(answer, by_rule or key):
            self.slips[name] = OR.join(slips)
        is_exact = self.is_in_integers and (abs(written.at) < NEVER_ROUNDED).all()
        self.spans[name] = Span.exactly(written.at) if is_exact else written
        return Verdict.WRONG

    def _wrong_shape(self, line: Line, answer: Answer) -> str:
        """A slip that gives this shape and these numbers, or else the two shapes."""
        own = answer.numbers.shape
        written = stands_for(answer, own, self.digits)
        for slip, rule in line.slips:
            if (span := carry(rule, self.spans)) and written.meets(span):
                return slip
        return f"shape {own} given for shape {self.key[line.name].shape}"

    def _diagnose(self, line: Line, written: Span) -> list[str]:
        """The slips that fit, in this line or else in a skipped one, which then takes it on."""
        route = [*self._skipped_before(line), line]
        found: dict[str, dict[str, Span]] = {}  # for each slip, the skipped lines as it made them
        for start in reversed(range(len(route))):
            slipped, *after = route[start:]
            for slip, rule in _slips_of(slipped):
                trial = self._if_it_gave(rule, slipped, after)
                if trial is None or not written.meets(trial[line.name]):
                    continue
                del trial[line.name]
                found.setdefault(slip if slipped is line else f"{slip} in {slipped.name}", trial)
            if found and slipped is line:  # the simplest explanation; look no further back
                break
        if found:
            implied = next(iter(found.values()))
            self.spans |= implied
            self.astray.update(implied)
        return list(found)

    def _skipped_before(self, line: Line) -> list[Line]:
        """The skipped lines that this one rests on, with no given line between."""
        needed = set(inputs_of(line.rule, self.spans))
        found: list[Line] = []
        for name, skipped in reversed(self.skipped.items()):
            if name in needed and len(found) < MOST_SKIPPED:
                found.append(skipped)
                needed.update(inputs_of(skipped.rule, self.spans))
        return found[::-1]

    def _if_it_gave(self, rule: Rule, slipped: Line, after: list[Line]) -> dict[str, Span] | None:
        """These lines, had the first of them followed this rule."""
        trial: dict[str, Span] = {}
        rules = {slipped.name: rule} | {line.name: line.rule for line in after}
        for name, step in rules.items():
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
        if typed in NOT_ANSWERS and typed not in key:
            continue
        spelled = _loosely(str(typed))
        with_dz_for_delta = re.sub("^(delta|δ)", "dz", spelled)
        meant = [typed] if typed in key else alike[spelled] or alike[with_dz_for_delta]
        if len(meant) != 1:
            raise ValueError(f"This sheet has no line {typed!r}. Its lines are {', '.join(lines)}.")
        (name,) = meant
        if name in given:
            raise ValueError(f"The line {name} is answered twice, the second time as {typed!r}.")
        given[name] = answer
    return given


def _loosely(name: str) -> str:
    """The same for dW1, DW_1 and dw¹, and for y_hat and ŷ."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("ŷ", "yhat")
    unescaped = plain.removeprefix("'")  # a page saves the name -a as '-a, for spreadsheets
    return re.sub(r"[\s_^{}()]", "", unescaped)
