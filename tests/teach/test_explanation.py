import random
import re
import shutil
import subprocess

import pytest

from micrograd_course import (
    Value,
    Worksheet,
    define_op,
    dot,
    exercise,
    explain,
    lecture,
    maximum,
    nn,
    paths,
)
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE
from micrograd_course.record import Record

from ..conftest import HOSTILE_LABELS, needs
from ..test_ops import REFERENCE
from ..text.test_labels import TYPED_LABELS


def test_each_line_has_the_formula_the_numbers_and_the_result():
    net = lecture.worked_example()
    text = str(explain(net.loss))
    assert "ŷ = w₁⁽²⁾ · h₁ + w₂⁽²⁾ · h₂ + b⁽²⁾ = 1 · 0 + (-1) · 3 + 0 = -3" in text
    assert "∂L/∂w₂⁽²⁾ = ∂L/∂ŷ · ∂ŷ/∂w₂⁽²⁾ = ∂L/∂ŷ · h₂ = (-8) · 3 = -24" in text
    assert "= 8 · 1 + 0 · (-1) = 8    used 2 times" in text
    assert net.b2.grad == 0
    net.loss.backward()
    assert str(explain(net.loss)) == text


def lines(loss):
    return [line.strip() for line in str(explain(loss)).splitlines()]


@pytest.mark.parametrize(
    ("x", "label", "line"),
    [
        (3, "x1*w1 + x2*w2", "L = (x1*w1 + x2*w2)² = 3² = 9"),
        (1e-5, "x", "L = x² = (1e-5)² = 1e-10"),
        (-3, "h^{(2)}", "L = (h⁽²⁾)² = (-3)² = 9"),
        (3, "x²", "L = (x²)² = 3² = 9"),
        (3, "2x", "L = (2x)² = 3² = 9"),
    ],
)
def test_a_square_covers_its_whole_base(x, label, line):
    assert line in lines(Value(x, label=label) ** 2)


def test_a_label_that_is_a_formula_is_bracketed_in_a_derivative():
    assert "∂L/∂(a + b) = ∂L/∂L · 2 = 1 · 2 = 2" in lines(Value(1, label="a + b") * 2)


def test_numbers_that_nearly_cancel_show_enough_digits():
    a, b = Value(1000.3, label="a"), Value(1000, label="b")
    assert {"a = 1000.3", "L = a - b = 1000.3 - 1000 = 0.3"} <= set(lines(a - b))
    assert "L = b - 1000.3 = 1000 - 1000.3 = -0.3" in lines(b - 1000.3)
    gap = define_op("gap", lambda a, b: abs(a - b), lambda a, b: (1, -1))
    assert "L = gap(a, b) = gap(1000.3, 1000) = 0.3" in lines(gap(a, b))


def test_a_formula_that_does_not_hold_at_this_point_is_left_out():
    assert "∂L/∂x = 1 · 0 = 0" in lines(Value(0, label="x") ** 0)  # not 0 · x^(0 - 1)
    assert "∂L/∂x = 1 · 1.929e-22 = 1.929e-22" in lines(Value(50, label="x").sigmoid())


def test_a_tie_shares_the_gradient():
    tie = maximum(Value(2, label="a"), Value(2, label="b"))
    assert "∂L/∂a = ∂L/∂L · ([a = L] / ([a = L] + [b = L])) = 1 · 0.5 = 0.5" in lines(tie)


def test_a_numbered_name_avoids_a_label_that_is_numbered_already():
    leaves = [Value(1, label=label) for label in ["w_0", "w_{0}", "w₀#2"]]
    assert lines(dot(leaves, [1] * 3))[1:4] == ["w₀ = 1", "w₀#3 = 1", "w₀#2 = 1"]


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
        explain(sum(Value(1, label=label) ** 2 for label in TYPED_LABELS)),
        Worksheet(nn.MLP(1, [2, 2, 1], ["step", lambda z: z * z if z > 0 else z], seed=0), 1, 0),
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
