import copy
import gc
import math
import pickle
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from micrograd_course import (
    TraceError,
    Value,
    define_op,
    dot,
    grad,
    grads,
    losses,
    maximum,
    minimum,
    nn,
    predict,
    values,
    vectorize,
)
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE
from micrograd_course.tracing import traced

from ..matrix_backprop import random_problem
from ..test_ops import EDGES, REFERENCE

softplus = define_op("softplus", lambda x: np.logaddexp(0, x), lambda x: 1 / (1 + np.exp(-x)))
leaky = define_op("leaky", lambda x: np.where(x > 0, x, x / 4), lambda x: 0.25 + 0.75 * (x > 0))
branchy = define_op(
    "branchy", lambda a, b: a if a > b else 2 * b, lambda a, b: (a > b, 2 * (a <= b))
)
mathy = define_op("mathy", lambda x: math.log(x + 3), lambda x: 1 / (x + 3))


def as_values(row):
    return [Value(x) for x in row] if np.ndim(row) else Value(row)


def outcome(compute, parameters):
    for p in parameters:
        p.grad = 0.0
    loss = compute()
    loss.backward()
    return np.array([loss.data, *grads(parameters)])


def assert_same(row_loss, parameters, *data, runner="numpy"):
    def scalar():
        return sum(row_loss(*map(as_values, row)) for row in zip(*data)) / len(data[0])

    batch_loss = vectorize(row_loss, parameters, runner)
    try:
        expected = outcome(scalar, parameters)
    except (ArithmeticError, ValueError):
        with pytest.raises((ArithmeticError, ValueError), match=r"real value|too large"):
            batch_loss(*data)
        return None
    for _ in range(2):  # the second run finds the buffers as the first left them
        found = outcome(lambda: batch_loss(*data), parameters)
        finite = np.isfinite(expected)
        assert np.isfinite(found).tolist() == finite.tolist()
        np.testing.assert_allclose(found[finite], expected[finite], rtol=1e-10, atol=1e-10)
    return batch_loss


def random_function(seed, parameters, outer, only_on_arrays=False):
    """Any mix of operations, sums and constants. Inputs are halves, so kinks and ties are hit."""
    unary = [Value.relu, abs, Value.step, Value.__neg__, leaky, lambda x: x**2, lambda x: x**0]
    smooth = [Value.tanh, Value.sigmoid, Value.sin, softplus, mathy, lambda x: x.relu().sqrt()]
    binary = [Value.__add__, Value.__sub__, Value.__mul__, maximum, minimum, branchy]
    if only_on_arrays:
        smooth.remove(mathy)
        binary.remove(branchy)

    def function(x):
        r = random.Random(seed)
        exact, rounded = [*x, *parameters, outer], []  # a kink is fed only exact numbers

        def pick(count):
            return [r.choice(exact) for _ in range(count)]

        for _ in range(r.randint(1, 12)):
            xs, kind = r.choice([x, pick(3), exact[-3:]]), r.randrange(8)
            for _ in range(r.randint(1, 3)):
                ws = r.choice([r.sample(parameters, 3), pick(3), [1, -2, 0]])
                if kind < 2:
                    exact.append(r.choice(unary)(*pick(1)))
                elif kind < 4:
                    exact.append(r.choice(binary)(*pick(1), r.choice([*pick(2), 0.5])))
                elif kind == 4:
                    exact.append(dot(*r.sample([ws, xs], 2), r.choice([None, 1, *pick(2)])))
                elif kind == 5:
                    exact.append(sum(w * each for w, each in zip(ws, xs)) + r.choice(exact))
                else:
                    rounded.append(r.choice(smooth)(*pick(1)) * r.choice(exact + rounded))
        return sum(exact[-4:]) + sum(rounded)

    return function


@pytest.mark.parametrize("seed", range(300))
def test_random_graphs_equal_the_scalar_engine(seed):
    rng = np.random.default_rng(seed)
    parameters = [Value(x) for x in rng.integers(-3, 4, 5) / 2]
    X = rng.integers(-3, 4, (rng.integers(1, 7), 3)) / 2
    function = random_function(seed, parameters, Value(0.5))
    for trained in (5, 2, 0):  # the others are then only read
        assert_same(function, parameters[:trained], X)


@pytest.mark.parametrize("name", REFERENCE)
def test_every_operation_equals_the_scalar_engine(name):
    _, sample, free = REFERENCE[name]
    r = random.Random(name)
    X, ws = [sample(r) for _ in range(8)], [Value(0) for _ in range(free)]

    def row_loss(x):
        return apply(TABLE[name, True], *(w + each for w, each in zip(ws, x)), *x[free:])

    assert assert_same(row_loss, ws, X)


@pytest.mark.parametrize(("f", "point", "value", "slopes"), EDGES)
def test_edge_points_equal_the_scalar_engine(f, point, value, slopes):
    ws = [Value(x) for x in point]
    batch_loss = vectorize(lambda x: f(*(w * x for w in ws)), ws)
    expected = pytest.approx([value, *slopes], rel=1e-13, abs=1e-307, nan_ok=True)
    assert outcome(lambda: batch_loss([1, 1]), ws).tolist() == expected


def test_work_on_the_data_alone_is_not_grouped_with_work_that_changes():
    w = Value(3)
    assert predict(lambda x: [x * w, (x * 2).relu()], [1, 2]).tolist() == [[3, 2], [6, 4]]


def test_one_node_as_many_inputs_of_another():
    w = Value(2)
    assert assert_same(lambda x: dot(*[[w * x] * 3] * 2), [w], [1, 2])


def test_a_weight_of_zero_passes_zero_through_a_matrix_product():
    a, b, c = Value(1), Value(0), Value(1)
    assert assert_same(lambda x: dot([a, b], [x[0], c * x[1]]).sqrt(), [a, c], [[0, 5], [4, 1]])


@pytest.mark.parametrize("loss", ["squared_error", "cross_entropy"])
@pytest.mark.parametrize("seed", range(10))
def test_networks_equal_the_scalar_engine(seed, loss):
    layers, activations, x, y = random_problem(seed, loss)
    model, f = nn.MLP.from_arrays(layers, activations), getattr(losses, loss)
    X = np.random.default_rng(seed).normal(size=(5, len(x)))
    assert assert_same(lambda x, y: f(model(x), y), model.parameters(), X, [y] * 5)
    np.testing.assert_allclose(
        predict(model, X), [values(model(x)).ravel() for x in X], 1e-10, 1e-12
    )


def test_a_recurrence_with_tied_weights_and_a_skip():
    cell, head = nn.Layer(4, 3, activation="tanh", seed=0), nn.Neuron(3, False, seed=1)

    def row_loss(x, y):
        h = [0.0] * 3
        for each in x:
            h = [new + old for new, old in zip(cell([each, *h]), h)]
        return losses.hinge(head(h), y)

    X = np.random.default_rng(0).normal(size=(6, 5))
    assert assert_same(row_loss, cell.parameters() + head.parameters(), X, [1, -1] * 3)


def test_the_printed_plan_is_the_matrix_view():
    model = nn.MLP(2, [16, 1], seed=0)
    batch_loss = vectorize(lambda x, y: losses.squared_error(model(x), y), model.parameters())
    assert "call it on data" in str(batch_loss)
    batch_loss([[1, 2]], [1])
    assert "z⁽¹⁾ = W⁽¹⁾ · x + b⁽¹⁾    product: (16 × 2) @ (2 × n)" in str(batch_loss)
    assert "∂L/∂z⁽¹⁾ = ∂L/∂h ⊙ [z⁽¹⁾ > 0]    mask: 16 × n" in str(batch_loss)
    assert "∂L/∂x" not in str(batch_loss)


def test_neurons_written_with_operators_become_one_product():
    W = [[Value(i - j) for j in range(4)] for i in range(5)]

    def row_loss(x):
        return sum(sum((w * each for w, each in zip(row, x)), row[3]).tanh() for row in W)

    batch_loss = assert_same(row_loss, [w for row in W for w in row], np.eye(3))
    assert "(5 × 3) @ (3 × n)" in str(batch_loss)


def test_the_result_is_an_ordinary_value_and_other_values_are_read_afresh():
    w, scale, calls = Value(2), Value(1), []
    batch_loss = vectorize(lambda x: calls.append(x) or scale * w * x, [w])
    assert batch_loss([1, 3]).data == 4
    scale.data = 10
    loss = batch_loss([1, 2, 3]) + w**2
    batch_loss([100])
    loss.backward()
    assert (loss.data, w.grad, scale.grad, len(calls)) == (44, 24, 0, 1)
    assert pickle.loads(pickle.dumps(loss)).data == 44
    with pytest.raises(TypeError, match="only its value and its first derivatives"):
        grad(loss, [w])


def test_grad_works_inside_the_function():
    w = Value(0.7)
    assert assert_same(lambda x: grad((w * x).tanh().relu() ** 3, [x])[0], [w], [0.5, -1, 2])


@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize(
    ("f", "bad"),
    [
        (Value.log, -3),
        (lambda x: x.log().relu(), 0),
        (lambda x: (1 / x).tanh(), 0),
        (Value.exp, 999),
        (mathy, -4),
    ],
)
def test_a_domain_error_gives_the_scalar_message_and_the_row(f, bad, row):
    w, X = Value(1), [1.0] * 4
    X[row] = X[3] = bad
    with pytest.raises((ArithmeticError, ValueError)) as scalar:
        f(Value(bad))
    with pytest.raises(scalar.type) as batch:
        vectorize(lambda x: f(w * x), [w])(X)
    assert str(batch.value) == f"{scalar.value} (In row {row}, counting from 0.)"


@pytest.fixture
def classify():
    model = nn.MLP(2, [3], seed=0)
    return vectorize(lambda x, y: losses.cross_entropy(model(x), y), model.parameters())


def test_any_container_of_any_numeric_type(classify):
    X, Y = [[200, 1], [100, 0]], [2, 0]
    frame = pd.DataFrame({"a": pd.array([200, 100], "Int64"), "b": [True, False]})
    forms = [
        (np.array(X, np.uint8), np.array(Y, np.float32)[:, None]),
        (frame, pd.Series(Y, index=[5, 4])),
        (pd.Series(X), pd.DataFrame(Y)),
        ([(Fraction(200), True), (100.0, np.int8(0))], np.eye(3)[Y]),
    ]
    assert {classify(*form).data for form in forms} == {classify(X, Y).data}


@pytest.mark.parametrize(
    ("X", "Y", "message"),
    [
        ([[1, 2], [3]], [0, 1], "takes 2 inputs but got 1.*row 1"),
        ([[1, 2], 3], [0, 1], "X is ragged: row 1"),
        ([], [], "X is empty"),
        ([[1, 2]] * 3, [0, 1], "X has 3 rows but Y has 2"),
        ([[1, 2], [3, math.nan]], [0, 1], "X holds NaN in row 1"),
        ([[1, 2], [3, 4]], [0, math.inf], "Y holds inf in row 1"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), [0, 1], "NaN in row 1"),
        ([[1, 2], [3, "4"]], [0, 1], "row 1 has '4'"),
        ([[1, 2], [3, None]], [0, 1], "row 1 has None"),
        ([[1, 2]] * 3, [0, 1, 3], r"class 3 of 3.*row 2"),
        ([[1, 2]] * 3, [0, -1, 3], r"class -1 of 3.*row 1"),
        ([[1, 2]] * 3, [0, 1, 0.5], r"class 0.5 of 3.*row 2"),
        ([[1, 2]] * 2, [[1, 0, 0], [1, 1, 0]], r"sum to 1.*row 1"),
        ([[1, 2, 3]], [0], "takes 2 inputs but got 3"),
        (5, [0], "list or array of rows"),
    ],
)
def test_bad_data_is_named_with_its_row(classify, X, Y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        classify(X, Y)
    assert classify([[1, 2]] * 3, [0, 1, 2]).data > 0


def test_a_million_rows_run_in_chunks(classify):
    X, Y = np.tile([[1.0, 2], [3, -4]], (500_000, 1)), np.tile([0, 2], 500_000)
    expected = outcome(lambda: classify(X[:2], Y[:2]), classify.parameters)
    tracemalloc.start()
    found = outcome(lambda: classify(X, Y), classify.parameters)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_allclose(found, expected, rtol=1e-10)
    assert peak < 40e6
    Y[777_777] = 5
    with pytest.raises(ValueError, match="row 777777"):
        classify(X, Y)


def test_predict_is_right_past_one_chunk(monkeypatch):
    monkeypatch.setattr(traced, "CHUNK", 1)  # so the least number of rows, 16
    X = np.arange(50.0)
    assert predict(lambda x: [x * 2, x + 1], X).tolist() == np.column_stack([X * 2, X + 1]).tolist()


def test_a_constant_outside_a_slopes_domain():
    w = Value(2)
    batch_loss = assert_same(lambda x: x * (-1) ** w, [w], [1, 2])
    w.data = 0.5
    with pytest.raises(ValueError, match=r"\(-1\)\^0.5 has no real value"):
        batch_loss([1, 2])


def forgiving(compute, fallback):
    def rule(x):
        try:
            return compute(x)
        except Exception:
            return fallback

    return rule


@pytest.mark.parametrize(
    ("forward", "slope"),
    [
        (forgiving(math.log, 0.0), forgiving(lambda x: 1 / x, 0.0)),
        (forgiving(lambda x: np.tanh(1 / x), 5.0), lambda x: x),
        (np.exp, forgiving(math.exp, 0.0)),
        (lambda x: x * (2 if isinstance(x, float) else 3), lambda x: 2),
    ],
)
def test_a_rule_that_treats_arrays_otherwise_runs_on_floats(forward, slope):
    op, w = define_op("odd", forward, slope), Value(1)
    assert assert_same(lambda x: op(w * x), [w], [2, 0, 3, -1])


def test_one_batch_loss_serves_four_threads():
    model = nn.MLP(2, [16, 1], seed=0)
    batch_loss = vectorize(lambda x: model(x) ** 2, model.parameters())
    batches = list(np.random.default_rng(0).normal(size=(4, 500, 2)))
    expected = [{batch_loss(X).data} for X in batches]
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda X: {batch_loss(X).data for _ in range(200)}, batches)) == expected
        )


def test_a_data_frames_columns_are_matched_by_name_between_calls():
    batch_loss, frame = vectorize(lambda x: x[0] - x[1], []), pd.DataFrame({"a": [5], "b": [1]})
    assert batch_loss(frame).data == batch_loss(frame[["b", "a"]]).data == 4
    assert copy.deepcopy(batch_loss)([[7, 1]]).data == 6


@pytest.mark.parametrize("constant", [0, 1, -2.5])
@pytest.mark.parametrize("terms", [1, 2, 5])
def test_sums_of_any_length_with_constants_and_shared_terms(terms, constant):
    ws = [Value(i + 0.5) for i in range(terms)]

    def row_loss(x):
        penalty = sum((w * w for w in ws), constant)
        weighted = sum((w * each for w, each in zip(ws, x)), constant)
        return weighted + penalty + sum(each.tanh() for each in x) + constant + ws[0]

    assert assert_same(row_loss, ws, np.random.default_rng(0).normal(size=(3, terms)))


def test_the_plan_sums_a_shared_weights_gradient_over_the_rows():
    w = Value(1, label="w")
    batch_loss = vectorize(lambda x, y: (w * x - y) ** 2, [w])
    batch_loss([1], [2])
    assert "∂L/∂w = sum(∂L/∂v₁ ⊙ x)    over the n rows" in str(batch_loss)
    assert "ℓ = v₂²" in str(batch_loss) and "∂L/∂ℓ = 1 / n" in str(batch_loss)


def test_the_plan_takes_a_penalty_and_a_loss_over_classes_in_a_few_lines():
    model = nn.MLP(2, [16, 16, 3], seed=0)
    parameters = model.parameters()
    batch_loss = vectorize(
        lambda x, y: losses.cross_entropy(model(x), y) + sum(p * p for p in parameters), parameters
    )
    batch_loss([[1, 2]], [0])
    assert len(str(batch_loss).splitlines()) < 35 and "⊙ (softmax(ŷ) - v" in str(batch_loss)


def test_large_products_run_on_one_thread_and_leave_the_setting_as_it_was():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    seen = []
    spy = define_op("spy", lambda x: seen.append(threads()) or math.sin(x), lambda x: 0)
    layer = nn.Layer(128, 128, seed=0)
    with threadpool_limits(2):
        before = threads()
        predict(lambda x: spy(sum(layer(x))), np.ones((20, 128)))
        assert 1 in seen[-1] and threads() == before


def test_a_loop_over_arrays_of_one_shape_sees_each_batch_and_each_bad_number():
    batch_loss = vectorize(lambda x, y: x[0] * y, [])
    assert [batch_loss(np.full((2, 1), x), np.array([1, 3])).data for x in (1.0, 5.0)] == [2, 10]
    with pytest.raises(ValueError, match="X holds NaN in row 0"):
        batch_loss(np.full((2, 1), np.nan), np.array([1, 3]))
    assert batch_loss(np.ones((2, 1)), np.array([0.5, 0.5])).data == 0.5


@pytest.mark.parametrize("is_on", [True, False])
def test_tracing_leaves_the_cycle_collector_as_it_was_even_when_refused(is_on):
    w = Value(1)
    (gc.enable if is_on else gc.disable)()
    try:
        with pytest.raises(TraceError):
            vectorize(lambda x: w * x.data, [w])([1, 2])
        assert gc.isenabled() == is_on
    finally:
        gc.enable()
