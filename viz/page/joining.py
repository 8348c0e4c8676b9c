"""Join the JavaScript modules into one script, since a page in one file cannot import any."""

import re
from functools import cache
from importlib import resources

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|function|class) (\w+))", re.MULTILINE)


@cache
def joined(first: str) -> str:
    """A module after all that it imports. Each keeps its own scope, and exports into `modules`."""
    wrapped: dict[str, str] = {}

    def add(name: str) -> None:
        source = resources.files("viz.page.scripts").joinpath(f"{name}.js").read_text("utf-8")
        for _, needed in _IMPORT.findall(source):
            if needed not in wrapped:
                add(needed)
        exports = ", ".join(_EXPORT.findall(source))
        body = _EXPORT.sub("", _IMPORT.sub(r"const \1 = modules.\2;", source))
        wrapped[name] = f"modules.{name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"

    add(first)
    return "".join(['"use strict";\nconst modules = {};\n', *wrapped.values()])
