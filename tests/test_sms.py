"""Reading the spam data. The messages here are made up."""

import csv
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pooch
import pytest

from micrograd_course import datasets, sms, tables

ROWS = [
    ("ham", '"Lunch at noon, she said'),
    ("spam", "WIN £500; call 0800 123 456, now"),
    ("ham", '"Running late"'),
    ("ham", 'bring the 12" record'),
    ("spam", "Your PRIZE waits, text 80080"),
    ("ham", "ok see you there"),
]
EXPECTED = ([text for _, text in ROWS], [0, 1, 0, 0, 1, 0])


def original(rows=ROWS):
    return "".join(f"{label}\t{text}\n" for label, text in rows)


def from_spreadsheet(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def read(tmp_path, content):
    (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
    messages, classes = datasets.sms_spam(tmp_path / "data")
    return messages, classes.tolist()


KAGGLE = from_spreadsheet(
    [("v1", "v2", "", "", ""), *([y, *text.split(","), "", "", ""][:5] for y, text in ROWS)]
)


@pytest.mark.parametrize(
    "content",
    [
        original(),
        original().rstrip(),
        "\ufeff" + original().replace("\n", "\r\n"),
        "Label\tMessage\n\n" + original().replace("\n", " \n\n"),
        original([(label.upper(), text) for label, text in ROWS]),
        KAGGLE,
        KAGGLE.replace("v2,,,", "v2,Unnamed: 2,Unnamed: 3,Unnamed: 4"),
        KAGGLE + ",,,,\r\n",
        from_spreadsheet(ROWS, delimiter="\t"),
        from_spreadsheet(ROWS, delimiter=";"),
        from_spreadsheet([("v1", "v2"), *ROWS], quoting=csv.QUOTE_ALL),
        "The spam data\n\n" + original(),
        "The spam data,,,,\n" + KAGGLE,
        from_spreadsheet([(text, y) for y, text in ROWS]),
        from_spreadsheet([("no", "TEXT", "by", "Label"), *((1, text, 2, y) for y, text in ROWS)]),
    ],
)
def test_every_way_of_saving_it_gives_the_same_rows(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


@pytest.mark.parametrize("separator", ",\t")
def test_a_quoted_message_may_span_lines(tmp_path, separator):
    content = from_spreadsheet([("ham", "two\nlines"), ("spam", "one")], delimiter=separator)
    assert read(tmp_path, content) == (["two\nlines", "one"], [0, 1])


def test_a_workbook_gives_the_same_rows(tmp_path):
    path = tmp_path / "spam.xlsx"
    path.write_bytes(tables.encoded(path, [("v1", "v2"), *ROWS]))
    assert datasets.sms_spam(path)[0] == EXPECTED[0]


def test_latin_1_gives_the_same_features(tmp_path):
    features = datasets.MessageFeatures(*EXPECTED)
    assert (features(read(tmp_path, KAGGLE.encode("latin-1"))[0]) == features(EXPECTED[0])).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (original() + "hamm\thello\n", "line 7: expected ham or spam"),
        ("hamm\thello\n" + original(), "line 1: expected ham or spam"),
        ('ham,hi\nham,"never closed\nspam,lost\n', "line 2: a quotation mark"),
        (original().encode("utf-16"), "no column of ham and spam.*UTF-8"),
        ("label,a,b\nham,hi,1\n", "line 1.*which column"),
        ('ham,hi\nham,"one\nspam\ttwo"\n', "line 2.*swallowed"),
        ("ham\nspam\n", "holds no messages"),
        ("\n", "no column of ham and spam"),
    ],
)
def test_anything_else_names_the_line(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def test_features_are_scaled_by_the_training_messages_alone():
    features = datasets.MessageFeatures(["aaaa", "B" * 16], [0, 1], words=0)
    assert features.counts(["Go 4 it"]).tolist() == [[7, 1, 1]]
    assert features(["a" * 25])[0].tolist() == [2, 0, -1]


@pytest.fixture
def server(tmp_path, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr(sms.MEMBER, original())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(200)
            self.end_headers()
            self.wfile.write(self.server.content)

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.requests, local.content = 0, archive.getvalue()
        threading.Thread(target=local.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sms, "URL", f"http://127.0.0.1:{local.server_port}/spam.zip")
        monkeypatch.setattr(sms, "SHA256", hashlib.sha256(original().encode()).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
        yield local
        local.shutdown()


def test_the_download_happens_once(server):
    assert datasets.sms_spam()[0] == datasets.sms_spam()[0] == EXPECTED[0]
    assert server.requests == 1


def test_a_wrong_download_is_refused_and_not_kept(server, monkeypatch, tmp_path):
    monkeypatch.setattr(sms, "SHA256", "0" * 64)
    for content in (server.content, b"<html>Log in to this network</html>"):
        server.content = content
        with pytest.raises(OSError, match="not the expected file"):
            datasets.sms_spam()
    assert list(tmp_path.iterdir()) == []


def test_offline_it_says_where_to_get_the_file(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(OSError, match=r"Could not download.*archive\.ics\.uci\.edu"):
        datasets.sms_spam()


def test_the_words_are_those_most_correlated_with_either_class():
    rng = np.random.default_rng(0)
    vocabulary, classes = np.array(list("abcdefghijkl")), rng.random(300) < 0.3
    present = rng.random((300, 12)) < np.geomspace(0.02, 0.8, 12) * (1 + classes[:, None] / 5)
    strength = [abs(np.corrcoef(column, classes)[0, 1]) for column in present.T]
    messages = [" ".join(vocabulary[row]) for row in present]
    features = datasets.MessageFeatures(messages, classes, words=12)
    assert features.words == vocabulary[np.argsort(strength)[::-1]].tolist()


def test_words_are_counted_whatever_their_case():
    features = datasets.MessageFeatures(["win all", "all"], [1, 0], words=1)
    assert features.counts(["Win, WIN 100 winners"]).tolist() == [[20, 3, 4, 2]]
    with pytest.raises(TypeError, match="list of messages"):
        features("win")


@pytest.mark.parametrize("classes", [[0, 1, 1], [1, 1], [1, 2]])
def test_features_need_a_class_for_each_message_and_both_classes(classes):
    with pytest.raises(ValueError, match="class, 0 or 1"):
        datasets.MessageFeatures(["a", "b"], classes)
