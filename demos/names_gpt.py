"""A small transformer, written one number at a time, learns to make up names.

    python demos/names_gpt.py [FILE] [--steps N]

FILE has a word on each line. The model has microgpt's shape: one layer, 16 numbers for each
letter, and 4 heads. It is plain scalar code: `fit` turns it into matrix products, and sampling
runs it as it stands.
"""

import argparse
import random
import unicodedata
from pathlib import Path
from typing import Any

from micrograd_course import Value, dot, fit, maximum, nn, optim, pick, values

WIDTH, HEADS, LONGEST = 16, 4, 16  # LONGEST counts the mark that starts a word
Vector = list[Value]
Matrix = list[Vector]


def times(matrix: Matrix, x: Vector) -> Vector:
    return [dot(row, x) for row in matrix]


def plus(a: Vector, b: Vector) -> Vector:
    return [each + other for each, other in zip(a, b)]


def normalised(x: Vector) -> Vector:
    scale = (dot(x, x) / len(x) + 1e-5) ** -0.5
    return [each * scale for each in x]


def softmax(scores: Vector) -> Vector:
    top = maximum(scores).detach()  # taking it off changes nothing, but exp cannot overflow
    exps = [(score - top).exp() for score in scores]
    total: Any = sum(exps)
    return [each / total for each in exps]


def attend(query: Vector, keys: Matrix, contents: Matrix) -> Vector:
    """Each head mixes its part of the contents so far, by how well their keys match the query."""
    size, mixed = WIDTH // HEADS, []
    for start in range(0, WIDTH, size):
        head = slice(start, start + size)
        shares = softmax([dot(query[head], key[head]) / size**0.5 for key in keys])
        mixed += [dot(shares, [each[i] for each in contents]) for i in range(start, start + size)]
    return mixed


class GPT(nn.Module):
    def __init__(self, letters: int, seed: int = 0) -> None:
        rng = random.Random(seed)

        def matrix(rows: int, columns: int) -> Matrix:
            return [[Value(rng.gauss(0, 0.08)) for _ in range(columns)] for _ in range(rows)]

        self.letters, self.places = matrix(letters, WIDTH), matrix(LONGEST, WIDTH)
        self.query, self.key, self.content, self.merge = (matrix(WIDTH, WIDTH) for _ in range(4))
        self.widen, self.narrow = matrix(4 * WIDTH, WIDTH), matrix(WIDTH, 4 * WIDTH)
        self.out = matrix(letters, WIDTH)

    def __call__(self, word: Any) -> Matrix:
        """After each letter, the probability of each next one."""
        keys: Matrix = []
        contents: Matrix = []
        return [self.next(letter, keys, contents) for letter in word]

    def next(self, letter: Any, keys: Matrix, contents: Matrix) -> Vector:
        """Read one more letter. `keys` and `contents` grow by one entry."""
        x = normalised(plus(pick(self.letters, letter), self.places[len(keys)]))
        h = normalised(x)
        keys.append(times(self.key, h))
        contents.append(times(self.content, h))
        x = plus(x, times(self.merge, attend(times(self.query, h), keys, contents)))
        h = [each.relu() for each in times(self.widen, normalised(x))]
        x = plus(x, times(self.narrow, h))
        return softmax(times(self.out, x))


def word_loss(probabilities: Matrix, following: Any) -> Any:
    surprises = [-pick(p, letter).log() for p, letter in zip(probabilities, following)]
    return sum(surprises) / len(surprises)


def encoded(words: list[str], alphabet: list[str]) -> tuple[list[list[int]], list[list[int]]]:
    """Each word's letters as numbers after a 0, and the same shifted by one and ending in 0."""
    number = {letter: i for i, letter in enumerate(alphabet)}
    codes = [[0, *map(number.__getitem__, word), 0][: LONGEST + 1] for word in words]
    return [code[:-1] for code in codes], [code[1:] for code in codes]


def sample(model: GPT, alphabet: list[str], rng: random.Random) -> str:
    keys: Matrix = []
    contents: Matrix = []
    word, letter = "", 0
    while len(keys) < LONGEST:
        sharpened = values(model.next(letter, keys, contents)) ** 2  # a temperature of 1/2
        (letter,) = rng.choices(range(len(alphabet)), sharpened.tolist())
        if letter == 0:
            break
        word += alphabet[letter]
    return word


def read_words(file: Path) -> list[str]:
    lines = file.read_text("utf-8-sig").splitlines()
    words = [unicodedata.normalize("NFC", line.strip()) for line in lines if line.strip()]
    if not words:
        raise ValueError("it has no words")
    return words


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a small GPT on words, and make up more.")
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name("names.txt"))
    parser.add_argument("--steps", type=int, default=1000, help="of one word each (default: 1000)")
    args = parser.parse_args()
    try:
        words = read_words(args.file)
    except (OSError, ValueError) as error:
        parser.exit(1, f"Cannot read {args.file} as UTF-8 text with a word on each line: {error}\n")

    rng, alphabet = random.Random(0), ["", *sorted(set("".join(words)))]
    model = GPT(len(alphabet))
    print(f"{len(words):,} words, {len(alphabet) - 1} letters, {len(model.parameters()):,} weights")

    # An epoch is one turn through at most 200 words, so that the rate can fall between epochs.
    epochs = max(1, round(args.steps / 200))
    optimizer = optim.Adam(model.parameters(), betas=(0.85, 0.99))
    for epoch in range(epochs):
        X, Y = encoded(rng.choices(words, k=max(1, args.steps // epochs)), alphabet)
        rate = 0.01 * (1 - epoch / epochs)
        history = fit(model, X, Y, word_loss, optimizer, epochs=1, batch_size=1, lr=rate)
        print(f"After {(epoch + 1) * len(X):,} steps, the loss is {history.loss[0]:.2f}")
    print("Made up:", ", ".join(sample(model, alphabet, rng) for _ in range(12)))
