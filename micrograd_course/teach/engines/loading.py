"""Run a student's file as a module, and say in plain words where it went wrong."""

import sys
import textwrap
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from ...text.notation import counted
from .notebooks import code_cells
from .outcome import CannotCheck

MOST_FAILED_CELLS = 3  # later ones mostly follow from the first
_CELL = "code cell"


class OutOfTime(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


def empty_module(path: Path) -> ModuleType:
    """A module for the file to run in, which can import its neighbours, and they it."""
    folder = path.parent
    sys.path.insert(0, str(folder))
    name = path.stem.replace(".", "_")
    while name in sys.modules:  # the file may be called math.py, or __main__.py
        name += "_"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if (folder / "__init__.py").exists() and folder.name not in sys.modules:
        # A package that is empty but for its path: enough for `from .helper import x`.
        package = sys.modules[folder.name] = ModuleType(folder.name)
        package.__path__ = [str(folder)]
        module.__package__ = folder.name
        sys.modules[f"{folder.name}.{name}"] = module
    return module


def run(path: Path, module: ModuleType) -> Iterator[str]:
    """Yield a sentence for each failure. A script ends at its first, and a notebook goes on."""
    if path.suffix.lower() == ".ipynb":
        yield from _run_cells(path, module)
        return
    try:
        code = compile(path.read_bytes(), path, "exec")  # it reads a coding line by itself
    except (SyntaxError, ValueError) as error:
        raise CannotCheck(described(error, path)) from None
    try:
        exec(code, vars(module))
    except BaseException as error:
        yield f"{described(error, path)} The rest of the file was not run."


def _run_cells(path: Path, module: ModuleType) -> Iterator[str]:
    failures = 0
    for i, source in enumerate(code_cells(path), 1):
        try:
            exec(compile(source, f"{_CELL} {i}", "exec"), vars(module))
        except OutOfTime as error:
            yield f"{described(error, path)} The later cells were not run."
            break
        except BaseException as error:
            failures += 1
            if failures <= MOST_FAILED_CELLS:
                yield described(error, path)
    if failures > MOST_FAILED_CELLS:
        yield f"{counted(failures - MOST_FAILED_CELLS, 'more cell')} failed."


def described(error: BaseException, path: Path) -> str:
    """One sentence: what happened, and at which of the student's lines."""
    if isinstance(error, SyntaxError):
        where = _at(error.filename or path.name, error.lineno)
        return f"There is a syntax error{where}: {error.msg.rstrip('.')}."
    where = _place(error, path)
    if isinstance(error, OutOfTime):
        return f"Time ran out{where}. Is there a loop without end, or a long training run?"
    if isinstance(error, SystemExit):
        return f"The code calls exit(){where}."
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return f"The code calls input(){where}, and nobody can type during a check."
    message = textwrap.shorten(traceback.format_exception_only(error)[0], 300)
    return f"The code fails{where}, with {message.rstrip('.')}."


def _place(error: BaseException, path: Path) -> str:
    """The last of the student's own lines that led to the error."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.startswith(_CELL) or is_students(frame.filename, path):
            return _at(frame.filename, frame.lineno)
    return ""


def is_students(filename: str, path: Path) -> bool:
    """Whether a file lies with the one that is checked, and belongs to no library."""
    file = Path(filename)
    is_ours = file.is_relative_to(Path(__file__).resolve().parents[2])
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    is_pythons = file.is_relative_to(Path(traceback.__file__).parent)
    is_library = is_ours or is_installed or is_pythons
    return file == path or (file.is_relative_to(path.parent) and not is_library)


def _at(filename: str, line: int | None) -> str:
    name = Path(filename).name
    return f" at line {line} of {name}" if line else f" in {name}"
