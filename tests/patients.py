"""Seeded networks with their data: healthy, or with one fault planted."""

import random

import numpy as np

from micrograd_course import Value, datasets, fit, losses, nn


class Two(nn.Module):
    def __init__(self, between, seed):
        self.first, self.between = nn.Layer(2, 6, activation="tanh", seed=seed), between
        self.second = nn.Layer(6, 1, nonlin=False, seed=seed + 1)

    def __call__(self, x):
        return self.second([self.between(h) for h in self.first(x)])


def patient(fault, seed):
    """The arguments of diagnose. The fault is a finding's kind, or "none", or "none, trained"."""
    rng = random.Random(seed)
    X, y = datasets.moons(40, seed=seed)
    hidden = [rng.choice([8, 12, 16]) for _ in range(rng.randint(1, 3))]
    activation, options = rng.choice(["relu", "tanh", "sigmoid"]), {}
    outputs, loss = rng.choice(
        [(1, losses.squared_error), (1, losses.binary_cross_entropy), (2, losses.cross_entropy)]
    )
    match fault:
        case "unreached":
            return Two(rng.choice([lambda h: h.data, Value.detach]), seed), X, y
        case "no gradient":
            return Two(rng.choice([Value.step, Value.sign]), seed), X, y
        case "vanishing":
            hidden, options = [8] * 8, {} if activation == "sigmoid" else {"init": 0.05}
        case "exploding":
            hidden, activation, options = [8] * 8, "relu", {"init": 3.0}
        case "saturated":
            hidden, activation, options = [8, 8], "tanh", {"init": 100.0}
        case "dead":
            activation = "relu"
        case "unscaled":
            X = X * np.array([1, rng.choice([100, 5000])])
    model = nn.MLP(2, [*hidden, outputs], activation, seed=seed, **options)
    if fault == "dead":
        for bias in rng.choice(model.layers[:-1]).bias:
            bias.data = -20
    if fault == "symmetric":
        start = rng.choice([0, 0.3])
        for parameter in model.parameters():
            parameter.data = start
    if fault == "none, trained":
        fit(model, X, y, loss, epochs=300, runner="numpy")
    return model, X, y, loss
