import pytest

import viz
from micrograd_course import Value

from ..reading import numbers


class Student:
    """A node of somebody's own engine."""

    def __init__(self, data, children=(), op=""):
        self.data, self.grad, self._prev, self._op = data, 0.5, set(children), op


@pytest.mark.parametrize("rankdir", ["LR", "TB", "RL", "BT"])
def test_draw_dot_draws_any_engine_with_its_stored_gradients(tmp_path, rankdir):
    def picture():
        return viz.draw_dot(Student(15, [Student(i) for i in range(6)], "+"), "svg", rankdir)

    assert picture().render(tmp_path / "name") == str(tmp_path / "name.svg")
    svg = (tmp_path / "name.svg").read_text(encoding="utf-8")
    assert sorted(numbers(svg, "value")) == [0, 1, 2, 3, 4, 5, 15]
    assert numbers(svg, "gradient") == [0.5] * 7
    assert picture().svg == svg


def test_draw_dot_shows_our_stored_gradients_and_refuses_a_cycle():
    assert numbers(viz.draw_dot(Value(2) * Value(3)).svg, "gradient") == [0, 0, 0]
    loop = Student(1)
    loop._prev.add(Student(2, [loop]))
    with pytest.raises(ValueError, match="cycle"):
        viz.draw_dot(loop)
