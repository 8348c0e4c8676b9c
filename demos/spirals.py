"""A straight boundary gives way to one that bends round both arms of the spirals."""

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import datasets, fit, lecture, losses, nn, optim, predict


def held_out_accuracy(model: nn.MLP, turns: float) -> float:
    X, y = datasets.spirals(1000, turns, seed=1000)
    return float(np.mean(predict(model, X).argmax(axis=1) == y))


figure, axes = plt.subplots(2, 3, figsize=(12, 9), layout="constrained")
first, *snapshots, last = axes.flat
X, y = datasets.spirals(turns=2, seed=0)

line = nn.MLP(2, [2], seed=0)
fit(line, X, y, losses.cross_entropy, epochs=300)
line_accuracy = held_out_accuracy(line, 2)
viz.plot_regions(line, X, y, first).set(title=f"No hidden layer: {line_accuracy:.1%}")
print(f"Two turns, no hidden layer: {line_accuracy:.1%} held out")

model, done = lecture.spiral_network(), 0
for ax, epoch in zip(snapshots, (30, 80, 150, 600)):
    fit(model, X, y, losses.cross_entropy, epochs=epoch - done)  # it goes on where it stopped
    done = epoch
    viz.plot_regions(model, X, y, ax)
    ax.set(title=f"2-32-32-2 after {epoch} epochs: {held_out_accuracy(model, 2):.1%}")

accuracies = []
for seed in range(10):
    model = lecture.spiral_network(seed=seed)
    fit(model, *datasets.spirals(turns=2, seed=seed), losses.cross_entropy, epochs=600)
    accuracies.append(held_out_accuracy(model, 2))
print("Two turns, 2-32-32-2 with Adam, ten seeds:", *(f"{a:.1%}" for a in accuracies))

# The lecture's own setting: one hidden layer and plain gradient descent.
X, y = datasets.spirals(turns=1, seed=0)
model = lecture.spiral_network(hidden=[24])
fit(model, X, y, losses.cross_entropy, optim.SGD(model.parameters(), lr=0.5), epochs=300)
one_turn_accuracy = held_out_accuracy(model, 1)
viz.plot_regions(model, X, y, last).set(
    title=f"One turn, 2-24-2, plain descent: {one_turn_accuracy:.1%}"
)
print(f"One turn, 2-24-2 with plain descent: {one_turn_accuracy:.1%} held out")

figure.suptitle("Decision regions and held-out accuracy")
figure.savefig("spirals.png")
print("Wrote spirals.png")
