"""Every public feature at three sizes, each ten times the last. Growth should be tenfold."""

import contextlib
import io
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import micrograd_course as mc
import viz
from micrograd_course import Value, datasets, losses, nn

from .inputs import (
    chain_of,
    expression,
    network,
    on_graph,
    on_pass,
    on_rows,
    on_width,
)
from .jobs import (
    Faulty,
    called_on,
    command,
    engines,
    homework,
    in_notebook,
    long_word,
    marking,
    marking_a_graph,
    on_words,
    plotted,
    saving,
    saving_a_sheet,
    shown_with_picture,
)
from .lean import Lean
from .timing import Work, duration, header, peak_bytes, process, race, row, seconds

COMMANDS = ["", "-o a.html", "-o a.png", "-o a.pdf", "--steps -o a.pdf"]
COMMANDS += ["exercise --seed 1 --key", "exercise --seed 1 --kind graph -o a.html"]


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
        "`Worksheet` and `check` (weights)": (100, on_width(lambda m: [*map(str, marking(m))])),
        "the same, notebook (weights)": (100, on_width(lambda m: [*map(in_notebook, marking(m))])),
        "a sheet saved as .html (weights)": (100, saving_a_sheet(Path(folder, "sheet.html"))),
        "a sheet saved as .tex (weights)": (100, saving_a_sheet(Path(folder, "sheet.tex"))),
        "`exercise` with key (seeds)": (
            3,
            lambda n: lambda: [mc.exercise(seed).solution().latex() for seed in range(n)],
        ),
        "`Worksheet.of`, and `check` of rounded work (nodes)": (4, on_graph(marking_a_graph)),
        "`check_engine` (engines)": (
            1,
            lambda n: lambda: [mc.check_engine(Lean) for _ in range(n)],
        ),
        "a faulty engine's report and picture, notebook (engines)": (
            1,
            lambda n: lambda: [*map(shown_with_picture, map(mc.check_engine, [Faulty] * n))],
        ),
        "the command `check` (files)": (1, lambda n: engines(folder, n)),
        "the commands `assign` and `mark` (students)": (3, lambda n: homework(folder, n)),
        "`diagnose`, notebook (weights)": (
            100,
            on_width(lambda m: in_notebook(mc.diagnose(m, *moons, entropy))),
        ),
        "`plot_gradients` (rows)": (
            100,
            on_rows(lambda m, X, y: plotted(lambda ax: viz.plot_gradients(m, X, y, entropy, ax))),
        ),
        "operations view, notebook (nodes)": (
            18,
            on_graph(lambda r, _: in_notebook(viz.draw(r, "operations"))),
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
        "matrix view, notebook (weights)": (
            100,
            on_pass(lambda loss: in_notebook(viz.draw(loss, "matrices"))),
        ),
        "a vectorized loss's plan and picture, notebook (rows)": (
            7,
            on_rows(lambda m, X, y: shown_with_picture(called_on(m, X, y))),
        ),
        "neuron view (weights)": (100, on_pass(lambda loss: viz.draw(loss, "neurons").svg)),
        "`step_through`, notebook (weights)": (
            100,
            on_pass(lambda loss: in_notebook(viz.step_through(loss))),
        ),
        "slides as PDF (nodes)": (
            1,
            lambda n: lambda: viz.step_through(chain_of(n)).save(Path(folder, "slides.pdf")),
        ),
        "`vectorize`, first call (weights)": (1000, on_width(lambda m: called_on(m, *moons))),
        "`vectorize`, first call (rows)": (10_000, on_rows(called_on)),
        "`fit`, 10 epochs (rows)": (
            10_000,
            on_rows(lambda m, X, y: mc.fit(m, X, y, entropy, epochs=10)),
        ),
        "`fit`, an epoch in batches of 32 (rows)": (
            1000,
            on_rows(lambda m, X, y: mc.fit(m, X, y, entropy, epochs=1, batch_size=32)),
        ),
        "`fit`, 10 native epochs (rows)": (
            10_000,
            on_rows(lambda m, X, y: mc.fit(m, X, y, entropy, epochs=10, runner="native")),
        ),
        "`fit` with a callback (epochs)": (
            30,
            lambda n: lambda: mc.fit(network(200), *moons, entropy, epochs=n, callback=str),
        ),
        "a new RNN with `pick` and dropout, NumPy (words)": (
            70,
            lambda n: on_words(n, runner="numpy"),
        ),
        "the same, native (words)": (70, lambda n: on_words(n, runner="native")),
        "the same, `auto` (rows of its table)": (30, lambda n: on_words(70, letters=n)),
        "the same, `auto` (positions)": (7, long_word),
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


def best_time(work: Work) -> float:
    """Of three runs, unless the first is a long one."""
    first = seconds(work)
    return first if first > 3 else min(first, seconds(work), seconds(work))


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
                    times.append(duration(best_time(work)))
                is_elsewhere = title.startswith("the command")  # in another process
                memory = "" if is_elsewhere else f"{peak_bytes(work) / 1e6:.0f} MB"
            row(title, f"{size:,}", *times, memory)

        if len(sys.argv) > 1:
            return
        header(["Whole process", "Time"])
        works = {
            f"`import {module}`": process(sys.executable, "-c", f"import {module}", cwd=folder)
            for module in ("numpy", "micrograd_course", "viz")
        }
        for arguments in COMMANDS:
            works[f"`{f'micrograd-course {arguments}'.strip()}`"] = command(
                folder, *arguments.split()
            )
        for title, taken in race(works, rounds=3).items():
            row(title, duration(taken))


if __name__ == "__main__":
    main()
