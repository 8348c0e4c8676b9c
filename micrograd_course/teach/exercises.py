"""exercise: a problem of one's own, of one of five kinds.

A seed names the same problem in every release, so nothing here may change what is drawn or kept.
For that reason the tests of a draw are written out here, and do not ask the marker.
"""

import hashlib
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ..engine import Value
from ..nn import MLP
from ..record import Record
from .worksheet import Worksheet

Vector = Sequence[float]
Draw = Callable[..., list[Any]]  # from menus to one item of each

WEIGHTS = (-3, -2, -1, 1, 2, 3)
BIASES = (-4, -3, -2, -1, 1, 2, 3, 4)
ERRORS = (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5)  # ŷ - y
INPUTS = (-7, -6, -5, -4, -3, -2, 2, 3, 4, 5, 6, 7)
ONE_PRODUCT = [  # and two sums or differences, in any order
    operators
    for operators in itertools.product([operator.add, operator.sub, operator.mul], repeat=3)
    if operators.count(operator.mul) == 1
]
SMALL = (-2, -1, 1, 2)
HALVES = (-1.5, -1, -0.5, 0.5, 1, 1.5)


def exercise(seed: int | str, kind: str = "relu") -> Worksheet:
    """A blank Worksheet; `.solution()` is its key and `.check(answers)` marks it.

    Every seed of a kind has the same lines and about the same work, and the usual slips each give
    an answer of their own. The seed "7" is the seed 7.

    >>> sorted(exercise(seed=7).answers["h1"] > 0)
    [np.False_, np.True_]
    """
    if not isinstance(seed, str) and not hasattr(seed, "__index__"):
        raise TypeError(f"An exercise's seed is a whole number or text, not {seed!r}.")
    if kind not in KINDS:
        raise ValueError(f"An exercise's kind is one of {', '.join(KINDS)}; not {kind!r}.")
    seed = seed if isinstance(seed, str) else operator.index(seed)
    prefix = "" if kind == "relu" else f"{kind}:"
    sheet = next(filter(None, map(KINDS[kind], _draws(f"{prefix}{seed}"))))
    sheet.title = f"Backpropagation exercise {seed}"
    return sheet.blank()


def _draws(seed: str) -> Iterator[Draw]:
    """SHA-256 gives the same bytes everywhere, which no random generator promises."""
    for attempt in itertools.count():
        yield partial(_from_menus, hashlib.sha256(f"{seed}:{attempt}".encode()).digest())


def _from_menus(digest: bytes, *menus: Sequence[Any]) -> list[Any]:
    return [menu[byte % len(menu)] for menu, byte in zip(menus, digest)]


# Each kind gives a sheet, or None if this draw is not fit for one.


def _relu(draw: Draw) -> Worksheet | None:
    """2-2-1 in small integers, with one unit on and one off."""
    net = _Network(draw(*[WEIGHTS] * 8, *[BIASES] * 3, ERRORS), _on)
    y = net.y_hat - net.error
    is_small = max(map(abs, net.z)) <= 9 and abs(net.y_hat) <= 15 and abs(y) <= 9
    return Worksheet(net.model("relu"), net.x, y) if is_small and net.relu_slips_show() else None


def _update(draw: Draw) -> Worksheet | None:
    """The same, and a step after which the loss is lower, but not nearly 0."""
    net, lr = _Network(draw(*[SMALL] * 8, *[WEIGHTS] * 3, (-3, -2, 2, 3)), _on), 0.05
    if not net.relu_slips_show():
        return None
    on = net.z.index(max(net.z))
    step = -lr * 2 * net.error
    h_new = net.h[on] + step * net.w2[on] * (net.x[0] ** 2 + net.x[1] ** 2 + 1)
    y_hat_new = (net.w2[on] + step * net.h[on]) * h_new + net.b2 + step
    y = net.y_hat - net.error
    if h_new < 0.45 or net.h[on] > 3 or not 0.55 < abs(y_hat_new - y) < abs(net.error) - 0.55:
        return None
    return Worksheet(net.model("relu"), net.x, y, lr=lr)


def _sigmoid(draw: Draw) -> Worksheet | None:
    """2-2-1 with sigmoids, neither of them near its middle or saturated."""
    numbers = draw(*[HALVES] * 4, *[WEIGHTS] * 2, *[SMALL] * 2, *[HALVES] * 3, (-1.5, 1.5))
    net = _Network(numbers, lambda z: 1 / (1 + math.exp(-z)))
    if sorted(z * z >= 2 for z in net.z) != [False, True] or not all(
        1 <= abs(z) <= 2 for z in net.z
    ):
        return None
    if abs(net.y_hat) < 0.3 or not net.forward_slips_show(by=0.3):
        return None
    return Worksheet(net.model("sigmoid"), net.x, round(2 * (net.y_hat - net.error)) / 2)


def _softmax(draw: Draw) -> Worksheet | None:
    """Three classes from two inputs. The logits differ, and the target's is not the largest."""
    *numbers, target = draw(*[WEIGHTS] * 9, *[SMALL] * 2, (0, 1, 2))
    W, b, x = [numbers[0:2], numbers[2:4], numbers[4:6]], numbers[6:9], numbers[9:]
    z = _affine(W, x, b)
    is_fit = len({0, *z}) == 4 and max(z) - min(z) <= 3 and max(map(abs, z)) <= 4 and sum(z) != 0
    if not is_fit or z[target] == max(z) or not _apart(1, z, _negated(z), _affine(W, x, [0] * 3)):
        return None
    return Worksheet(MLP.from_arrays([(W, b)]), x, target, "cross_entropy")


def _graph(draw: Draw) -> Worksheet | None:
    """Five operations on three integers. The node u is used twice, and so is one input."""
    menus = [INPUTS, INPUTS, INPUTS, ONE_PRODUCT, (0, 1, 2), (1, -1), (1, -1)]
    *inputs, (first, second, third), again, v_order, w_order = draw(*menus)

    def nodes_from(a: Any, b: Any, c: Any) -> dict[str, Any]:
        u = first(a, b)
        v = second(*[u, c][::v_order])
        w = third(*[u, [a, b, c][again]][::w_order])
        t = v**2
        return {"a": a, "b": b, "c": c, "u": u, "v": v, "w": w, "t": t, "L": t * w}

    sizes = {name: abs(x) for name, x in nodes_from(*inputs).items()}
    if min(sizes.values()) < 2 or not 3 <= sizes["v"] <= 7 or sizes["L"] > 300:
        return None
    nodes = nodes_from(*map(Value, inputs))
    for label, node in nodes.items():
        node.label = label
    record = Record(nodes["L"], "exercise")
    is_fit = all(_graph_slips_show(nodes[name], record) for name in "abcuv")
    return Worksheet.of(nodes["L"]) if is_fit else None


def _graph_slips_show(node: Value, record: Record) -> bool:
    uses, right = record.uses[node], record.gradient[node]
    answers = [right, -right, sum(user.slopes[i] for user, i in uses)]
    if len(uses) > 1:
        answers += [record.gradient[user] * user.slopes[i] for user, i in uses]
    return abs(right) < 500 and _apart(1, *([answer] for answer in answers))


KINDS = {
    "relu": _relu,
    "graph": _graph,
    "sigmoid": _sigmoid,
    "softmax": _softmax,
    "update": _update,
}


class _Network:
    """A 2-2-1 network's forward pass, in plain numbers."""

    def __init__(self, drawn: list[float], activation: Callable[[float], float]) -> None:
        self.W1, self.w2, self.x, self.b1 = (
            [drawn[:2], drawn[2:4]],
            drawn[4:6],
            drawn[6:8],
            drawn[8:10],
        )
        self.b2, self.error = drawn[10:]
        self.z = _affine(self.W1, self.x, self.b1)
        self.h = [activation(z) for z in self.z]
        (self.y_hat,) = _affine([self.w2], self.h, [self.b2])

    def model(self, activation: str) -> MLP:
        return MLP.from_arrays([(self.W1, self.b1), (self.w2, self.b2)], activation)

    def forward_slips_show(self, by: float) -> bool:
        """Whether the right answer and each slip's answer all differ, line by line."""
        W1, x, z, y_hat = self.W1, self.x, self.z, self.y_hat
        turned = _affine(list(zip(*W1)), x, self.b1)
        from_z = _affine([self.w2], z, [self.b2])
        return _apart(by, z, _negated(z), _affine(W1, x, [0, 0]), turned) and _apart(
            by, [y_hat], [-y_hat], [y_hat - self.b2], from_z
        )

    def relu_slips_show(self) -> bool:
        if not min(self.z) < 0 < max(self.z) or not self.forward_slips_show(by=1):
            return False
        dh = [2 * self.error * w for w in self.w2]
        dz = [g if z > 0 else 0 for g, z in zip(dh, self.z)]
        return _apart(1, dz, _negated(dz), dh, [_on(g) for g in dh])


def _on(z: float) -> float:
    return max(z, 0)


def _affine(W: Sequence[Vector], x: Vector, b: Vector) -> list[float]:
    return [sum(map(operator.mul, row, x)) + bias for row, bias in zip(W, b)]


def _negated(vector: Vector) -> list[float]:
    return [-x for x in vector]


def _apart(by: float, *answers: Vector) -> bool:
    return all(math.dist(a, b) >= by for a, b in itertools.combinations(answers, 2))
