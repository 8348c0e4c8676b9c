"""Training in float64 against PyTorch, JAX and hand-written NumPy."""

import math
import statistics
import sys
from functools import partial

from .timing import duration, header, process, race, row, seconds
from .trainers import SPIRALS, TRAINERS, Task

TASKS = [  # and the epochs in one timed run
    (Task((2, 16, 16, 1), 100, "relu", "squared_error"), 2000),
    (SPIRALS, 1000),
    (Task((30, 3, 1), 4460, "sigmoid", "binary_cross_entropy"), 1000),
    (Task((2, 2, 1), 4, "relu", "squared_error"), 2000),
    (Task((64, 64, 10), 1797, "relu", "cross_entropy"), 200),
    (Task((2, 32, 32, 2), 400, "relu", "cross_entropy", batch=32), 100),
]
PEERS = ("PyTorch", "JAX", "NumPy")


def main() -> None:
    header(["An Adam step", "`fit`", *PEERS, "A loop over `vectorize`"])
    against_jax = []
    for task, epochs in TASKS:
        trainers = {name: build(task) for name, build in TRAINERS.items()}
        losses = {name: train(30) for name, train in trainers.items()}
        if not all(math.isclose(loss, losses["fit"], rel_tol=1e-6) for loss in losses.values()):
            sys.exit(f"{task}: the losses differ: {losses}")
        steps = epochs * math.ceil(task.rows / (task.batch or task.rows))
        t = race({name: partial(train, epochs) for name, train in trainers.items()}, rounds=5)
        peers = [f"{duration(t[peer] / steps)} ({t[peer] / t['fit']:.1f}×)" for peer in PEERS]
        row(task, duration(t["fit"] / steps), *peers, duration(t["loop"] / steps))
        against_jax.append(t["JAX"] / t["fit"])
    print(f"\nAgainst JAX on the first three: {statistics.geometric_mean(against_jax[:3]):.2f}×")

    header(["Spirals", "Ours", *PEERS[:2]])
    names = ("fit", *PEERS[:2])
    ours, *others = race(
        {name: process(sys.executable, "-m", "benchmarks.trainers", name) for name in names}, 5
    ).values()
    row(
        "Whole process, 600 epochs",
        duration(ours),
        *(f"{duration(t)} ({t / ours:.1f}×)" for t in others),
    )
    ours, jax = (
        min(seconds(partial(TRAINERS[name](SPIRALS), 1)) for _ in range(5))
        for name in ("fit", "JAX")
    )
    row(
        "Tracing or compiling, and one step",
        duration(ours),
        "",
        f"{duration(jax)} ({jax / ours:.0f}×)",
    )


if __name__ == "__main__":
    main()
