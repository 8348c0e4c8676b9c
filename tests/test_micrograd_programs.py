"""Programs in micrograd's style. Only the two imports differ from what micrograd would run."""

import math
import random

import numpy as np

from micrograd_course import datasets
from micrograd_course.engine import Value
from micrograd_course.nn import MLP, Layer, Module


def descend(model, loss, rate):
    model.zero_grad()
    loss.backward()
    for p in model.parameters():
        p.data -= rate * p.grad


def test_a_moons_classifier_with_a_margin_loss_and_a_penalty():
    random.seed(1)
    X, y = datasets.moons(60)
    y = y * 2 - 1
    model = MLP(2, [12, 12, 1])
    for step in range(100):
        scores = [model(list(map(Value, row))) for row in X]
        margins = [(1 + -target * score).relu() for target, score in zip(y, scores)]
        penalty = 1e-4 * sum(p * p for p in model.parameters())
        descend(model, sum(margins) * (1.0 / len(margins)) + penalty, 1 - 0.9 * step / 100)
    assert np.mean([(target > 0) == (score.data > 0) for target, score in zip(y, scores)]) >= 0.95


class NextLetter(Module):
    def __init__(self, letters):
        self.table = [[Value(random.uniform(-1, 1)) for _ in range(3)] for _ in range(letters)]
        self.hidden, self.out = Layer(6, 12), Layer(12, letters, nonlin=False)

    def __call__(self, context):
        logits = self.out(self.hidden([v for letter in context for v in self.table[letter]]))
        top = max(logit.data for logit in logits)
        counts = [(logit - top).exp() for logit in logits]
        return [count / sum(counts) for count in counts]

    def parameters(self):
        own = [v for row in self.table for v in row]
        return own + self.hidden.parameters() + self.out.parameters()


def test_a_character_level_model():
    random.seed(1)
    text = "gradient "
    codes = [sorted(set(text)).index(c) for c in text * 2]
    model = NextLetter(len(set(text)))
    for _ in range(60):
        loss = sum(-model(codes[i : i + 2])[codes[i + 2]].log() for i in range(9)) / 9
        descend(model, loss, 0.3)
    assert loss.data < 0.1 * math.log(9)
