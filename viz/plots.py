"""Plots of trained networks, in the graph pictures' colours. Each takes an `ax` and returns it."""

from __future__ import annotations

import colorsys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from micrograd_course import diagnose, losses, nn, predict
from micrograd_course.checks import as_list
from micrograd_course.dropout import never_dropping
from micrograd_course.engine import Value
from micrograd_course.nested import Array, as_values
from micrograd_course.ops import STEP
from micrograd_course.probabilities import is_sigmoid, is_softmax
from micrograd_course.tracing.rows import Rows
from micrograd_course.training import History, columns_of

from . import palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Class 0 is a red circle and class 1 a teal triangle, as in the lecture.
COLOURS = (palette.BACKWARD, palette.FORWARD, *palette.SERIES[2:])
MARKERS = "o^sDvPX"
DASHES = ("-", "--", "-.", ":")
Model = Callable[[Any], Any]


def plot_regions(
    model: Model, X: Any, y: Any, ax: Axes | None = None, threshold: float | None = None
) -> Axes:
    """The class that a two-input model gives each point of the plane, under the data.

    Several outputs are one score for each class. A single output is compared with `threshold`:
    by default 0 for a logit or a hinge score, and 0.5 for a probability or a fit to 0s and 1s.
    """
    X, y = _labelled(model, X, y, inputs=2)
    margin = 0.12 * np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 5)
    x1, x2 = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 250).T)
    scores = _outputs(model, np.column_stack([x1.ravel(), x2.ravel()]))
    if scores.shape[1] == 1:
        threshold = _threshold(model, X, y) if threshold is None else threshold
        scores = np.column_stack([np.full(len(scores), threshold), scores])
    if y.max() >= scores.shape[1]:
        raise ValueError(f"y has class {y.max():g}, but the model knows only {scores.shape[1]}.")
    ax = _styled(ax, "$x_1$", "$x_2$")
    second, best = np.sort(scores, axis=1)[:, -2:].T
    for k, score in enumerate(scores.T):
        rival = np.where(score == best, second, best)
        lead = np.ma.masked_invalid((score - rival).reshape(x1.shape))
        if lead.max() > 0:
            ax.contourf(x1, x2, lead, [0, lead.max()], colors=[_colour(k)], alpha=0.16)
        if lead.min() < 0 < lead.max():
            ax.contour(x1, x2, lead, [0], colors=[palette.INK], linewidths=0.8)
    _scatter(ax, X[:, 0], X[:, 1], y)
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.12)}
    ax.legend(fontsize="small", ncols=5, frameon=False, **below)
    return ax


def plot_function(
    model: Model,
    low: float,
    high: float,
    ax: Axes | None = None,
    threshold: float | None = None,
    data: tuple[Any, Any] | None = None,
    label: str | None = None,
) -> Axes:
    """A function of one Value, or a one-input model, from `low` to `high`.

    With a `threshold`, the boundaries where it crosses that level are marked. `data` is (X, y).
    Where the function has no value, the curve has a gap.
    """
    x = np.linspace(low, high, 2001)
    outputs = _outputs(model, x)
    if outputs.shape[1] != 1:
        raise ValueError(f"plot_function draws one output, but this gives {outputs.shape[1]}.")
    points = _labelled(model, *data, inputs=1) if data is not None else None
    ax, f = _styled(ax, "$x$", ""), outputs[:, 0]
    ax.plot(x, f, label=None if label is None else _listed(label), **_next_look(ax))
    if threshold is not None:
        crosses = np.diff(f > threshold) & np.isfinite(f[:-1]) & np.isfinite(f[1:])
        for k, i in enumerate(np.flatnonzero(crosses)):
            crossing = x[i] + (x[i + 1] - x[i]) * (threshold - f[i]) / (f[i + 1] - f[i])
            name = None if k else "boundary"
            ax.axvline(crossing, color=palette.MUTED, linestyle="--", linewidth=1, label=name)
    if points:
        _scatter(ax, points[0][:, 0], points[1], points[1])
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small")
    return ax


def plot_loss(history: History | Mapping[str, History], ax: Axes | None = None) -> Axes:
    """The loss by epoch, for one run of `fit` or for a dict of named runs."""
    runs = history if isinstance(history, Mapping) else {"": history}
    if not all(isinstance(run, History) for run in runs.values()):
        raise TypeError("plot_loss needs what fit returned, or a dict of such histories.")
    ax = _styled(ax, "epoch", "loss")
    for name, run in runs.items():
        marker = "o" if len(run.loss) == 1 else None  # a line through one point is invisible
        ax.plot(run.loss, label=_listed(str(name) or "training"), marker=marker, **_next_look(ax))
        if run.validation_loss:
            label = _listed(f"{name} validation".strip())
            ax.plot(run.validation_loss, label=label, marker=marker, **_next_look(ax))
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    if all(loss > 0 for run in runs.values() for loss in run.loss + run.validation_loss):
        ax.set_yscale("log")
    ax.legend(fontsize="small")
    return ax


def plot_gradients(
    model: nn.Module,
    X: Any,
    Y: Any,
    loss: Callable[[Any, Any], Value] = losses.squared_error,
    ax: Axes | None = None,
    label: str | None = None,
) -> Axes:
    """The size of each layer's gradient, on a log scale. A gradient of 0 is a cross at the foot.

    Biases are left out. To compare models, draw each on the same `ax`, with a `label`.
    """
    groups = diagnose(model, X, Y, loss).groups
    groups = [group for group in groups if not group.name.endswith(".bias")] or groups
    sizes = np.array([group.gradient for group in groups])
    ax = _styled(ax, "", "size of the gradient")
    look = _next_look(ax)
    name = None if label is None else _listed(label)
    ax.plot(np.where(sizes > 0, sizes, np.nan), marker="o", label=name, **look)
    if sizes.any():
        ax.set_yscale("log")
    (zeros,), foot = np.nonzero(sizes == 0), ax.get_xaxis_transform()
    ax.scatter(zeros, np.full(len(zeros), 0.03), marker="x", color=look["color"], transform=foot)
    if len(groups) >= len(ax.get_xticks()) or len(ax.lines) == 1:
        names = [group.name.removesuffix(".weight").replace("$", r"\$") for group in groups]
        ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    if label is not None:
        ax.legend(fontsize="small")
    return ax


def _labelled(model: Model, X: Any, y: Any, inputs: int) -> tuple[Array, Array]:
    """Checked points, and a number for each: a distribution stands for its likeliest class."""
    table = Rows({"X": X, "y": y}, columns_of(model)[:1])
    X, y = (np.asarray(array, dtype=float) for array in table.arrays)
    if X.shape[1] != inputs:
        raise ValueError(f"This plot takes rows of {inputs} but X has rows of {X.shape[1]}.")
    return X, y[:, 0] if y.shape[1] == 1 else y.argmax(axis=1)


def _outputs(model: Model, X: Array) -> Array:
    """Like predict, but with NaN in each row that lies outside an operation's domain."""
    try:
        return np.asarray(predict(model, X))
    except (ValueError, ArithmeticError) as error:
        if not hasattr(error, "outside_domain"):
            raise
        rows = [_outputs_or_none(model, x) for x in X]
        width = max(len(row or []) for row in rows)
        if not width:
            raise
    return np.array([row or [np.nan] * width for row in rows])


def _outputs_or_none(model: Model, x: Array) -> list[float] | None:
    try:
        return [y.data if isinstance(y, Value) else y for y in _run(model, x)]
    except (ValueError, ArithmeticError) as error:
        if not hasattr(error, "outside_domain"):
            raise
        return None


def _run(model: Model, x: Array) -> list[Any]:
    """The model's outputs for one row, with their graph."""
    with never_dropping():
        return as_list(model(as_values(x.tolist())))


def _threshold(model: Model, X: Array, y: Array) -> float:
    """Where one output turns from the first class to the second."""
    output = _run(model, X[0])[0]
    last_operation, loss = getattr(output, "op", None), getattr(model, "_fitted_loss", "")
    if is_sigmoid(output) or is_softmax(output) or last_operation is STEP:
        return 0.5
    if y.min() < 0 or loss in ("binary_cross_entropy", "hinge"):
        return 0.0
    if loss in ("squared_error", "half_squared_error"):
        return 0.5
    # How it was trained is not known. Is it nearer to the targets as it is, or read as a logit?
    outputs = predict(model, X)[:, 0]
    as_logit = 0.5 + 0.5 * np.tanh(outputs / 2)  # the sigmoid, without overflow
    return 0.5 if np.sum((outputs - y) ** 2) < np.sum((as_logit - y) ** 2) else 0.0


def _colour(k: int) -> str:
    """Class k's own. After the palette's, each hue is a golden angle on from the last."""
    if k < len(COLOURS):
        return COLOURS[k]
    channels = colorsys.hls_to_rgb(k * 0.382 % 1, 0.45 + 0.15 * (k % 2), 0.8)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def _listed(name: object) -> str:
    """Matplotlib leaves a name that starts with _ out of a legend; a zero-width space hides it."""
    return f"\u200b{name}" if str(name).startswith("_") else str(name)


def _scatter(ax: Axes, x: Array, height: Array, y: Array) -> None:
    size, classes = np.clip(3000 / len(x), 4, 60), np.unique(y)
    if len(classes) > 20 or (classes % 1).any():  # targets of a regression
        ax.scatter(x, height, size, palette.INK, zorder=3)
        return
    for label in classes:
        k, chosen = max(int(label), 0), y == label
        look: dict[str, Any] = {
            "color": _colour(k),
            "marker": MARKERS[k % len(MARKERS)],
        }
        ax.scatter(x[chosen], height[chosen], size, label=f"class {label:g}", zorder=3, **look)


def _next_look(ax: Axes) -> dict[str, Any]:
    """Curves differ in their dashes as well as in their colour."""
    k = len(ax.lines)
    return {"color": palette.SERIES[k % len(palette.SERIES)], "linestyle": DASHES[k % len(DASHES)]}


def _styled(ax: Axes | None, x_label: str, y_label: str) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # only now: it takes longer to load than all the rest

        _, ax = plt.subplots(layout="constrained")
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
