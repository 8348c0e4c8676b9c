import csv
import json
import os
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from micrograd_course import check_engine
from micrograd_course.cli.main import main
from micrograd_course.teach.engines.outcome import Options
from micrograd_course.teach.engines.processes import check_file

from .course import ACTIVATIONS, SLOPES, SORTED, STAGES, filled_in

RIGHT = filled_in()
BACKWARDS = filled_in(__rsub__="return self - other")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(capsys):
    """The exit status, what was printed, and Gradescope's results."""

    def check(source, *options, name="mine.py"):
        if source is not None:
            Path(name).write_bytes(source if isinstance(source, bytes) else source.encode())
        status = main(["check", name, "--json", "results.json", *options])
        return status, capsys.readouterr().out, json.loads(Path("results.json").read_text())

    return check


def test_a_right_engine_passes_with_progress_on_standard_error(capfd):
    noise = "import os\nprint('noise' * 10**6)\nos.write(2, b'noise')\n"
    Path("random.py").write_text(RIGHT + noise + "if __name__ == '__main__': 1 / 0")
    assert main(["check", "random.py"]) == 0
    out, err = capfd.readouterr()
    assert out.count(": passed") == 7 and "noise" not in out + err and "About" not in out
    assert err.splitlines()[2] == "Checking stage 3, the order"
    assert os.listdir() == ["random.py"]


def test_the_report_comes_back_whole():
    Path("mine.py").write_text(BACKWARDS)
    report = check_file(Path("mine.py"), Options()).report
    assert report.bugs and report == check_engine(runpy.run_path("mine.py")["Value"])


def test_gradescope_gets_a_point_for_each_stage_that_passed(check):
    status, out, results = check(filled_in(5, __rsub__="return self - other"))
    assert status == 1 and "Bug 1: reflected" in out
    assert [test["score"] for test in results["tests"]] == [1, 1, 1, 1, 0, 0, 0]
    assert results["score"] == 4 and results["output_format"] == "text"
    assert results["tests"][4]["status"] == "failed" and "Hint:" in results["output"]


def test_other_spellings(check):
    source = RIGHT.replace(".data", ".x").replace(".grad", ".dx").replace("backward", "back")
    options = ["--class", "Value", "--data", "x", "--grad", "dx", "--backward", "back"]
    source = source.replace("relu", "hinge")
    assert check(source, *options, "--method", "relu=hinge")[2]["score"] == 7


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "cannot be read: No such file"),
        ("x = 1\nclass Value\n", "syntax error at line 2 of mine.py"),
        ("import sys\nsys.exit(0)", "calls exit() at line 2 of mine.py"),
        ("import os\nos._exit(0)", "Python ended while the file was being run"),
        ("class Value: ...", "Value(2.0)"),
    ],
    ids=["absent", "syntax", "exit", "_exit", "constructor"],
)
def test_a_file_that_cannot_be_checked_says_why_and_scores_nothing(check, source, message):
    status, out, results = check(source)
    assert (status, results["score"], len(results["tests"])) == (1, 0, 7)
    assert message in out and message in results["output"]


def test_an_endless_loop_is_placed_by_stage_and_line(check):
    source = filled_in(tanh="while True: self.grad = 0")
    line = source[: source.index("while True")].count("\n") + 1
    status, out, _ = check(source, "--timeout", "1")
    assert status == 1 and "stage 6, activations" in out and f"ran out at line {line} " in out


ENDLESS = "while True: self.grad = 0"
ENDLESS_AT_A_SHARED_NODE = SORTED.replace(
    "    if node not in seen:",
    "    while node in seen and node.inputs: node.grad = 0\n    if True:",
)
WRONG_POWER = SLOPES["__pow__"].replace("exponent - 1", "exponent")


@pytest.mark.parametrize(
    ("changes", "message", "scores"),
    [
        ({"tanh": ENDLESS}, "in stage 6", [1, 1, 1, 1, 1, 0, 0]),
        ({"exp": ENDLESS}, "in stage 6", [1, 1, 1, 1, 1, 0, 0]),
        ({"tanh": "import os; os._exit(0)"}, "Python ended in stage 6", [1, 1, 1, 1, 1, 0, 0]),
        ({"tanh": ENDLESS, "__rsub__": "return self"}, "in stage 6", [1, 1, 1, 1, 0, 0, 0]),
        ({"backward": ENDLESS_AT_A_SHARED_NODE}, "in stage 3", [1, 1, 0, 0, 0, 0, 0]),
        (
            {"backward": ENDLESS_AT_A_SHARED_NODE, "__pow__": WRONG_POWER},
            "in stage 3",
            [1, 0, 0, 0, 0, 0, 0],
        ),
    ],
    ids=["tanh", "exp", "_exit", "after a bug", "in the order", "after a wrong slope"],
)
def test_a_check_that_stops_keeps_the_stages_that_had_passed(check, changes, message, scores):
    status, out, results = check(filled_in(**changes), "--timeout", "2", "-o", "table.csv")
    assert [test["score"] for test in results["tests"]] == scores
    assert (status, results["score"]) == (1, sum(scores)) and message in out
    assert "Stage 1, forward arithmetic: passed" in out
    (row,) = csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines())
    assert (row["stages passed"], row["activations"]) == (str(sum(scores)), "not checked")


FAR_OUT = "while self.data > 100: {}\n" + ACTIVATIONS["tanh"]
LONG_CHAIN = "while self.data > 1000 and self.inputs[-1].data == 1: self.grad = 0\n"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tanh": FAR_OUT.format("self.grad = 0")}, "trying a.tanh() far from 0. Time ran out at"),
        ({"tanh": FAR_OUT.format("import os; os._exit(0)")}, "ended while trying a.tanh() far"),
        ({"backward": LONG_CHAIN + STAGES[3]["backward"]}, "while trying a chain of"),
    ],
    ids=["overflow", "_exit", "chain"],
)
def test_a_stop_after_the_last_stage_is_a_note_in_the_whole_report(check, changes, words):
    status, out, results = check(filled_in(**changes), "--timeout", "2")
    assert words in out.partition("Notes")[2] and "in stage 7" not in out
    assert (status, results["score"]) == (0, 7)


@pytest.mark.parametrize(("name", "option"), [(".data", "--data"), (".grad", "--grad")])
def test_an_attribute_that_is_not_found_names_the_option(check, name, option):
    _, out, _ = check(RIGHT.replace(name, ".other"))
    assert option in out and "The code fails" not in out


@pytest.mark.parametrize(
    ("ending", "remark"),
    [
        ("input()", "calls input() at line"),
        ("while True: x = 1", "Time ran out at line"),
        (r"raise ValueError('\x1b[2J\ud800')", r"ValueError: \x1b[2J\ud800"),
    ],
)
def test_a_class_is_checked_though_later_lines_fail(check, ending, remark):
    status, out, results = check(RIGHT + ending, "--timeout", "1.5")
    assert (status, results["score"]) == (0, 7) and remark in out


@pytest.mark.parametrize(
    "saved",
    [
        ("# é\n" + RIGHT).replace("\n", "\r\n").encode("utf-8-sig"),
        ("# coding: cp1252\n# é\n" + RIGHT).encode("cp1252"),
    ],
    ids=["BOM and CRLF", "coding line"],
)
def test_files_as_editors_save_them(check, saved):
    assert check(saved)[2]["score"] == 7


def test_a_file_in_a_package(check):
    Path("pkg").mkdir()
    Path("pkg/__init__.py").write_text("from .engine import Value")
    Path("pkg/helper.py").write_text("ONE = 1")
    source = RIGHT.replace("class Value", "from .helper import ONE\nclass Value")
    assert check(source, name="pkg/engine.py")[2]["score"] == 7


def test_a_notebook_is_checked_as_it_stands_after_its_last_cell(check):
    sources = ["%%bash\nls -l x", "!pip list\n%matplotlib inline", BACKWARDS, "draw(L)"]
    cells = [{"cell_type": "markdown", "source": "# My engine"}]
    for source in [*sources, "%%time\n" + RIGHT.replace("from __future__", "# ")]:
        source = source.replace("Value | float", "object").replace("-> Value", "")
        cells.append({"cell_type": "code", "source": source.splitlines(keepends=True)})
    _, out, results = check(json.dumps({"cells": cells}), name="mine.ipynb")
    assert results["score"] == 7 and out.count("code cell") == 1
    assert "line 1 of code cell 4, with NameError" in out
    assert "not a notebook" in check("x = 1", name="mine.ipynb")[1]


def test_a_class_gets_a_table_and_its_most_common_bugs(capsys):
    sources = {"=1+1.py": RIGHT, "a.py": BACKWARDS, "b.py": BACKWARDS, "c\x1b.py": "("}
    for name, source in sources.items():
        Path(name).write_text(source)
    assert main(["check", ".", "-o", "class.csv"]) == 1
    out = capsys.readouterr().out
    assert "4 files: 1 with no bug, 2 with bugs, 1 not checked." in out and "\x1b" not in out
    rows = list(csv.DictReader(Path("class.csv").read_text("utf-8-sig").splitlines()))
    assert [row["file"] for row in rows] == ["'=1+1.py", "a.py", "b.py", r"c\x1b.py"]
    assert rows[0]["stages passed"] == "7" and "syntax error" in rows[3]["remarks"]
    assert f"Most common bugs\n  {rows[1]['bugs']}: 2 files" in out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("a.py b.py --json r.json", "for one file"),
        ("--json a.py b.py", "would write over a.py"),
        ("a.py -o b.py", "end it in .csv"),
    ],
)
def test_a_bad_output_is_refused_before_anything_runs(capsys, command, message):
    assert main(["check", *command.split()]) == 1
    out, err = capsys.readouterr()
    assert message in err and not out


STUBBORN = """
import os, pathlib, time
pathlib.Path("draft").write_text(str(os.getpid()))
os.rename("draft", "pid")
while True:
    try: time.sleep(60)
    except BaseException: pass
"""


def assert_the_child_is_gone():
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
class TestNoChildOutlives:
    def test_its_time_limit(self, check):
        assert "Time ran out while the file was being run" in check(STUBBORN, "--timeout", ".1")[1]
        assert_the_child_is_gone()

    @pytest.mark.parametrize("others", [[], ["absent.py"]], ids=["one file", "several"])
    def test_ctrl_c(self, others):
        Path("mine.py").write_text(STUBBORN)
        with subprocess.Popen(
            [sys.executable, "-m", "micrograd_course", "check", "mine.py", *others],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as command:
            while command.poll() is None and not Path("pid").exists():
                time.sleep(0.02)
            command.send_signal(signal.SIGINT)
            assert command.wait(5) == 130
        assert_the_child_is_gone()
