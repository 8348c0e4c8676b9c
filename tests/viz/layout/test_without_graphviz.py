"""Where Graphviz cannot be loaded or started, the picture is stacked."""

import subprocess
import sys

import pytest

import viz
from micrograd_course import lecture
from viz.layout import by_graphviz

from ..reading import boxes


def no_processes(*_, **__):
    raise OSError(138, "emscripten does not support processes")


@pytest.mark.parametrize(
    "fault",
    [
        (by_graphviz, "_CHILD", "raise ImportError('libX11.so.6 is missing')"),
        (by_graphviz, "_CHILD", "print('not JSON')"),
        (sys, "executable", None),
        (sys, "executable", "no-such-python"),
        (subprocess, "run", no_processes),
    ],
)
def test_the_numbers_are_drawn_all_the_same(fault, monkeypatch, tmp_path):
    loss = lecture.worked_example().loss
    expected = viz.draw(loss).svg
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(*fault)
    found = viz.draw(loss).svg
    assert found != expected and boxes(found) == boxes(expected)


def test_a_start_up_file_that_prints_changes_nothing(monkeypatch, tmp_path):
    loss = lecture.worked_example().loss
    expected = viz.draw(loss).svg
    (tmp_path / "sitecustomize.py").write_text("print('Welcome {student}')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert viz.draw(loss).svg == expected
