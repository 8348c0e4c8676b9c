"""Files that release 0.2.0 wrote, with the numbers that it got from them. Never remake them."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from micrograd_course import Value, datasets, fit, losses, predict, values

from . import models

FOLDER = Path(__file__).parent


def stored(name):
    return pickle.loads((FOLDER / f"0.2.0-{name}.pickle").read_bytes())


def test_training_goes_on_where_it_stopped():
    model, adam, history, dropout = stored("training")
    X, y = datasets.xor()
    fit(model, X, y, losses.half_squared_error, adam, epochs=5)
    assert predict(model, X)[1, 0] == pytest.approx(0.27276510369693774) and len(history.loss) == 5
    assert values(dropout([Value(1)] * 8)).tolist() == [0, 0, 2, 2, 0, 0, 0, 0]


def test_a_state_dict_holds_a_frozen_layer_and_an_array():
    model = models.Patchwork(seed=2)
    model.load_state_dict(np.load(FOLDER / "0.2.0-patchwork.npz"))
    assert model([1, 2]).data == pytest.approx(-0.0007602733889112744)


def test_a_graph_of_the_new_operations():
    a, loss, *_ = stored("sheets")
    loss.backward()
    assert (loss.data, a.grad) == (200, 120)


def test_sheets_and_marks():
    *_, network, graph, marks = stored("sheets")
    assert network.check({"L_new": 0.483}) and "Layer 1 has" in str(network)
    assert graph.check({"da": 144}) and "144" in str(graph.solution())
    assert (marks.unreadable, marks.errors) == (["u"], ["L"]) and "not a number" in str(marks)


def test_reports():
    engine, diagnosis = stored("reports")
    assert [bug.title for bug in engine.bugs] == ["value in +"] and "Hint" in str(engine)
    assert diagnosis.findings[0].kind == "unscaled" and "layers.0.weight" in str(diagnosis)
