"""The same Adam training in three libraries. Each imports its library only when it is built.

Run as `python -m benchmarks.trainers NAME`, it trains the spirals from a cold start.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

LR = 0.01
Train = Callable[[int], float]  # runs so many epochs, and returns the last one's loss


@dataclass
class Task:
    sizes: tuple[int, ...]
    rows: int
    activation: str
    loss: str
    batch: int | None = None

    def __post_init__(self) -> None:
        rng, classes = np.random.default_rng(0), self.sizes[-1]
        self.layers = [
            (rng.normal(0, (2 / n) ** 0.5, (m, n)), rng.uniform(-1, 1, m))
            for n, m in pairwise(self.sizes)
        ]
        self.X = rng.normal(size=(self.rows, self.sizes[0]))
        turn = np.arctan2(self.X[:, 1], self.X[:, 0]) + 2 * np.hypot(self.X[:, 0], self.X[:, 1])
        labels = (turn / (2 * np.pi) % 1 * max(classes, 2)).astype(int)  # spiral arms
        self.Y = labels if classes > 1 else labels[:, None].astype(float)

    def __str__(self) -> str:
        batches = f", batches of {self.batch}" if self.batch else ""
        return f"{'-'.join(map(str, self.sizes))} × {self.rows:,}{batches}"

    def batches(self, X: Any, Y: Any, epoch: int) -> Iterator[tuple[Any, Any]]:
        """The rows of each step, in the order that fit uses."""
        if not self.batch:
            yield X, Y
            return
        order = np.random.default_rng([0, epoch]).permutation(self.rows)
        for start in range(0, self.rows, self.batch):
            yield X[order[start : start + self.batch]], Y[order[start : start + self.batch]]

    def loop(self, step: Callable[[Any, Any], Any], X: Any, Y: Any) -> Train:
        def train(epochs: int) -> float:
            for epoch in range(epochs):
                losses = [(step(x, y), len(x)) for x, y in self.batches(X, Y, epoch)]
            return sum(float(loss) * rows for loss, rows in losses) / self.rows

        return train


def _our_parts(task: Task) -> tuple[Any, Any, Any]:
    from micrograd_course import losses, nn, optim

    model = nn.MLP.from_arrays(task.layers, task.activation)
    return model, getattr(losses, task.loss), optim.Adam(model.parameters(), LR)


def with_fit(task: Task, runner: str = "auto") -> Train:
    from micrograd_course import fit

    model, loss, adam = _our_parts(task)
    train = partial(fit, model, task.X, task.Y, loss, adam, batch_size=task.batch, runner=runner)
    return lambda epochs: train(epochs, progress=False).loss[-1]


def with_vectorize(task: Task, runner: str = "auto") -> Train:
    from micrograd_course import vectorize

    model, loss, adam = _our_parts(task)
    batch_loss = vectorize(lambda x, y: loss(model(x), y), model.parameters(), runner)

    def step(x: Any, y: Any) -> float:
        adam.zero_grad()
        mean = batch_loss(x, y)
        mean.backward()
        adam.step()
        return mean.data

    return task.loop(step, task.X, task.Y)


def with_torch(task: Task) -> Train:
    import torch
    from torch.nn import functional

    layers = [[torch.tensor(a, requires_grad=True) for a in layer] for layer in task.layers]
    adam = torch.optim.Adam([a for layer in layers for a in layer], LR, fused=True)
    activation = getattr(torch, task.activation)
    loss: Any = {
        "squared_error": functional.mse_loss,
        "binary_cross_entropy": functional.binary_cross_entropy_with_logits,
        "cross_entropy": functional.cross_entropy,
    }[task.loss]

    def step(h: Any, y: Any) -> Any:
        adam.zero_grad()
        for W, b in layers[:-1]:
            h = activation(functional.linear(h, W, b))
        mean = loss(functional.linear(h, *layers[-1]), y)
        mean.backward()
        adam.step()
        return mean.detach()

    return task.loop(step, torch.tensor(task.X), torch.tensor(task.Y))


def adam_update(xp: Any, state: Any, g: Any, t: Any) -> tuple[Any, Any, Any]:
    theta, m, v = state
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return theta - LR / (1 - 0.9**t) * m / (xp.sqrt(v / (1 - 0.999**t)) + 1e-8), m, v


def _jax_parts(task: Task) -> tuple[Any, Any, Any]:
    """A whole step as a function, and its first state and count."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def loss(arrays: list[Any], h: Any, y: Any) -> Any:
        for W, b in zip(arrays[:-2:2], arrays[1:-2:2]):
            h = getattr(jax.nn, task.activation)(h @ W.T + b)
        z = h @ arrays[-2].T + arrays[-1]
        if task.loss == "cross_entropy":
            return -jnp.take_along_axis(jax.nn.log_softmax(z), y[:, None], 1).mean()
        return ((z - y) ** 2 if task.loss == "squared_error" else jax.nn.softplus(z) - y * z).mean()

    def whole_step(state: Any, t: Any, x: Any, y: Any) -> Any:
        mean, gradients = jax.value_and_grad(loss)([each[0] for each in state], x, y)
        return [adam_update(jnp, each, g, t) for each, g in zip(state, gradients)], t + 1, mean

    arrays = [a for layer in task.layers for a in layer]
    state = [tuple(jax.device_put(a * scale) for scale in (1, 0, 0)) for a in arrays]
    return whole_step, state, jax.device_put(np.float64(1))


def with_jax(task: Task) -> Train:
    import jax

    whole_step, state, t = _jax_parts(task)
    jitted = jax.jit(whole_step, donate_argnums=(0, 1))

    def step(x: Any, y: Any) -> Any:
        nonlocal state, t
        state, t, mean = jitted(state, t, x, y)
        return mean

    data = (task.X, task.Y) if task.batch else jax.device_put((task.X, task.Y))
    return task.loop(step, *data)


def with_jax_scan(task: Task) -> Train:
    """The whole loop compiled. Each epoch's order is made once, and so is not timed."""
    import jax

    whole_step, *carried = _jax_parts(task)
    X, Y = jax.device_put((task.X, task.Y))
    size = task.batch or task.rows
    whole = task.rows - task.rows % size

    def step(carry: Any, rows: Any) -> Any:
        *carry, mean = whole_step(*carry, *((X[rows], Y[rows]) if task.batch else (X, Y)))
        return carry, mean

    def epoch(carry: Any, order: Any) -> Any:
        if not task.batch:
            return step(carry, None)
        carry, means = jax.lax.scan(step, carry, order[:whole].reshape(-1, size))
        total = means.sum() * size
        if whole < task.rows:
            carry, mean = step(carry, order[whole:])
            total += mean * (task.rows - whole)
        return carry, total / task.rows

    @cache
    def orders(epochs: int) -> Any:
        rows = task.rows if task.batch else 1
        made = [
            np.random.default_rng([0, i]).permutation(rows)
            for i in range(epochs if task.batch else 1)
        ]
        return jax.device_put(np.resize(made, (epochs, rows)))

    jitted = jax.jit(partial(jax.lax.scan, epoch), donate_argnums=0)

    def train(epochs: int) -> float:
        nonlocal carried
        carried, means = jitted(carried, orders(epochs))
        return float(means[-1])

    return train


TRAINERS: dict[str, Callable[[Task], Train]] = {
    "fit": with_fit,
    "native": partial(with_fit, runner="native"),
    "numpy": partial(with_fit, runner="numpy"),
    "PyTorch": with_torch,
    "JAX": with_jax,
    "JAX in scan": with_jax_scan,
}
SPIRALS = Task((2, 32, 32, 2), 400, "relu", "cross_entropy")

if __name__ == "__main__":
    print(TRAINERS[sys.argv[1]](SPIRALS)(600))
