"""An assignment, and the one file in its folder from which every problem can be made again.

Later releases must open that file, and draw the same problems from it.
"""

import hmac
import json
import re
import secrets
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ... import files
from ..exercises import KINDS, exercise
from ..printing.fields import column_name
from ..worksheet import Worksheet

# What the folder holds.
STORED = "assignment.json"
SHEETS = "sheets"
ANSWERS = "answers.csv"
KEY = "key.csv"

ENDINGS = {"html": ".html", "latex": ".tex"}  # of a sheet, in each format
VERSION = 1  # of the stored file
STAMP_FORM = re.compile("hw-[0-9a-f]{12}", re.IGNORECASE)


@dataclass
class Assignment:
    kinds: list[str]  # one for each problem
    title: str
    format: str = "html"  # of the sheets
    formulas: bool = True  # whether the sheets show them
    id_heading: str = ""  # in the roster
    students: dict[str, str] = field(default_factory=dict)  # id -> name, in order of joining
    secret: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)

    def seed(self, id: str, number: int) -> str:
        """Without the secret, neither an id nor another student's seed says what this one is."""
        return self._signed(f"{number}:{id}")

    @property
    def stamp(self) -> str:
        """Names this homework in the files that students save. It says nothing of any seed."""
        digits = self._signed("stamp")[:12]
        return f"hw-{digits}"  # the letters keep a spreadsheet from taking it for a number

    def _signed(self, message: str) -> str:
        return hmac.new(self.secret.encode(), message.encode(), "sha256").hexdigest()

    @property
    def prefixes(self) -> list[str]:
        """What the columns of each problem start with: p1, p2, ..."""
        return [f"p{number}" for number in range(1, len(self.kinds) + 1)]

    def problems(self, id: str) -> dict[str, Worksheet]:
        """A student's blank sheets, under their prefixes."""
        sheets = {}
        for number, (prefix, kind) in enumerate(zip(self.prefixes, self.kinds), 1):
            sheet = exercise(self.seed(id, number), kind).blank(formulas=self.formulas)
            sheet.title = f"Problem {number}"  # an exercise's own title may name its seed
            sheets[prefix] = sheet
        return sheets

    @cached_property
    def columns(self) -> list[str]:
        """The headings of the answers: p1_z1, p1_h1, ... They are the same for every student."""
        return list(by_column(self.problems("")))

    def save(self, folder: Path) -> None:
        text = json.dumps({"version": VERSION, **asdict(self)}, indent=1)
        files.write(folder / STORED, f"{text}\n".encode(), private=True)


def by_column(problems: dict[str, Worksheet]) -> dict[str, Any]:
    """The right answer for each column."""
    return {
        column_name(prefix, line): answer
        for prefix, sheet in problems.items()
        for line, answer in sheet.answers.items()
    }


def load(folder: Path) -> Assignment:
    path = folder / STORED
    if not path.is_file():
        raise FileNotFoundError(f"{folder} has no {STORED}. Name the folder that assign wrote.")
    try:
        stored = json.loads(path.read_bytes())
        version = stored["version"]
        if version <= VERSION:
            return _checked(stored)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged ({error}). Restore it from a copy.") from None
    raise ValueError(f"{path} has version {version}, from a later release. Upgrade to open it.")


def _checked(stored: dict[str, object]) -> Assignment:
    """Each stored field must have the type that it has in a new Assignment."""
    assignment = Assignment(kinds=[], title="")
    for name, default in asdict(assignment).items():
        if not isinstance(stored[name], type(default)):
            raise TypeError(f"{name} is not a {type(default).__name__}")
        setattr(assignment, name, stored[name])
    if len(assignment.secret) != 64:
        raise ValueError("the secret is not 64 characters long")
    if not assignment.kinds or not set(assignment.kinds) <= set(KINDS):
        raise ValueError(f"the kinds are {assignment.kinds}")
    if assignment.format not in ENDINGS:
        raise ValueError(f"the format is {assignment.format}")
    return assignment
