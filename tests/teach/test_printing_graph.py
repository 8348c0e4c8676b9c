"""The picture on a graph's sheet."""

import itertools
import random

import pytest

from micrograd_course import Value, Worksheet, exercise
from micrograd_course.record import Record
from micrograd_course.teach import printing
from micrograd_course.teach.printing.diagram import TOO_LARGE, diagram_of
from micrograd_course.teach.printing.layout import lay_out
from micrograd_course.text.styles import TEXT
from tests.conftest import HOSTILE_LABELS

from .test_printing import complaints_of_pdflatex
from .test_printing_page import saved, visit


def chain(length, first=0.5, label="x"):
    x = h = Value(first, label=label)
    for _ in range(length):
        h = h * x
    return Worksheet.of(h)


def overlap(one, other):
    """Whether two rectangles, each a pair of opposite corners, share more than an edge."""
    return all(
        min(a) < max(b) - 1e-9 and min(b) < max(a) - 1e-9 for a, b in zip(zip(*one), zip(*other))
    )


@pytest.mark.parametrize("seed", range(30))
def test_no_box_or_arrow_runs_through_a_box(seed):
    draw = random.Random(seed)
    nodes = [Value(1) for _ in range(4)]
    for _ in range(seed + 1):
        nodes.append(draw.choice(nodes[-3:]) + draw.choice(nodes))
    graph = Record(nodes[-1], "test")
    sizes = {node: (draw.uniform(4, 12), draw.uniform(4, 12)) for node in graph.nodes}
    layout = lay_out(graph, sizes)
    boxes = [((x, y), (x + sizes[n][0], y + sizes[n][1])) for n, (x, y) in layout.corners.items()]
    bends = [bend for arrow in layout.arrows for bend in itertools.pairwise(arrow)]
    assert len(layout.arrows) == sum(len(node.inputs) for node in graph.nodes)
    assert not any(overlap(*pair) for pair in itertools.combinations(boxes, 2))
    assert not any(overlap(*pair) for pair in itertools.product(boxes, bends))


def test_a_box_shows_constants_and_the_order_of_its_inputs():
    a, b = Value(2, label="a"), Value(5, label="b")
    sheet = Worksheet.of(b / (3 - a))
    captions = {" = ".join(box.caption(TEXT)) for box in diagram_of(sheet, sheet.graph).boxes}
    assert captions == {"a", "b", "v₁ = 3 - a", "L = b / v₁"}


@pytest.mark.parametrize("write", [printing.page, printing.latex])
def test_a_blank_graph_holds_only_its_leaves(write):
    blank, solved = (write({"": s}, "T") for s in (chain(2, 17).blank(), chain(2, 17).solution()))
    for answer in ("289", "4913", "867"):  # x², x³ and 3x²
        assert answer in solved and answer not in blank


def test_a_deep_graph_runs_down_the_page_and_a_deeper_one_is_left_out():
    deep = chain(9)
    assert diagram_of(deep, deep.graph).runs_down
    for write in (printing.page, printing.latex):
        assert TOO_LARGE not in write({"": deep}, "T")
        assert TOO_LARGE in write({"": chain(40)}, "T")


def test_graphs_fit_the_page_in_latex(tmp_path):
    sheets = [exercise(seed, "graph") for seed in range(4)]
    sheets += [chain(length, -1.234e-5) for length in (5, 7, 10, 40)]
    sheets += [chain(2, label=label) for label in HOSTILE_LABELS]
    both = [each for sheet in sheets for each in (sheet.blank(), sheet.solution())]
    source = printing.latex({f"p{i}": sheet for i, sheet in enumerate(both)}, "T")
    assert complaints_of_pdflatex(source, tmp_path) == []


def test_what_is_typed_in_the_graph_is_saved_and_marked(tab, tmp_path):
    sheet = exercise(1, "graph")
    visit(tab, tmp_path, {"p1": sheet}, "T", "7")
    assert tab.locator(".graph input").count() == len(sheet.answers)
    for line, answer in sheet.answers.items():
        tab.get_by_label(f"p1 {line}, in the graph", exact=True).fill(str(answer))
    _, row = saved(tab)
    assert sheet.check({line: row[f"p1_{line}"] for line in sheet.answers}).score == 1
