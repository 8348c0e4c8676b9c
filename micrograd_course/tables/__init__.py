"""Tables as people save them: CSV or TSV with any usual separator, or xlsx."""

from .cells import Row, TableError
from .reading import ARCHIVES, Table, plain, read
from .writing import ENDINGS, Cell, as_csv, check_ending, encoded

__all__ = [
    "ARCHIVES",
    "ENDINGS",
    "Cell",
    "Row",
    "Table",
    "TableError",
    "as_csv",
    "check_ending",
    "encoded",
    "plain",
    "read",
]
