import io
import re
import shutil
import subprocess
from itertools import pairwise
from xml.etree import ElementTree

import pypdf
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath

import viz
from micrograd_course import Value, dot, lecture, losses, nn
from micrograd_course.record import Record
from micrograd_course.text.equations import Equation
from micrograd_course.text.formulas import Name
from viz.page.slides import slides_as_svg
from viz.page.typesetting import typeset
from viz.scene import Frame

from ...conftest import HOSTILE_LABELS, needs
from ..reading import having, words


def deck(loss, view=None):
    slides = slides_as_svg(viz.draw(loss, view).svg, Record(loss, "test"))
    return [ElementTree.fromstring(slide) for slide in slides]


def shown(slide, kind):
    return [words(text) for text in having(slide, kind) if words(text)]


def test_each_number_appears_at_its_own_step():
    slides = deck(lecture.worked_example().loss)
    assert [len(shown(slide, "value")) for slide in slides[:8]] == [12, 13, 14, 15, 16, 17, 18, 18]
    assert (
        "16" not in "".join(words(text) for text in slides[5].iter() if text.tag.endswith("text"))
        and shown(slides[6], "gradient") == []
    )
    new = [set(shown(b, "gradient")) - set(shown(a, "gradient")) for a, b in pairwise(slides)]
    assert [number for each in new for number in each] == ["1", "8", "−8", "0", "−24", "16"]
    assert not any(path.get("stroke-dasharray") for path in slides[6].iter() if "path" in path.tag)


def test_a_shared_nodes_gradient_builds_up():
    x = Value(3, label="x")
    assert [shown(slide, "gradient")[0] for slide in deck(x * x * x)[-3:]] == ["9", "18", "27"]


def test_a_unit_is_not_called_off_before_it_is_computed():
    slides = deck(lecture.worked_example().loss, "neurons")
    assert ["(off)" in "".join(shown(slide, "node")) for slide in slides[:3]] == [
        False,
        False,
        True,
    ]


def test_the_view_follows_the_step_through_a_long_graph():
    chain = [Value(1, label="x")]
    for _ in range(40):
        chain.append(chain[-1] + 1)
    for step, slide in enumerate(deck(chain[-1])[:41]):
        assert str(step + 1) in shown(slide, "value") and len(shown(slide, "value")) < 20


def test_any_label_gets_its_formula():
    loss = dot([Value(1, label=label) for label in HOSTILE_LABELS], range(len(HOSTILE_LABELS)))
    assert all(len(having(slide, "formula")[0]) >= 2 for slide in deck(loss)[1:])


def test_latex_includes_the_slides(tmp_path):
    file = viz.step_through(Value(2, label="a").exp()).save(tmp_path / "slides.pdf")
    pages = pypdf.PdfReader(io.BytesIO(file.read_bytes())).pages
    assert len(pages) == 4 and "Backward pass: step 3 of 3" in pages[3].extract_text()
    assert pages[0].mediabox.width / pages[0].mediabox.height == pytest.approx(16 / 9, rel=1e-3)
    (tmp_path / "talk.tex").write_text(
        r"\documentclass{article}\usepackage{graphicx}\begin{document}"
        r"\includegraphics[page=4,width=\linewidth]{slides.pdf}\end{document}"
    )
    command = [needs("pdflatex", shutil.which("pdflatex")), "-interaction=nonstopmode", "talk.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall("^!.*", log, re.MULTILINE) == [] and (tmp_path / "talk.pdf").exists()


def test_too_many_steps_and_other_endings_are_refused(tmp_path):
    page = viz.step_through(losses.squared_error(nn.MLP(2, [16, 16, 1], seed=0)([1, 2]), 0))
    with pytest.raises(ValueError, match="limit for slides is 400"):
        page.save(tmp_path / "slides.pdf")
    with pytest.raises(ValueError, match=r"\.html or \.pdf"):
        page.save(tmp_path / "slides.png")


def test_probabilities_wait_for_the_last_logit():
    slides = deck(losses.cross_entropy(nn.MLP(2, [3], seed=3)([1, -2]), 1), "neurons")
    assert [len(shown(slide, "probability")) for slide in slides[:4]] == [0, 0, 0, 3]


@pytest.mark.parametrize("label", ["learning_rate", "größe", "naïve", "a&b 50%", "a{b}c", r"a\b$c"])
def test_a_formula_has_a_label_as_it_was_typed(label, caplog):
    name = typeset(Equation([Name(label)]), Frame(0, 0, 9999, 999))
    outline = re.search(r' d="([^"]*)"', name)[1]
    font = FontProperties(family="STIXGeneral")
    as_typed = TextPath((0, 0), label.replace("$", r"\$"), 30, font)
    assert outline.count("M") == list(as_typed.codes).count(as_typed.MOVETO)
    assert not caplog.records
