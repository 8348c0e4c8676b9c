"""From roster to gradebook. Every test runs in a folder in which hw has been assigned."""

import csv
import datetime
import json
import os
import shutil
from pathlib import Path

import openpyxl
import pytest

from micrograd_course import tables
from micrograd_course.teach.answers import as_text
from micrograd_course.teach.classroom.assignment import Assignment, load
from micrograd_course.teach.classroom.handback import mark
from micrograd_course.teach.classroom.handout import assign
from micrograd_course.teach.exercises import KINDS

HW, ROSTER, GRADES = Path("hw"), Path("roster.csv"), Path("grades.csv")
STORED = Path(__file__).parents[1] / "stored" / "assignment-1"


@pytest.fixture(autouse=True)
def assigned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    HW.mkdir()
    Assignment(["relu"], "Homework", secret="5e" * 32).save(HW)
    ROSTER.write_text("id,name\n007,Student 7\nab,=1+1\n../x,Student 9\n")
    assign(ROSTER, HW)


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def submit(path, *answers):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(tables.encoded(path, [answers[0], *(row.values() for row in answers)]))
    return path


def right(student, **changes):
    return rows(HW / "key.csv")[student] | changes


def scores():
    return [row["score"] for row in rows(GRADES).values()]


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_the_key_earns_full_marks_in_every_kind():
    assign(ROSTER, Path("all"), list(KINDS))
    mark(Path("all"), [Path("all/key.csv")], GRADES)
    assert scores() == ["100.0"] * 3


def test_a_stored_assignment_keeps_its_problems():
    mark(STORED, [STORED / "key.csv"], GRADES)
    assert scores() == ["100.0"] * 2


def test_problems_depend_on_the_secret_the_student_and_the_number():
    one, other = Assignment(["relu"], ""), Assignment(["relu"], "")
    assert len({one.seed("1", 1), one.seed("2", 1), one.seed("1", 2), other.seed("1", 1)}) == 4


@pytest.mark.parametrize(("format", "ending"), [("html", "html"), ("latex", "tex")])
def test_a_sheet_holds_neither_secret_nor_seed(format, ending):
    assign(ROSTER, HW, format=format)
    sheet, assignment = (HW / "sheets" / f"007.{ending}").read_text("utf-8"), load(HW)
    assert "Student 7" in sheet
    assert assignment.secret[:8] not in sheet and assignment.seed("007", 1)[:8] not in sheet


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_the_secret_and_the_key_are_private():
    assert [(HW / name).stat().st_mode & 0o77 for name in ("assignment.json", "key.csv")] == [0, 0]


def test_a_late_student_changes_nothing_for_the_others():
    (HW / "answers.csv").write_bytes(b"Typed in\np1_z1;ID\n[1 2];7\n;ab\n;../x")
    before, key = snapshot(), rows(HW / "key.csv")
    ROSTER.write_text("id\nlate\n7\nab\n")
    report = "\n".join(assign(ROSTER, HW))
    assert "4 students (1 new)" in report and "7 for 007" in report and "kept: ../x" in report
    assert list(rows(HW / "key.csv").values())[:3] == list(key.values())
    assert (HW / "answers.csv").read_bytes() == before[HW / "answers.csv"] + b"\r\n;late\r\n"
    sheets = {path: path.read_bytes() for path in (HW / "sheets").iterdir()}
    assert [path.name for path in sheets if sheets[path] != before.get(path)] == ["late.html"]


def test_what_would_change_the_sheets_is_refused():
    before = snapshot()
    with pytest.raises(ValueError, match="assigned with --kind relu"):
        assign(ROSTER, HW, ["graph"])
    with pytest.raises(ValueError, match="Delete them"):
        assign(ROSTER, HW, formulas=False)
    assert snapshot() == before
    (HW / "assignment.json").unlink()
    with pytest.raises(ValueError, match="holds their secret"):
        assign(ROSTER, HW)


def test_formulas_can_be_hidden_from_the_same_problems():
    before = snapshot()
    shutil.rmtree(HW / "sheets")
    assign(ROSTER, HW, formulas=False)
    assert (HW / "key.csv").read_bytes() == before[HW / "key.csv"]
    assert len((HW / "sheets/ab.html").read_bytes()) < len(before[HW / "sheets/ab.html"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "later release"),
        ({"secret": ""}, "damaged"),
        ({"students": 1}, "damaged"),
        ({"format": "pdf"}, "damaged"),
    ],
)
def test_a_stored_file_that_cannot_be_trusted(change, message):
    path = HW / "assignment.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        load(HW)


def test_a_slip_is_named_to_the_student_and_counted_for_the_class():
    slipped = [right(id, p1_dz1=right(id)["p1_dh1"]) for id in ("007", "ab")]
    said = mark(HW, [submit("in.csv", *slipped, right("../x"))], GRADES)
    assert "   2  ReLU mask forgotten" in said
    assert "p1_dz1" in rows(GRADES)["007"]["mistakes"] and 0 < float(scores()[0]) < 100
    feedback = Path("grades-feedback/007.txt").read_text("utf-8")
    assert "ReLU mask" in feedback
    assert as_text(load(HW).problems("007")["p1"].answers["dz1"]) not in feedback


def test_everything_in_a_folder_is_accounted_for():
    submit("in/Student 7/answers.xlsx", right("007", id=7.0))
    submit("in/stranger.csv", right("ab", id="zz"))
    Path("in/broken.xlsx").write_text("not a workbook")
    Path("in/scan.pdf").write_text("")
    Path("in/slid.csv").write_text("id,p1_z1,p1_h1\nab,[1, 2],[1 2]\n")
    shutil.copy(HW / "key.csv", "in/copy.csv")
    for _ in range(2):
        said = mark(HW, [Path("in"), HW], Path("in/grades.csv"))
    grades = rows("in/grades.csv").values()
    assert [(row["score"], row["status"]) for row in grades] == [
        ("100.0", "marked"),
        ("", "absent"),
        ("", "absent"),
    ]
    for notice in [
        "Took 7 for 007",
        "'zz' is not on the roster",
        "broken.xlsx cannot be opened",
        "scan.pdf is not",
        "slid.csv, line 2: there are more cells",
        "copy.csv is taken for the key",
        "key.csv is taken for the key",
        "grades.csv was written by",
        "Absent (2)",
    ]:
        assert notice in said


def test_the_table_of_another_homework_is_not_marked():
    assign(ROSTER, Path("other"))
    submit("other/answers.csv", rows("other/key.csv")["ab"])
    said = mark(HW, [submit("in.csv", right("007")), Path("other/answers.csv")], GRADES)
    assert "answers.csv belongs to another homework" in said and scores() == ["100.0", "", ""]
    with pytest.raises(ValueError, match=r"key\.csv belongs to another homework"):
        mark(HW, [Path("other/key.csv")], GRADES)


def test_a_copy_of_the_folder_is_the_same_homework():
    shutil.copytree(HW, "copy")
    mark(HW, [Path("copy/key.csv")], GRADES)
    assert scores() == ["100.0"] * 3


def test_an_id_that_fits_two_students_is_not_guessed():
    ROSTER.write_text("id\n007\n07\n")
    assign(ROSTER, HW)
    said = mark(HW, [submit("in.csv", right("007", id="7"))], GRADES)
    assert "could be 007 or 07" in said and set(scores()) == {""}


@pytest.mark.parametrize(
    ("repeated", "line"), [("hold", ""), ("first", "2"), ("best", "3"), ("last", "4")]
)
def test_repeated_submissions(repeated, line):
    tries = [right("007", p1_L="999"), right("007"), right("007", p1_L="")]
    said = mark(HW, [submit("in.csv", *tries, right("ab"), right("ab"))], GRADES, repeated=repeated)
    assert "Repeated (2)" in said and rows(GRADES)["007"]["source"][-1:] == line
    assert (scores()[0] == "") == (repeated == "hold") and scores()[1] == "100.0"


@pytest.mark.parametrize("date", [datetime.date(2024, 1, 2), "2-Jan", "1/2/2024", "2024-01-02"])
def test_a_fraction_that_became_a_date_is_unreadable(date):
    said = mark(HW, [submit("in.xlsx", right("007", p1_L=date, p1_dW1=date))], GRADES)
    assert rows(GRADES)["007"]["unreadable"] == "p1_L p1_dW1" and "007: p1_L" in said


def test_a_workbook_of_grades_keeps_ids_and_names_as_text():
    mark(HW, [HW / "key.csv"], Path("grades.xlsx"))
    tab = openpyxl.load_workbook("grades.xlsx").active
    assert (tab["A2"].value, tab["B2"].value, tab["C3"].data_type) == ("007", 100, "s")


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("in/a.csv", "in/../in/a.csv", "would overwrite"),
        ("in", "in/a.csv", "not a gradebook"),
        ("in", "hw/key.csv", "would overwrite"),
        ("in", "roster.csv", "not a gradebook"),
        ("in", "grades.pdf", "end it in"),
        ("roster.csv", "grades.csv", "no column of answers"),
        ("nowhere", "grades.csv", "no file or folder"),
    ],
)
def test_a_refused_run_changes_no_file(source, output, message):
    mark(HW, [submit("in/a.csv", right("007"))], GRADES)
    before = snapshot()
    with pytest.raises((OSError, ValueError), match=message):
        mark(HW, [Path(source)], Path(output))
    assert snapshot() == before


@pytest.mark.parametrize("source", ["in/submissions.ZIP", "in"])
def test_an_archive_is_to_be_unzipped(source):
    submit("files/a.csv", right("007"))
    Path("in").mkdir()
    Path(shutil.make_archive("all", "zip", "files")).rename("in/submissions.ZIP")
    with pytest.raises(ValueError, match=r"submissions\.ZIP is an archive\. Unzip it"):
        mark(HW, [Path(source)], GRADES)
    assert "Unzip it" in mark(HW, [Path(source), Path("files")], GRADES)
