"""Files that release 0.1.0 wrote, with the numbers that it got from them. Never remake them."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from micrograd_course import datasets, explain, fit, grad, grads, nn, predict

from . import models

FOLDER = Path(__file__).parent


def stored(name):
    return pickle.loads((FOLDER / f"0.1.0-{name}.pickle").read_bytes())


def test_a_state_dict():
    model = nn.MLP(2, [2, 1])
    model.load_state_dict(np.load(FOLDER / "0.1.0-state.npz"))
    assert predict(model, [[1, 2], [2, 1]]).tolist() == [[-3], [-2]]


def test_a_state_dict_that_lacks_a_frozen_layer_and_an_array():
    model = models.Patchwork(seed=2)
    with pytest.warns(UserWarning, match="has no .*frozen.weight.*mean.*keeps its own"):
        model.load_state_dict(np.load(FOLDER / "0.1.0-patchwork.npz"))
    assert model([1, 2]).data == pytest.approx(1.6939332567823062)


def test_a_model_and_its_graph():
    model, loss = stored("model-and-loss")
    loss.backward()
    assert grads(model.layers[0].weight).tolist() == [[0, 0], [8, 16]]
    assert "h₁ = ReLU(z₁⁽¹⁾) = ReLU(-1) = 0" in str(explain(loss))
    assert predict(model, [[1, 2], [2, 1]]).tolist() == [[-3], [-2]]


@pytest.mark.parametrize(
    ("name", "loss"),
    [("Adam", 0.08725619580370052), ("AdamW", 0.08778731759036978), ("SGD", 0.10299411941684378)],
)
def test_an_optimizer_goes_on_to_the_same_numbers(name, loss):
    model, optimizer = stored("optimizers")[name]
    history = fit(model, *datasets.moons(20), optimizer=optimizer, epochs=5, batch_size=8)
    assert history.loss[-1] == pytest.approx(loss, rel=1e-12)


def test_a_history():
    history = stored("history")
    assert repr(history) == "<History of 5 epochs, loss 0.751 to 0.2077>"
    assert (history.validation_loss[-1], history.interrupted) == (0.11520029236422305, False)


def test_message_features():
    row = [0.42234668160979705, 0.7559830641437076, 0.4339875123595662, 1, 1]
    assert stored("features")(["You win 5"])[0] == pytest.approx(row)


def test_worksheets_and_marks():
    sheet, blank, marks = stored("worksheets")
    assert sheet.answers["L"] == 1.3839451530275322 and sheet.check(sheet.answers)
    assert "Quiz" in str(sheet) and "1.384" in sheet.latex()
    assert "____" in str(blank) and blank.check({"L": 25}) and "25" in str(blank.solution())
    assert marks.errors == ["L"] and "L: WRONG" in str(marks)


def test_a_model_with_a_defined_activation():
    models.define_softplus()
    model, loss = stored("defined-op")
    loss.backward()
    assert predict(model, [[1, 2]])[0, 0] == pytest.approx(-0.52438034366667)
    assert model.parameters()[0].grad == pytest.approx(-0.04706753684435774)


def test_a_graph_of_every_operation_and_two_reports():
    x, total, check, report = stored("reports")
    (slope,) = grad(total, [x])
    found = [total.data, slope.data, grad(slope, [x])[0].data]
    assert found == pytest.approx([17.378889127958946, 11.475975703230175, -0.02850843440014933])
    assert "= 17.38" in str(explain(total))
    assert check and check.kinks == [0] and "kink" in repr(check)
    assert [unit.index for unit in report.dead] == [0] and "1 dead" in str(report)


def test_a_subclass_of_value():
    w, square = stored("subclass")
    square.backward()
    assert (type(w), w.label, w.frozen, w.grad, w.numbers) == (models.Weight, "w", True, 6, ())
