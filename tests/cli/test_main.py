import os
import subprocess
import sys

import pytest

from ..viz.reading import boxes


@pytest.fixture
def run(tmp_path):
    def command(*arguments, encoding="utf-8"):
        return subprocess.run(
            [sys.executable, "-m", "micrograd_course", *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": encoding},
            capture_output=True,
            encoding=encoding,
        )

    return command


def test_it_prints_the_solution_and_writes_the_picture(run, tmp_path):
    assert "(-8) · [0  3] = [0  -24]" in run().stdout
    assert boxes((tmp_path / "backprop.svg").read_text(encoding="utf-8"))["L"] == (16, 1)


@pytest.mark.parametrize("x", [["--x", "-1e0", "3"], ["--x", "-1,3"]])
def test_other_numbers(run, tmp_path, x):
    assert run(*x, "--y", "-5", "-o", "other.svg").returncode == 0
    assert boxes((tmp_path / "other.svg").read_text(encoding="utf-8"))["L"] == (9, 1)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_that_is_not_utf8(run, encoding):
    done = run("-o", "ŷ.svg", encoding=encoding)
    assert done.returncode == 0 and "dL/dy_hat = 2(y_hat - y) = 2 * (-4) = -8" in done.stdout
    for format in ("text", "markdown", "latex"):
        assert run("exercise", "--seed", "1", "--format", format, encoding=encoding).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--x 1", "two inputs"),
        ("--x a b", "'a' is not a finite number"),
        ("--y nan", "'nan' is not a finite number"),
        ("--x 1e200 1e200", "too large"),
        ("-o graph.jpg", ".svg .png"),
        ("-o missing/graph.svg", "Cannot write"),
        ("exercise", "--seed"),
        ("exercise --seed 1 -o x.docx", ".html, .tex, .md or .txt"),
        ("--steps -o x.svg", ".pdf or .html"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(run, tmp_path, arguments, message):
    done = run(*arguments.split())
    assert done.returncode != 0 and message in done.stderr and "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_exercise_is_blank_unless_the_key_is_asked_for(run):
    assert "____" in run("exercise", "--seed", "7").stdout
    key = run("exercise", "--seed", "7", "--key").stdout
    assert "____" not in key and "((-3) - (-8))² = 25" in key


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ("-o x.tex exercise --seed 1", r"\documentclass"),
        ("exercise --seed 1 -o x.md", "### Backpropagation"),
        ("exercise --seed 1 --key -o x.TXT", "Backpropagation exercise 1\n  W⁽¹⁾"),
        ("--steps", "<!DOCTYPE html>"),
    ],
)
def test_every_command_writes_its_file_as_utf8(run, tmp_path, arguments, start):
    done = run(*arguments.split(), encoding="ascii")
    (file,) = tmp_path.iterdir()
    assert (
        file.read_text(encoding="utf-8").startswith(start) and f"Wrote {file.name}" in done.stdout
    )


def test_a_command_loads_only_what_it_uses(tmp_path):
    def loaded_by(command):
        program = (
            "import sys; from micrograd_course.cli.main import main; "
            "assert main(sys.argv[1:]) == 0; print(*sys.modules, file=sys.stderr)"
        )
        arguments = [sys.executable, "-c", program, *command.split()]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True)
        parts = {part for module in done.stderr.split() for part in module.split(".")}
        return parts & {"viz", "classroom", "examination", "processes"}

    (tmp_path / "roster.csv").write_text("id\n007\n")
    assert loaded_by("exercise --seed 1") == loaded_by("start") == set()
    assert loaded_by("assign roster.csv -o hw") == loaded_by("mark hw hw/key.csv") == {"classroom"}
    assert loaded_by("check my_engine.py") == {"processes"}
