"""Training in float64 against PyTorch and JAX. `--untuned` takes other sizes."""

import math
import statistics
import sys
from collections.abc import Mapping
from functools import partial

from .timing import duration, header, process, race, row, seconds
from .trainers import SPIRALS, TRAINERS, Task, Train, with_torch, with_vectorize

TASKS = [
    Task((2, 2, 1), 4, "relu", "squared_error"),
    Task((2, 16, 16, 1), 100, "relu", "squared_error"),
    SPIRALS,
    Task((2, 32, 32, 2), 400, "relu", "cross_entropy", batch=32),
    Task((30, 3, 1), 4460, "sigmoid", "binary_cross_entropy"),
    Task((64, 64, 10), 1797, "relu", "cross_entropy"),
]
UNTUNED = [
    Task((7, 19, 13, 4), 611, "tanh", "cross_entropy"),
    Task((11, 23, 1), 950, "relu", "squared_error", batch=50),
    Task((144, 80, 10), 2500, "relu", "cross_entropy", batch=200),
]
PEERS = ("PyTorch", "JAX", "JAX in scan")
SECONDS = 0.2  # of one timed run, for each contestant


def epochs_to_time(train: Train) -> int:
    """Enough to last SECONDS, so that the time goes by the steps and not by the call."""
    epochs = 20
    while True:
        train(epochs)  # JAX compiles for each length of run
        if (taken := seconds(partial(train, epochs))) > SECONDS / 2:
            return epochs
        epochs = math.ceil(epochs * SECONDS / taken)


def step_times(task: Task, trainers: Mapping[str, Train]) -> dict[str, float]:
    losses = {name: train(30) for name, train in trainers.items()}
    if not math.isclose(min(losses.values()), max(losses.values()), rel_tol=1e-6):
        sys.exit(f"{task}: the losses differ: {losses}")
    epochs = {name: epochs_to_time(train) for name, train in trainers.items()}
    times = race({name: partial(train, epochs[name]) for name, train in trainers.items()})
    steps = math.ceil(task.rows / (task.batch or task.rows))
    return {name: time / (epochs[name] * steps) for name, time in times.items()}


def against_peers(tasks: list[Task]) -> None:
    header(["An Adam step", *PEERS, "`fit`, native", "`fit`, NumPy"])
    ratios: dict[str, list[float]] = {"native": [], "numpy": []}
    for task in tasks:
        t = step_times(task, {name: TRAINERS[name](task) for name in (*PEERS, *ratios)})
        for runner, found in ratios.items():
            found.append(min(t[peer] for peer in PEERS) / t[runner])
        ours = [f"{duration(t[runner])} ({found[-1]:.2f}×)" for runner, found in ratios.items()]
        row(task, *(duration(t[peer]) for peer in PEERS), *ours)
    means = [f"{statistics.geometric_mean(found):.2f}×" for found in ratios.values()]
    row("Geometric mean against the best peer", *[""] * len(PEERS), *means)


def main() -> None:
    against_peers(TASKS)

    header(["A loop over `vectorize`", "PyTorch", "Native", "NumPy"])
    loops = {runner: with_vectorize(SPIRALS, runner) for runner in ("native", "numpy")}
    theirs, *ours = step_times(SPIRALS, {"PyTorch": with_torch(SPIRALS), **loops}).values()
    row(SPIRALS, duration(theirs), *(f"{duration(t)} ({theirs / t:.2f}×)" for t in ours))

    names = ("fit", "PyTorch", "JAX in scan")
    header(["Start to trained spirals", "Ours", *names[1:]])
    command = partial(process, sys.executable, "-m", "benchmarks.trainers")
    own, *others = race({name: command(name) for name in names}, rounds=3).values()
    row("600 epochs", duration(own), *(f"{duration(t)} ({t / own:.1f}×)" for t in others))


if __name__ == "__main__":
    if sys.argv[1:] == ["--untuned"]:
        against_peers(UNTUNED)
    else:
        main()
