from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest

import viz
from micrograd_course import check_engine
from micrograd_course.teach.engines.report import Bug, Node, Report
from viz.measure import text_width

from ...teach.engines.specimens import engine
from ..reading import frame, having, tagged, words

BUG = Bug(
    kind="accumulate",
    operation="*",
    stage="accumulation",
    sentence="a * b counts a node once when it is both operands.",
    hint="How does a node store its inputs?",
    code="",
    asked="a.grad",
    expected=-6.0,
    got=-3.0,
    nodes=(Node("a", "", (), -3, -6, -3, -3), Node("L", "a * a", (0, 0), 9, 1, 9, None)),
    first_wrong=0,
)


def lines(picture):
    return [words(line) for line in having(picture.svg, "comparison")]


def prose(picture):
    (header,) = having(picture.svg, "header")
    return " ".join(map(words, tagged(header, "text")))


def test_the_students_numbers_stand_beside_the_right_ones():
    picture = viz.draw(BUG)
    assert lines(picture) == ["value−3=−3", "grad−3≠−6", "value9=9", "gradnone1"]
    assert len(having(picture.svg, "edge")) == 2
    outcome = "Expected a.grad = −6, but got −3."
    assert prose(picture) == f"Bug: accumulate in * {BUG.sentence} {outcome}"


@pytest.mark.parametrize(
    ("node", "marked"),
    [
        (Node("L", "", (), 2, 1, 2, 5), "grad5≠1"),
        (Node("L", "", (), 2, 1, 2, None), "gradnone≠1"),
        (Node("L", "", (), 2, 1, 3, 5), "value3≠2"),
        (Node("L", "", (), 2, None, None, None), "valuenone≠2"),
        (Node("L", "", (), 1.0004, None, 1.0001, None), "value1.0001≠1.0004"),
        (Node("L", "", (), 2, 1, 2, float("nan")), "gradnan≠1"),
    ],
)
def test_one_number_is_marked_by_words_and_a_heavy_frame(node, marked):
    picture = viz.draw(replace(BUG, nodes=(BUG.nodes[0], node), first_wrong=1))
    (box,) = having(picture.svg, "flagged")
    assert [words(line) for line in having(box, "first-wrong")] == [marked]
    assert "look here" in words(box) and tagged(box, "rect")[0].get("stroke-width") == "3"
    assert picture.svg.count("look here") == picture.source.count("look here") == 1


def test_a_report_shows_its_first_bug_and_points_to_the_next():
    other = replace(BUG, sentence="Something else.")
    assert viz.draw(Report("Mine", [BUG])).svg == viz.draw(BUG).svg
    shown = prose(viz.draw(Report("Mine", [BUG, other]), title="Week 3"))
    assert shown.startswith(f"Week 3 {BUG.sentence}") and "viz.draw(report.bugs[1])" in shown


def test_a_report_with_no_bug_says_so():
    done = Report("Mine", missing=["sin"], optional=["sin"])
    assert prose(viz.draw(done)) == "Mine: no bug There is no failing graph to draw."
    assert "not written yet" in prose(viz.draw(Report("Mine", missing=["tanh"])))


@pytest.mark.parametrize("bugs", [[], [BUG]])
@pytest.mark.parametrize(
    ("suffix", "start"),
    [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("dot", b"digraph"), ("html", b"<!")],
)
def test_it_saves_in_every_format(tmp_path, bugs, suffix, start):
    if suffix in ("png", "pdf"):
        pytest.importorskip("typst")
    path = viz.draw(Report("Mine", bugs)).save(tmp_path / f"bug.{suffix}")
    assert path.read_bytes().startswith(start)


def test_a_students_text_stays_text(tmp_path):
    text = '<b>"&\\N\x00'
    picture = viz.draw(Report(text, [replace(BUG, got=text, operation=text), BUG]))
    assert prose(picture).count('<b>"&\\N\\x00') == 3
    assert picture.source.count(r"<b>\"&amp;\\N\\x00") == 3
    assert "<b>" not in picture.save(tmp_path / "bug.html").read_text(encoding="utf-8")


def test_a_notebook_gives_the_sentence_to_a_screen_reader():
    assert f'alt="Bug: accumulate in *. {BUG.sentence}' in viz.draw(BUG)._repr_html_()


def test_a_bug_has_no_neuron_view():
    with pytest.raises(ValueError, match='only view="operations"'):
        viz.draw(BUG, view="neurons")


@pytest.mark.parametrize("mistake", ["breadth first", "no import for exp", "= in tanh"])
def test_a_real_bug_fits_a_phone_and_nothing_overlaps(mistake):
    report = check_engine(engine("slopes", mistake))
    svg = ElementTree.fromstring(viz.draw(report).svg)
    assert len(having(svg, "node")) == len(report.bugs[0].nodes)
    for line in tagged(having(svg, "header")[0], "text"):
        width = text_width(words(line), float(line.get("font-size")))
        assert width <= min(450, float(svg.get("width")) - float(line.get("x")))
    for a, b in combinations(map(frame, having(svg, "node")), 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    for box in having(svg, "node"):
        left, top, right, bottom = frame(box)
        for text in tagged(box, "text"):
            assert left < float(text.get("x")) < right and top < float(text.get("y")) < bottom
