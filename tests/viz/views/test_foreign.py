import enum
import operator
from types import SimpleNamespace

import numpy as np
import pytest

import viz
from micrograd_course import Value

from ...teach.engines.specimens import engine
from ..reading import boxes, having, numbers, words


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


def node(data, inputs=(), **more):
    """It cannot be hashed, and it equals any other node that holds the same."""
    return SimpleNamespace(data=data, grad=0.5, _prev=inputs, **more)


@pytest.mark.parametrize(
    "spelling",
    [
        ("data", "_prev", "_op", "label"),
        ("val", "children", "op", "_label"),
        ("value", "_children", "operator", "label"),
        ("data", "previous", "op", "label"),
        ("data", "_previous", "_op", "_label"),
        ("data", "parents", "_op", "label"),
        ("val", "inputs", "op", "label"),
        ("value", "operands", "operator", "label"),
    ],
)
def test_each_spelling_gives_the_same_picture(spelling):
    def drawn(names):
        def made(*parts):
            return SimpleNamespace(grad=0.5, **dict(zip(names, parts)))

        return viz.draw_dot(made(6, [made(2, None, None, "a"), made(3, [], "", "b")], "*", "c"))

    assert boxes(drawn(spelling).svg) == {"a": (2, 0.5), "b": (3, 0.5), "c": (6, 0.5)}
    assert "c = *" in drawn(spelling).source
    assert drawn(spelling).svg == drawn(("data", "_prev", "_op", "label")).svg


def test_stored_slopes_are_written_on_their_own_edges():
    cls = engine("slopes")
    loss = cls(2) * cls(-3)
    loss.backward()
    picture = viz.draw_dot(loss)
    assert numbers(picture.svg, "value") == [2, -3, -6]
    assert numbers(picture.svg, "slope") == numbers(picture.svg, "gradient")[:2] == [-3, 2]
    assert "local derivative" in picture.svg


@pytest.mark.parametrize("slopes", [(1,), (abs, abs), None])
def test_slopes_that_are_not_a_number_for_each_input_are_left_out(slopes):
    svg = viz.draw_dot(node(3, (node(1), node(2)), _local_grads=slopes)).svg
    assert len(having(svg, "edge")) == 2
    assert not having(svg, "slope") and "local derivative" not in svg


def test_equal_nodes_are_drawn_apart_and_a_shared_node_once():
    cls = engine("slopes", "equal by value")
    a = cls(2)
    assert numbers(viz.draw_dot(a * cls(2)).svg, "value") == [2, 2, 4]
    assert numbers(viz.draw_dot(a * a).svg, "value") == [2, 4]


@pytest.mark.parametrize("container", [tuple, set])
def test_plain_numbers_among_the_inputs_are_constants(container):
    svg = viz.draw_dot(node(9, container([Student(1), 3, np.float32(5), None]))).svg
    assert sorted(numbers(svg, "constant")) == [3, 5]
    assert numbers(svg, "value") == [1, 9] and len(having(svg, "edge")) == 3


class Mul:
    pass


@pytest.mark.parametrize(
    ("operation", "word"),
    [
        (Mul(), "Mul"),
        (Mul, "Mul"),
        (operator.mul, "mul"),
        (enum.Enum("Op", "MUL").MUL, "MUL"),
        (enum.Enum("Op", {"MUL": "*"}).MUL, "*"),
        ("<b>&", "<b>&"),
    ],
)
def test_an_operation_of_any_type_is_a_word(operation, word):
    (box,) = having(viz.draw_dot(node(7, op=operation)).svg, "node")
    assert words(box) == f"{word}70.5"


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (engine("tape")(1), "a Var has no _prev or children"),
        (node(1, node(2)), r"has a comma: \(self,\)"),
        (node(1, ["x"]), "a str has no data or val or value"),
        (node([1, 2]), "single numbers"),
        (node(1, [1] * 2_500), "too large"),
    ],
)
def test_a_graph_that_cannot_be_read_says_why(root, message):
    with pytest.raises((TypeError, ValueError), match=message):
        viz.draw_dot(root)


def test_the_starter_files_slopes_are_drawn():
    leaf = SimpleNamespace(data=2.0, grad=0.0, inputs=(), slopes=())
    root = SimpleNamespace(data=14.0, grad=0.0, inputs=(leaf,), slopes=(7.0,))
    assert "×7" in viz.draw_dot(root).svg
