"""MessageFeatures: a text message as a row of numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from .nested import Array


class MessageFeatures:
    """Length, digits, capitals, and counts of the words that best tell the two classes apart.

    The words and the scaling come from the messages given here, so give only the training part.
    Only ASCII characters count, which makes a row the same in whatever encoding a file was saved.

    >>> features = MessageFeatures(["Win cash", "see you", "WIN now", "you too"], [1, 0, 1, 0], 2)
    >>> features.names
    ['length', 'digits', 'capitals', '"win"', '"you"']
    """

    def __init__(self, messages: Sequence[str], classes: Any, words: int = 27) -> None:
        if len(messages) != len(classes) or set(classes) != {0, 1}:
            raise ValueError("Give a class, 0 or 1, for each message, and some messages of each.")
        present = [set(_words(message)) for message in messages]
        overall = Counter(word for found in present for word in found)
        in_spam = Counter(word for found, y in zip(present, classes) if y for word in found)
        total, spam = len(messages), int(sum(classes))

        def chi_square(word: str) -> float:
            """Of the 2 × 2 table of word against class, up to a factor that all words share."""
            n = overall[word]
            return (total * in_spam[word] - n * spam) ** 2 / (n * (total - n) or 1)

        self.words = sorted(overall, key=lambda word: (-chi_square(word), word))[:words]
        self.names = ["length", "digits", "capitals", *(f'"{word}"' for word in self.words)]
        roots = np.sqrt(self.counts(messages))
        self.mean, self.spread = roots.mean(axis=0), roots.std(axis=0)
        self.spread[self.spread == 0] = 1.0

    def counts(self, messages: Sequence[str]) -> Array:
        """messages × features, before scaling."""
        if isinstance(messages, str):
            raise TypeError("Give a list of messages, even for one.")
        rows = []
        for message in messages:
            text, words = message.encode("ascii", "ignore").decode().strip(), _words(message)
            kinds = [len(text), sum(map(str.isdigit, text)), sum(map(str.isupper, text))]
            rows.append(kinds + [words.count(word) for word in self.words])
        return np.array(rows, dtype=float).reshape(-1, len(self.names))

    def __call__(self, messages: Sequence[str]) -> Array:
        """The counts' square roots, standardised: so the tenth digit says less than the first."""
        return np.asarray((np.sqrt(self.counts(messages)) - self.mean) / self.spread)


def _words(message: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Za-z]+", message)]
