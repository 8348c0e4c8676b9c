import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from micrograd_course import check_engine, grads, lecture
from micrograd_course.cli.main import main

from .course import RECURSIVE, filled_in


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_starter_runs_and_has_no_bug_but_earns_nothing(capsys):
    assert main(["start", "-o", "mine.py"]) == 0
    capsys.readouterr()
    runpy.run_path("mine.py", run_name="__main__")
    assert "micrograd-course check mine.py" in capsys.readouterr().out
    assert main(["check", "mine.py", "--json", "results.json"]) == 0
    out = capsys.readouterr().out
    assert "Value: no bug" in out and "Stage 1, forward arithmetic: not finished" in out
    assert json.loads(Path("results.json").read_text())["score"] == 0


def test_it_never_replaces_a_file(capsys):
    Path("my_engine.py").write_text("a week's work")
    assert main(["start"]) == 1
    assert "exists already" in capsys.readouterr().err
    assert Path("my_engine.py").read_text() == "a week's work"


@pytest.mark.parametrize(("name", "cause"), [("no/a.py", "Cannot write"), ("a.ipynb", "in .py")])
def test_a_bad_name_is_explained(capsys, name, cause):
    assert main(["start", "-o", name]) == 1
    assert cause in capsys.readouterr().err and not list(Path().iterdir())


@pytest.mark.parametrize(
    ("source", "next_stage"),
    [
        (filled_in(0), ("forward arithmetic", "not finished")),
        (filled_in(1), ("local derivatives", "not finished")),
        (filled_in(2), ("accumulation", "failed")),  # while = overwrites, no part counts twice
        (filled_in(2, backward=RECURSIVE.replace("= slope", "+= slope")), ("the order", "failed")),
        (filled_in(3), ("accumulation", "failed")),
        (filled_in(4), ("reflected operators", "not finished")),
        (filled_in(5), ("activations", "not finished")),
        (filled_in(6), None),
    ],
    ids=["0", "1", "2", "2 with +=", "3", "4", "5", "6"],
)
def test_the_checker_leads_from_stage_to_stage(source, next_stage):
    Path("mine.py").write_text(source)
    stages = check_engine(runpy.run_path("mine.py")["Value"]).stages
    assert next((item for item in stages.items() if item[1] != "passed"), None) == next_stage


def test_the_finished_file_prints_the_lectures_numbers(capsys):
    Path("mine.py").write_text(filled_in())
    runpy.run_path("mine.py", run_name="__main__")
    printed = [json.loads(line.split("=")[1]) for line in capsys.readouterr().out.splitlines()]
    net = lecture.worked_example()
    net.loss.backward()
    gradients = [grads(part).tolist() for part in (net.W1, net.b1, net.w2)]
    assert printed == [net.y_hat.data, net.loss.data, *gradients, net.b2.grad]


@pytest.mark.parametrize("stages", range(6))
def test_a_method_that_is_still_empty_needs_no_reason(stages):
    Path("mine.py").write_text(filled_in(stages))
    assert check_engine(runpy.run_path("mine.py")["Value"]).reasons == {}


def test_a_bugs_code_runs_where_the_manual_says_to_put_it():
    manual = (Path(__file__).parents[2] / "docs/your-own-engine.md").read_text("utf-8")
    (first_line,) = re.findall(r"^from my_engine import .*", manual, re.MULTILINE)
    Path("my_engine.py").write_text(filled_in(1, __mul__="self.data * 2"))  # it returns nothing
    bug = check_engine(runpy.run_path("my_engine.py")["Value"]).bugs[0]
    Path("bug.py").write_text(f"{first_line}\n{bug.code}")
    error = subprocess.run(
        [sys.executable, "bug.py"], capture_output=True, text=True, check=False
    ).stderr
    assert "print(L.data)" in error and "lecture_example" not in error
