import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest

import viz
from micrograd_course import Value, dot, grads, lecture, losses, nn, values
from viz.layout import by_graphviz

from ..conftest import HOSTILE_LABELS
from .reading import boxes, having, numbers, words


@pytest.fixture
def net():
    return lecture.worked_example()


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


def test_the_same_graph_gives_the_same_bytes_in_another_process(net):
    code = "import viz, micrograd_course as m\n"
    code += "print(ascii(viz.draw(m.lecture.worked_example().loss).svg))"
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert other.stdout.strip() == ascii(viz.draw(net.loss).svg)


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


@pytest.mark.parametrize("draw", [viz.draw, viz.draw_dot])
def test_labels_stay_text_in_svg_and_dot(draw):
    labels = [*HOSTILE_LABELS, "nul\x00\ud800", "x" * 17_000]
    picture = draw(dot([Value(1, label=label) for label in labels], [1] * len(labels)))
    shown = [*HOSTILE_LABELS, r"nul\x00\ud800", "x" * 47 + "…"]
    assert set(shown) <= {words(name) for name in having(picture.svg, "name")}
    drawn = pygraphviz.AGraph(string=picture.source).draw(format="svg", prog="dot")
    assert set(shown) <= {element.text for element in ElementTree.fromstring(drawn).iter()}


def test_the_neuron_view_shows_weights_gradients_and_inactive_units(net):
    svg = viz.draw(net.loss, view="neurons").svg
    assert list(boxes(svg)) == ["x1", "x2", "h1", "h2", "ŷ", "L"]
    weights = [numbers(pill, "value") + numbers(pill, "gradient") for pill in having(svg, "pill")]
    assert weights == [[1, 0], [-1, 0], [1, 8], [1, 16], [1, 0], [-1, -24]]
    (inactive,) = having(svg, "inactive")
    assert "h1 = ReLU (off)" in words(inactive)


def test_a_large_network_is_drawn_by_neurons_without_being_asked():
    model = nn.MLP(30, [3, 1], "sigmoid", seed=0)
    loss = losses.squared_error(model(np.linspace(-1, 1, 30)), 1)
    svg = viz.draw(loss).svg
    loss.backward()
    weights = [w for layer in model.layers for row in layer.weight for w in row]
    pills = having(svg, "pill")
    assert len(boxes(svg)) == 30 + 3 + 1 + 1
    assert [numbers(p, "value")[0] for p in pills] == pytest.approx(values(weights), rel=1e-3)
    assert [numbers(p, "gradient")[0] for p in pills] == pytest.approx(grads(weights), rel=1e-3)


@pytest.mark.parametrize("view", ["operations", "neurons"])
def test_a_network_with_a_skip_a_penalty_and_its_own_activation(view):
    first, second = nn.Layer(2, 2, activation=lambda z: z * z.sigmoid()), nn.Neuron(2, False)
    x = [Value(1), Value(2)]
    out = second([h + each for h, each in zip(first(x), x)])
    loss = out**2 + sum(p * p for p in first.parameters())
    assert boxes(viz.draw(loss, view).svg)["L"] == (pytest.approx(loss.data, rel=1e-3), 1)


def rows_loss(rows):
    model = nn.MLP(2, [4, 1], seed=0)
    return sum(losses.squared_error(model([i, 1]), 0) for i in range(rows))


def changed():
    x = Value(-1, label="x")
    y = x.relu()
    x.data = -2
    return y


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: viz.draw(nn.MLP(2, [1])), r"viz.draw\(model\(\[1.0, 2.0\]\)\)"),
        (lambda: viz.draw_dot(nn.MLP(2, [1])), r"draw_dot\(model\("),
        (lambda: viz.draw(lecture.worked_example()), r"net.loss"),
        (lambda: viz.draw(changed()), "x changed from -1 to -2.*forward pass again"),
        (lambda: viz.draw(Value(1), view="neuron"), '"operations" or "neurons"'),
        (lambda: viz.draw(Value(1), view="neurons"), "no neurons"),
        (lambda: viz.draw(rows_loss(3), view="neurons"), "ran 3 times.*one row"),
        (lambda: viz.draw(rows_loss(200)), "too large.*one row"),
        (lambda: viz.draw(sum([Value(1)] * 30_000)), "too large"),
        (lambda: viz.draw_dot(sum([Value(1)] * 2_500)), "too large"),
        (lambda: viz.draw_dot(Value(1), rankdir="up"), "LR, TB"),
        (lambda: viz.draw(Value(1)).save("graph.jpg"), ".svg .png .pdf .dot .html"),
        (lambda: viz.draw_dot(Value(1)).save("graph.html"), r"viz.draw\(loss\)"),
    ],
)
def test_bad_input_says_what_to_do(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_loss_over_a_few_rows_is_drawn_with_each_rows_nodes_told_apart():
    assert {"ŷ", "ŷ#2"} <= set(boxes(viz.draw(rows_loss(2)).svg))


def test_a_weight_used_in_hundreds_of_terms_is_laid_out_without_overlaps():
    w = Value(2, label="w")
    svg = viz.draw(sum(w * i for i in range(300)), timeout=0.001).svg
    frames = [box[0].attrib for box in having(svg, "node") + having(svg, "pill")]
    x, y, width, height = (
        np.array([float(f[k]) for f in frames]) for k in ("x", "y", "width", "height")
    )
    reaches = (x[:, None] < x + width) & (y[:, None] < y + height)
    assert (reaches & reaches.T).sum() == len(frames)  # each overlaps only itself
    assert boxes(svg)["w"] == (2, sum(range(300)))


def test_a_layout_that_times_out():
    with pytest.raises(viz.LayoutError, match="larger timeout"):
        viz.draw(Value(1) + 1, timeout=0.001)


def test_without_pygraphviz_a_dot_on_path_serves_or_the_message_says_what_to_install(
    net, monkeypatch, tmp_path
):
    expected, engine = viz.draw(net.loss).svg, by_graphviz._CHILD
    monkeypatch.setattr(by_graphviz, "_CHILD", "raise ImportError('libX11.so.6 is missing')")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(viz.LayoutError, match=r"libX11.*apt install graphviz"):
        viz.draw(net.loss)
    if os.name == "posix":
        (tmp_path / "dot").write_text(f"#!{sys.executable}\n{engine}")
        (tmp_path / "dot").chmod(0o755)
        assert viz.draw(net.loss).svg == expected


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("svg", b"<svg"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF"), ("dot", b"digraph"), ("html", b"<!")],
)
def test_saving_by_suffix(net, tmp_path, suffix, start):
    assert viz.draw(net.loss).save(tmp_path / f"graph.{suffix}").read_bytes().startswith(start)


def test_a_failed_save_leaves_the_old_file_whole(net, tmp_path, monkeypatch):
    picture, old = viz.draw(net.loss), tmp_path / "old.png"
    old.write_text("precious")

    def disk_fills(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"old\.png: No space left"):
        patch.setattr(type(old), "write_bytes", disk_fills)
        picture.save(old)
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(ImportError, match="export extra"):
        picture.save(old)
    with pytest.raises(OSError, match="folder that exists"):
        picture.save(tmp_path / "nowhere" / "graph.svg")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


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


def test_in_a_browser_text_fits_its_box_and_pictures_fit_the_page(net, tab):
    awkward = [*HOSTILE_LABELS, "W" * 30, "w_{100,200}^{[layer 2]}"]
    pictures = [
        viz.draw(net.loss),
        viz.draw(dot([Value(-1.234e-100, label=label) for label in awkward], range(len(awkward)))),
        viz.draw(nn.MLP(2, [16, 3, 1], seed=0)([0.3, -0.7])),
    ]
    tab.set_content("<div style='width:700px'>" + "".join(p._repr_html_() for p in pictures))
    assert max(tab.eval_on_selector_all("svg", "all => all.map(s => s.clientWidth)")) <= 700
    spilling = tab.eval_on_selector_all(
        ".node text, .pill text, .constant text",
        """all => all.filter(text => {
            const [t, r] = [text.getBBox(), text.parentNode.querySelector("rect").getBBox()];
            return t.x < r.x || t.x + t.width > r.x + r.width;
        }).map(text => text.textContent)""",
    )
    assert spilling == []


def test_the_header_gives_a_short_input_and_the_result(net):
    def header(loss, **options):
        return words(having(viz.draw(loss, **options).svg, "header")[0])

    assert all(part in header(net.loss) for part in ("2-2-1", "(1, 2)", "L = 16"))
    assert "(1, 2" not in header(nn.MLP(4, [1], seed=0)([1, 2, 3, 4]))
    assert "2 runs" in header(rows_loss(2))
    assert header(net.loss, title="Slide 7").startswith("Slide 7")


def test_between_two_wide_layers_each_weight_is_shown_on_pointing():
    model = nn.MLP(6, [6, 1], "tanh", seed=0)
    out = model(np.linspace(-1, 1, 6))
    svg, weights = viz.draw(out, "neurons").svg, model.layers[0].weight
    out.backward()
    tips = [words(edge).split("=")[1].split(", gradient") for edge in having(svg, "edge")[:36]]
    expected = np.column_stack([values(weights).ravel(), grads(weights).ravel()])
    assert np.array(tips, dtype=float) == pytest.approx(expected, rel=1e-3)
    assert len(having(svg, "pill")) == 6 and "point at an edge" in svg
    assert "point at an edge" not in viz.draw(nn.MLP(6, [5, 1], seed=0)([1] * 6), "neurons").svg
