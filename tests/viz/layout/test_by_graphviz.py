import os
import sys

import pytest

import viz
from micrograd_course import Value
from viz.layout import by_graphviz


def test_a_layout_that_times_out():
    with pytest.raises(viz.LayoutError, match="larger timeout"):
        viz.draw(Value(1) + 1, timeout=0.001)


def test_without_pygraphviz_a_dot_on_path_serves(net, monkeypatch, tmp_path):
    expected, engine = viz.draw(net.loss).svg, by_graphviz._CHILD
    monkeypatch.setattr(by_graphviz, "_CHILD", "raise ImportError('libX11.so.6 is missing')")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert viz.draw(net.loss).svg != expected  # it is stacked
    if os.name == "posix":
        (tmp_path / "dot").write_text(f"#!{sys.executable}\n{engine}")
        (tmp_path / "dot").chmod(0o755)
        assert viz.draw(net.loss).svg == expected
