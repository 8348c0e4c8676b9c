"""A sheet in a browser: filling it in, saving it and printing it."""

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from micrograd_course import Value, Worksheet, exercise, nn
from micrograd_course.teach import printing
from tests.conftest import HOSTILE_LABELS

from .test_printing import wide_sheet


def visit(tab, folder, *arguments):
    path = folder / "sheet.html"
    path.write_text(printing.page(*arguments), encoding="utf-8")
    tab.goto(path.as_uri())


def fill(tab, column, *entries):
    for field, entry in zip(tab.locator(f'[data-column="{column}"] input').all(), entries):
        field.fill(str(entry))


def saved(tab):
    """The file's name, and its one row."""
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Save my answers").click()
    path = download.value.path()
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    (row,) = pd.read_csv(path, dtype=str, keep_default_na=False).to_dict("records")
    return download.value.suggested_filename, row


@pytest.mark.parametrize("notation", ["lecture", "delta", "rows"])
def test_right_answers_are_saved_and_marked_right(tab, tmp_path, notation):
    sheet = Worksheet(nn.MLP(2, [3, 1], seed=0), [1, 2], 1, notation=notation)
    sheets = {"p1": exercise(1), "p2": sheet.blank()}
    visit(tab, tmp_path, sheets, "Homework 1", "007")
    for line, answer in sheets["p2"].answers.items():
        fill(tab, f"p2_{line}", *np.ravel(answer))
    name, row = saved(tab)
    assert (name, row["id"], row["p1_z1"]) == ("Homework-1-007.csv", "007", "")
    assert list(row) == ["id", *(f"{p}_{line}" for p in sheets for line in sheets[p].answers)]
    marks = sheets["p2"].check({line: row[f"p2_{line}"] for line in sheets["p2"].answers})
    assert marks.score == 1


def test_cells_hold_what_was_typed_and_never_a_formula(tab, tmp_path):
    visit(tab, tmp_path, {"": exercise(1)}, "T", "=1+1")
    cases = {
        "z1": (["− 3", "1/2"], "[−3; 1/2]"),
        "dW1": (["0,5", "", '"', "4"], '[0,5 ?; " 4]'),
        "dW2": (["1", "2"], "[1 2]"),
        "h1": ([" ", ""], ""),
        "y_hat": (["-0,5"], "-0,5"),
        "L": (["1/2"], "[1/2]"),
        "dy_hat": (["=A1"], "[=A1]"),
        "db2": (["-1+A1"], "[-1+A1]"),
    }
    for line, (typed, _) in cases.items():
        fill(tab, line, *typed)
    _, row = saved(tab)
    assert {line: row[line] for line in cases} == {line: cell for line, (_, cell) in cases.items()}
    assert row["id"] == "'=1+1"
    assert tab.get_by_label("z1, entry 1").first.input_value() == "−3"


def test_a_page_with_no_id_asks_for_one(tab, tmp_path):
    visit(tab, tmp_path, {"": exercise(1)}, "T")
    tab.get_by_role("button").click()
    assert "Type your ID" in tab.get_by_role("status").inner_text()
    tab.keyboard.type(" ../王 1 ")
    name, row = saved(tab)
    assert (name, row["id"]) == ("T-王-1.csv", "../王 1")


def test_answers_survive_a_reload_for_that_student_and_sheet_alone(tab, tmp_path):
    visit(tab, tmp_path, {"": exercise(1)}, "T", "a")
    fill(tab, "L", "-42")
    for seed, student, expected in [(1, "b", ""), (2, "a", ""), (1, "a", "-42")]:
        visit(tab, tmp_path, {"": exercise(seed)}, "T", student)
        assert tab.get_by_label("L", exact=True).input_value() == expected


def test_the_page_works_where_storage_is_refused(tab, tmp_path):
    tab.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    visit(tab, tmp_path, {"": exercise(1)}, "T", "a")
    fill(tab, "L", "9")
    assert "will forget" in tab.get_by_role("status").inner_text()
    assert saved(tab)[1]["L"] == "9"


def test_typed_answers_are_printed_on_one_page(tab, tmp_path):
    visit(tab, tmp_path, {"": exercise(1)}, "T", "a")
    fill(tab, "L", "-0.123456789012")
    tab.pdf(path=tmp_path / "sheet.pdf", format="A4")
    (page,) = PdfReader(tmp_path / "sheet.pdf").pages
    assert "-0.123456789012" in page.extract_text() and "Save" not in page.extract_text()


def test_fields_have_names_of_their_own_and_a_full_keyboard(tab, tmp_path):
    visit(tab, tmp_path, {"p1": exercise(1), "p2": exercise(1)}, "T")
    fields = tab.eval_on_selector_all(
        "input", "s => s.map(f => [f.ariaLabel, f.type, f.inputMode])"
    )
    assert len({name for name, _, _ in fields}) == len(fields) > 40
    assert {(kind, mode) for _, kind, mode in fields} == {("text", "")}


def test_anyones_words_stay_text(tab, tmp_path):
    words = " ".join(["</title></script>$style", *HOSTILE_LABELS])
    sheet = exercise(1)
    sheet.title = f"On {words}"
    visit(tab, tmp_path, {words: sheet}, words, words, words)
    assert tab.title() == words and tab.inner_text("body").count(words) == 4
    _, row = saved(tab)
    assert row["id"] == words and f"{words}_z1" in row


def test_a_phone_shows_all_of_an_exercise_without_scrolling_sideways(tab, tmp_path):
    tab.set_viewport_size({"width": 390, "height": 800})
    visit(tab, tmp_path, {"p1": exercise(1), "p2": exercise(1).solution()}, "T")
    hidden = "parts => parts.filter(part => part.scrollWidth > part.clientWidth + 1).length"
    assert tab.eval_on_selector_all("html, .equation, .piece", hidden) == 0


@pytest.mark.parametrize("scale", [1, 1e-6])
def test_wide_matrices_fit_the_paper(tab, tmp_path, scale):
    visit(tab, tmp_path, {"p1": wide_sheet(scale), "p2": wide_sheet(scale).blank()}, "T")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 673, "height": 800})  # A4, within its margins
    assert tab.evaluate("document.documentElement.scrollWidth") == 673


def test_a_saved_row_is_marked_as_it_is(tab, tmp_path):
    sheet = Worksheet(nn.MLP(2, [3, 1], seed=0), [1, 2], 1).blank()
    visit(tab, tmp_path, {"": sheet}, "T", "007", "", "a stamp")
    for line, answer in sheet.answers.items():
        fill(tab, line, *np.ravel(answer))
    assert sheet.check(saved(tab)[1]).score == 1
    fill(tab, "dW1", "", "")
    assert sheet.check(saved(tab)[1]).reasons == {"dW1": "2 entries were left blank"}


def test_a_saved_row_may_have_lines_with_awkward_names(tab, tmp_path):
    minus_a = -Value(2, label="a")
    minus_a.label = "-a"
    sheet = Worksheet.of(minus_a * Value(3, label="id")).blank()
    visit(tab, tmp_path, {"": sheet}, "T", "007")
    for line, answer in sheet.answers.items():
        fill(tab, line, answer)
    assert sheet.check(saved(tab)[1]).score == 1
