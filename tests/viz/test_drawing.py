import subprocess
import sys
from xml.etree import ElementTree

import pygraphviz
import pytest

import viz
from micrograd_course import Value, dot, lecture, losses, nn
from viz import drawing
from viz.views.network import Network

from ..conftest import HOSTILE_LABELS
from .reading import boxes, having, words


def test_the_same_graph_gives_the_same_bytes_in_another_process(net):
    code = "import viz, micrograd_course as m\n"
    code += "print(ascii(viz.draw(m.lecture.worked_example().loss).svg))"
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert other.stdout.strip() == ascii(viz.draw(net.loss).svg)


@pytest.mark.parametrize("draw", [viz.draw, viz.draw_dot])
def test_labels_stay_text_in_svg_and_dot(draw):
    labels = [*HOSTILE_LABELS, "nul\x00\ud800", "x" * 17_000]
    picture = draw(dot([Value(1, label=label) for label in labels], [1] * len(labels)))
    shown = [*HOSTILE_LABELS, r"nul\x00\ud800", "x" * 47 + "…"]
    assert set(shown) <= {words(name) for name in having(picture.svg, "name")}
    drawn = pygraphviz.AGraph(string=picture.source).draw(format="svg", prog="dot")
    assert set(shown) <= {element.text for element in ElementTree.fromstring(drawn).iter()}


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
        (lambda: viz.draw(Value(1), view="neuron"), '"neurons" or "matrices"'),
        (lambda: viz.draw(Value(1), view="neurons"), "no neurons"),
        (lambda: viz.draw(rows_loss(3), view="neurons"), "ran 3 times.*matrices"),
        (lambda: viz.draw(rows_loss(200), "operations"), "too large.*matrices"),
        (lambda: viz.draw(sum([Value(1)] * 30_000), "operations"), "too large"),
        (lambda: viz.draw_dot(sum([Value(1)] * 2_500)), "too large"),
        (lambda: viz.draw_dot(Value(1), rankdir="up"), "LR, TB"),
        (lambda: viz.draw(Value(1)).save("graph.jpg"), ".svg .png .pdf .dot .html"),
        (lambda: viz.draw_dot(Value(1)).save("graph.html"), r"viz.step_through\(loss\)"),
    ],
)
def test_bad_input_says_what_to_do(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_loss_over_a_few_rows_is_drawn_with_each_rows_nodes_told_apart():
    assert {"ŷ", "ŷ#2"} <= set(boxes(viz.draw(rows_loss(2)).svg))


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
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(ImportError, match="export extra"):
        picture.save(old)
    with pytest.raises(OSError, match="folder that exists"):
        picture.save(tmp_path / "nowhere" / "graph.svg")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_in_a_browser_text_fits_its_box_and_pictures_fit_the_page(net, tab):
    awkward = [*HOSTILE_LABELS, "W" * 30, "w_{100,200}^{[layer 2]}"]
    pictures = [
        viz.draw(net.loss),
        viz.draw(dot([Value(-1.234e-100, label=label) for label in awkward], range(len(awkward)))),
        viz.draw(nn.MLP(2, [16, 3, 1], seed=0)([0.3, -0.7])),
    ]
    tab.set_content("<div style='width:700px'>" + "".join(p._repr_html_() for p in pictures))
    assert tab.evaluate("document.querySelector('div').scrollWidth") == 700
    tab.set_content("".join(picture.svg for picture in pictures))
    spilling = tab.eval_on_selector_all(
        ".node text, .pill text, .constant text",
        """all => all.filter(text => {
            const [t, r] = [text.getBBox(), text.closest(".node, .pill, .constant")
                .querySelector("rect").getBBox()];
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


@pytest.mark.parametrize("view", ["operations", "neurons"])
def test_a_network_without_biases(view):
    loss = nn.MLP(2, [2, 1], bias=False, seed=0)([1, 2]) ** 2
    names = set(boxes(viz.draw(loss, view).svg))
    assert {"h1", "h2", "ŷ"} <= names and not any(name.startswith("b") for name in names)


def neuron_after_a_chain():
    x = Value(0.5)
    for _ in range(50):
        x = x.tanh()
    return nn.MLP(1, [1], seed=0)([x])


@pytest.mark.parametrize(
    "graph", [lambda: rows_loss(1), lambda: nn.MLP(6, [6, 1])([1] * 6), neuron_after_a_chain]
)
def test_the_page_has_the_view_that_draw_chooses(graph):
    loss = graph()
    page = viz.step_through(loss).html
    assert page.count('<g class="node') == viz.draw(loss).svg.count('<g class="node')


def test_the_network_is_found_once(monkeypatch):
    found = []
    monkeypatch.setattr(drawing, "Network", lambda record: found.append(record) or Network(record))
    for show in (viz.draw, viz.step_through):
        show(nn.MLP(6, [6, 1])([1] * 6))
    assert len(found) == 2
