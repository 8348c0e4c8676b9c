"""vectorize: the mean of a one-row loss over a batch, as a single Value."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from ..engine import Value, record
from ..nested import leaves
from ..ops import Op
from .matrix_view import MatrixView
from .runner import Runner
from .table import Table


def _no_formula(*_: object) -> NoReturn:
    raise TypeError(
        "A vectorized loss knows only its value and its first derivatives. To go further, "
        "add up the rows' losses as ordinary Values."
    )


BATCH_MEAN = Op("batch_mean", _no_formula, _no_formula, symbol="mean over rows")


def vectorize(row_loss: Callable[..., Value], parameters: Iterable[Value]) -> "BatchLoss":
    """Turn the loss of one row into the mean loss of a batch, computed with matrices.

    `row_loss` gets one row of each array, as Values, and runs only once. Plain numbers that it
    uses are fixed from then on; Values are read afresh at each call.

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
        self._runners: dict[object, Runner] = {}  # by the shapes of a row
        self._latest: Runner | None = None

    def __call__(self, *data: Any) -> Value:
        table = Table({"XY"[k] if k < 2 else f"Array {k + 1}": a for k, a in enumerate(data)})
        if table.shapes not in self._runners:
            self._runners[table.shapes] = Runner(self._row_loss, self.parameters, table)
        self._latest = runner = self._runners[table.shapes]
        numbers = tuple(runner.read_leaves()[: len(self.parameters)])
        mean = runner.mean(table)()
        return record(mean, BATCH_MEAN, self.parameters, numbers, runner.gradient.tolist())

    @property
    def plan(self) -> MatrixView | None:
        """The matrix view of the latest call; None before the first."""
        return MatrixView(self._latest.plan) if self._latest else None

    def __repr__(self) -> str:
        return str(self.plan or "<BatchLoss: call it on data once, and it will show its plan>")
