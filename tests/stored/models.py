"""Users' own classes and operations, which the stored files name. They must stay as they are."""

import numpy as np

from micrograd_course import Value, define_op, nn


def define_softplus():
    return define_op(
        "stored softplus", lambda x: np.logaddexp(0, x), lambda x: 1 / (1 + np.exp(-x))
    )


class Leaky(nn.Module):
    def __init__(self):
        self.slope = Value(0.25)

    def __call__(self, z):
        return z.relu() - self.slope * (-z).relu()


class Gained(nn.Neuron):
    def __init__(self, seed):
        super().__init__(2, seed=seed, activation="tanh")
        self.gain = Value(1.0)

    def __call__(self, x):
        return self.gain * super().__call__(x)


class Helper:
    def __init__(self, seed):
        self.layer = nn.Layer(2, 2, seed=seed)


class Patchwork(nn.Module):
    """A frozen layer, an array, a helper, a Module as activation, and a subclass of Neuron."""

    def __init__(self, seed):
        self.mean = np.array([0.5, -0.5])
        self.frozen = nn.Layer(2, 2, seed=0, activation=Leaky())
        self.helper = Helper(seed)
        self.head = nn.Layer(2, 1, seed=seed)
        self.head.neurons[0] = Gained(seed)

    def __call__(self, x):
        return self.head(self.helper.layer(self.frozen([a - m for a, m in zip(x, self.mean)])))

    def parameters(self):
        return self.helper.layer.parameters() + self.head.parameters()


class Weight(Value):
    """A subclass, which pickle stores slot by slot."""
