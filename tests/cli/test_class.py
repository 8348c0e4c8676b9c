from pathlib import Path

import pytest

from micrograd_course.cli.main import main


@pytest.fixture(autouse=True)
def roster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("ID,SIS User ID\n1,007\n")


def test_from_roster_to_gradebook(capsys):
    options = ["--id", "SIS User ID", "--format", "latex", "--no-formulas", "--title", "Week 3"]
    assert main(["assign", "roster.csv", "--kind", "graph", "sigmoid", "-o", "hw", *options]) == 0
    Path("roster.csv").write_text("ID,SIS User ID\n1,007\n2,008\n")
    assert main(["assign", "roster.csv", "-o", "hw"]) == 0
    assert "Week 3" in Path("hw/sheets/008.tex").read_text("utf-8")
    assert main(["mark", "hw", "hw/key.csv"]) == 0
    assert "marked 2 of 2 students" in capsys.readouterr().out
    header, first, _ = Path("hw/grades.csv").read_text().splitlines()
    assert header.startswith("id,score,") and first.startswith("007,100.0,")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("assign roster.csv -o hw", "Choose with --id"),
        ("assign absent.csv -o hw", "absent.csv"),
        ("mark hw roster.csv", "has no assignment.json"),
    ],
)
def test_an_error_is_one_line_and_leaves_no_folder(capsys, command, message):
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not Path("hw").exists()
