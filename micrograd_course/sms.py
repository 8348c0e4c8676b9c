"""Read the SMS Spam Collection, or download it.

The messages were collected and labelled by Tiago A. Almeida and José María Gómez Hidalgo
(CC BY 4.0). See Almeida, Gómez Hidalgo and Yamakami (2011), "Contributions to the Study of SMS
Spam Filtering", ACM DocEng.
"""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import tables

HOME = "https://archive.ics.uci.edu/dataset/228/sms+spam+collection"
URL = "https://archive.ics.uci.edu/static/public/228/sms+spam+collection.zip"
MEMBER = "SMSSpamCollection"
SHA256 = "7d039a24a6083ed9ef0f806ebad56bbb976e3aeb8de05669173bfdc4996c239d"  # of the member

CLASSES = {"ham": 0, "spam": 1}
LABEL_HEADINGS = ("v1", "label", "labels", "class", "category", "type", "target")
MESSAGE_HEADINGS = ("v2", "message", "messages", "text", "sms", "body", "content")
# A tab-separated file as a spreadsheet writes it: a quotation mark only ever wraps a whole cell.
_CELL = r'(?:"(?:(?!\n(?:ham|spam)\t)[^"]|"")*+"|[^"\t\n]*+)'
_QUOTED = re.compile(rf"{_CELL}(?:[\t\n]{_CELL})*+", re.IGNORECASE)


def sms_spam(path: str | os.PathLike[str] | None = None) -> tuple[list[str], NDArray[np.int_]]:
    """The messages, and 1 for each that is spam.

    `path` is the original file, or a table such as Kaggle's spam.csv. Without it, the original is
    downloaded once. A byte that is not UTF-8 becomes U+FFFD.
    """
    file = Path(path).expanduser() if path is not None else _download()
    wanted = "column of ham and spam"
    table = tables.read(file, [*LABEL_HEADINGS, *CLASSES], wanted=wanted, is_quoted=_is_quoted)
    messages, classes = list[str](), list[int]()
    for row, label, message in _labelled(table):
        if label.lower() not in CLASSES:
            raise ValueError(f"{table.place(row)}: expected ham or spam, but found {label[:40]!r}.")
        if re.search(r"(?i)\n(ham|spam)\t", message):
            raise ValueError(
                f"{table.place(row)}: a stray quotation mark has swallowed the rows after this "
                "one. Use the original file."
            )
        messages.append(message)
        classes.append(CLASSES[label.lower()])
    if not any(messages):
        raise ValueError(f"{file} holds no messages.")
    return messages, np.array(classes)


def _is_quoted(text: str, separator: str) -> bool:
    """The original has no quoting, and read as if it had, it loses rows."""
    return separator != "\t" or bool(_QUOTED.fullmatch(text))


def _labelled(table: tables.Table) -> Iterator[tuple[tables.Row, str, str]]:
    """Each row, with its label and its message."""
    if labels := table.columns(CLASSES):  # there is no header: this is the first message
        untitled = [row for row in table.above if len(row.filled) > 1]
        rows = [*untitled, table.header, *table.below]
        headings, start = [], 1 if labels[0] == 0 else _message_column(table, labels[0])
    else:
        labels, rows = table.columns(LABEL_HEADINGS), list(table.records())
        headings, start = table.header.cells, _message_column(table, labels[0])
    # In spam.csv, a message with commas sometimes spills into further, unnamed columns.
    taken = [labels[0], *(i for i, heading in enumerate(headings) if _is_name(heading))]
    end = min((i for i in taken if i > start), default=None)
    comma = "\t" if table.separator == "\t" and not headings else ","
    for row in rows:
        yield row, row.at(labels[0]), comma.join(_without_empty_end(row.cells[start:end])).strip()


def _message_column(table: tables.Table, label: int) -> int:
    others = [i for i, cell in enumerate(table.header.cells) if i != label and _is_name(cell)]
    found = table.columns(MESSAGE_HEADINGS) or others
    if len(found) > 1:
        raise ValueError(
            f"{table.place(table.header)}: cannot tell which column holds the messages. "
            "Head one column 'label' and one 'message'."
        )
    return found[0] if found else label + 1


def _is_name(heading: str) -> bool:
    return bool(heading.strip()) and not heading.strip().startswith("Unnamed: ")  # from pandas


def _without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _download() -> Path:
    by_hand = f"Get {MEMBER} from {HOME} and pass its path."
    try:
        import pooch
    except ImportError:
        raise ImportError(
            f"Downloading needs the demos extra: pip install pooch. Or: {by_hand}"
        ) from None

    def fetch_and_unzip(url: str, output: str, registry: object) -> None:
        archive = io.BytesIO()
        pooch.HTTPDownloader(timeout=20)(url, archive, registry)
        Path(output).write_bytes(zipfile.ZipFile(archive).read(MEMBER))

    cache = pooch.os_cache("micrograd-course")
    try:
        return Path(pooch.retrieve(URL, SHA256, MEMBER, cache, downloader=fetch_and_unzip))
    except (KeyError, ValueError, zipfile.BadZipFile):
        raise OSError(f"The download is not the expected file (by SHA-256). {by_hand}") from None
    except OSError as error:
        raise OSError(f"Could not download {URL} ({type(error).__name__}). {by_hand}") from None
