"""Models that are not the lecture's, each with a loss."""

import numpy as np

from demos import names_gpt
from micrograd_course import Value, dot, losses, maximum, nn


def weights(rng, *shape):
    return np.vectorize(Value, otypes=[object])(rng.normal(0, 0.5, shape)).tolist()


class CNN(nn.Module):
    def __init__(self):
        self.filters = nn.Layer(9, 4, seed=0)
        self.head = nn.Layer(4, 3, nonlin=False, seed=1)

    def __call__(self, image):
        corners = np.ndindex(len(image) - 2, len(image) - 2)
        maps = [self.filters(list(image[i : i + 3, j : j + 3].flat)) for i, j in corners]
        return self.head([maximum(channel) for channel in zip(*maps)])


class RNN(nn.Module):
    def __init__(self):
        rng = np.random.default_rng(0)
        self.read, self.keep, self.out = weights(rng, 3, 2), weights(rng, 3, 3), weights(rng, 3)

    def __call__(self, sequence):
        h = [0.1, 0.2, 0.3]
        for x in sequence:
            h = [
                (sum(w * each for w, each in zip(read, x)) + dot(keep, h)).tanh()
                for read, keep in zip(self.read, self.keep)
            ]
        return dot(self.out, h)


def cnn():
    model = CNN()
    return model, losses.cross_entropy(model(np.random.default_rng(0).normal(size=(6, 6))), 1)


def rnn():
    model = RNN()
    return model, (model([[1.0, 2.0], [0.5, -1.0], [1.0, 2.0]]) - 1) ** 2


def gpt(word=(0, 5, 13, 13, 1)):
    model = names_gpt.GPT(27)
    return model, names_gpt.word_loss(model(word), [*word[1:], 0])
