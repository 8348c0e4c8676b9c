"""demos/names_gpt.py against the same model on a lean scalar class, and in JAX with tensors.

The lean class takes minutes. `python -m benchmarks.gpt batches` leaves it out.
"""

import math
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np

from demos import names_gpt as demo
from micrograd_course import fit, optim, values

from .lean import Lean
from .timing import duration, header, process, race, row, seconds

WORDS = demo.read_words(Path(demo.__file__).with_name("names.txt"))[:320]
ALPHABET = ["", *"abcdefghijklmnopqrstuvwxyz"]
X, Y = demo.encoded(WORDS, ALPHABET)
MATRICES = ("letters", "places", "query", "key", "content", "merge", "widen", "narrow", "out")
STEPS, BATCH = 1000, 32


def train_lean() -> None:
    """The demo's own code, with each library call replaced by what a lean class would write."""
    sys.setrecursionlimit(10_000)
    lean: dict[str, Any] = {
        "Value": Lean,
        "dot": lambda ws, xs: sum(w * x for w, x in zip(ws, xs)),
        "maximum": lambda xs: SimpleNamespace(detach=lambda: max(x.data for x in xs)),
        "pick": list.__getitem__,
    }
    with mock.patch.multiple(demo, **lean):
        model, rng = demo.GPT(len(ALPHABET)), random.Random(0)
        weights = [w for name in MATRICES for line in getattr(model, name) for w in line]
        means, squares = [0.0] * len(weights), [0.0] * len(weights)
        for t in range(1, STEPS + 1):
            word = rng.randrange(len(X))
            demo.word_loss(model(X[word]), Y[word]).backward()
            for i, w in enumerate(weights):
                means[i] = 0.85 * means[i] + 0.15 * w.grad
                squares[i] = 0.99 * squares[i] + 0.01 * w.grad**2
                size = (squares[i] / (1 - 0.99**t)) ** 0.5 + 1e-8
                w.data -= 0.01 * (1 - t / STEPS) * means[i] / (1 - 0.85**t) / size
                w.grad = 0.0


def with_fit(runner: str) -> Callable[[int], float]:
    model = demo.GPT(len(ALPHABET))
    adam = optim.Adam(model.parameters(), 0.01)
    train = partial(fit, model, X, Y, demo.word_loss, adam, batch_size=BATCH, runner=runner)
    return lambda epochs: train(epochs, progress=False).loss[-1]


def with_jax() -> Callable[[int], float]:
    """Words padded to the longest, a causal mask, and the loop in lax.scan."""
    import jax
    import jax.numpy as jnp

    from .trainers import adam_update

    jax.config.update("jax_enable_x64", True)
    longest, size = max(map(len, X)), demo.WIDTH // demo.HEADS
    letters, following = (jnp.array([w + [0] * (longest - len(w)) for w in A]) for A in (X, Y))
    shares = jnp.array([[1 / len(w)] * len(w) + [0] * (longest - len(w)) for w in X])

    def normalised(x: Any) -> Any:
        return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5)

    def loss(weights: list[Any], rows: Any) -> Any:
        table, places, query, key, content, merge, widen, narrow, out = weights
        x = normalised(table[letters[rows]] + places[:longest])
        q, k, v = (
            (normalised(x) @ W.T).reshape(BATCH, longest, -1, size) for W in (query, key, content)
        )
        scores = jnp.einsum("bthd,bshd->bhts", q, k) / size**0.5
        attention = jax.nn.softmax(jnp.where(jnp.tri(longest, dtype=bool), scores, -jnp.inf))
        x += jnp.einsum("bhts,bshd->bthd", attention, v).reshape(x.shape) @ merge.T
        x += jax.nn.relu(normalised(x) @ widen.T) @ narrow.T
        right = jnp.take_along_axis(jax.nn.log_softmax(x @ out.T), following[rows][..., None], -1)
        return -(right[..., 0] * shares[rows]).sum() / BATCH

    def step(carry: Any, rows: Any) -> Any:
        state, t = carry
        mean, gradients = jax.value_and_grad(loss)([each[0] for each in state], rows)
        return ([adam_update(jnp, *pair, t) for pair in zip(state, gradients)], t + 1), mean

    model, jitted = demo.GPT(len(ALPHABET)), jax.jit(partial(jax.lax.scan, step))
    arrays = [values(getattr(model, name)) for name in MATRICES]
    carried = [tuple(jnp.array(a * scale) for scale in (1, 0, 0)) for a in arrays], jnp.float64(1)

    def train(epochs: int) -> float:
        nonlocal carried
        orders = [np.random.default_rng([0, i]).permutation(len(X)) for i in range(epochs)]
        carried, means = jitted(carried, np.reshape(orders, (-1, BATCH)))
        return float(means[-len(X) // BATCH :].mean())

    return train


def in_batches() -> None:
    trainers = {"JAX": with_jax(), "native": with_fit("native"), "numpy": with_fit("numpy")}
    losses = [train(2) for train in trainers.values()]
    if not math.isclose(min(losses), max(losses), rel_tol=1e-6):
        sys.exit(f"The losses differ: {losses}")
    epochs = 50
    times = race({name: partial(train, epochs) for name, train in trainers.items()}, rounds=3)
    theirs, *ours = (t / (epochs * len(X) // BATCH) for t in times.values())
    header(["The GPT", "JAX in scan", "`fit`, native", "`fit`, NumPy"])
    cells = [f"{duration(t)} ({theirs / t:.2f}×)" for t in ours]
    row(f"A step of {BATCH} words", duration(theirs), *cells)


def whole_process() -> None:
    lean = seconds(process(sys.executable, "-m", "benchmarks.gpt", "lean"))
    (ours,) = race({"ours": process(sys.executable, demo.__file__)}, rounds=3).values()
    header(["The GPT", "The lean class", "`demos/names_gpt.py`"])
    row(f"{STEPS:,} steps of one word", duration(lean), f"{duration(ours)} ({lean / ours:.0f}×)")


if __name__ == "__main__":
    if sys.argv[1:] == ["lean"]:
        train_lean()
    else:
        in_batches()
        if sys.argv[1:] != ["batches"]:
            whole_process()
