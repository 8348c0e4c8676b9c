"""The lecture's "Matrix View" in NumPy. It shares no code with the product."""

from itertools import pairwise

import numpy as np

ACTIVATIONS = {  # a(z) and a'(z)
    "relu": (lambda z: np.maximum(z, 0), lambda z: 1.0 * (z > 0)),
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda z: 0.25 / np.cosh(z / 2) ** 2),
    "tanh": (np.tanh, lambda z: np.cosh(z) ** -2.0),
    "step": (lambda z: 1.0 * (z >= 0), np.zeros_like),
    "none": (lambda z: z, np.ones_like),
}


def backprop(layers, activations, x, y, loss="squared_error"):
    """The loss, (dW, db) for each layer, and dx."""
    h, z = [np.asarray(x, dtype=float)], []
    for (W, b), name in zip(layers, activations):
        z.append(W @ h[-1] + b)
        h.append(ACTIVATIONS[name][0](z[-1]))
    if loss == "squared_error":
        value, upstream = np.sum((h[-1] - y) ** 2), 2 * (h[-1] - y)
    else:
        p = np.exp(h[-1]) / np.exp(h[-1]).sum()
        value, upstream = -np.sum(y * np.log(p)), p - y
    gradients = []
    for i in reversed(range(len(layers))):
        dz = upstream * ACTIVATIONS[activations[i]][1](z[i])
        gradients.insert(0, (np.outer(dz, h[i]), dz))
        upstream = layers[i][0].T @ dz
    return value, gradients, upstream


def random_problem(seed, loss):
    """Layers, activations, an input and a target."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 6, size=rng.integers(2, 6))
    sizes[-1] += loss == "cross_entropy"
    layers = [(rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in pairwise(sizes)]
    names = rng.choice(list(ACTIVATIONS), size=len(layers), p=[0.3, 0.25, 0.25, 0.05, 0.15])
    y = rng.dirichlet(np.ones(sizes[-1])) if loss == "cross_entropy" else rng.normal(size=sizes[-1])
    return layers, names.tolist(), rng.normal(size=sizes[0]), y
