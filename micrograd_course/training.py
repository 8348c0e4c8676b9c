"""fit and predict: the usual loop around `vectorize`, for any Module."""

import math
import sys
import time
import weakref
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import losses
from .engine import Value
from .module import Module
from .nested import Array, whole_number
from .optim import Adam, Diverged, Optimizer, setting
from .vectorize.runner import Runner
from .vectorize.table import Table

BLOWN_UP = 1e12  # times the first loss: far past any honest bump, and well before overflow
QUIET_SECONDS = 1.0  # a run shorter than this shows no progress bar

_default_optimizers: dict[int, Optimizer] = {}  # by the id of a model, while it lives


@dataclass
class History:
    """One call of `fit`, with an entry for each epoch."""

    loss: list[float] = field(default_factory=list)  # the mean over rows, as each was trained on
    validation_loss: list[float] = field(default_factory=list)  # at the end of the epoch
    interrupted: bool = False

    def __repr__(self) -> str:
        change = f", loss {self.loss[0]:.4g} to {self.loss[-1]:.4g}" if self.loss else ""
        return f"<History of {len(self.loss):,} epochs{change}>"


def predict(model: Callable[[Any], Any], X: Any) -> Array:
    """The model's outputs for every row of X, as an array of rows × outputs.

    >>> from micrograd_course import lecture
    >>> predict(lecture.xor_network(), [[0, 1], [1, 1]]).tolist()
    [[1.0], [0.0]]
    """
    table = Table({"X": X})
    return Runner(model, [], table).outputs(table)


def fit(
    model: Module,
    X: Any,
    Y: Any,
    loss: Callable[[Any, Any], Value] = losses.squared_error,
    optimizer: Optimizer | None = None,
    epochs: int = 100,
    batch_size: int | None = None,
    validation: tuple[Any, Any] | None = None,
    seed: int = 0,
    progress: bool = True,
    lr: float | Callable[[int], float] | None = None,
) -> History:
    """Lower the mean of loss(model(x), y) over the rows, by training the optimizer's parameters.

    The default optimizer is Adam at 0.01. `lr` overrides its rate: a number, or a function of the
    epoch, counted from 0. With a `batch_size`, the rows are shuffled anew for each epoch, by
    `seed`. `validation` is a pair (X, Y).

    A second call goes on where the first stopped. Ctrl-C ends the call and keeps the progress.
    If training diverges, optim.Diverged is raised, and the model has its last good parameters.
    """
    optimizer = _optimizer_for(model, optimizer)
    if not callable(loss):
        raise TypeError(f"loss is a function such as losses.cross_entropy, not {loss!r}.")
    epochs, seed = whole_number(epochs, "epochs", 0), whole_number(seed, "seed", 0)
    table = Table({"X": X, "Y": Y})
    size = table.rows if batch_size is None else whole_number(batch_size, "batch_size")
    runner = Runner(lambda x, y: loss(model(x), y), optimizer.parameters, table)
    validate = _validator(runner, table, validation)
    all_rows = runner.mean(table)
    first = all_rows()  # so that a bad row is found before anything changes
    if not math.isfinite(first):
        raise ValueError(f"The loss is {first} before any training. Check the model, and scale X.")
    limit = BLOWN_UP * max(abs(first), 1.0)

    theta, gradient, update = runner.parameters, runner.gradient, optimizer.update
    last_good, own_lr, history = theta.copy(), optimizer.lr, History()

    def checked(mean_loss: Callable[[], float]) -> float:
        mean = mean_loss()
        if not mean < limit or mean == -math.inf:
            raise OverflowError(f"The loss went from {first:.4g} to {mean:.4g}.")
        last_good[...] = theta
        return mean

    def shuffled_epoch() -> float:
        order = np.random.default_rng([seed, optimizer.epochs]).permutation(table.rows)
        total = 0.0
        for start in range(0, table.rows, size):
            rows = order[start : start + size]
            total += checked(runner.mean(table, rows)) * len(rows)
            update(theta, gradient)
        return total / table.rows

    try:
        with np.errstate(all="ignore"), closing(_counting(epochs, history, progress)) as counting:
            for _ in counting:
                if lr is not None:
                    optimizer.lr = setting(lr(optimizer.epochs) if callable(lr) else lr, "lr")
                try:
                    if size < table.rows:
                        mean = shuffled_epoch()
                    else:
                        mean = checked(all_rows)
                        update(theta, gradient)
                    if len(history.loss) + 1 == epochs:
                        checked(all_rows)  # nothing else would see the last step
                    if validate:
                        history.validation_loss.append(validate())
                except (ArithmeticError, ValueError) as error:
                    message = _diverged(error, optimizer, theta)
                    theta[...] = last_good
                    optimizer.reset()
                    raise Diverged(message) from None
                history.loss.append(mean)
                optimizer.epochs += 1
    except KeyboardInterrupt:
        history.interrupted = True
        del history.validation_loss[len(history.loss) :]
        print(f"Stopped after {len(history.loss):,} epochs; the progress is kept.", file=sys.stderr)
    finally:
        optimizer.lr = own_lr
        optimizer.store(theta if np.isfinite(theta).all() else last_good)
    return history


def _optimizer_for(model: Module, optimizer: Optimizer | None) -> Optimizer:
    if not isinstance(model, Module):
        raise TypeError(f"fit needs an nn.Module but got {type(model).__name__}.")
    parameters = model.parameters()
    if optimizer is None:
        known = _default_optimizers.get(id(model))
        if known is None or set(known.parameters) != set(parameters):
            known = _default_optimizers[id(model)] = Adam(parameters, lr=0.01)
            weakref.finalize(model, _default_optimizers.pop, id(model), None)
        return known
    if not isinstance(optimizer, Optimizer):
        raise TypeError("Make the optimizer first: optim.Adam(model.parameters(), lr=0.01).")
    if set(parameters).isdisjoint(optimizer.parameters):
        raise ValueError(
            "This optimizer was made for another model: it has none of its parameters."
        )
    return optimizer


def _validator(runner: Runner, table: Table, validation: Any) -> Callable[[], float] | None:
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise TypeError("validation is a pair: validation=(X_held_out, Y_held_out).")
    held_out = Table({"The validation X": validation[0], "The validation Y": validation[1]})
    widths = [[array.shape[1] for array in each.arrays] for each in (held_out, table)]
    if widths[0] != widths[1]:
        raise ValueError("A validation row has {} numbers in X and Y, not {}.".format(*widths))
    validate = runner.mean(held_out, backward=False)
    try:
        validate()
    except (ArithmeticError, ValueError) as error:
        raise type(error)(f"In the validation data: {error}") from None
    return validate


def _diverged(error: Exception, optimizer: Optimizer, theta: Array) -> str:
    cause = f"too high a learning rate ({optimizer.lr:g}), or inputs that need scaling"
    if not np.isfinite(theta).all():
        cause = f"an infinite slope, such as sqrt's at 0, or else {cause}"
    return (
        f"Training diverged in epoch {optimizer.epochs}. {error} The likely cause is {cause}. "
        "The model keeps the last weights that gave a usable loss."
    )


def _counting(epochs: int, history: History, progress: bool) -> Generator[int, None, None]:
    """range(epochs), with a progress bar once the run proves long."""
    deadline = time.monotonic() + QUIET_SECONDS if progress else math.inf
    done = 0
    while done < epochs and time.monotonic() < deadline:
        yield done
        done += 1
    if done < epochs:
        from tqdm import tqdm  # not before: short runs would spend longer importing than training

        with tqdm(total=epochs, initial=done, unit="epoch") as bar:
            for epoch in range(done, epochs):
                yield epoch
                if bar.update():
                    bar.set_postfix_str(f"loss {history.loss[-1]:.4g}", refresh=False)
