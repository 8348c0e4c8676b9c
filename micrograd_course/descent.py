"""Descent: fit's epochs, run on one flat vector of weights, with a way back if they diverge."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .engine import Value
from .infinite import blame
from .nested import Array
from .optim import Diverged, Optimizer
from .tracing.guards import Guards
from .tracing.rows import Rows
from .tracing.runner import Runner

BLOWN_UP = 1e12  # times the first loss: far past any honest bump, and well before overflow
T = TypeVar("T")
R = TypeVar("R")


class Descent:
    """Making one runs all the rows once, so that a bad row is found before anything changes."""

    def __init__(
        self,
        row_loss: Callable[..., Value],
        optimizer: Optimizer,
        table: Rows,
        held_out: Rows | None,
    ) -> None:
        self._row_loss, self._optimizer = row_loss, optimizer
        self._table, self._held_out = table, held_out
        self._trace()
        if self._validate:
            try:
                self._validate()
            except (ArithmeticError, ValueError) as error:
                raise type(error)(f"In the validation data: {error}") from None
        self._first = first = self._all_rows()
        if not math.isfinite(first):
            raise ValueError(
                f"The loss is {first} before any training. Check the model, and scale X."
            )
        self._limit = BLOWN_UP * max(abs(first), 1.0)
        # The weights at the start of the call, of its latest epoch, and of its best one.
        self._initial, self._latest, self._best = (self._theta.copy() for _ in range(3))
        self._lowest = math.inf

    def _trace(self) -> None:
        self.runner = Runner(self._row_loss, self._optimizer.parameters, self._table)
        self._theta = self.runner.parameters
        self._all_rows = self.runner.mean(self._table)
        self._validate = self._held_out and self.runner.mean(self._held_out, backward=False)

    def between_epochs(self, function: Callable[[T], R]) -> Callable[[T], R]:
        """The user's function, run with the model up to date. What it changes is taken in."""
        guards = Guards(function)
        may_see_weights = guards.reach.has_values or not guards.reach.is_complete

        def run(argument: T) -> R:
            if may_see_weights:
                self.store()
            result = function(argument)
            if may_see_weights or not guards.hold():
                if not may_see_weights:
                    self.store()
                self._catch_up()
            return result

        return run

    def _catch_up(self) -> None:
        if self.runner.audit.still_holds(self._table):
            self.runner.read_leaves()
        else:
            self._trace()

    def store(self) -> None:
        """Write the weights into the model."""
        self._optimizer.store(self._theta if np.isfinite(self._theta).all() else self._best)

    def epoch(self, batch_size: int, seed: int, is_last: bool) -> tuple[float, list[float]]:
        """The mean training loss, and the validation loss if there is one."""
        self._latest[...] = self._theta
        try:
            if batch_size < self._table.count:
                mean = self._in_batches(batch_size, seed)
            else:
                mean = self._step(self._all_rows)
            if mean < self._lowest:
                self._lowest, self._best, self._latest = mean, self._latest, self._best
            if is_last:
                self._checked(self._all_rows)  # nothing else would see the last step
            return mean, [self._validate()] if self._validate else []
        except (ArithmeticError, ValueError) as error:
            raise self._back_to_the_best(error) from None

    def _in_batches(self, size: int, seed: int) -> float:
        count = self._table.count
        order = np.random.default_rng([seed, self._optimizer.epochs]).permutation(count)
        total = 0.0
        for start in range(0, count, size):
            rows = order[start : start + size]
            total += self._step(self.runner.mean(self._table, rows)) * len(rows)
        return total / count

    def _step(self, mean_loss: Callable[[], float]) -> float:
        mean = self._checked(mean_loss)
        self._optimizer.update(self._theta, self.runner.gradient)
        return mean

    def _checked(self, mean_loss: Callable[[], float]) -> float:
        mean = mean_loss()
        if not -math.inf < mean < self._limit:
            raise OverflowError(f"The loss went from {self._first:.4g} to {mean:.4g}.")
        return mean

    def _back_to_the_best(self, error: Exception) -> Diverged:
        optimizer = self._optimizer
        cause = (
            f"The likely cause is too high a learning rate ({optimizer.lr:g}), "
            "or inputs that need scaling."
        )
        if not np.isfinite(self._theta).all() and (origin := self.runner.infinite_slope()):
            cause = blame(origin)
        # A mean over batches is taken while the weights move, so measure the candidates afresh.
        self._theta[...] = min([self._best, self._latest, self._initial], key=self._loss_at)
        optimizer.reset()
        return Diverged(
            f"Training diverged in epoch {optimizer.epochs}. {error} {cause} "
            "The model has the best weights that this call saw."
        )

    def _loss_at(self, theta: Array) -> float:
        self._theta[...] = theta
        try:
            return self._checked(self.runner.mean(self._table))
        except (ArithmeticError, ValueError):
            return math.inf
