import hashlib

import numpy as np
import pytest

from micrograd_course import exercise
from micrograd_course.teach.answers import as_text
from micrograd_course.teach.exercises import KINDS


def problem(sheet):
    return [
        int(n) for a in [*sheet.model.state_dict().values(), sheet.x, sheet.y] for n in np.ravel(a)
    ]


def test_a_seed_names_the_same_problem_in_every_release():
    pinned = {
        0: [3, -1, -2, -1, 4, 4, 2, 1, -4, -1, 3, 2],
        1: [2, -1, 3, 3, -3, 2, -1, 1, 3, 1, -3, -4],
        7: [2, -3, 3, 3, 2, 2, 1, -2, 1, -2, 2, -8],
        -3: [-1, 1, -2, 1, 1, -4, 1, 1, 1, -1, -1, 3],
        20270102: [1, 1, -1, -1, -3, 1, 2, 1, -3, 2, 2, 0],
        100000000000000000000: [3, -2, 1, -1, -2, 2, -3, 3, -4, -1, -2, 9],
    }
    assert {seed: problem(exercise(seed)) for seed in pinned} == pinned


def test_exercises_differ_and_are_fit_for_hand_work():
    sheets = [exercise(seed) for seed in range(300)]
    assert len({tuple(problem(sheet)) for sheet in sheets}) == 300
    for sheet in sheets:
        assert sorted(np.sign(sheet.answers["z1"])) == [-1, 1]
        assert max(np.abs(answer).max() for answer in sheet.answers.values()) < 100


def test_hundreds_of_seeds_keep_their_problems():
    problems = str([problem(exercise(seed)) for seed in range(500)])
    assert hashlib.sha256(problems.encode()).hexdigest()[:16] == "b1a341e6599b3b21"


@pytest.mark.parametrize(
    ("kind", "fingerprint"),
    [
        ("graph", "ba71d1e157edb818"),
        ("sigmoid", "e684f320f2eaed4e"),
        ("softmax", "a950fe3448b7d06c"),
        ("update", "b4ba084c87367c52"),
    ],
)
def test_the_seeds_of_each_kind_keep_their_problems(kind, fingerprint):
    problems = [exercise(seed, kind)._problem.numbers for seed in [*range(100), "s0042", "Zoë"]]
    written = [sorted((name, as_text(x)) for name, x in each.items()) for each in problems]
    assert hashlib.sha256(repr(written).encode()).hexdigest()[:16] == fingerprint


@pytest.mark.parametrize("kind", KINDS)
def test_every_seed_of_a_kind_is_about_as_much_work(kind):
    keys = [exercise(seed, kind).answers for seed in range(100)]
    assert len({str(sorted((name, np.shape(x)) for name, x in key.items())) for key in keys}) == 1
    assert len(set(map(str, keys))) >= 90
    sizes = [np.abs(np.concatenate([np.ravel(x) for x in key.values()])) for key in keys]
    assert all(each.max() < 500 and each[each > 1e-9].min() > 0.01 for each in sizes)


def test_a_graph_exercise_has_a_shared_node():
    for seed in range(20):
        record = exercise(seed, "graph").graph
        shared = [node.label for node in record.nodes if node.op and len(record.uses[node]) > 1]
        assert shared == ["u"]


def test_a_seed_may_be_text_and_the_kind_must_be_known():
    assert problem(exercise("7")) == problem(exercise(7)) != problem(exercise("007"))
    with pytest.raises(ValueError, match="one of relu, graph, sigmoid, softmax, update"):
        exercise(1, "lstm")
