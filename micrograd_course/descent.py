"""Descent: fit's epochs, run on one flat vector of weights, with a way back if they diverge."""

import contextlib
import math
from collections.abc import Callable, Iterator

import numpy as np

from .infinite import blame
from .nested import Array
from .optim import Diverged, Optimizer
from .tracing.dataset import Dataset, Numbers
from .tracing.runner import Runner

BLOWN_UP = 1e12  # times the first loss: far past any honest bump, and well before overflow
SMALL_WORK = 1e6  # as tracing/choice.py counts it

# A quicker way to the loss on all the rows. It gives None if it cannot tell.
ShortCut = Callable[[], float | None]


class Descent:
    """Call `check_the_start` before the first epoch."""

    def __init__(
        self, runner: Runner, optimizer: Optimizer, data: Dataset, held_out: Dataset | None
    ) -> None:
        self.runner, self.optimizer, self.data, self.held_out = runner, optimizer, data, held_out
        self.times_prepared = 0
        self.prepare()

    def check_the_start(self, short_cut: ShortCut | None) -> None:
        """Run all the rows once, so that a bad row is found before anything changes."""
        self.first = first = self._loss_on_all_rows(short_cut)
        if not math.isfinite(first):
            raise ValueError(
                f"The loss is {first} before any training. Check the model, and scale X."
            )
        if self.held_out:
            with _in_validation():
                self._loss_on_held_out_rows()
        self.limit = BLOWN_UP * max(abs(first), 1.0)
        # The weights at the start of the call, of its latest epoch, and of its best one.
        self._initial, self.latest, self.best = (self.theta.copy() for _ in range(3))
        self.lowest = math.inf  # that epoch's loss

    def prepare(self) -> None:
        """Take the weights, and whatever else the loss reads, from the model."""
        self.runner.prepare(self.data)
        self.theta = self.runner.parameters
        self.times_prepared += 1
        self._loaded: Callable[[], float] | None = None  # all the rows, once NumPy needs them
        if self.held_out:
            with _in_validation():
                self.runner.refresh(self.held_out, dropping=False)

    def store(self) -> None:
        """Write the weights into the model."""
        self.optimizer.store(self.theta if np.isfinite(self.theta).all() else self.best)

    def epoch(self, batch_size: int, seed: int) -> tuple[float, list[float]]:
        """The mean training loss, and the validation loss if there is one."""
        self.latest[...] = self.theta
        try:
            if batch_size < self.data.count:
                mean = self._in_batches(batch_size, seed)
            else:
                mean = self._step(self._all_rows)
            if mean < self.lowest:
                self.lowest, self.best[...] = mean, self.latest
            return mean, [self._loss_on_held_out_rows()] if self.held_out else []
        except (ArithmeticError, ValueError) as error:
            raise self._back_to_the_best(error) from None

    def check_the_last_step(self, short_cut: ShortCut | None) -> None:
        """No later epoch will see what it did."""
        try:
            self._checked(lambda: self._loss_on_all_rows(short_cut))
        except (ArithmeticError, ValueError) as error:
            raise self._back_to_the_best(error) from None

    def _loss_on_held_out_rows(self) -> float:
        assert self.held_out
        return self.runner.mean(self.held_out, dropping=False, backward=False)()

    def _all_rows(self) -> float:
        self._loaded = self._loaded or self.runner.mean(self.data)
        return self._loaded()

    def _loss_on_all_rows(self, short_cut: ShortCut | None = None) -> float:
        if short_cut and (mean := short_cut()) is not None:
            return mean
        # For few rows, a needless backward pass costs less than making another program.
        is_small = self.runner.work(self.data, self.data.count) < SMALL_WORK
        with self.runner.only_looking(self.data):
            return (self._all_rows if is_small else self.runner.mean(self.data, backward=False))()

    def _in_batches(self, size: int, seed: int) -> float:
        count = self.data.count
        order = shuffled(count, seed, self.optimizer.epochs)
        total = 0.0
        for start in range(0, count, size):
            rows = order[start : start + size]
            total += self._step(self.runner.mean(self.data, rows)) * len(rows)
        return total / count

    def _step(self, mean_loss: Callable[[], float]) -> float:
        mean = self._checked(mean_loss)
        self.optimizer.update(self.theta, self.runner.gradient)
        return mean

    def _checked(self, mean_loss: Callable[[], float]) -> float:
        mean = mean_loss()
        if not -math.inf < mean < self.limit:
            raise OverflowError(f"The loss went from {self.first:.4g} to {mean:.4g}.")
        return mean

    def _back_to_the_best(self, error: Exception) -> Diverged:
        optimizer = self.optimizer
        cause = (
            f"The likely cause is too high a learning rate ({optimizer.lr:g}), "
            "or inputs that need scaling."
        )
        if not np.isfinite(self.theta).all() and (origin := self.runner.infinite_slope()):
            cause = blame(origin)
        # A mean over batches is taken while the weights move, so measure the candidates afresh.
        self.theta[...] = min([self.best, self.latest, self._initial], key=self._loss_at)
        optimizer.reset()
        return Diverged(
            f"Training diverged in epoch {optimizer.epochs}. {error} {cause} "
            "The model has the best weights that this call saw."
        )

    def _loss_at(self, theta: Array) -> float:
        self.theta[...] = theta
        try:
            return self._checked(self._loss_on_all_rows)
        except (ArithmeticError, ValueError):
            return math.inf


def shuffled(count: int, seed: int, epoch: int) -> Numbers:
    return np.random.default_rng([seed, epoch]).permutation(count)


@contextlib.contextmanager
def _in_validation() -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, ValueError) as error:
        raise type(error)(f"In a validation row: {error}") from None
