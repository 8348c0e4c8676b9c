"""Students' ids: the column that holds them, matching them, and naming files after them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable

from ...tables import Table, TableError

# The first of these groups that a table has is used.
ID_GROUPS = (
    ("id", "student id", "id number", "student number", "student no", "sis user id", "user id",
     "sid", "org defined id", "matriculation number", "candidate number"),
    ("username", "login", "login id", "sis login id", "netid"),
    ("email", "email address"),
)  # fmt: skip
ID_HEADINGS = [heading for group in ID_GROUPS for heading in group]
WANTED = "column of ids: head it 'id', or use --id COLUMN"  # ends the error "found no ..."
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def id_column(table: Table, chosen: str = "", usual: str = "") -> int:
    """The column that the user has chosen, or else the usual one, or else the only likely one."""
    groups = [(chosen,)] if chosen else [(usual,), *ID_GROUPS]
    for names in groups:
        found = [i for i in table.columns(names) if _is_filled_in(table, i)]
        if len(found) == 1:
            return found[0]
        if found:
            headings = " or ".join(repr(table.header.at(i)) for i in found)
            raise TableError(f"{table.path}: the ids could be {headings}. Choose with --id COLUMN.")
    raise TableError(f"{table.path} has no ids below its header.")


def _is_filled_in(table: Table, column: int) -> bool:
    return any(row.at(column) for row in table.below)


def loosely(id: str) -> str:
    """What is left of an id after a spreadsheet or a typist has changed its form.

    >>> loosely("007") == loosely("7.0"), loosely("AB1") == loosely("ab1")
    (True, True)
    """
    number = re.fullmatch(r"'?(\d+)([.,]0+)?", id)
    if number:
        return number[1].lstrip("0") or "0"
    return id.casefold()


class Ids:
    """Known ids, to be found again though their form has changed."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._alike = defaultdict[str, list[str]](list)
        for id in ids:
            self._alike[loosely(id)].append(id)

    def matching(self, written: str) -> list[str]:
        """The id itself if it is known, or else every id that it may once have been."""
        alike = self._alike.get(loosely(written), [])
        return [written] if written in alike else alike

    def look_alikes(self) -> list[list[str]]:
        return [alike for alike in self._alike.values() if len(alike) > 1]


def file_names(ids: Iterable[str]) -> dict[str, str]:
    """For each id, a name that is safe and its own on any system. Later ids change no earlier name.

    >>> list(file_names(["007", "ab", "AB", "../x"]).values())
    ['007', 'ab', 'AB+38164fbd', 'x+d6b96a97']
    """
    names: dict[str, str] = {}
    taken: set[str] = set()  # in lower case, as some systems take AB and ab for one file
    for id in ids:
        name = re.sub(r"[^A-Za-z0-9@._-]", "_", id).strip("._-")[:60]
        if name != id or name.lower() in taken or _WINDOWS_DEVICE.fullmatch(name):
            digest = hashlib.sha256(id.encode()).hexdigest()[:8]
            name = f"{name.replace('.', '_') or 'id'}+{digest}"
        names[id] = name
        taken.add(name.lower())
    return names
