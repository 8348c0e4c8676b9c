"""PNG and PDF: their sizes, and the pictures that are refused."""

import re
import shutil
import subprocess
from contextlib import nullcontext
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import viz
from micrograd_course import Value, dot, lecture, nn
from viz import export

from ..conftest import needs


def chain(nodes):
    x = Value(0.5)
    for _ in range(nodes - 1):
        x = x.tanh()
    return x


def network(inputs, *layers):
    return viz.draw(nn.MLP(inputs, layers, "tanh", seed=0)(np.linspace(-1, 1, inputs)))


def size(svg):
    return [float(ElementTree.fromstring(svg).get(side)) for side in ("width", "height")]


@pytest.fixture
def converted(monkeypatch):
    """Stands in for the converter, and lists the size of each file that it is asked for."""
    sizes = []

    def convert(svgs, size, format):
        sizes.append(list(size))
        return b""

    monkeypatch.setattr(export, "convert", convert)
    return sizes


def test_a_png_has_twice_the_svgs_resolution(tmp_path):
    picture = viz.draw(lecture.worked_example().loss)
    height, width, _ = imread(picture.save(tmp_path / "a.png")).shape
    assert [width / 2, height / 2] == size(picture.svg)


def test_a_png_of_thousands_of_lines_has_the_svgs_own_resolution(converted, tmp_path):
    picture = network(80, 80, 40, 1)
    picture.save(tmp_path / "a.png")
    assert converted == [size(picture.svg)]


@pytest.mark.parametrize(("suffix", "longest"), [("png", 16_000), ("pdf", 14_400)])
def test_a_graph_of_over_a_thousand_nodes_is_shrunk(converted, tmp_path, suffix, longest):
    viz.draw(chain(1200)).save(tmp_path / f"a.{suffix}")
    assert max(converted[0]) == pytest.approx(longest)


def test_too_much_text_is_refused_before_any_conversion(converted, tmp_path):
    picture = network(12_000, 1)
    for suffix in ("png", "pdf"):
        with pytest.raises(
            ValueError, match=rf"too large to save as \.{suffix}.*limit is 7.*\.svg"
        ):
            picture.save(tmp_path / f"a.{suffix}")
    assert (converted, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize(
    "draw",
    [lambda: network(130, 130, 1), lambda: viz.draw(sum([Value(2)] * 1400) * 0, "operations")],
    ids=["steep lines", "long dashed lines"],
)
def test_too_many_lines_are_refused_as_png_but_not_as_pdf(converted, tmp_path, draw):
    picture = draw()
    with pytest.raises(ValueError, match=r"too large to save as \.png.*limit is 7.*\.svg"):
        picture.save(tmp_path / "a.png")
    assert converted == []
    picture.save(tmp_path / "a.pdf")
    assert len(converted) == 1


def test_a_small_pdf_is_the_size_of_its_svg(converted, tmp_path):
    picture = viz.draw(lecture.worked_example().loss)
    picture.save(tmp_path / "a.pdf")
    assert converted == [size(picture.svg)]


@pytest.mark.parametrize(
    "draw",
    [
        lambda: viz.draw(chain(90)),
        lambda: viz.draw_dot(chain(200), rankdir="BT"),
        lambda: viz.draw_dot(dot([Value(1) for _ in range(220)], [1] * 220)),
    ],
    ids=["wide", "upright", "tall"],
)
def test_pdflatex_includes_a_long_picture_as_it_is_and_scaled(tmp_path, draw):
    pdflatex = needs("pdflatex on PATH", shutil.which("pdflatex"))
    picture = draw()
    assert max(size(picture.svg)) > 16_384  # TeX's longest length
    picture.save(tmp_path / "graph.pdf")
    options = [
        "",
        r"width=\linewidth",
        r"height=\textheight",
        "width=9cm,height=9cm,keepaspectratio",
    ]
    body = "".join(rf"\includegraphics[{option}]{{graph.pdf}}\newpage" for option in options)
    (tmp_path / "slides.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    command = [pdflatex, "-interaction=nonstopmode", "slides.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall("^!.*", log, re.MULTILINE) == [] and (tmp_path / "slides.pdf").exists()


@pytest.mark.parametrize(("inputs", "fits"), [(8000, True), (10_000, False)])
def test_the_limit_on_text_lies_at_a_neuron_of_some_9000_inputs(converted, tmp_path, inputs, fits):
    with nullcontext() if fits else pytest.raises(ValueError, match="too large"):
        network(inputs, 1).save(tmp_path / "a.pdf")
    assert len(converted) == fits
