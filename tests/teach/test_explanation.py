import math
import random
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from micrograd_course import Value, Worksheet, define_op, dot, exercise, explain, lecture, nn, paths
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE
from micrograd_course.record import Record
from micrograd_course.text.styles import ASCII
from micrograd_course.text.wording import wording

from ..conftest import HOSTILE_LABELS, needs
from ..test_ops import REFERENCE


def test_each_line_has_the_formula_the_numbers_and_the_result():
    net = lecture.worked_example()
    text = str(explain(net.loss))
    assert "ŷ = w₁⁽²⁾ · h₁ + w₂⁽²⁾ · h₂ + b⁽²⁾ = 1 · 0 + (-1) · 3 + 0 = -3" in text
    assert "∂L/∂w₂⁽²⁾ = ∂L/∂ŷ · ∂ŷ/∂w₂⁽²⁾ = ∂L/∂ŷ · h₂ = (-8) · 3 = -24" in text
    assert "= 8 · 1 + 0 · (-1) = 8    used 2 times" in text
    assert net.b2.grad == 0
    net.loss.backward()
    assert str(explain(net.loss)) == text


@pytest.mark.parametrize("name", REFERENCE)
def test_the_written_local_derivatives_equal_the_computed_ones(name):
    _, sample, free = REFERENCE[name]
    point = sample(random.Random(1))
    xs = [Value(x, label=f"x{i}") for i, x in enumerate(point[:free])]
    y = apply(TABLE[name, True], *xs, *point[free:])
    y.backward()
    record = Record(y, "test")
    assert [record.gradient[x] for x in xs] == [x.grad for x in xs]
    names = vars(math) | {x.label: x.data for x in xs} | {"L": y.data}
    names |= {"sigmoid": lambda z: 1 / (1 + math.exp(-z)), "sign": lambda x: math.copysign(1, x)}
    names["softmax"] = lambda z: math.exp(z) / sum(map(math.exp, point[:3]))
    for x in xs if wording(y.op).slope_formulas else []:
        formula = explain(y).backward(x, ASCII).sides[1].removeprefix("dL/dL * ")
        python = formula.replace("^", "**").replace("[", "(").replace("]", ")")
        assert eval(python, names) == pytest.approx(x.grad, rel=1e-3)


def test_names_are_distinct():
    leaves = [Value(1, label=label) for label in ["a", "a", "", "v_{1}", "L"]]
    names = list(Record(dot(leaves, [1] * 5), "test").name.values())
    assert names == ["a", "a#2", "v_{2}", "v_{1}", "L", "v_{3}"]


def test_a_long_graph_is_abridged_visibly():
    x = Value(1, label="x")
    total = sum(x for _ in range(5000))
    text = str(explain(total))
    assert "4,920 more lines" in text and "4,994 more" in text and len(text.splitlines()) < 200
    assert len(str(explain(total, limit=None)).splitlines()) > 10_000


@pytest.mark.parametrize("reader", [explain, lambda loss: paths(loss, loss)])
def test_a_changed_leaf_is_refused(reader):
    net = lecture.worked_example()
    net.b2.data = 1
    with pytest.raises(ValueError, match=r"b⁽²⁾ changed from 0 to 1"):
        reader(net.loss)


def hostile():
    leaves = [Value(1e-9, label=label) for label in [*HOSTILE_LABELS, "# a_{b}_{c}^{2}", "1. x"]]
    return define_op("<i>_%", abs, lambda x: 1)(sum(leaf**2 for leaf in leaves)), leaves[1]


def test_labels_stay_text_in_markdown():
    tags, text = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    parser.feed(
        MarkdownIt().enable(["table", "strikethrough"]).render(explain(hostile()[0]).markdown())
    )
    assert "$" not in explain(hostile()[0]).markdown()  # Jupyter finds maths before it parses
    assert tags == {"h3", "p", "span", "sub", "sup"}
    assert [label for label in HOSTILE_LABELS if label not in "".join(text)] == []


def test_all_the_latex_compiles(tmp_path):
    pdflatex = needs("pdflatex on PATH", shutil.which("pdflatex"))
    every_op = [
        apply(TABLE[name, True], *map(Value, sample(random.Random(0))))
        for name, (_, sample, _) in REFERENCE.items()
    ]
    wide = Worksheet(nn.MLP(12, [11, 3], "sigmoid", seed=0), range(12), 2, "cross_entropy")
    documents = [
        *map(explain, every_op),
        explain(hostile()[0]),
        paths(*hostile()),
        wide,
        wide.blank(),
    ]
    documents += [exercise(1).solution(), exercise(1).check({"y_hat": 99, "L": 1})]
    body = "".join(document.latex() for document in documents)
    source = exercise(1).latex(standalone=True).replace(r"\end{document}", body + r"\end{document}")
    (tmp_path / "all.tex").write_text(source, encoding="ascii")
    command = [pdflatex, "-interaction=nonstopmode", "all.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall("^!.*", log, re.MULTILINE) == [] and (tmp_path / "all.pdf").exists()
