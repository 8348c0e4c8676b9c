"""check_engine on engines in four styles: right, with one mistake, and with two."""

import random
from functools import cache
from itertools import combinations

import pytest

from micrograd_course import check_engine

from .specimens import MISTAKES, STYLES, VALID, applies, engine

HARD_PAIRS = [  # in each, one mistake hides the plainest sign of the other
    ("functions", "= in **", "grad starts at 1"),
    ("functions", "order not reversed", "no upstream in *"),
    ("slopes", "no upstream in *", "root's grad not set"),
    ("slopes", "no upstream in **", "root's grad not set"),
    ("closures", "equal by value", "_backward called, not stored, in *"),
]


@cache
def report_on(style, *quirks):
    return check_engine(engine(style, *quirks))


def named(style, *quirks):
    return [(bug.kind, bug.operation) for bug in report_on(style, *quirks).bugs]


def in_alternate_styles(quirks):
    """The styles take turns, which halves the time."""
    for i, quirk in enumerate(quirks):
        styles = [style for style in STYLES if applies(style, quirk)]
        for style in styles[i % 2 :: 2] if len(styles) > 2 else styles:
            yield style, quirk


def pairs_of_mistakes():
    pairs = combinations(MISTAKES, 2)
    possible = [(style, *pair) for pair in pairs for style in STYLES if applies(style, *pair)]
    return random.Random(0).sample(possible, 25) + HARD_PAIRS


@pytest.mark.parametrize("style", STYLES)
def test_a_right_engine_passes_every_stage(style):
    report = report_on(style)
    assert report.bugs == [] and set(report.stages.values()) == {"passed"}


@pytest.mark.parametrize(("style", "variant"), list(in_alternate_styles(VALID)))
def test_a_valid_variant_raises_no_alarm(style, variant):
    assert named(style, variant) == []


@pytest.mark.parametrize(("style", "mistake"), list(in_alternate_styles(MISTAKES)))
def test_a_single_mistake_is_named_as_the_only_bug(style, mistake):
    assert named(style, mistake) == [MISTAKES[mistake]]


@pytest.mark.parametrize(("style", "first", "second"), list(pairs_of_mistakes()))
def test_two_mistakes_give_no_bug_but_those(style, first, second):
    found = set(named(style, first, second))
    assert found and found <= {MISTAKES[first], MISTAKES[second]}


@pytest.mark.parametrize(("style", "mistake"), list(in_alternate_styles(MISTAKES)))
def test_a_bugs_code_prints_what_the_report_says(style, mistake, capsys):
    cls = engine(style, mistake)
    for bug in report_on(style, mistake).bugs:
        if mistake.endswith("is a node"):
            exec(bug.code, {cls.__name__: cls})
            assert f"{cls.__name__} object" in capsys.readouterr().out
            assert bug.got.startswith(f"a {cls.__name__} that holds")
        elif isinstance(bug.got, str):
            with pytest.raises((AttributeError, NameError, RecursionError, TypeError)):
                exec(bug.code, {cls.__name__: cls})
        else:
            exec(bug.code, {cls.__name__: cls})
            assert float(capsys.readouterr().out) == pytest.approx(bug.got)
            assert bug.got != pytest.approx(bug.expected)


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ("tanh overflows", "overflows"),
        ("recursive sort", "recurses"),
        ("every gradient is a node", "w.grad.data"),
    ],
)
def test_a_limit_is_a_note(variant, words):
    assert [words in note for note in report_on("slopes", variant).notes] == [True]


def test_what_is_not_written_is_missing():
    assert {"tanh", "relu", "exp"} <= set(report_on("tape", "no activations").missing)
    assert not {"tanh", "relu", "exp"} & set(report_on("tape").missing)


def test_a_node_that_every_operation_passes_back_is_one_bug():
    assert named("closures", "every gradient is a node", "no reflected operators") == [
        ("slope", "")
    ]
