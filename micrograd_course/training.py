"""fit and predict: the usual loop around `vectorize`, for any Module."""

import math
import sys
import time
import weakref
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import losses
from .checks import setting, whole_number
from .descent import Descent
from .engine import Value
from .holdings import Kind
from .module import Module
from .nested import Array
from .optim import Adam, Diverged, Optimizer
from .state import everything_in
from .tracing.rows import Columns, Rows
from .tracing.runner import Runner

QUIET_SECONDS = 1.0  # a run shorter than this shows no progress bar

# By the id of a model, while it lives: its default optimizer, and the weights that fit left.
_default_optimizers: dict[int, tuple[Optimizer, list[float]]] = {}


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
    table = Rows({"X": X}, columns_of(model))
    return Runner(model, [], table).outputs(table)


def columns_of(model: object) -> list[Columns]:
    """The names of X's and Y's columns, if the model was fitted on data frames."""
    return getattr(model, "_fitted_columns", [])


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

    A second call goes on where the first stopped, unless the weights have been changed since.
    Ctrl-C ends the call and keeps the progress. If training diverges, optim.Diverged is raised,
    and the model has the best weights that the call saw.
    """
    chosen = _optimizer_for(model, optimizer)
    if not callable(loss):
        raise TypeError(f"loss is a function such as losses.cross_entropy, not {loss!r}.")
    epochs, seed = whole_number(epochs, "epochs", 0), whole_number(seed, "seed", 0)
    table = Rows({"X": X, "Y": Y}, _columns_to_keep(model, X))
    size = table.count if batch_size is None else whole_number(batch_size, "batch_size")
    held_before = set(model.parameters())
    descent = Descent(lambda x, y: loss(model(x), y), chosen, table, _held_out(validation, table))
    _refuse_untrained(model, held_before, descent.runner.plan.leaves)
    if any(table.columns):
        vars(model)["_fitted_columns"] = table.columns

    schedule = descent.between_epochs(lr) if callable(lr) else lambda epoch: lr
    history, own_lr = History(), chosen.lr
    try:
        with np.errstate(all="ignore"), closing(_counting(epochs, history, progress)) as counting:
            for epoch in counting:
                if lr is not None:
                    chosen.lr = setting(schedule(chosen.epochs), "lr")
                mean, held_out = descent.epoch(size, seed, is_last=epoch + 1 == epochs)
                history.validation_loss += held_out
                history.loss.append(mean)
                chosen.epochs += 1
    except Diverged as error:
        error.history = history
        raise
    except KeyboardInterrupt:
        history.interrupted = True
        del history.validation_loss[len(history.loss) :]
        print(f"Stopped after {len(history.loss):,} epochs; the progress is kept.", file=sys.stderr)
    finally:
        chosen.lr = own_lr
        descent.store()
        if optimizer is None:
            _keep_default(model, chosen)
    return history


def _optimizer_for(model: Module, optimizer: Optimizer | None) -> Optimizer:
    if not isinstance(model, Module):
        raise TypeError(f"fit needs an nn.Module but got {type(model).__name__}.")
    parameters = model.parameters()
    if optimizer is None:
        known, left = _default_optimizers.get(id(model), (None, []))
        if known and known.parameters == parameters and left == [p.data for p in parameters]:
            return known
        return Adam(parameters, lr=0.01)
    if not isinstance(optimizer, Optimizer):
        raise TypeError("Make the optimizer first: optim.Adam(model.parameters(), lr=0.01).")
    if set(parameters).isdisjoint(optimizer.parameters):
        raise ValueError(
            "This optimizer was made for another model: it has none of its parameters."
        )
    return optimizer


def _keep_default(model: Module, optimizer: Optimizer) -> None:
    if id(model) not in _default_optimizers:
        weakref.finalize(model, _default_optimizers.pop, id(model), None)
    _default_optimizers[id(model)] = optimizer, [p.data for p in optimizer.parameters]


def _columns_to_keep(model: Module, X: Any) -> list[Columns]:
    """Those of an earlier fit, unless X shares no name with them and so starts a new task."""
    known = columns_of(model)
    is_new = known and hasattr(X, "columns") and set(X.columns).isdisjoint(known[0] or ())
    return [] if is_new else known


def _refuse_untrained(model: Module, held_before: set[Value], used: Iterable[Value]) -> None:
    """Name a weight that the model holds and the loss uses, but that no optimizer could have."""
    suspects = {value for value in used if value not in held_before}
    if not suspects:
        return
    if suspects & set(model.parameters()):
        raise ValueError(
            "The model makes parameters when it is first called, too late for the optimizer. Make "
            "them in __init__, or call the model once before making the optimizer."
        )
    for held in everything_in(model):
        if held.kind is Kind.COMPUTED and held.thing in suspects:
            raise ValueError(
                f"The model's {held.path} was computed by {held.thing.op.name}, so it cannot be "
                "trained. Store Value(v.data) to train it, or v.data to keep it fixed."
            )


def _held_out(validation: Any, table: Rows) -> Rows | None:
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise TypeError("validation is a pair: validation=(X_held_out, Y_held_out).")
    held_out = Rows(dict(zip(["The validation X", "The validation Y"], validation)), table.columns)
    widths = [[array.shape[1] for array in each.arrays] for each in (held_out, table)]
    if widths[0] != widths[1]:
        raise ValueError("A validation row has {} numbers in X and Y, not {}.".format(*widths))
    return held_out


def _counting(epochs: int, history: History, progress: bool) -> Generator[int, None, None]:
    """range(epochs), with a progress bar once the run proves long."""
    deadline = time.monotonic() + QUIET_SECONDS if progress and sys.stderr else math.inf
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
