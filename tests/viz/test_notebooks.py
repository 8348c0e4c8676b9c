"""Pictures in a notebook that is trusted, untrusted, or exported with the sanitiser on."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter

import viz
from micrograd_course import Value

CELLS = [
    "import viz\nfrom micrograd_course import lecture\nloss = lecture.worked_example().loss",
    "viz.draw(loss)",
    "viz.step_through(loss)",
]
# As JupyterLab's sanitiser does to an untrusted notebook, which also shows no SVG output.
DISTRUST = """() => document.querySelectorAll(
    ".jp-OutputArea style, .jp-OutputArea iframe, .jp-RenderedSVG").forEach(it => it.remove())"""


@pytest.fixture(scope="module")
def notebook():
    made = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS)])
    return NotebookClient(made, timeout=120).execute()


def opened(tab, notebook, sanitize):
    offline = dict.fromkeys(["mathjax_url", "require_js_url", "mermaid_js_url"], "data:,")
    html, _ = HTMLExporter(sanitize_html=sanitize, **offline).from_notebook_node(notebook)
    tab.set_content(html)
    return tab.locator(".jp-OutputArea")


def visible(output):
    return [output.locator(f"{tag}:visible").count() for tag in ("img", "iframe")]


def test_a_trusted_notebook_shows_the_picture_once_and_the_live_page_alone(tab, notebook):
    picture, page = opened(tab, notebook, sanitize=False).all()
    assert (visible(picture), visible(page), page.inner_text().strip()) == ([1, 0], [0, 1], "")


def test_an_untrusted_notebook_shows_both_pictures_and_how_to_wake_the_page(tab, notebook):
    picture, page = opened(tab, notebook, sanitize=False).all()
    tab.evaluate(DISTRUST)
    assert visible(picture) == visible(page) == [1, 0] and "trust the notebook" in page.inner_text()


def test_a_sanitised_export_shows_both_pictures_and_no_source(tab, notebook):
    picture, page = opened(tab, notebook, sanitize=True).all()
    assert visible(picture) == visible(page) == [1, 0]
    assert picture.inner_text().strip() == "" and page.inner_text().strip() == viz.notebook.WAKE


def test_a_wide_picture_scrolls_in_place_of_shrinking(tab):
    picture = viz.draw(sum(Value(i) for i in range(30)), "operations")
    tab.set_content(f"<div style='width:600px'>{picture._repr_html_()}</div>")
    shown, natural = tab.eval_on_selector("img", "img => [img.clientWidth, img.naturalWidth]")
    assert (
        shown == pytest.approx(0.8 * natural, abs=1)
        and tab.evaluate("document.body.scrollWidth") < 1300
    )


def test_outside_a_notebook_it_says_how_to_save(capsys):
    viz.draw(Value(1))._ipython_display_()
    assert ".save(" in capsys.readouterr().out
