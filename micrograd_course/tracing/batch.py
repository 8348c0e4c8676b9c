"""vectorize: the mean of a one-row loss over a batch, as a single Value."""

import math
import threading
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from ..checks import leaves
from ..engine import Value, new_node
from ..infinite import marked
from ..ops import Op
from .matrix_view import MatrixView
from .rows import Columns, Rows
from .runner import Runner


def _no_formula(*_: object) -> NoReturn:
    raise TypeError(
        "A vectorized loss knows only its value and its first derivatives. To go further, "
        "add up the rows' losses as ordinary Values."
    )


BATCH_MEAN = Op("batch_mean", _no_formula, _no_formula)


def vectorize(row_loss: Callable[..., Value], parameters: Iterable[Value]) -> "BatchLoss":
    """Turn the loss of one row into the mean loss of a batch, computed with matrices.

    Each call gives what the plain loop over the rows would give, or raises TraceError. `row_loss`
    gets one row of each array, as Values, and is recorded again whenever something that it could
    read has changed.

    >>> w = Value(1.0)
    >>> batch_loss = vectorize(lambda x, y: (w * x - y) ** 2, [w])
    >>> loss = batch_loss([1, 2], [3, 6])
    >>> loss.backward()
    >>> loss.data, w.grad
    (10.0, -10.0)
    """
    if not callable(row_loss):
        raise TypeError("vectorize needs a function: vectorize(lambda x, y: ..., parameters).")
    return BatchLoss(row_loss, tuple(leaves(parameters, "vectorize")))


class BatchLoss:
    """What `vectorize` returns. Call it on the data; print it to see the matrix view."""

    def __init__(self, row_loss: Callable[..., Value], parameters: tuple[Value, ...]) -> None:
        self._row_loss, self.parameters = row_loss, parameters
        self._runners: dict[object, Runner] = {}  # by the form of a row
        self._latest: Runner | None = None
        self._columns: list[Columns] = []
        self._lock = threading.RLock()  # a runner's buffers serve one call at a time

    def __call__(self, *data: Any) -> Value:
        named = {"XY"[k] if k < 2 else f"Array {k + 1}": array for k, array in enumerate(data)}
        table = Rows(named, self._columns)
        with self._lock:
            form = (table.shapes, *table.given_as_array)
            runner = self._runners.get(form)
            if not (runner and runner.audit.still_holds(table)):
                runner = self._runners[form] = Runner(self._row_loss, self.parameters, table)
            self._latest, self._columns = runner, table.columns
            numbers = runner.read_leaves()[: len(self.parameters)]
            mean, gradient = runner.mean(table)(), runner.gradient.tolist()
            if not math.isfinite(sum(gradient)) and (origin := runner.infinite_slope()):
                gradient = [marked(slope, origin) for slope in gradient]
        return new_node(mean, BATCH_MEAN, self.parameters, numbers, gradient)

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchLoss, (self._row_loss, self.parameters)

    @property
    def plan(self) -> MatrixView | None:
        """The matrix view of the latest call; None before the first."""
        return MatrixView(self._latest.plan) if self._latest else None

    def __repr__(self) -> str:
        return str(self.plan or "<BatchLoss: call it on data once, and it will show its plan>")
