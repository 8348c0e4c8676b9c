import pytest

from micrograd_course.descent import Descent
from micrograd_course.tracing.program import Program


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a: calls.append(1) or original(*a))
    return calls


@pytest.fixture
def numpy_passes(monkeypatch):
    return counted(monkeypatch, Program, "run")


@pytest.fixture
def numpy_epochs(monkeypatch):
    return counted(monkeypatch, Descent, "epoch")
