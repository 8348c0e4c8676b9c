"""The scalar engine against PyPI's micrograd."""

import math
import random
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import micrograd.engine
import micrograd.nn

from micrograd_course import Value, datasets, nn

from .timing import duration, header, peak_bytes, process, race, row, seconds

X, Y = (array.tolist() for array in datasets.moons(100))


def network_pass(V: Any, model: Any) -> float:
    model.zero_grad()
    loss: Any = sum((model([V(x1), V(x2)]) - y) ** 2 for (x1, x2), y in zip(X, Y))
    loss.backward()
    return float(model.parameters()[0].grad)


def repeated(expression: Callable[..., Any], V: Any) -> float:
    for _ in range(5000):
        a = V(-1.5)
        expression(a, V(2.0), V(0.5)).backward()
    return float(a.grad)


EXPRESSIONS: dict[str, Callable[..., Any]] = {
    "(a·b + c)·a + b·c": lambda a, b, c: (a * b + c) * a + b * c,
    "(relu(b·c − a) − 1)²": lambda a, b, c: ((b * c - a).relu() - 1) ** 2,
    "(a − b)/c + 3a² − 2/b": lambda a, b, c: (a - b) / c + 3 * a**2 - 2 / b,
}


def chain(length: int) -> None:
    v = Value(1.0)
    for _ in range(length // 2):
        v = v * 0.999 + 0.001
    v.backward()


def ten_times(work: Callable[[], float]) -> Callable[[], object]:
    return lambda: [work() for _ in range(10)]


def compare(title: str, theirs: Callable[[], float], ours: Callable[[], float], runs: int) -> None:
    if not math.isclose(theirs(), ours(), rel_tol=1e-9):
        sys.exit(f"{title}: the two engines disagree")
    # Ten in a row, as in a training loop, so that each pass also pays for freeing the last one.
    slow, fast = race({"theirs": ten_times(theirs), "ours": ten_times(ours)}, rounds=5).values()
    runs *= 10
    row(title, duration(slow / runs), duration(fast / runs), f"{slow / fast:.1f}")


def main() -> None:
    random.seed(0)
    theirs = partial(network_pass, micrograd.engine.Value, micrograd.nn.MLP(2, [16, 16, 1]))
    ours = partial(network_pass, Value, nn.MLP(2, [16, 16, 1], init="uniform", seed=0))
    header(["Forward and backward", "micrograd", "Ours", "Ratio"])
    compare("2-16-16-1 over 100 rows", theirs, ours, 1)
    slow, fast = race({"theirs": theirs, "ours": ours}).values()
    row(
        "one such pass, its garbage left uncollected",
        duration(slow),
        duration(fast),
        f"{slow / fast:.1f}",
    )
    large, small = peak_bytes(theirs), peak_bytes(ours)
    row("its peak memory", f"{large / 1e6:.1f} MB", f"{small / 1e6:.1f} MB", f"{large / small:.1f}")
    for title, f in EXPRESSIONS.items():
        compare(
            title, partial(repeated, f, micrograd.engine.Value), partial(repeated, f, Value), 5000
        )

    header(["Chain of operations", "Time", "Peak memory"])
    for length in (10_000, 100_000, 1_000_000, 3_000_000):
        work = partial(chain, length)
        row(f"{length:,}", duration(seconds(work)), f"{peak_bytes(work) / 1e6:.1f} MB")

    with tempfile.TemporaryDirectory() as folder:
        (whole,) = race(
            {"command": process(sys.executable, "-m", "micrograd_course", cwd=folder)}
        ).values()
    print(f"\nThe whole micrograd-course command: {duration(whole)}")


if __name__ == "__main__":
    main()
