"""fit and predict: the usual loop around `vectorize`, for any Module."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import losses
from .checks import whole_number
from .descent import Descent
from .engine import Value
from .epochs import Epochs
from .holdings import Kind
from .module import Module
from .optim import Adam, Optimizer
from .state import everything_in
from .tracing.choice import checked_runner
from .tracing.dataset import Dataset
from .tracing.kept import borrowed
from .tracing.rows import Columns
from .tracing.runner import Runner
from .tracing.traced import Traced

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


def predict(model: Callable[[Any], Any], X: Any) -> Any:
    """The model's outputs for every row of X, as an array of rows × outputs. Nothing is dropped.

    If rows of different lengths give different numbers of outputs, it is a list of arrays.

    >>> from micrograd_course import lecture
    >>> predict(lecture.xor_network(), [[0, 1], [1, 1]]).tolist()
    [[1.0], [0.0]]
    """
    data = Dataset({"X": X}, columns_of(model))
    with borrowed(model, "predict", lambda: Runner(model, [])) as runner:
        runner.prepare(data, dropping=False)
        return runner.outputs(data)


def columns_of(model: object) -> list[Columns]:
    """The names of X's and Y's columns, if the model was fitted on data frames."""
    return getattr(model, "_fitted_columns", [])


def parameters_to_train(model: Module) -> list[Value]:
    if not (parameters := model.parameters()):
        raise ValueError(
            f"This {type(model).__name__} has no parameters, so it cannot learn. Keep its Values "
            "in an attribute: self.weights may be any nest of lists and dicts."
        )
    return parameters


def fit(
    model: Callable[[Any], Any],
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
    callback: Callable[[History], Any] | None = None,
    runner: str = "auto",
) -> History:
    """Lower the mean of loss(model(x), y) over the rows, by training the optimizer's parameters.

    The default optimizer is Adam at 0.01. `lr` overrides its rate: a number, or a function of the
    epoch, counted from 0. With a `batch_size`, the rows are shuffled anew for each epoch, by
    `seed`. `validation` is a pair (X, Y). `callback(history)` runs after each epoch, with the model
    up to date, and stops the training by returning True. With an optimizer, the model may be a
    plain function. `runner` is "numpy", "native", or "auto" to go native where that pays.

    A second call goes on where the first stopped, unless the weights have been changed since.
    Ctrl-C ends the call and keeps the progress. If training diverges, optim.Diverged is raised,
    and the model has the best weights that the call saw.
    """
    parameters = parameters_to_train(model) if isinstance(model, Module) else None
    chosen = _optimizer_for(model, parameters, optimizer)
    if not callable(loss):
        raise TypeError(f"loss is a function such as losses.cross_entropy, not {loss!r}.")
    epochs, seed = whole_number(epochs, "epochs", 0), whole_number(seed, "seed", 0)
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback is a function of the history, not {callback!r}.")
    runner = checked_runner(runner)
    data = Dataset({"X": X, "Y": Y}, _columns_to_keep(model, X))
    size = data.count if batch_size is None else whole_number(batch_size, "batch_size")
    held_out = _held_out(validation, data)
    held_before = set(chosen.parameters if parameters is None else parameters)

    if isinstance(model, Module):  # for a plot to tell whether its output is a logit
        vars(model)["_fitted_loss"] = getattr(loss, "__name__", "")

    def new_runner() -> Runner:
        return Runner(lambda x, y: loss(model(x), y), tuple(chosen.parameters))

    with borrowed(model, (id(loss), *chosen.parameters), new_runner) as traces:
        descent = Descent(traces, chosen, data, held_out)
        loop = Epochs(descent, History(), epochs, runner, size, seed, lr, callback)
        _refuse_untrained(model, held_before, traces.traces(data))
        if any(data.columns) and hasattr(model, "__dict__"):
            vars(model)["_fitted_columns"] = data.columns
        try:
            return loop.run(progress)
        finally:
            if optimizer is None:
                _keep_default(model, chosen)


def _optimizer_for(
    model: object, parameters: list[Value] | None, optimizer: Optimizer | None
) -> Optimizer:
    if optimizer is not None and not isinstance(optimizer, Optimizer):
        raise TypeError("Make the optimizer first: optim.Adam(model.parameters(), lr=0.01).")
    if parameters is None:
        if callable(model) and optimizer:
            return optimizer
        raise TypeError(
            f"fit needs an nn.Module but got {type(model).__name__}. For a plain function, say "
            "what to train: optimizer=optim.Adam(parameters, lr=0.01)."
        )
    if optimizer is None:
        known, left = _default_optimizers.get(id(model), (None, []))
        if known and known.parameters == parameters and left == [p.data for p in parameters]:
            return known
        return Adam(parameters, lr=0.01)
    if set(parameters).isdisjoint(optimizer.parameters):
        raise ValueError(
            "This optimizer was made for another model: it has none of its parameters."
        )
    return optimizer


def _keep_default(model: object, optimizer: Optimizer) -> None:
    if id(model) not in _default_optimizers:
        weakref.finalize(model, _default_optimizers.pop, id(model), None)
    _default_optimizers[id(model)] = optimizer, [p.data for p in optimizer.parameters]


def _columns_to_keep(model: object, X: Any) -> list[Columns]:
    """Those of an earlier fit, unless X shares no name with them and so starts a new task."""
    known = columns_of(model)
    is_new = known and hasattr(X, "columns") and set(X.columns).isdisjoint(known[0] or ())
    return [] if is_new else known


def _refuse_untrained(model: object, held_before: set[Value], traces: list[Traced]) -> None:
    """Name a weight that the model holds and the loss uses, but that no optimizer could have."""
    used = set().union(*(traced.plan.leaves for traced in traces))
    suspects = used - held_before
    if not isinstance(model, Module):
        if all(held_before.isdisjoint(traced.audit.outside) for traced in traces):
            raise ValueError("The function uses none of this optimizer's parameters.")
        return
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


def _held_out(validation: Any, data: Dataset) -> Dataset | None:
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise TypeError("validation is a pair: validation=(X_held_out, Y_held_out).")
    return Dataset(dict(zip(["The validation X", "The validation Y"], validation)), data.columns)
