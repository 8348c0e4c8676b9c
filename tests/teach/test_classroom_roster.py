import pytest

from micrograd_course.teach.classroom.ids import Ids, file_names
from micrograd_course.teach.classroom.roster import read_roster

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (12)
,,,,,Manual Posting
    Points Possible,,,,,10
"7, Student",5001,007,s7,A,9
"Student, Test",5999,,f00d,A,
"""
MOODLE = "First name,Last name,ID number,Institution,Email address\nStudent,7,007,,s7@example.edu\n"
BLACKBOARD = '\ufeff"Last Name","First Name","Username","Student ID"\n"7","Student","s7",""\n'


@pytest.fixture
def read(tmp_path):
    def roster(text, chosen="", encoding="utf-8"):
        (tmp_path / "roster.csv").write_text(text, encoding)
        return read_roster(tmp_path / "roster.csv", chosen)

    return roster


@pytest.mark.parametrize(
    ("text", "chosen", "students"),
    [
        (CANVAS, "sis user id", {"007": "7, Student"}),
        (CANVAS, "ID", {"5001": "7, Student"}),
        ("id\n---\n1\n```\n", "", {"1": ""}),
        (MOODLE, "", {"007": "Student 7"}),
        (BLACKBOARD, "", {"s7": "Student 7"}),
        ("id\n007\n7\n007\n", "", {"007": "", "7": ""}),
        ("Class list\nMatrikel;Name\n007;Student 7\n", "matrikel", {"007": "Student 7"}),
    ],
)
def test_rosters_as_they_are_exported(read, text, chosen, students):
    assert read(text, chosen).students == students


def test_a_row_that_is_left_out_is_named(read):
    (note,) = read("id,name\n1,Student 1\n,Student 2\n").notes
    assert "line 3: 'Student 2' has no id" in note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CANVAS, "'ID' or 'SIS User ID'. Choose with --id"),
        ("name\nStudent 1\n", "no column of ids"),
        ("id,name\n", "no ids below"),
        ("id,name\n1,Student 1\n1,Student 2\n", "line 3.*share the id 1"),
        ("name,id\n1, Student,5\n", "line 2.*more cells than headings"),
        ("id\n1.23457E+11\n", "line 2: a spreadsheet has turned"),
        ('id\n"1\n2"\n', "line 2.*line break"),
        ("id,name\n1,Élève 1\n", "line 2 is not UTF-8"),
    ],
)
def test_a_doubtful_roster_is_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, encoding="cp1252")


def test_a_changed_id_matches_each_that_it_may_have_been():
    ids = Ids(["007", "08", "008", "ab", "AB", "cd"])
    found = [ids.matching(id) for id in ["7", "7.0", "70", "8", "08", "AB", "Ab", "CD"]]
    assert found == [["007"], ["007"], [], ["08", "008"], ["08"], ["AB"], ["ab", "AB"], ["cd"]]


def test_file_names_are_safe_and_distinct():
    ids = ["ab", "AB", "../x", "..\\x", "CON", "nul.a", "a.", "é", "è", "x" * 300, "x" * 301]
    names = [name.lower() for name in file_names(ids).values()]
    assert len(set(names)) == len(ids) and max(map(len, names)) < 80
    assert not set("".join(names)) & set("./\\") and not {"con", "nul"} & set(names)
