"""Spam is too short or too long. One boundary cannot say that; a 1-3-1 network draws two."""

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import Value, datasets, fit, lecture, losses, nn, optim, predict

lengths, y = datasets.lengths()
mean, spread = lengths.mean(), lengths.std()  # raw lengths would saturate every sigmoid

models = {"logistic regression": nn.MLP(1, [1], seed=0), "1-3-1 network": lecture.spam_network(1)}
figure, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
accuracy, boundaries = {}, {}
for (name, model), ax in zip(models.items(), axes):
    descent = optim.SGD(model.parameters(), lr=3)
    fit(model, (lengths - mean) / spread, y, losses.binary_cross_entropy, descent, epochs=500)

    def probability(length: Value, model: nn.MLP = model) -> Value:
        logit: Value = model((length - mean) / spread)
        return logit.sigmoid()

    accuracy[name] = np.mean((predict(probability, lengths[:, 0])[:, 0] > 0.5) == y)
    is_spam = predict(probability, range(181))[:, 0] > 0.5
    boundaries[name] = np.flatnonzero(np.diff(is_spam)).tolist()
    print(f"{name}: {accuracy[name]:.0%}; boundaries from 0 to 180 characters: {boundaries[name]}")
    viz.plot_function(probability, 0, 180, ax, threshold=0.5, data=(lengths, y))
    ax.set(title=f"{name}: {accuracy[name]:.0%}", xlabel="characters", ylabel="probability of spam")

cuts = [side * lengths[:, 0] > side * cut for cut in range(181) for side in (1, -1)]
best_cut = max(np.mean(cut == y) for cut in cuts)
print(f"No single boundary does better than {best_cut:.0%}.")
figure.savefig("spam_length.png")
print("Wrote spam_length.png")
