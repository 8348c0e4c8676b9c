"""Sheets as files: what they hold, and that pdflatex fits them on the page."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from micrograd_course import Worksheet, exercise, nn
from micrograd_course.teach import printing
from micrograd_course.text.equations import Equation
from micrograd_course.text.formulas import Name, minus, plus, times
from micrograd_course.text.latex import LATEX
from micrograd_course.text.mathml import MATHML
from tests.conftest import HOSTILE_LABELS, needs


def wide_sheet(scale=1.0):
    draw = np.random.default_rng(0).normal
    shapes = [(8, 4), (8, 8), (3, 8)]
    model = nn.MLP.from_arrays([(draw(size=s) * scale, draw(size=s[0])) for s in shapes])
    return Worksheet(model, draw(size=4), [1, 0, 0])


def complaints_of_pdflatex(source, folder):
    (folder / "sheet.tex").write_text(source, encoding="ascii")
    command = [needs("pdflatex", shutil.which("pdflatex")), "-interaction=nonstopmode", "sheet.tex"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = (folder / "sheet.log").read_text(errors="replace")
    assert "Output written" in log
    return re.findall(r"^(?:!|Overfull|Missing character).*", log, re.MULTILINE)


@pytest.mark.parametrize("sheet", [exercise(1), wide_sheet(), wide_sheet(1e-6)], ids=range(3))
def test_latex_fits_the_page(sheet, tmp_path):
    both = {"p1": sheet.blank(), "p2": sheet.solution()}
    alone = [each.latex(standalone=True) for each in both.values()]
    for source in [printing.latex(both, "Homework"), *alone]:
        assert complaints_of_pdflatex(source, tmp_path) == []


def test_every_kind_of_exercise_and_mazurs_example_fit_the_page(tmp_path):
    layers = [([[0.15, 0.2], [0.25, 0.3]], [0.35] * 2), ([[0.4, 0.45], [0.5, 0.55]], [0.6] * 2)]
    model = nn.MLP.from_arrays(layers, activation="sigmoid", output_activation="sigmoid")
    sheets = [Worksheet(model, [0.05, 0.1], [0.01, 0.99], "half_squared_error", lr=0.5)]
    sheets += [exercise(1, kind) for kind in ("graph", "sigmoid", "softmax", "update")]
    forms = [each for s in sheets for each in (s.blank(), s.blank(formulas=False), s.solution())]
    source = printing.latex({f"p{i}": sheet for i, sheet in enumerate(forms)}, "T")
    assert complaints_of_pdflatex(source, tmp_path) == []


def test_a_fragment_needs_only_amsmath(tmp_path):
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    source = start + exercise(1).latex() + exercise(2).latex() + r"\end{document}"
    assert complaints_of_pdflatex(source, tmp_path) == []


def test_anyones_words_compile(tmp_path):
    latin = [chr(code) for code in [*range(0xA0, 0x250), *range(0x1E00, 0x1F00)]]
    words = " ".join([*HOSTILE_LABELS, "a\n\nb", "反向传播" * 20])
    sheet = exercise(1)
    sheet.title = words
    source = printing.latex({"%": sheet}, "[1] " + words, words, " ".join(latin))
    assert r"\input" not in source
    assert complaints_of_pdflatex(source, tmp_path) == []


@pytest.mark.parametrize("name", ["Łukasz Dvořák", "Nguyễn", "O’Brien", "Şık Weiß", "Jose\u0301"])
def test_latex_spells_names_in_the_latin_alphabet(name):
    assert "U+" not in LATEX.prose(name)


@pytest.mark.parametrize("write", [printing.page, printing.latex])
def test_blank_sheets_differ_only_in_what_is_given(write):
    model = exercise(1).model
    one, other = (write({"": Worksheet(model, [1, 2], y).blank()}, "T") for y in (7771, 8881))
    assert re.sub('data-key=".*"', "", one.replace("7771", "8881")) == re.sub(
        'data-key=".*"', "", other
    )


def test_a_solved_page_has_nothing_to_fill_in():
    page = printing.page({"": exercise(1).solution()}, "Key")
    assert "<mtable>" in page and "<input" not in page and "<button" not in page


def test_an_equation_is_cut_at_its_signs_but_not_within_brackets():
    a, b, c = map(Name, "abc")
    pieces = MATHML.pieces(Equation([a, a, plus(times(b, minus(a, c)), c)]))
    assert [re.sub("<.*?>", "", piece) for piece in pieces] == ["a", "=b", "·(a−c)", "+c"]


@pytest.mark.parametrize(
    ("ending", "start"),
    [("HTML", "<!DOCTYPE"), ("tex", r"\documentclass"), ("md", "### Back"), ("txt", "Back")],
)
def test_save_goes_by_the_ending(ending, start, tmp_path):
    printing.save(exercise(1), path := tmp_path / f"sheet.{ending}")
    assert path.read_text(encoding="utf-8").startswith(start)


def test_save_refuses_another_ending(tmp_path):
    with pytest.raises(ValueError, match=r"'sheet\.pdf'.*\.html, \.tex, \.md or \.txt"):
        printing.save(exercise(1), tmp_path / "sheet.pdf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([exercise(1)], "T"), "by name"),
        (({}, "T"), "no sheets"),
        (({"p1": 3}, "T"), "'p1' must be a Worksheet"),
        (({"p1": exercise(1)}, "T", 7), "id must be text"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        printing.page(*arguments)
