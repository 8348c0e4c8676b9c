import sys
from pathlib import Path

import pytest

from micrograd_course.teach.engines import loading
from micrograd_course.teach.engines.outcome import CannotCheck, Options
from micrograd_course.teach.engines.searching import find_engine

ENGINE = """
class Scalar:
    def __init__(self, data): self.data = data
    def __add__(self, other): return Scalar(self.data + other.data)
"""
TANH = "    def tanh(self): ...\n"


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "neighbour.py").write_text(ENGINE.replace("Scalar", "Theirs") + TANH)

    def find(source, **options):
        path = tmp_path / "mine.py"
        path.write_text(source)
        module = loading.empty_module(path)
        assert list(loading.run(path, module)) == []
        engine, others = find_engine(module, path, Options(**options))
        return [engine.__name__, *others]

    yield find
    for name, module in list(sys.modules.items()):
        if Path(vars(module).get("__file__") or "").is_relative_to(tmp_path):
            del sys.modules[name]


@pytest.mark.parametrize(
    ("beside", "found"),
    [
        ("class Neuron:\n  def __init__(self, n): self.w = [0] * n", ["Scalar"]),
        ("class Add:\n  def backward(self): ...", ["Scalar"]),
        ("class Parameter(Scalar): ...", ["Scalar"]),
        ("class Add(Scalar):\n  def __init__(self, a, b): ...", ["Scalar"]),
        ("class R(Scalar):\n  def __init__(s, a): s.data = a\n  def backward(s): ...", ["Scalar"]),
        ("S = Scalar", ["Scalar"]),
        ("from micrograd_course import Value; from fractions import Fraction", ["Scalar"]),
        ("from neighbour import Theirs", ["Scalar", "Theirs"]),
        ("class Better(Scalar):\n" + TANH, ["Better", "Scalar"]),
        ("class Fixed(Scalar):\n  def backward(self): ...", ["Fixed", "Scalar"]),
    ],
)
def test_the_engine_is_told_from_the_classes_beside_it(find, beside, found):
    assert find(ENGINE + beside) == found


def test_it_may_come_from_a_file_beside_it(find):
    assert find("from neighbour import Theirs\nclass MLP: ...") == ["Theirs"]


def test_it_may_be_a_dataclass(find):
    imports = "from __future__ import annotations\nfrom dataclasses import dataclass\n"
    assert find(imports + "@dataclass\nclass N:\n  val: float\nclass MLP: ...") == ["N"]


def test_two_alike_need_a_name(find):
    both = ENGINE + ENGINE.replace("Scalar", "Node")
    with pytest.raises(CannotCheck, match=r"could be Scalar or Node.*--class"):
        find(both)
    assert find(both, class_name="Node") == ["Node"]
    with pytest.raises(CannotCheck, match=r"no class Nod .*It has Scalar, Node"):
        find(both, class_name="Nod")


@pytest.mark.parametrize("name", [None, "Value"])
def test_our_own_value_is_never_the_students(find, name):
    with pytest.raises(CannotCheck, match="own"):
        find("from micrograd_course import Value", class_name=name)
