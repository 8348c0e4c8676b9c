"""exercise: a 2-2-1 problem of one's own, in small integers.

A seed names the same problem in every release, so nothing here may change what is drawn or kept.
"""

import hashlib
import itertools
import operator
from collections.abc import Sequence

from ..nn import MLP
from .worksheet import Worksheet

WEIGHTS = (-3, -2, -1, 1, 2, 3)
BIASES = (-4, -3, -2, -1, 1, 2, 3, 4)
ERRORS = (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5)  # ŷ - y


def exercise(seed: int) -> Worksheet:
    """A blank Worksheet; `.solution()` is its key and `.check(answers)` marks it.

    One hidden unit is on and one is off, neither is at the kink, and each slip that `check` can
    name gives an answer of its own.

    >>> sorted(exercise(seed=7).answers["h1"] > 0)
    [np.False_, np.True_]
    """
    if not hasattr(seed, "__index__"):
        raise TypeError(f"An exercise's seed is a whole number, not {seed!r}.")
    seed = operator.index(seed)
    for attempt in itertools.count():
        # SHA-256 gives the same bytes everywhere, which no random generator promises.
        digest = hashlib.sha256(f"{seed}:{attempt}".encode()).digest()
        menus = [WEIGHTS] * 8 + [BIASES] * 3 + [ERRORS]
        draws = [menu[byte % len(menu)] for menu, byte in zip(menus, digest)]
        W1, w2, x, b1 = [draws[:2], draws[2:4]], draws[4:6], draws[6:8], draws[8:10]
        b2, error = draws[10:]
        z = _affine(W1, x, b1)
        (y_hat,) = _affine([w2], [max(entry, 0) for entry in z], [b2])
        small = max(map(abs, z)) <= 9 and abs(y_hat) <= 15 and abs(y_hat - error) <= 9
        if small and min(z) < 0 < max(z) and _slips_show(W1, b1, w2, b2, x, y_hat, error):
            break
    model = MLP.from_arrays([(W1, b1), (w2, b2)])
    return Worksheet(model, x, y_hat - error, title=f"Backpropagation exercise {seed}").blank()


def _affine(W: Sequence[Sequence[int]], x: list[int], b: list[int]) -> tuple[int, ...]:
    return tuple(sum(map(operator.mul, row, x)) + bias for row, bias in zip(W, b))


def _slips_show(
    W1: list[list[int]], b1: list[int], w2: list[int], b2: int, x: list[int], y_hat: int, error: int
) -> bool:
    """Whether the right answer and each slip's answer all differ, line by line."""
    z = _affine(W1, x, b1)
    dh = tuple(2 * error * w for w in w2)
    dz = tuple(g if entry > 0 else 0 for g, entry in zip(dh, z))
    lines: list[list[object]] = [
        [z, (-z[0], -z[1]), _affine(W1, x, [0, 0]), _affine(list(zip(*W1)), x, b1)],
        [y_hat, -y_hat, y_hat - b2, *_affine([w2], list(z), [b2])],
        [dz, (-dz[0], -dz[1]), dh, (max(dh[0], 0), max(dh[1], 0))],
    ]
    return all(len(set(answers)) == len(answers) for answers in lines)
