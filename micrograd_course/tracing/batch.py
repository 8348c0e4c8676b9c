"""vectorize: the mean of a one-row loss over a batch, as a single Value."""

import math
import threading
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from ..checks import leaves
from ..engine import Value, new_node
from ..infinite import marked
from ..ops import Op
from .choice import checked_runner, goes_native
from .dataset import Dataset
from .matrix_view import MatrixView
from .plan import Plan
from .rows import Rows
from .runner import Runner


def _no_formula(*_: object) -> NoReturn:
    raise TypeError(
        "A vectorized loss knows only its value and its first derivatives. To go further, "
        "add up the rows' losses as ordinary Values."
    )


BATCH_MEAN = Op("batch_mean", _no_formula, _no_formula)


def vectorize(
    row_loss: Callable[..., Value], parameters: Iterable[Value], runner: str = "auto"
) -> "BatchLoss":
    """Turn the loss of one row into the mean loss of a batch, computed with matrices.

    Each call gives what the plain loop over the rows would give, or raises TraceError. `row_loss`
    gets one row of each array, as Values, and is recorded again whenever something that it could
    read has changed. `runner` is "numpy", "native", or "auto" to go native once that pays.

    >>> w = Value(1.0)
    >>> batch_loss = vectorize(lambda x, y: (w * x - y) ** 2, [w])
    >>> loss = batch_loss([1, 2], [3, 6])
    >>> loss.backward()
    >>> loss.data, w.grad
    (10.0, -10.0)
    """
    if not callable(row_loss):
        raise TypeError("vectorize needs a function: vectorize(lambda x, y: ..., parameters).")
    return BatchLoss(row_loss, tuple(leaves(parameters, "vectorize")), checked_runner(runner))


class BatchLoss:
    """What `vectorize` returns. Call it on the data; print it to see the matrix view."""

    def __init__(
        self, row_loss: Callable[..., Value], parameters: tuple[Value, ...], runner: str
    ) -> None:
        self.parameters, self._choice = parameters, runner
        self._work = 0.0  # of all the calls so far
        self._counted: Dataset | None = None
        self._work_of_a_call = 0.0  # on those data
        self._runner = Runner(row_loss, parameters)
        self._data: Dataset | None = None  # of the latest call
        self._lock = threading.RLock()  # a runner's buffers serve one call at a time

    def __call__(self, *arrays: Any) -> Value:
        with self._lock:
            data, runner = self._data, self._runner
            if not (data and len(data.groups) == 1 and data.groups[0].refill(arrays)):
                names = ["X", "Y", *(f"Array {k}" for k in range(3, len(arrays) + 1))]
                data = Dataset(dict(zip(names, arrays)), data.columns if data else ())
            numbers = runner.prepare(data)
            self._data = data
            mean, gradient = self._both_passes(data)
            if not math.isfinite(sum(gradient)) and (origin := runner.infinite_slope()):
                gradient = [marked(slope, origin) for slope in gradient]
        return new_node(mean, BATCH_MEAN, self.parameters, numbers, gradient)

    def _both_passes(self, data: Dataset) -> tuple[float, list[float]]:
        runner = self._runner
        if self._choice == "auto":
            if data is not self._counted:
                self._counted, self._work_of_a_call = data, runner.work(data, data.count)
            self._work += self._work_of_a_call
            if goes_native("auto", self._work):
                self._choice = "native"
        if self._choice == "native" and all(each.can_be_compiled for each in runner.traces(data)):
            mean = runner.machine.mean(runner.traces(data), data, runner.parameters)
            if mean is not None:
                return mean, runner.machine.gradient[: len(self.parameters)].tolist()
        return runner.mean(data)(), runner.gradient.tolist()

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchLoss, (self._runner.function, self.parameters, self._choice)

    @property
    def plan(self) -> MatrixView | None:
        """The matrix view of the latest call; None before the first."""
        return MatrixView(self._runner.traces(self._data)[0].plan) if self._data else None

    def latest(self) -> tuple[Plan, Rows, int]:
        """Of the latest call: the plan, the rows that it serves, and the number of all the rows."""
        with self._lock:
            if not self._data:
                raise ValueError("Call it on data first, as in batch_loss(X, Y), and then draw it.")
            self._runner.refresh(self._data)
            return self._runner.traces(self._data)[0].plan, self._data.groups[0], self._data.count

    def __repr__(self) -> str:
        return str(self.plan or "<BatchLoss: call it on data once, and it will show its plan>")
