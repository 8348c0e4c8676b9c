import csv
import datetime

import openpyxl
import pytest

from micrograd_course import tables


def read(path):
    return tables.read(path, ["id"], ["name", "z"], wanted="id column")


def ids_and_z(path):
    table = read(path)
    (id,), (z,) = table.columns(["id"]), table.columns(["z"])
    return [(row.at(id), row.at(z)) for row in table.records()]


def saved(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "text",
    [
        'id,z\n007,"0,5"\n8,[1; 2]\n',
        '\ufeffID;Z\r\n007;0,5\r\n8;"[1; 2]"\r\n;\r\n',
        "Homework 1, autumn\n\nz\tnote\t Id \n0,5\t\t007\n\n[1; 2]\tlate\t8",
        "sep=|\nid|CS101\nid|z\n007|0,5\n8|[1; 2]\n",
        'id,z\n007,"0,5"\n\ufeffid,z\n8,[1; 2]\n',
    ],
)
def test_every_way_of_saving_gives_the_same_cells(tmp_path, text):
    assert ids_and_z(saved(tmp_path, text)) == [("007", "0,5"), ("8", "[1; 2]")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,z\n1,2\n", "found no id column"),
        ("id,z\n1,2\n".encode("utf-16-le").decode(), "in UTF-8"),
        ('id,z\n1,"open\n2,3\n', "line 2: a quotation mark"),
        ("id,z\n1,2\nz,id\n3,4\n", "line 3: a second header"),
    ],
)
def test_what_cannot_be_read_names_the_cause(tmp_path, text, message):
    with pytest.raises(tables.TableError, match=message):
        ids_and_z(saved(tmp_path, text))


@pytest.mark.parametrize("ending", tables.ENDINGS)
def test_what_is_written_is_read_back(tmp_path, ending):
    rows = [("007", "-3"), ("=1+1", "@x"), ("'=a", "-1e-05"), ("é", '+a,\n"b"'), ("-a", "")]
    path = tmp_path / f"table{ending}"
    path.write_bytes(tables.encoded(path, [("id", "z"), *rows]))
    assert ids_and_z(path) == rows


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    row = ["=A1", "+A1", "-1+A1", "@A1", "-0.5", -2.5]
    written = next(csv.reader([tables.as_csv([row])]))
    assert written == ["'=A1", "'+A1", "'-1+A1", "'@A1", "-0.5", "-2.5"]
    path = tmp_path / "table.xlsx"
    path.write_bytes(tables.encoded(path, [row]))
    assert [cell.data_type for cell in openpyxl.load_workbook(path).active[1]] == [*"sssssn"]


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    workbook, path = openpyxl.Workbook(), tmp_path / "table.xlsx"
    tab = workbook.create_sheet("Answers")
    for row in [["Title"], [], ["id", "z"], [7, 0.1 + 0.2], [8, datetime.date(2024, 1, 2)]]:
        tab.append(row)
    tab["A4"].number_format = "000"
    workbook.save(path)
    assert ids_and_z(path) == [("007", "0.3"), ("8", "date 2024-01-02 00:00:00")]
    workbook.copy_worksheet(tab)
    workbook.save(path)
    with pytest.raises(tables.TableError, match="several tabs"):
        read(path)


def test_the_size_limit_counts_a_workbook_unpacked(tmp_path, monkeypatch):
    path = tmp_path / "table.xlsx"
    path.write_bytes(tables.encoded(path, [["id"], *[["a"]] * 2000]))
    monkeypatch.setattr(tables.cells, "MOST_BYTES", 50_000)
    assert path.stat().st_size < 50_000
    for large in (path, saved(tmp_path, "id\n" * 20_000)):
        with pytest.raises(tables.TableError, match="the limit"):
            read(large)
