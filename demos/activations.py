"""ReLU, sigmoid and tanh with their slopes, from the engine; and why step cannot learn."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import Value, datasets, fit, grad, nn, values

POINTS = [-5, -1, 0, 1, 5]
ACTIVATIONS = {"relu": Value.relu, "sigmoid": Value.sigmoid, "tanh": Value.tanh, "step": Value.step}


def slope_of(activation: Callable[[Value], Value]) -> Callable[[Value], Value]:
    return lambda z: grad(activation(z), [z])[0]


figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
slopes = {}
print(f"{'slope at z =':12}", *(f"{z:9}" for z in POINTS))
for name, activation in ACTIVATIONS.items():
    slopes[name] = [slope_of(activation)(Value(z)).data for z in POINTS]
    print(f"{name:12}", *(f"{slope:9.3g}" for slope in slopes[name]))
    viz.plot_function(activation, -5, 5, left, label=name)
    viz.plot_function(slope_of(activation), -5, 5, right, label=name)
left.set(title="Activations", xlabel="$z$", ylim=(-1.2, 2.5))
right.set(title="Their slopes", xlabel="$z$")
figure.savefig("activations.png")

print("\nHow far 500 epochs on XOR move the hidden layer's parameters:")
moved = {}
for name in ACTIVATIONS:
    model = nn.MLP(2, [4, 1], activation=name, seed=0)
    before = values(model.layers[0].parameters())
    fit(model, *datasets.xor(), epochs=500)
    moved[name] = np.linalg.norm(values(model.layers[0].parameters()) - before)
    print(f"  {name:8}{moved[name]:.3g}")
print("Step's slope is 0 everywhere, so no gradient reaches the weights before it.")
print("Wrote activations.png")
