"""Backprop costs a few forward passes at any size. Nudging costs one for each parameter."""

import timeit
from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import Value, losses, nn

NUDGE = 1e-6


class Experiment:
    def __init__(self, width: int) -> None:
        self.model = nn.MLP(2, [width, width, 1], "tanh", seed=0)
        self.parameters = self.model.parameters()
        self.forward_passes = 0

    def forward(self) -> Value:
        self.forward_passes += 1
        return losses.squared_error(self.model([0.5, -1.0]), 1.0)

    def backprop(self) -> list[float]:
        for p in self.parameters:
            p.grad = 0.0
        self.forward().backward()
        return [p.grad for p in self.parameters]

    def nudging(self) -> list[float]:
        loss, gradient = self.forward().data, []
        for p in self.parameters:
            before, p.data = p.data, p.data + NUDGE
            gradient.append((self.forward().data - loss) / NUDGE)
            p.data = before
        return gradient


def seconds(work: Callable[[], object], repeat: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeat))


print("Time for the whole gradient, in forward passes")
print("parameters  backprop   nudging   (passes run)  largest disagreement")
results = []
for width in (2, 4, 8, 16, 32):
    run = Experiment(width)
    nudged = run.nudging()
    passes = run.forward_passes
    gap = np.abs(np.subtract(run.backprop(), nudged)).max()
    one = seconds(run.forward, 100)
    backprop, nudging = seconds(run.backprop, 100) / one, seconds(run.nudging, 2) / one
    results.append((len(run.parameters), backprop, nudging, passes, gap))
    print("{:10}{:10.1f}{:10.0f}{:15}{:22.1e}".format(*results[-1]))

sizes, by_backprop, by_nudging, _, _ = zip(*results)
figure, ax = plt.subplots(layout="constrained")
ax.loglog(sizes, by_nudging, "o--", color=viz.palette.BACKWARD, label="nudging")
ax.loglog(sizes, by_backprop, "^-", color=viz.palette.FORWARD, label="backprop")
ax.set(title="The cost of one gradient", xlabel="parameters", ylabel="time, in forward passes")
ax.legend()
figure.savefig("gradient_cost.png")
print("Wrote gradient_cost.png")
