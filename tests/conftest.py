import os
import shutil

import matplotlib
import pytest

matplotlib.use("Agg")

HOSTILE_LABELS = [
    "a<b",
    "<script>alert(1)</script>",
    "<<b>x</b>>",
    r"\nabla \N",
    "&lt;",
    'a:b"c\\',
    "$x$ 100% #1 ~^_{",
    "*a* `b` [c](d) |e|",
    r"\input{x} {0} {y}",
    "中文 é α",
]


def needs(what, found):
    """Skip without a tool or a file, except where .ci/run has provided them all."""
    if not found:
        (pytest.fail if os.environ.get("NO_SKIPS") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = needs("Chromium on PATH", next(filter(None, map(shutil.which, names)), None))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    problems = []
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))
    yield page
    page.close()
    assert not problems
