"""Marking gives no grade for another homework's answers, and loses no grade that it has given."""

from pathlib import Path

import numpy as np
import pytest

from micrograd_course.teach.classroom.assignment import load
from micrograd_course.teach.classroom.handback import mark
from micrograd_course.teach.classroom.handout import assign

from .test_classroom import GRADES, HW, ROSTER, right, rows, scores, snapshot, submit
from .test_printing_page import fill

OTHER = Path("other")


@pytest.fixture(autouse=True)
def assigned(tmp_path, monkeypatch):
    """Two homeworks that differ in nothing but their secrets."""
    monkeypatch.chdir(tmp_path)
    ROSTER.write_text("id\n007\nab\ncd\n")
    for folder in (HW, OTHER):
        assign(ROSTER, folder, title="Homework")


def hand_in(tab, folder, student, path):
    tab.goto((folder / "sheets" / f"{student}.html").resolve().as_uri())
    for line, answer in load(folder).problems(student)["p1"].answers.items():
        fill(tab, f"p1_{line}", *np.ravel(answer))
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Save my answers").click()
    download.value.save_as(path)


def test_a_file_saved_from_another_homeworks_page_is_not_marked(tab):
    hand_in(tab, HW, "007", "in/right.csv")
    hand_in(tab, OTHER, "007", "in/also.csv")
    hand_in(tab, OTHER, "ab", "in/wrong.csv")
    said = mark(HW, [Path("in")], GRADES)
    assert [row["status"] for row in rows(GRADES).values()] == ["marked", "absent", "absent"]
    assert scores()[0] == "100.0" and "wrong.csv belongs to another homework" in said
    assert rows("in/right.csv")["007"]["homework"] == load(HW).stamp
    with pytest.raises(ValueError, match=r"wrong\.csv belongs to another homework"):
        mark(HW, [Path("in/wrong.csv")], Path("new.csv"))


def test_each_row_of_a_joined_table_goes_by_its_own_stamp():
    stamps = {"007": load(HW).stamp, "ab": load(OTHER).stamp.upper(), "cd": "Week 3"}
    table = submit("in.xlsx", *(right(id, homework=stamp) for id, stamp in stamps.items()))
    said = mark(HW, [table], GRADES)
    assert scores() == ["100.0", "", "100.0"]
    assert "in.xlsx, line 3 belongs to another homework" in said


def test_a_stamp_is_no_part_of_the_secret_or_of_a_seed_and_never_changes():
    assignment = load(HW)
    assignment.secret = "5e" * 32
    assert assignment.stamp == "hw-716ee25d99ca"
    assert assignment.stamp[3:] not in assignment.secret + assignment.seed("", 1)


@pytest.mark.parametrize("kinds", [["graph"], ["softmax"], ["update"], ["relu", "relu"]])
def test_a_table_with_the_columns_of_other_problems_is_not_marked(kinds):
    assign(ROSTER, Path("third"), kinds)
    submit("in/wrong.csv", rows("third/key.csv")["007"])
    submit("in/right.csv", right("007", p1_comment="neat", p2="", homework="1"))
    said = mark(HW, [Path("in")], GRADES)
    assert scores()[0] == "100.0" and "wrong.csv belongs to another homework" in said
    assert "Missing columns" not in said


@pytest.mark.parametrize(
    ("first", "second"), [("g.csv", "g.csv"), ("g.xlsx", "g.xlsx"), ("g.csv", "g.tsv")]
)
def test_marking_late_work_alone_loses_no_score_and_no_feedback(first, second):
    mark(HW, [submit("in/a.csv", right("007", p1_z1="", p1_L="0"), right("ab"))], Path(first))
    late = submit("late/b.csv", right("cd"))
    before = snapshot()
    with pytest.raises(ValueError, match=r"2 students \(007, ab\).*earlier answers too"):
        mark(HW, [late], Path(second))
    assert snapshot() == before
    assert "marked 3 of 3" in mark(HW, [Path("in"), late], Path(second))


def test_a_gradebook_that_a_spreadsheet_has_saved_is_still_protected():
    GRADES.write_text("id;score;name;status\n7;0;;marked\nab;;;absent\n")
    with pytest.raises(ValueError, match=r"1 student \(7\)"):
        mark(HW, [submit("in.csv", right("cd"))], GRADES)
    mark(HW, [submit("in.csv", right("007"))], GRADES)
    assert scores() == ["100.0", "", ""]


def test_a_second_submission_does_not_take_a_score_away():
    first, second = submit("a.csv", right("ab")), submit("b.csv", right("ab", p1_L=""))
    mark(HW, [first], GRADES)
    with pytest.raises(ValueError, match=r"1 student \(ab\).*--repeated"):
        mark(HW, [first, second], GRADES)
    assert scores()[1] == "100.0"
    mark(HW, [first, second], GRADES, repeated="last")
    assert scores()[1] == "90.9"


def test_the_gradebook_of_another_homework_is_not_replaced():
    mark(OTHER, [OTHER / "key.csv"], GRADES)
    before = snapshot()
    with pytest.raises(ValueError, match="gradebook of another homework"):
        mark(HW, [HW / "key.csv"], GRADES)
    assert snapshot() == before
