"""Embeddings, softmax by hand, rows of unequal length, dropout and shared weights."""

import copy
import gc
import pickle
import weakref
from functools import partial

import numpy as np
import pandas as pd
import pytest

from micrograd_course import (
    Value,
    dot,
    fit,
    grad,
    losses,
    maximum,
    minimum,
    nn,
    optim,
    pick,
    predict,
    values,
    vectorize,
)
from micrograd_course.tracing import runner
from micrograd_course.tracing.plan import Product

from .test_vectorize import assert_same, outcome

RNG = np.random.default_rng


def matrix(rows, columns, seed=0):
    return [[Value(x) for x in row] for row in RNG(seed).normal(size=(rows, columns))]


def flat(*matrices):
    return [w for each in matrices for row in each for w in row]


def products(batch_loss):
    return [(*s.shape, s.positions) for s in batch_loss.plan.plan.steps if isinstance(s, Product)]


def test_pick_gives_the_tables_own_entry():
    table = matrix(3, 2)
    assert pick(table, 2) is pick(table, 2.0) is pick(table, Value(2)) is table[2]
    assert pick(pd.Series([5, 7], index=[1, 0]), 0) == 5


@pytest.mark.parametrize("container", [list, np.array])
def test_embeddings_with_repeated_indices_and_two_tables(container):
    letters, places = matrix(5, 3), matrix(2, 3, 1)

    def row_loss(x):
        first, second = (pick(container(letters), each) for each in x[:2])
        return dot(first, second) + dot(first, pick(places, x[2])).tanh() + pick([1, 5], x[2])

    assert assert_same(row_loss, flat(letters, places), [[4, 4, 0], [0, 3, 1], [4, 0, 1]])


def test_a_row_of_an_array_is_an_array_and_a_deeper_table_keeps_its_shape():
    assert predict(lambda i: pick(np.eye(2), i) * 3, [1]).tolist() == [[0, 3]]
    assert predict(lambda i: pick([[[1, 2]], [[3, 4]]], i)[0][1], [1, 0]).tolist() == [[4], [2]]


def softmax_by_hand(logits):
    top = maximum(logits).detach()
    exps = [(z - top).exp() for z in logits]
    total = sum(exps)
    return [e / total for e in exps]


def test_the_targets_share_of_a_softmax_written_by_hand():
    W = matrix(5, 2)

    def row_loss(x, y):
        return -pick([*softmax_by_hand([dot(row, x) for row in W]), Value(0.5)], y).log()

    assert assert_same(row_loss, flat(W), RNG(0).normal(size=(6, 2)), [0, 4, 2, 2, 5, 1])


@pytest.mark.parametrize("bad", [3, -1, 0.5, 1e300])
@pytest.mark.parametrize("row", [0, 2])
def test_a_bad_index_is_named_with_its_row(bad, row):
    table, X = matrix(3, 2), [0, 1, 2]
    X[row] = bad
    with pytest.raises(ValueError, match="pick needs a whole number") as scalar:
        pick(table, bad)
    with pytest.raises(ValueError) as batch:
        vectorize(lambda i: sum(pick(table, i)), flat(table))(X)
    assert str(batch.value) == f"{scalar.value} (In row {row}, counting from 0.)"


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda i: pick({0: 1}, i), "list or an array"),
        (lambda i: pick([[1], [1, 2]], i), "rows have one length"),
        (lambda i: grad(pick([i * i], i), i), "grad cannot go through pick.*one_hot"),
    ],
)
def test_what_pick_cannot_do(f, message):
    with pytest.raises((TypeError, ValueError), match=message):
        predict(f, [0])


@pytest.mark.parametrize(("f", "sign"), [(maximum, 1), (minimum, -1)])
def test_a_tie_of_many_is_split_evenly(f, sign):
    xs = [Value(sign * x) for x in (2, 1, 2, 2)]
    assert outcome(lambda: f(xs), xs).tolist() == [2 * sign, 1 / 3, 0, 1 / 3, 1 / 3]
    assert assert_same(lambda x: f(*(w * x for w in xs), xs[0], 0), xs, [1, -1, 0])
    with pytest.raises(ValueError, match="at least one"):
        f([])


def test_detach_passes_no_gradient_even_from_an_infinite_slope():
    w = Value(0)
    assert outcome(lambda: (w.sqrt() + 3).detach() * w, [w]).tolist() == [0, 3]
    assert assert_same(lambda x: ((w * x).sqrt() + 3).detach() * w, [w], [1, 2])


class Recurrent(nn.Module):
    def __init__(self, p=0.0):
        self.letters = matrix(4, 2)
        self.cell, self.head = nn.Layer(5, 3, activation="tanh", seed=0), nn.Layer(3, 4, seed=1)
        self.dropout = nn.Dropout(p, seed=0)

    def __call__(self, word):
        h, logits = [0.0] * 3, []
        for letter in word:
            h = self.cell([*pick(self.letters, letter), *h])
            logits.append(self.head(self.dropout(h)))
        return logits


def word_loss(logits, following):
    return sum(map(losses.cross_entropy, logits, following)) / len(logits)


WORDS = [[0, 1, 2], [3], [1, 1], [2, 0, 3], [0], [1, 2, 3, 0, 1], [2, 2]]
FOLLOWING = [[(letter + 1) % 4 for letter in word] for word in WORDS]


@pytest.mark.parametrize("container", [list, pd.Series, lambda rows: [*map(np.array, rows)]])
def test_rows_of_unequal_length(container):
    model = Recurrent()
    parameters = model.parameters()
    batch_loss = vectorize(lambda x, y: word_loss(model(x), y), parameters)
    for words, following in [(WORDS, FOLLOWING), (WORDS[1:2], FOLLOWING[1:2])]:
        plain = [word_loss(model(x), y) for x, y in zip(words, following)]
        np.testing.assert_allclose(
            outcome(partial(batch_loss, container(words), container(following)), parameters),
            outcome(partial(np.mean, plain), parameters),
            atol=1e-12,
        )
    for found, word in zip(predict(model, container(WORDS)), WORDS, strict=True):
        np.testing.assert_allclose(found, values(model(word)).ravel(), atol=1e-12)


def test_unequal_rows_with_one_output_each_and_an_empty_one():
    start = Value(10)
    assert predict(lambda x: sum(x, start), [[1, 2], [], [3], [4, 5]]).tolist() == [
        [13],
        [10],
        [13],
        [19],
    ]
    assert vectorize(lambda x, y: sum(x) * y, [])([[1, 2], [3]], np.array([1, 3])).data == 6


@pytest.mark.parametrize(
    ("X", "Y", "message"),
    [
        ([[1], [1, 2], [1, np.nan]], [0, 0, 0], "X holds NaN in row 2"),
        ([[1], [1, 2], [1, "a"]], [0, 0, 0], "row 2 has 'a'"),
        ([[1], [1, 2]], [0], "X has 2 rows but Y has 1"),
        ([[1], [1, 2], [-5, 2], [-1]], [0, 0, 0, 0], "log.*row 2"),
        ([[1], [-5, 2]], [0, 0], "log.*row 1"),
    ],
)
def test_a_bad_row_among_unequal_ones_has_its_own_number(X, Y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        vectorize(lambda x, y: sum(x).log(), [])(X, Y)


@pytest.mark.parametrize("batch_size", [None, 1, 3])
@pytest.mark.parametrize("p", [0.0, 0.3])
def test_fit_equals_the_plain_loop_even_in_what_it_drops(batch_size, p):
    fast, slow = Recurrent(p), Recurrent(p)
    options = {"epochs": 2, "batch_size": batch_size, "validation": (WORDS[:2], FOLLOWING[:2])}
    for _ in range(2):
        history = fit(fast, WORDS, FOLLOWING, word_loss, **options)
    optimizer = optim.Adam(slow.parameters(), 0.01)
    for epoch in range(4):
        order = RNG([0, epoch]).permutation(7) if batch_size else range(7)
        for start in range(0, 7, batch_size or 7):
            rows = order[start : start + (batch_size or 7)]
            optimizer.zero_grad()
            np.mean([word_loss(slow(WORDS[i]), FOLLOWING[i]) for i in rows]).backward()
            optimizer.step()
    np.testing.assert_allclose(values(fast.parameters()), values(slow.parameters()), atol=1e-9)
    held_out = np.mean([word_loss(slow.eval()(x), y) for x, y in zip(*options["validation"])])
    assert history.validation_loss[-1] == pytest.approx(held_out.data)


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = nn.Dropout(0.25, seed=1)(np.ones((100, 100))).astype(float)
    assert set(dropped.flat) == {0, 4 / 3} and dropped.mean() == pytest.approx(1, abs=0.02)
    assert nn.Dropout(0.25, seed=1)(Value(3)).data == 3 * dropped[0, 0]
    with pytest.raises(ValueError, match="p must be"):
        nn.Dropout(1)


def test_train_and_eval_reach_every_part_and_predict_never_drops():
    model = Recurrent(0.5)
    batch_loss = vectorize(lambda x: sum(model(x)[0]), model.parameters())
    kept = predict(model, [[0]] * 20)
    assert len(np.unique(kept, axis=0)) == 1 and model.training
    assert batch_loss([[0]] * 20).data != batch_loss([[0]] * 20).data
    assert model.eval() is model and not (model.dropout.training or model.head.neurons[0].training)
    assert batch_loss([[0]] * 20).data == pytest.approx(kept[0].sum())
    assert (
        model.train().dropout.training
        and model.state_dict().keys() == Recurrent().state_dict().keys()
    )


def test_a_convolution_is_one_product():
    filters, bias = matrix(3, 4), Value(0.1)

    def row_loss(image):
        padded = np.pad(np.array(image), [(0, 1), (0, 0)])
        patches = [padded[i : i + 2, j : j + 2].ravel() for i in range(4) for j in range(3)]
        return sum(maximum([dot(f, patch, bias).relu() for patch in patches]) for f in filters)

    images = RNG(0).normal(size=(3, 4, 4))
    batch_loss, parameters = vectorize(row_loss, [*flat(filters), bias]), [*flat(filters), bias]
    expected = outcome(lambda: np.mean([row_loss(image) for image in images]), parameters)
    np.testing.assert_allclose(outcome(lambda: batch_loss(images), parameters), expected)
    assert products(batch_loss) == [(3, 4, 12)] and len(batch_loss.plan.plan.steps) <= 7


def test_a_recurrence_has_one_product_for_what_need_not_wait():
    U, W, V = matrix(3, 2), matrix(3, 3, 1), matrix(4, 3, 2)

    def row_loss(x):
        h, outputs = None, []
        for step in x:
            z = [dot(u, step) for u in U]
            h = [(a + dot(w, h) if h else a).tanh() for a, w in zip(z, W)]
            outputs += [dot(v, h) ** 2 for v in V]
        return sum(outputs)

    X, batch_loss = RNG(0).normal(size=(2, 5, 2)), vectorize(row_loss, flat(U, W, V))
    expected = outcome(lambda: np.mean([row_loss(x) for x in X]), flat(U, W, V))
    np.testing.assert_allclose(outcome(lambda: batch_loss(X), flat(U, W, V)), expected)
    assert products(batch_loss) == [(3, 2, 5), *[(3, 3, 1)] * 4, (4, 3, 5)]


def test_attention_over_every_prefix():
    Q = matrix(3, 3)

    def row_loss(x):
        keys = [[dot(q, [a, a * a, 1]) for q in Q] for a in x]
        total = 0
        for t, query in enumerate(keys, 1):
            shares = softmax_by_hand([dot(query, key) / 9 for key in keys[:t]])
            total += dot(shares, [key[0] for key in keys[:t]]) * maximum(shares)
        return total

    assert assert_same(row_loss, flat(Q), RNG(1).normal(size=(3, 7)))


@pytest.fixture
def traces(monkeypatch):
    made = []

    class Counted(runner.Traced):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            made.append(1)

    monkeypatch.setattr(runner, "Traced", Counted)
    return made


def test_a_model_is_traced_once_for_each_purpose_and_length(traces):
    model = Recurrent(0.1)
    for _ in range(3):
        fit(model, WORDS, FOLLOWING, word_loss, epochs=1)
        predict(model, WORDS)
    assert len(traces) == 2 * len({len(word) for word in WORDS})


def test_kept_traces_follow_a_change_and_go_neither_to_a_copy_nor_past_the_models_end():
    model = nn.MLP.from_arrays([([1], 0), ([1], 0)])
    assert predict(model, [-1]) == 0
    for twin in (copy.copy(model), copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        twin.layers = twin.layers[1:]
        assert predict(twin, [-1]) == -1
    model.layers[1].bias[0].data = 5
    assert predict(model, [-1]) == 5
    alive = weakref.ref(model)
    del model, twin
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("runner", ["numpy", "native"])
def test_a_weight_that_only_longer_rows_use(runner):
    ws = [Value(1), Value(2)]
    optimizer = optim.SGD(ws, 0.125)
    fit(
        lambda x: dot(ws[: len(x)], x),
        [[1], [1, 1]],
        [0, 0],
        optimizer=optimizer,
        epochs=2,
        runner=runner,
    )
    assert values(ws).tolist() == [0.171875, 1.359375]
