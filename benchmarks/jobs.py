"""The sweep's jobs that take more than a line."""

import functools
import inspect
import io
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure
from traitlets.config import Config

import micrograd_course as mc
import viz
from micrograd_course import Value, losses, nn

from .inputs import (
    Recurrent,
    on_graph,
    on_width,
    word_loss,
    words,
)
from .lean import Lean
from .timing import Work, process


def marking(model: nn.MLP) -> tuple[object, object]:
    sheet = sheet_of(model)
    return sheet, sheet.check(sheet.answers | {"dz1": -sheet.answers["dz1"]})


def marking_a_graph(root: Value, _: Value) -> str:
    sheet = mc.Worksheet.of(root)
    return str(sheet) + str(sheet.check({name: f"{x:.3g}" for name, x in sheet.answers.items()}))


def plotted(draw: Callable[[Any], object]) -> None:
    figure = Figure()
    draw(figure.subplots())
    figure.savefig(io.BytesIO())


@functools.cache
def notebook_shell() -> Any:
    settings = Config({"HistoryManager": {"enabled": False}})
    return InteractiveShell.instance(config=settings, user_module=ModuleType("cells"))


def in_notebook(thing: object) -> None:
    """Make every output that a cell would."""
    notebook_shell()
    with capture_output():
        display(thing)  # type: ignore[no-untyped-call]


def on_words(count: int, letters: int = 11, **options: Any) -> Work:
    """A new model each time, so that tracing is timed too."""
    X, Y = words(count)
    return lambda: mc.fit(Recurrent(letters), X, Y, word_loss, epochs=3, batch_size=16, **options)


def long_word(positions: int) -> Work:
    word = [i % 11 for i in range(positions)]
    return lambda: mc.fit(Recurrent(), [word] * 16, [word] * 16, word_loss, epochs=3)


def called_on(model: nn.MLP, X: Any, y: Any) -> Any:
    batch_loss = mc.vectorize(lambda x, y: losses.cross_entropy(model(x), y), model.parameters())
    batch_loss(X, y)
    return batch_loss


def sheet_of(model: nn.MLP) -> mc.Worksheet:
    return mc.Worksheet(model, [0.3, -1.2], 1, losses.cross_entropy, lr=0.1)


class Faulty(Lean):
    """An engine with a bug to report: the second factor of a product is taken for a constant."""

    def __mul__(self, other: Any) -> Any:
        return Lean.__mul__(self, getattr(other, "data", other))


def shown_with_picture(thing: Any) -> None:
    in_notebook(thing)
    in_notebook(viz.draw(thing))


def engines(folder: str, files: int) -> Work:
    shutil.rmtree(Path(folder, "engines"), ignore_errors=True)
    Path(folder, "engines").mkdir()
    for i in range(files):
        shutil.copy(inspect.getfile(Lean), Path(folder, "engines", f"s{i}.py"))
    return command(folder, "check", "engines")


def saving(folder: str, suffix: str) -> Callable[[int], Work]:
    return on_graph(
        lambda root, _: viz.draw(root, "operations").save(Path(folder, "graph" + suffix))
    )


def saving_a_sheet(file: Path) -> Callable[[int], Work]:
    return on_width(lambda model: sheet_of(model).save(file))


def command(folder: str, *arguments: str) -> Work:
    return process(sys.executable, "-m", "micrograd_course", *arguments, cwd=folder)


def homework(folder: str, students: int) -> Work:
    """Set it, and mark its own key."""
    Path(folder, "roster.csv").write_text("\n".join(["id", *map(str, range(students))]))

    def work() -> None:
        shutil.rmtree(Path(folder, "hw"), ignore_errors=True)
        command(folder, "assign", "roster.csv", "--kind", "softmax", "update", "-o", "hw")()
        command(folder, "mark", "hw", "hw/key.csv")()

    return work
