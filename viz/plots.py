"""Plots of trained networks, in the graph pictures' colours. Each takes an `ax` and returns it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from micrograd_course import predict
from micrograd_course.nested import Array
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
    by default 0 (for a logit or a hinge score) or 0.5, whichever suits the data better.
    """
    X, y = _labelled(model, X, y, inputs=2)
    margin = 0.12 * np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 5)
    x1, x2 = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 250).T)
    scores = predict(model, np.column_stack([x1.ravel(), x2.ravel()]))
    if scores.shape[1] == 1:
        threshold = _threshold(model, X, y) if threshold is None else threshold
        scores = np.column_stack([np.full(len(scores), threshold), scores])
    if y.max() >= scores.shape[1]:
        raise ValueError(f"y has class {y.max():g}, but the model knows only {scores.shape[1]}.")
    ax = _styled(ax, "$x_1$", "$x_2$")
    second, best = np.sort(scores, axis=1)[:, -2:].T
    for k, score in enumerate(scores.T):
        lead = (score - np.where(score == best, second, best)).reshape(x1.shape)
        if lead.max() > 0:
            colour = COLOURS[k % len(COLOURS)]
            ax.contourf(x1, x2, lead, [0, lead.max()], colors=[colour], alpha=0.16)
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
    """
    x = np.linspace(low, high, 2001)
    outputs = predict(model, x)
    if outputs.shape[1] != 1:
        raise ValueError(f"plot_function draws one output, but this gives {outputs.shape[1]}.")
    points = _labelled(model, *data, inputs=1) if data is not None else None
    ax, f = _styled(ax, "$x$", ""), outputs[:, 0]
    ax.plot(x, f, label=label, **_next_look(ax))
    if threshold is not None:
        for k, i in enumerate(np.flatnonzero(np.diff(f > threshold))):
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
        ax.plot(run.loss, label=name or "training", **_next_look(ax))
        if run.validation_loss:
            ax.plot(run.validation_loss, label=f"{name} validation".strip(), **_next_look(ax))
    if all(loss > 0 for run in runs.values() for loss in run.loss + run.validation_loss):
        ax.set_yscale("log")
    ax.legend(fontsize="small")
    return ax


def _labelled(model: Model, X: Any, y: Any, inputs: int) -> tuple[Array, Array]:
    """Checked points, and a number for each: a distribution stands for its likeliest class."""
    table = Rows({"X": X, "y": y}, columns_of(model)[:1])
    X, y = (np.asarray(array, dtype=float) for array in table.arrays)
    if X.shape[1] != inputs:
        raise ValueError(f"This plot takes rows of {inputs} but X has rows of {X.shape[1]}.")
    return X, y[:, 0] if y.shape[1] == 1 else y.argmax(axis=1)


def _threshold(model: Model, X: Array, y: Array) -> float:
    outputs = predict(model, X)[:, 0]
    like_targets = y.min() >= 0 and np.abs(outputs - 0.5).max() <= 1
    choices = (0.5, 0.0) if like_targets else (0.0, 0.5)
    return max(choices, key=lambda level: np.sum((outputs > level) == (y > 0)))


def _scatter(ax: Axes, x: Array, height: Array, y: Array) -> None:
    size, classes = np.clip(3000 / len(x), 4, 60), np.unique(y)
    if len(classes) > 20 or (classes % 1).any():  # targets of a regression
        ax.scatter(x, height, size, palette.INK, zorder=3)
        return
    for label in classes:
        k, chosen = max(int(label), 0), y == label
        look: dict[str, Any] = {
            "color": COLOURS[k % len(COLOURS)],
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
