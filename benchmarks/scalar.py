"""The scalar engine against PyPI's micrograd, and against a leaner class."""

import math
import random
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import micrograd.engine
import micrograd.nn

from micrograd_course import Value, datasets, nn

from .lean import Lean
from .timing import duration, header, peak_bytes, process, race, row, seconds

X, Y = (array.tolist() for array in datasets.moons(100))


def network_pass(V: Any, model: Any, rows: int = 100) -> float:
    model.zero_grad()
    loss: Any = sum((model([V(x1), V(x2)]) - y) ** 2 for (x1, x2), y in zip(X[:rows], Y))
    loss.backward()
    return float(model.parameters()[0].grad)


def both_networks(widths: list[int], rows: int) -> tuple[Callable[[], float], Callable[[], float]]:
    random.seed(0)
    theirs, ours = micrograd.nn.MLP(2, widths), nn.MLP(2, widths, init="uniform", seed=0)
    return (
        partial(network_pass, micrograd.engine.Value, theirs, rows),
        partial(network_pass, Value, ours, rows),
    )


class WithOperators:
    """A ReLU network that is written with + and * alone, for any class of node."""

    def __init__(self, V: Any, widths: list[int]) -> None:
        rng = random.Random(0)
        self.layers = [
            [[V(rng.gauss(0, before**-0.5)) for _ in range(before)] for _ in range(width)]
            for before, width in pairwise([2, *widths])
        ]
        self._parameters = [w for layer in self.layers for row in layer for w in row]

    def __call__(self, h: list[Any]) -> Any:
        for layer in self.layers:
            z: list[Any] = [sum(w * x for w, x in zip(row, h)) for row in layer]
            h = [each.relu() for each in z]
        return z[0]

    def parameters(self) -> list[Any]:
        return self._parameters

    def zero_grad(self) -> None:
        for p in self._parameters:
            p.grad = 0.0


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
    row(title, duration(slow / runs), duration(fast / runs), f"{slow / fast:.3g}")


def main() -> None:
    theirs, ours = both_networks([16, 16, 1], 100)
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
    compare("2-12-20-8-1 over 30 rows", *both_networks([12, 20, 8, 1], 30), 1)
    for title, f in EXPRESSIONS.items():
        compare(
            title, partial(repeated, f, micrograd.engine.Value), partial(repeated, f, Value), 5000
        )

    header(["Written with operators", "The lean class", "Ours", "Ratio"])
    for widths, rows in [([8, 8, 1], 10), ([16, 16, 1], 40), ([48, 48, 1], 20)]:
        lean, ours = (
            partial(network_pass, V, WithOperators(V, widths), rows) for V in (Lean, Value)
        )
        compare(f"2-{'-'.join(map(str, widths))} over {rows} rows", lean, ours, 1)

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
