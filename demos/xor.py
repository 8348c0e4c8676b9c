"""XOR defeats every line, but two ReLUs solve it: built by hand, and found by training."""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import datasets, fit, lecture, nn, optim, predict, values

X, y = datasets.xor()

# A line can split a square's corners in 14 ways, and these small weights reach all of them.
splits = {
    tuple(X @ (w1, w2) + b > 0)
    for w1, w2, b in product((-1, 0, 1), (-1, 0, 1), (-1.5, -0.5, 0.5, 1.5))
}
best_line = max(int(np.sum(np.array(split) == y)) for split in splits)
print(f"A line can label the corners in {len(splits)} of 16 ways. The best gets {best_line} of 4.")

by_hand = lecture.xor_network()
trained = nn.MLP(2, [2, 1], init="uniform", seed=1)  # most seeds fail: see dead_relu.py
fit(trained, X, y, optimizer=optim.SGD(trained.parameters(), lr=0.1), epochs=2000)

figure, axes = plt.subplots(1, 3, figsize=(13, 4.7), layout="constrained")
for title, model, ax in [("Built by hand", by_hand, axes[0]), ("Trained", trained, axes[2])]:
    hidden = model.layers[0]
    W, biases = values(hidden.weight), values(hidden.bias)
    print(f"\n{title}: W1 = {W.round(2).tolist()}, b1 = {biases.round(2).tolist()}")
    print("  x1  x2     h1     h2  y_hat  XOR")
    for (x1, x2), (h1, h2), (out,), label in zip(X, predict(hidden, X), predict(model, X), y):
        print(f"{x1:4.0f}{x2:4.0f}{h1:7.2f}{h2:7.2f}{out:z7.2f}{label:5}")

    viz.plot_regions(model, X, y, ax, threshold=0.5).set(title=f"{title}, with its creases dashed")
    ax.autoscale(False)
    for w, b in zip(W, biases):  # a crease is where w·x + b = 0
        on_it = -b * w / (w @ w)
        ax.axline(on_it, on_it + np.array([-w[1], w[0]]), color="grey", linestyle="--")

viz.plot_function(lambda s: by_hand([s, 0]), -0.2, 2.2, axes[1], data=(X.sum(axis=1), y))
axes[1].set(title="The hand-built output is a tent", xlabel="$x_1 + x_2$", ylabel="output")
figure.savefig("xor.png")
print("\nWrote xor.png")
