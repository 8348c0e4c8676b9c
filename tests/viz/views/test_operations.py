import viz
from micrograd_course import Value, grads

from ..reading import boxes, having, numbers, words


def test_the_worked_examples_numbers_are_in_the_svg_before_backward(net):
    svg = viz.draw(net.loss).svg
    assert boxes(svg) == {
        **{"x1": (1, 8), "x2": (2, 8), "y": (1, 8), "ŷ": (-3, -8), "L": (16, 1)},
        **{"w11(1)": (1, 0), "w12(1)": (-1, 0), "w21(1)": (1, 8), "w22(1)": (1, 16)},
        **{"b1(1)": (0, 0), "b2(1)": (0, 8), "z1(1)": (-1, 0), "z2(1)": (3, 8)},
        **{"h1": (0, -8), "h2": (3, 8), "w1(2)": (1, 0), "w2(2)": (-1, -24), "b(2)": (0, -8)},
    }
    assert sorted(numbers(svg, "slope")) == [-8, -1, -1, 0, 0, *[1] * 10, 2, 2, 3, 8]
    assert (len(having(svg, "dead")), len(having(svg, "parameter"))) == (7, 9)
    bands = [words(band) for band in having(svg, "band")]
    assert bands == ["INPUT", "HIDDEN LAYER", "OUTPUT LAYER", "LOSS"]
    assert not grads(net.model.parameters()).any()
    net.loss.backward()
    net.loss.backward()
    assert viz.draw(net.loss).svg == svg


def test_each_use_is_an_arrow_and_subtraction_is_one_node():
    x = Value(3)
    assert numbers(viz.draw(x * x).svg, "slope") == [3, 3]
    assert len(having(viz.draw(Value(5) - Value(3)).svg, "node")) == 3
    svg = viz.draw(Value(5) - 3).svg
    assert (len(having(svg, "node")), [words(c) for c in having(svg, "constant")]) == (2, ["3"])
    assert boxes(viz.draw(x).svg) == {"L": (3, 1)}


def test_a_vanishing_gradient_does_not_look_dead():
    svg = viz.draw(Value(1, label="a") * 1e-5 - Value(1, label="b") * 1e-9).svg
    assert (boxes(svg)["a"][1], boxes(svg)["b"][1], having(svg, "dead")) == (1e-5, -1e-9, [])
