"""What the benchmarks share."""

import gc
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence

Work = Callable[[], object]


def seconds(work: Work) -> float:
    gc.collect()  # of earlier work's garbage; the collector stays on
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(works: Mapping[str, Work], rounds: int = 7) -> dict[str, float]:
    """Each one's best time. They take turns, so that a busy moment hurts all alike."""
    times = [{name: seconds(work) for name, work in works.items()} for _ in range(rounds)]
    return {name: min(turn[name] for turn in times) for name in works}


def peak_bytes(work: Work) -> int:
    gc.collect()
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def process(*command: str, cwd: str | None = None) -> Work:
    return lambda: subprocess.run(command, cwd=cwd, check=True, capture_output=True)


def duration(t: float) -> str:
    scale, unit = (1, "s") if t >= 0.9995 else (1e3, "ms") if t >= 0.9995e-3 else (1e6, "µs")
    return f"{t * scale:.3g} {unit}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(cells: Sequence[str]) -> None:
    """Start a Markdown table."""
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
