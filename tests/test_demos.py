"""Each demo is run, and each claim of the lectures is read from its variables or its output."""

import os
import re
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from micrograd_course import grads, nn, predict, values

from .conftest import needs
from .test_sms import ROWS, original

DEMOS = Path(__file__).parents[1] / "demos"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def demo(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        variables = runpy.run_path(str(DEMOS / f"{name}.py"), run_name="__main__")
        plt.close("all")
        printed = capsys.readouterr().out
        assert (tmp_path / printed.split("Wrote ")[1].strip()).exists()
        return SimpleNamespace(**variables, printed=printed)

    return demo


def test_worked_example(run):
    demo = run("worked_example")
    assert all((ours == theirs).all() for ours, theirs in demo.table.values())
    assert demo.new_loss == pytest.approx(0.2304)


def test_xor(run):
    demo = run("xor")
    assert (len(demo.splits), demo.best_line) == (14, 3)
    assert predict(demo.trained, demo.X)[:, 0] == pytest.approx([0, 1, 1, 0], abs=1e-3)
    assert all(
        w1 * w2 < 0 for w1, w2 in values(demo.trained.layers[0].weight)
    )  # the other diagonal


def test_activations(run):
    demo = run("activations")
    assert demo.slopes["relu"] == [0, 0, 0, 1, 1] and demo.slopes["step"] == [0] * 5
    assert (demo.slopes["sigmoid"][2], demo.slopes["tanh"][2]) == (0.25, 1)
    assert max(demo.slopes["sigmoid"][4], demo.slopes["tanh"][4]) < 0.01
    assert demo.moved.pop("step") == 0 < min(demo.moved.values())


def test_linear_pieces(run):
    demo = run("linear_pieces")
    assert demo.by_width == {m: m + 1 for m in (1, 2, 4, 8)}
    assert demo.by_depth == {depth: 2**depth for depth in range(1, 9)}
    too_narrow_to_sample = nn.MLP.from_arrays([([[1], [1]], [0, -1e-12]), ([1, -1], 0)])
    cancelling = nn.MLP.from_arrays([([[1], [1]], [0, 0]), ([1, -1], 0)])
    assert [demo.count_pieces(model, -1, 1) for model in (too_narrow_to_sample, cancelling)] == [
        3,
        1,
    ]


def test_softmax(run):
    demo = run("softmax")
    assert grads(demo.z) == pytest.approx(demo.p - demo.y) == grads(demo.logits)


def test_gradient_cost(run):
    demo = run("gradient_cost")
    for parameters, _, _, passes, gap in demo.results:
        assert passes == parameters + 1 and gap < 1e-4
    experiment = demo.Experiment(32)
    experiment.backprop()
    assert experiment.forward_passes == 1


def test_spirals(run):
    demo = run("spirals")
    assert len(demo.accuracies) == 10 and min(*demo.accuracies, demo.one_turn_accuracy) >= 0.99
    assert demo.line_accuracy < 0.65


def test_dead_relu(run):
    demo = run("dead_relu")
    assert demo.first_unit == {(1, 2): [0, 0], (2, 1): [-12, -6]}
    assert len(demo.solved) > 0 and len(demo.ruined) > (40 - len(demo.solved)) / 2
    assert (
        demo.stuck.loss[-1] > 0.16 and (predict(demo.example.layers[0], demo.X) == 0).all(0).any()
    )


def test_spam_length(run):
    demo = run("spam_length")
    assert list(demo.accuracy.values()) == [4 / 6, 1] and demo.best_cut == 4 / 6
    low, high = demo.boundaries["1-3-1 network"]
    assert 20 <= low < 70 and 90 <= high < 150


def test_spam_on_a_small_file(run, tmp_path):
    (tmp_path / "small").write_text(original(ROWS * 9), encoding="utf-8")
    printed = run("spam", "small", "--message", "WIN a prize: call 0800 123 456").printed
    assert re.search(r"-3-1 network +100.0% +100.0% +100.0%", printed)
    assert "models tie" in printed and "is spam" in printed and "toward spam" in printed
    with pytest.raises(SystemExit, match=r"No such file.*missing"):
        run("spam", "missing")


def test_spam_on_the_real_corpus(run):
    path = needs("the corpus, named by SMS_SPAM_FILE", os.environ.get("SMS_SPAM_FILE"))
    demo = run("spam", os.path.abspath(path))
    assert (len(demo.y), demo.y.sum(), demo.width) == (5574, 747, 30)
    majority, _, network = (np.mean(guess == demo.spam) for guess in demo.guesses.values())
    assert round(majority, 3) == 0.852 and network >= 0.98 and "models tie" in demo.printed


def test_the_tour_runs_and_shows_its_pictures(tmp_path):
    notebook = nbformat.read(DEMOS / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert {"image/svg+xml", "image/png", "text/markdown"} <= {
        kind for data in shown for kind in data
    }
    assert "<iframe" in str(shown) and "1 mistake in 5 lines" in str(shown)


def test_names_gpt_learns_a_file_as_windows_saves_it(tmp_path, monkeypatch, capsys):
    (tmp_path / "words.txt").write_bytes("\ufeffabc \r\n\r\nabc\r\nxy\r\n".encode())
    monkeypatch.setattr(sys, "argv", ["names_gpt", str(tmp_path / "words.txt"), "--steps", "300"])
    runpy.run_path(str(DEMOS / "names_gpt.py"), run_name="__main__")
    first, *_, made_up = capsys.readouterr().out.splitlines()
    assert first.startswith("3 words, 5 letters")
    assert set(made_up.removeprefix("Made up: ").split(", ")) == {"abc", "xy"}


def test_vanishing(run):
    demo = run("vanishing")
    kinds = [[finding.kind for finding in found] for found in demo.findings.values()]
    assert kinds == [["vanishing"], ["vanishing"], []]
    assert [history.loss[-1] < 0.6 for history in demo.histories.values()] == [False, False, True]
