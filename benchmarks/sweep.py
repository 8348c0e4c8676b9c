"""Every public feature at three sizes, each ten times the last. Growth should be tenfold."""

import contextlib
import inspect
import io
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import micrograd_course as mc
import viz
from micrograd_course import Value, datasets, losses, nn

from .inputs import expression, on_graph, on_pass, on_rows, on_width
from .lean import Lean
from .timing import Work, duration, header, peak_bytes, process, race, row

COMMANDS = ["", "-o a.html", "-o a.png", "-o a.pdf", "--steps -o a.pdf"]
COMMANDS += ["exercise --seed 1 --key", "check lean.py"]


def marking(model: nn.MLP) -> str:
    sheet = mc.Worksheet(model, [0.3, -1.2], 1, losses.cross_entropy)
    return str(sheet) + str(sheet.check(sheet.answers | {"dz1": -sheet.answers["dz1"]}))


def marking_a_graph(root: Value, _: Value) -> str:
    sheet = mc.Worksheet.of(root)
    return str(sheet) + str(sheet.check({name: f"{x:.3g}" for name, x in sheet.answers.items()}))


def batch(model: nn.MLP, X: Any, y: Any) -> None:
    mc.vectorize(lambda x, y: losses.cross_entropy(model(x), y), model.parameters())(
        X, y
    ).backward()


def plotted(draw: Callable[[Any], object]) -> None:
    figure = Figure()
    draw(figure.subplots())
    figure.savefig(io.BytesIO())


def saving(folder: str, suffix: str) -> Callable[[int], Work]:
    return on_graph(
        lambda root, _: viz.draw(root, "operations").save(Path(folder, "graph" + suffix))
    )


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


def cases(folder: str) -> dict[str, tuple[int, Callable[[int], Work]]]:
    """Each feature, with the unit of its size in brackets: its smallest size, and its work."""
    moons, entropy = datasets.moons(100), losses.cross_entropy
    return {
        "forward (nodes)": (1000, lambda n: lambda: expression(n)),
        "`backward` (nodes)": (1000, on_graph(lambda root, _: root.backward())),
        "`grad` (nodes)": (1000, on_graph(lambda root, x: mc.grad(root, [x]))),
        "`gradcheck` (nodes)": (
            100,
            lambda n: lambda: mc.gradcheck(lambda x: sum([x.sin()] * n, x), [0.5]),
        ),
        "`explain`, printed (nodes)": (1000, on_graph(lambda root, _: str(mc.explain(root)))),
        "`explain`, notebook (nodes)": (100, on_graph(lambda r, _: mc.explain(r).markdown())),
        "`explain`, all as LaTeX (nodes)": (
            100,
            on_graph(lambda r, _: mc.explain(r, None).latex()),
        ),
        "`paths`, printed (nodes)": (1000, on_graph(lambda root, x: str(mc.paths(root, x)))),
        "`paths`, notebook (nodes)": (100, on_graph(lambda r, x: mc.paths(r, x).markdown())),
        "pickle and load (nodes)": (1000, on_graph(lambda r, _: pickle.loads(pickle.dumps(r)))),
        "`Worksheet` and `check` (weights)": (100, on_width(marking)),
        "`exercise` with key (seeds)": (
            3,
            lambda n: lambda: [mc.exercise(seed).solution().latex() for seed in range(n)],
        ),
        "`Worksheet.of`, and `check` of rounded work (nodes)": (4, on_graph(marking_a_graph)),
        "`check_engine` (engines)": (
            1,
            lambda n: lambda: [mc.check_engine(Lean) for _ in range(n)],
        ),
        "the commands `assign` and `mark` (students)": (3, lambda n: homework(folder, n)),
        "`diagnose` (weights)": (100, on_width(lambda m: mc.diagnose(m, *moons, entropy))),
        "`plot_gradients` (rows)": (
            100,
            on_rows(lambda m, X, y: plotted(lambda ax: viz.plot_gradients(m, X, y, entropy, ax))),
        ),
        "operations view, notebook (nodes)": (
            18,
            on_graph(lambda r, _: viz.draw(r, "operations")._repr_html_()),
        ),
        "operations view, one weight in every term (terms)": (
            6,
            lambda n: (
                lambda: viz.draw(sum(map(Value(2).__mul__, range(n)), Value(0)), "operations").svg
            ),
        ),
        "`draw_dot` (nodes)": (18, on_graph(lambda root, _: viz.draw_dot(root).svg)),
        **{
            f"draw and save {suffix} (nodes)": (18, saving(folder, suffix))
            for suffix in (".svg", ".dot", ".html", ".png", ".pdf")
        },
        "matrix view (weights)": (100, on_pass(lambda loss: viz.draw(loss, "matrices").svg)),
        "neuron view (weights)": (100, on_pass(lambda loss: viz.draw(loss, "neurons").svg)),
        "`step_through`, notebook (weights)": (
            100,
            on_pass(lambda loss: viz.step_through(loss)._repr_html_()),
        ),
        "`vectorize`, first call (weights)": (1000, on_width(lambda model: batch(model, *moons))),
        "`vectorize`, first call (rows)": (10_000, on_rows(batch)),
        "`fit`, 10 epochs (rows)": (
            10_000,
            on_rows(lambda m, X, y: mc.fit(m, X, y, entropy, epochs=10)),
        ),
        "`fit`, an epoch in batches of 32 (rows)": (
            1000,
            on_rows(lambda m, X, y: mc.fit(m, X, y, entropy, epochs=1, batch_size=32)),
        ),
        "`predict` (rows)": (10_000, on_rows(lambda model, X, _: mc.predict(model, X))),
        "`unit_report` (rows)": (1000, on_rows(lambda model, X, _: mc.unit_report(model, X))),
        "`plot_regions` (rows)": (
            100,
            on_rows(lambda m, X, y: plotted(lambda ax: viz.plot_regions(m, X, y, ax))),
        ),
        "`plot_function` (units)": (
            10,
            lambda n: lambda: plotted(lambda ax: viz.plot_function(nn.MLP(1, [n, 1]), 0, 1, ax)),
        ),
        "`plot_loss` (epochs)": (
            1000,
            lambda n: (
                lambda: plotted(
                    lambda ax: viz.plot_loss(mc.History(np.geomspace(1, 0.01, n).tolist()), ax)
                )
            ),
        ),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        header(["Feature (size in)", "Size", "Time", "× 10", "× 100", "Memory at × 100"])
        for title, (size, prepare) in cases(folder).items():
            if len(sys.argv) > 1 and sys.argv[1] not in title:
                continue
            times = []
            with contextlib.redirect_stderr(io.StringIO()):  # progress bars
                for scale in (1, 10, 100):
                    work = prepare(size * scale)
                    times.append(duration(race({title: work}, rounds=3)[title]))
                memory = peak_bytes(work)
            row(title, f"{size:,}", *times, f"{memory / 1e6:.0f} MB")

        header(["Whole process", "Time"])
        works = {
            f"`import {module}`": process(sys.executable, "-c", f"import {module}", cwd=folder)
            for module in ("numpy", "micrograd_course", "viz")
        }
        shutil.copy(inspect.getfile(Lean), Path(folder, "lean.py"))
        for arguments in COMMANDS:
            works[f"`{f'micrograd-course {arguments}'.strip()}`"] = command(
                folder, *arguments.split()
            )
        for title, seconds in race(works, rounds=3).items():
            row(title, duration(seconds))


if __name__ == "__main__":
    main()
