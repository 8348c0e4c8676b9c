"""Read the SMS Spam Collection, or download it.

The messages were collected and labelled by Tiago A. Almeida and José María Gómez Hidalgo
(CC BY 4.0). See Almeida, Gómez Hidalgo and Yamakami (2011), "Contributions to the Study of SMS
Spam Filtering", ACM DocEng.
"""

import csv
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HOME = "https://archive.ics.uci.edu/dataset/228/sms+spam+collection"
URL = "https://archive.ics.uci.edu/static/public/228/sms+spam+collection.zip"
MEMBER = "SMSSpamCollection"
SHA256 = "7d039a24a6083ed9ef0f806ebad56bbb976e3aeb8de05669173bfdc4996c239d"  # of the member

CLASSES = {"ham": 0, "spam": 1}
HEADERS = ("v1", "label", "labels", "class", "category", "type", "target")
_ONE_COLUMN = re.compile(r"[^,\t]*(,Unnamed: \d)*")  # pandas gives the spill columns such names
# A tab-separated file as a spreadsheet writes it: a quotation mark only ever wraps a whole cell.
_CELL = r'(?:"(?:(?!\n(?:ham|spam)\t)[^"]|"")*+"|[^"\t\n]*+)'
_QUOTED = re.compile(rf"{_CELL}(?:[\t\n]{_CELL})*+", re.IGNORECASE)


def sms_spam(path: str | os.PathLike[str] | None = None) -> tuple[list[str], NDArray[np.int_]]:
    """The messages, and 1 for each that is spam.

    `path` is the original file or Kaggle's spam.csv. Without it, the original is downloaded once.
    A byte that is not UTF-8 becomes U+FFFD.
    """
    file = Path(path).expanduser() if path is not None else _download()
    messages, classes = list[str](), list[int]()
    text = unicodedata.normalize("NFC", file.read_text("utf-8-sig", errors="replace"))
    rows = ((line, cells) for line, cells in _rows(text, file) if "".join(cells).strip())
    for i, (line, (label, *cells)) in enumerate(rows):
        # In spam.csv, a message with commas sometimes spills into further, unnamed columns.
        label, message = label.strip().lower(), ",".join(_without_empty_end(cells)).strip()
        if i == 0 and label in HEADERS and _ONE_COLUMN.fullmatch(message):
            continue
        if label not in CLASSES:
            raise ValueError(
                f"{file}, line {line}: expected ham or spam, a tab or a comma, and the message, "
                "and no other column, in a text file saved as UTF-8."
            )
        if re.search(r"(?i)\n(ham|spam)\t", message):
            raise ValueError(
                f"{file}, line {line}: a stray quotation mark has swallowed the rows after this "
                "one. Use the original file."
            )
        messages.append(message)
        classes.append(CLASSES[label])
    if not any(messages):
        raise ValueError(f"{file} holds no messages.")
    return messages, np.array(classes)


def _without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _rows(text: str, file: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, counted from 1, and its cells."""
    found = re.search(r'(?im)^ *"?(?:ham|spam)"? *([\t,;])', text)
    separator = found[1] if found else "\t"
    # The original has no quoting, and read as if it had, it loses rows.
    if separator == "\t" and not _QUOTED.fullmatch(text):
        yield from enumerate((line.split("\t", 1) for line in text.split("\n")), 1)
        return
    reader, start = csv.reader(io.StringIO(text), delimiter=separator, strict=True), 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{file}, line {start}: a quotation mark is out of place ({error})."
        ) from None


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
