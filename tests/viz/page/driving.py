"""Opening a page, reading it, and asking the engine what it should say."""

import json

import pytest

import viz
from micrograd_course import Value
from micrograd_course.engine import apply
from micrograd_course.record import Record
from viz.page.content import page_content


@pytest.fixture(scope="module")
def scripts(browser):
    """A tab in which `modules` holds the page's scripts, to be run on any graph's data."""
    page = browser.new_page()
    page.set_content(viz.step_through(Value(1)).html)
    yield page
    page.close()


def data_of(loss):
    return json.loads(json.dumps(page_content(Record(loss, "test")), allow_nan=False))


def rebuilt(nodes, edits):
    """The engine's run of the same operations, with new numbers for some of the leaves."""
    twins = {}
    for i, node in enumerate(nodes):
        inputs = [twins[x] if isinstance(x, Value) else x for x in node.inputs]
        twins[node] = apply(node.op, *inputs) if node.op else Value(edits.get(str(i), node.data))
        twins[node].label = node.label
    return list(twins.values())


def opened(tab, loss, tmp_path, view=None):
    tab.set_default_timeout(10_000)
    tab.goto(viz.step_through(loss, view).save(tmp_path / "page.html").as_uri())
    return tab


def visible(page, kind):
    return page.locator(f"#stage .{kind}:not(.unknown)").all_text_contents()


def with_panel(page):
    if page.is_hidden("#panel"):
        page.click("#change")
    return page


def field(page, name):
    return with_panel(page).get_by_role("spinbutton", name=name, exact=True)
