"""Each layer multiplies the gradient by its weights and slopes. Nine small factors leave none."""

import matplotlib.pyplot as plt

import viz
from micrograd_course import datasets, diagnose, fit, losses, nn, optim

X, y = datasets.moons(100)
widths, loss = [12] * 8 + [1], losses.binary_cross_entropy
models = {
    "sigmoid, scaled weights": nn.MLP(2, widths, "sigmoid", seed=0),
    "ReLU, small weights": nn.MLP(2, widths, "relu", init=0.05, seed=0),
    "ReLU, scaled weights": nn.MLP(2, widths, "relu", seed=0),
}

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
findings, histories = {}, {}
for name, model in models.items():
    findings[name] = diagnose(model, X, y, loss).findings
    viz.plot_gradients(model, X, y, loss, left, label=name)
    histories[name] = fit(model, X, y, loss, optim.SGD(model.parameters(), lr=0.05), epochs=500)
    print(f"{name}: the loss after 500 steps is {histories[name].loss[-1]:.3f}")
    for finding in findings[name]:
        print(f"  {finding.kind}: {finding.evidence}")

left.set(title="Gradients before training")
viz.plot_loss(histories, right).set(title="Gradient descent")
figure.savefig("vanishing.png")
print("Wrote vanishing.png")
