"""The manual's examples: pycon blocks are doctests, and python and bash blocks are run."""

import doctest
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sysconfig
from functools import reduce
from pathlib import Path

import pytest

import micrograd_course
import viz

from .conftest import needs
from .viz.reading import boxes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = {
    name: thing
    for name in micrograd_course.__all__
    if inspect.ismodule(thing := getattr(micrograd_course, name))
} | {"viz": viz}

# An entry of the reference starts a paragraph with **`name`** or **`name(arguments)`**.
ENTRIES = [
    entry
    for page in sorted((ROOT / "docs" / "reference").glob("*.md"))
    for entry in re.findall(r"^\*\*`([\w.]+)([^`]*)`\*\*", page.read_text(encoding="utf-8"), re.M)
]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose_of(page):
    return "".join(page.read_text(encoding="utf-8").split("```")[::2])


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def examples(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = {name_of(page): pattern.findall(page.read_text(encoding="utf-8")) for page in PAGES}
    return [pytest.param("\n".join(blocks), id=name) for name, blocks in found.items() if blocks]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("session", examples("pycon"))
def test_sessions_print_what_they_show(session):
    test = doctest.DocTestParser().get_doctest(session, {}, "page", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pytest.mark.parametrize("script", examples("python"))
def test_the_way_to_pytorch(script):
    pytest.importorskip("torch", reason="needs PyTorch, from the bench extra")
    exec(script, {})  # it asserts its own result


@pytest.mark.parametrize("commands", examples("bash"))
def test_commands_succeed(commands):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = [needs("bash", shutil.which("bash")), "-ec", commands]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True)
    complaints = [line for line in done.stderr.splitlines() if line.strip() and b"%|" not in line]
    assert (done.returncode, complaints) == (0, [])  # a progress bar is no complaint


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_every_public_name_is_in_the_reference():
    public = set(micrograd_course.__all__) - MODULES.keys()
    public |= {f"{prefix}.{name}" for prefix, module in MODULES.items() for name in module.__all__}
    assert public - {name for name, _ in ENTRIES} == set()


@pytest.mark.parametrize(("name", "arguments"), ENTRIES, ids=[name for name, _ in ENTRIES])
def test_the_reference_has_the_true_signature(name, arguments):
    first, *rest = name.split(".")
    thing = reduce(getattr, rest, MODULES.get(first) or getattr(micrograd_course, first))
    if not arguments:
        assert not inspect.isroutine(thing)
        return

    def parameters(function):
        found = inspect.signature(function).parameters.values()
        return [(p.name, p.kind, p.default) for p in found if p.name != "self"]

    written = dict(MODULES)
    exec(f"def function{arguments}: pass", written)
    assert parameters(written["function"]) == parameters(thing)


def test_the_committed_pictures_show_todays_numbers():
    for name, picture in runpy.run_path(ROOT / "docs" / "make_pictures.py")["PICTURES"].items():
        assert boxes((ROOT / "docs" / name).read_text(encoding="utf-8")) == boxes(picture.svg)
