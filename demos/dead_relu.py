"""A ReLU that is off for one input still learns from others. One that is off for all is dead."""

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import datasets, fit, grads, lecture, nn, optim, predict, unit_report

print("The worked example's first hidden unit")
first_unit = {}
for x in [(1, 2), (2, 1)]:
    net = lecture.worked_example(x=x)
    net.loss.backward()
    first_unit[x] = grads(net.W1[0]).tolist()
    print(f"  at x = {x}: z = {net.z[0].data:2g}, and its weights' gradients are {first_unit[x]}")
print("So it is only off for (1, 2). Over both inputs:", unit_report(net.model, list(first_unit)))

X, y = datasets.xor()
runs = []
for seed in range(40):
    model = nn.MLP(2, [2, 1], init="uniform", seed=seed)
    history = fit(model, X, y, optimizer=optim.SGD(model.parameters(), lr=0.1), epochs=300)
    runs.append((model, history, np.all((predict(model, X)[:, 0] > 0.5) == y)))
solved = [run for run in runs if run[2]]
ruined = [run for run in runs if not run[2] and unit_report(run[0], X).dead]
print(f"\nXOR with two hidden units, from 40 starts: {len(solved)} solve it, and")
print(f"{len(ruined)} of the other {40 - len(solved)} end with a dead unit. One of those:")
example, stuck, _ = next(run for run in ruined if len(unit_report(run[0], X).dead) == 1)
print(unit_report(example, X))

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(13, 4.7), layout="constrained")
viz.plot_regions(solved[0][0], X, y, left, threshold=0.5).set(title="Both units alive")
viz.plot_regions(example, X, y, middle, threshold=0.5).set(title="One unit dead: a single cut")
viz.plot_loss({"both alive": solved[0][1], "one dead": stuck}, right)
figure.savefig("dead_relu.png")
print("Wrote dead_relu.png")
