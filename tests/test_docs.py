"""The manual's examples: pycon blocks are doctests, and python and bash blocks are run."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from .conftest import needs
from .viz.reading import boxes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = {page.name: pattern.findall(page.read_text(encoding="utf-8")) for page in PAGES}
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
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = "".join(page.read_text(encoding="utf-8").split("```")[::2])
    links = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_committed_pictures_show_todays_numbers():
    for name, picture in runpy.run_path(ROOT / "docs" / "make_pictures.py")["PICTURES"].items():
        assert boxes((ROOT / "docs" / name).read_text(encoding="utf-8")) == boxes(picture.svg)
