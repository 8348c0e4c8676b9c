"""Width adds straight pieces and depth multiplies them. They are counted exactly, in fractions."""

from fractions import Fraction
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import lecture, nn, values

exact = np.vectorize(Fraction, otypes=[object])


def count_pieces(model: nn.MLP, low: int, high: int) -> int:
    """Follow the corners of a one-input ReLU network's graph through the layers."""
    corners = {Fraction(x): exact([x]) for x in (low, high)}  # the layer's values at each corner
    for layer in model.layers:
        W, b = exact(values(layer.weight)), exact(values(layer.bias))
        z = {x: W @ h + b for x, h in corners.items()}
        # Between two corners each z is a straight line. Where one crosses 0, its ReLU bends.
        for (x0, z0), (x1, z1) in pairwise(list(z.items()) if layer.neurons[0].nonlin else []):
            for t in {a / (a - c) for a, c in zip(z0, z1) if a * c < 0}:
                z[x0 + t * (x1 - x0)] = z0 + t * (z1 - z0)
        corners = {x: np.maximum(z[x], 0) if layer.neurons[0].nonlin else z[x] for x in sorted(z)}
    slopes = [(y1[0] - y0[0]) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(corners.items())]
    return 1 + sum(before != after for before, after in pairwise(slopes))


def random_network(width: int, seed: int) -> nn.MLP:
    W1, b1, w2 = np.random.default_rng(seed).normal(size=(3, width))
    return nn.MLP.from_arrays([(W1[:, None], b1), (w2, 0)])


print("One hidden layer: the most pieces in 30 random networks")
by_width = {}
for width in (1, 2, 4, 8):
    by_width[width] = max(count_pieces(random_network(width, s), -99, 99) for s in range(30))
    print(f"  width {width}: {by_width[width]:3}   (m + 1 = {width + 1})")

print("The tent fed into itself, with two units in each layer")
by_depth = {}
for depth in range(1, 9):
    by_depth[depth] = count_pieces(lecture.tent_network(depth), 0, 2)
    print(f"  depth {depth}: {by_depth[depth]:3}   (2^L = {2**depth})")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
wide = nn.MLP.from_arrays([([[1]] * 8, -np.arange(8)), ([1, -2, 2, -2, 2, -2, 2, -2], 0)])
viz.plot_function(wide, -1, 8, left).set(
    title=f"8 units in one layer: {count_pieces(wide, -1, 8)} pieces"
)
viz.plot_function(lecture.tent_network(4), 0, 2, right)
right.set(title=f"8 units in four layers: {by_depth[4]} pieces")
figure.savefig("linear_pieces.png")
print("Wrote linear_pieces.png")
