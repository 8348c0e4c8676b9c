"""The Python in a Jupyter notebook."""

import ast
import json
import re
from pathlib import Path

from .outcome import CannotCheck

_OTHER_LANGUAGE = re.compile(r"\s*%%(?!(time|capture)\b)")  # such as %%bash
# A line such as `%time f()`, `!ls` or `x = !ls`. The group is its indentation.
_MAGIC = re.compile(r"^([ \t]*)(?:\w+ *= *)?(?:%%?[A-Za-z]|!(?!=)).*", re.MULTILINE)


def code_cells(path: Path) -> list[str]:
    """The source of each code cell, from the top, without IPython's magics."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise CannotCheck("It is not a notebook. Save it again from Jupyter, as .ipynb.") from None
    return [_without_magics(source) for source in sources]


def _without_magics(source: str) -> str:
    r"""Each line keeps its number.

    >>> _without_magics("%matplotlib inline\nx = 7 % 2")
    'pass\nx = 7 % 2'
    """
    if _OTHER_LANGUAGE.match(source):
        return ""
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):  # only then, as a line of Python may begin with % too
        return _MAGIC.sub(r"\1pass", source)
    return source
