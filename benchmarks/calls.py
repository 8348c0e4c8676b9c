"""Where a training step's time goes: each NumPy call of a program, timed in its place."""

import time
from collections import Counter
from typing import Any

from micrograd_course import losses, nn
from micrograd_course.tracing.rows import Rows
from micrograd_course.tracing.runner import Runner

from .timing import header, row
from .trainers import Task
from .training import TASKS

RUNS = 1000


def profile(task: Task) -> None:
    model, loss = nn.MLP.from_arrays(task.layers, task.activation), getattr(losses, task.loss)
    table = Rows({"X": task.X, "Y": task.Y})
    run: Any = Runner(lambda x, y: loss(model(x), y), model.parameters(), table).mean(table)
    run()
    calls, spent = run.__self__._always, Counter[str]()
    for call in calls * RUNS:
        start = time.perf_counter_ns()
        call()
        spent[getattr(call.func, "__name__", "")] += time.perf_counter_ns() - start
    products, exponentials = spent["dot"] + spent["matmul"], spent["exp"] + spent["log1p"]
    parts = (products, exponentials, spent.total() - products - exponentials)
    row(task, len(calls), *(f"{ns / RUNS / 1000:.0f} µs" for ns in parts))


if __name__ == "__main__":
    header(["Both passes", "NumPy calls", "Matrix products", "exp and log", "Other entrywise work"])
    for task, _ in TASKS[:3]:
        profile(task)
