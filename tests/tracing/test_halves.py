"""A pass in two halves gives what a whole one does, and the same bits whoever runs them."""

import contextlib
import itertools
import os
import signal
import threading
import time

import numpy as np
import pytest

from micrograd_course import Value, datasets, fit, nn, optim, values, vectorize
from micrograd_course.tracing.native import code, halves, machine, training
from micrograd_course.tracing.native.halves import Assistant, Desk

from .conftest import counted
from .test_native import assert_a_random_graph_agrees, both_runners, network
from .test_real_models import FOLLOWING, WORDS, Recurrent, word_loss

X, Y = datasets.moons(150)


@pytest.fixture(autouse=True)
def halved(monkeypatch):
    """Every pass of four vectors or more is halved. Gives the programs that were made so."""
    monkeypatch.setattr(machine, "REPAYS_HALVING", 0)
    monkeypatch.setattr(machine, "FOR_EACH_WEIGHT", 0)
    return counted(monkeypatch, halves, "both_halves")


@pytest.mark.parametrize("seed", range(100, 130))
def test_random_graphs_equal_the_scalar_engine(seed, monkeypatch):
    assert_a_random_graph_agrees(seed, monkeypatch, rows=(32, 70), trained=[5, 2])


@pytest.mark.parametrize("batch_size", [None, 37, 149])
def test_it_trains_as_numpy_does(batch_size, halved, numpy_epochs):
    options = {"epochs": 30, "batch_size": batch_size, "validation": (X[:70], Y[:70])}
    both_runners(network, lambda model, runner: fit(model, X, Y, runner=runner, **options))
    assert len(halved) == 2 and len(numpy_epochs) == 30


@pytest.mark.parametrize("batch_size", [None, 300])
def test_each_half_gets_its_own_rows_dropout_masks(batch_size, halved):
    def train(model, runner):
        options = {"epochs": 3, "batch_size": batch_size, "runner": runner}
        return fit(model, WORDS * 100, FOLLOWING * 100, word_loss, **options)

    both_runners(lambda: Recurrent(0.3), train)
    assert halved


def test_a_long_epoch_is_halved_piece_by_piece(halved, monkeypatch):
    monkeypatch.setattr(training, "BETWEEN_PAUSES", 1e3)
    data = datasets.moons(1501)
    both_runners(network, lambda model, runner: fit(model, *data, epochs=2, runner=runner))
    assert halved


def test_the_bits_are_the_same_without_a_second_thread(monkeypatch):
    def trained():
        model = nn.MLP(2, [16, 16, 1], seed=0)
        history = fit(model, X, Y, epochs=3000, runner="native")
        return history.loss, values(model.parameters()).tolist()

    helped = trained()
    monkeypatch.setattr(Assistant, "helping", lambda self: contextlib.nullcontext())
    assert trained() == helped


@pytest.mark.parametrize("row", [0, 149])
def test_a_fault_in_either_half_diverges_as_on_numpy(row, halved):
    near_the_edge = np.ones(150)
    near_the_edge[row] = 0.01

    def train(model, runner):
        w = model.parameters()[0]
        w.data, optimizer = 0.0, optim.SGD([w], 1e-5)

        def function(x):
            return w + 0 * (x - w).log().relu()

        with pytest.raises(optim.Diverged, match=f"row {row},") as caught:
            fit(function, near_the_edge, [1] * 150, optimizer=optimizer, epochs=999, runner=runner)
        return caught.value.history

    assert len(both_runners(network, train).loss) > 400 and halved


def test_both_halves_read_a_value_that_is_no_parameter_afresh(halved):
    w, scale = Value(1), Value(2)
    batch_loss = vectorize(lambda x: scale * w * x, [w], "native")
    assert batch_loss([1] * 64).data == 2
    scale.data = 5
    assert batch_loss([1] * 64).data == 5 and halved


@pytest.mark.parametrize("fault", [0, 1])
def test_the_assistant_takes_an_offer_and_reports_on_it(fault):
    assistant = Assistant()
    record = np.array(code.compiled([(_gives, fault)]), np.int64)
    with assistant.helping():
        assistant.desk[Desk.OFFER] = record.ctypes.data
        for _ in range(10_000):
            if assistant.desk[Desk.OUTCOME]:
                break
            time.sleep(0.001)
    assert assistant.desk.tolist() == [0, 0, 1 + fault]


def _gives(kernel, result):
    kernel.give(kernel.constant(result))


@pytest.mark.parametrize(("cores", "turns"), [(2.0, list(range(12))), (1.0, [0, 2, 6])])
def test_the_assistant_rests_while_the_machine_is_busy(cores, turns, monkeypatch):
    monkeypatch.setattr(halves, "perf_counter", itertools.count().__next__)
    monkeypatch.setattr(halves, "process_time", itertools.count(step=cores).__next__)
    assistant, helped = Assistant(), []
    for turn in range(12):
        with assistant.helping():
            helped += [turn] if assistant.desk[Desk.IS_OPEN] else []
    assert helped == turns


def test_training_goes_on_where_no_thread_can_be_started(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    both_runners(network, lambda model, runner: fit(model, X, Y, epochs=5, runner=runner))


def test_ctrl_c_leaves_no_thread_behind():
    model, before = network(), threading.active_count()
    fit(model, X, Y, epochs=1, runner="native")
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    assert fit(model, X, Y, epochs=10**9, runner="native", progress=False).interrupted
    timer.join()
    assert threading.active_count() == before
