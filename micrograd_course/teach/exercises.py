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
LR = 0.05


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
    attempts = map(KINDS[kind], _draws(f"{prefix}{seed}"))
    sheet = next(attempt for attempt in attempts if attempt is not None)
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
    net = _Network(draw, _on, W1=WEIGHTS, w2=WEIGHTS, x=WEIGHTS, biases=BIASES, errors=ERRORS)
    y = net.y_hat - net.error
    is_small = max(map(abs, net.z)) <= 9 and abs(net.y_hat) <= 15 and abs(y) <= 9
    return Worksheet(net.model("relu"), net.x, y) if is_small and net.relu_slips_show() else None


def _update(draw: Draw) -> Worksheet | None:
    """The same, and a step after which the loss is lower, but not nearly 0."""
    net = _Network(draw, _on, W1=SMALL, w2=SMALL, x=SMALL, biases=WEIGHTS, errors=(-3, -2, 2, 3))
    if not net.relu_slips_show():
        return None
    on = net.z.index(max(net.z))
    step = -LR * 2 * net.error  # -η · ∂L/∂ŷ. Only the unit that is on learns
    h_new = net.h[on] + step * net.w2[on] * (net.x[0] ** 2 + net.x[1] ** 2 + 1)
    y_hat_new = (net.w2[on] + step * net.h[on]) * h_new + net.b2 + step
    y = net.y_hat - net.error
    is_lower_but_not_nearly_0 = 0.55 < abs(y_hat_new - y) < abs(net.error) - 0.55
    if h_new < 0.45 or net.h[on] > 3 or not is_lower_but_not_nearly_0:
        return None
    return Worksheet(net.model("relu"), net.x, y, lr=LR)


def _sigmoid(draw: Draw) -> Worksheet | None:
    """2-2-1 with sigmoids, neither of them near its middle or saturated."""
    net = _Network(
        draw, _squashed, W1=HALVES, w2=WEIGHTS, x=SMALL, biases=HALVES, errors=(-1.5, 1.5)
    )
    smaller, larger = sorted(map(abs, net.z))
    if not 1 <= smaller < math.sqrt(2) <= larger <= 2:
        return None
    if abs(net.y_hat) < 0.3 or not net.forward_slips_show(by=0.3):
        return None
    y = round(2 * (net.y_hat - net.error)) / 2  # to the nearest half
    return Worksheet(net.model("sigmoid"), net.x, y)


def _softmax(draw: Draw) -> Worksheet | None:
    """Three classes from two inputs. The logits differ, and the target's is not the largest."""
    *numbers, target = draw(*[WEIGHTS] * 9, *[SMALL] * 2, (0, 1, 2))
    W, b, x = [numbers[0:2], numbers[2:4], numbers[4:6]], numbers[6:9], numbers[9:]
    z = _affine(W, x, b)
    are_distinct_and_not_0 = len({0, *z}) == 4
    are_small = max(z) - min(z) <= 3 and max(map(abs, z)) <= 4
    without_bias = _affine(W, x, [0, 0, 0])
    slips_show = sum(z) != 0 and _apart(1, z, _negated(z), without_bias)
    if not (are_distinct_and_not_0 and are_small and slips_show) or z[target] == max(z):
        return None
    return Worksheet(MLP.from_arrays([(W, b)]), x, target, "cross_entropy")


def _graph(draw: Draw) -> Worksheet | None:
    """Five operations on three integers. The node u is used twice, and so is one input."""
    menus = [INPUTS, INPUTS, INPUTS, ONE_PRODUCT, (0, 1, 2), (True, False), (True, False)]
    *inputs, (first, second, third), again, u_leads_in_v, u_leads_in_w = draw(*menus)

    def nodes_from(a: Any, b: Any, c: Any) -> dict[str, Any]:
        u = first(a, b)
        v = second(u, c) if u_leads_in_v else second(c, u)
        reused = [a, b, c][again]
        w = third(u, reused) if u_leads_in_w else third(reused, u)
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
    without_upstream = sum(user.slopes[i] for user, i in uses)
    answers = [right, -right, without_upstream]
    if len(uses) > 1:  # a student may take any one use for the whole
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
    """A 2-2-1 network, drawn from a menu for each of its parts, and its forward pass."""

    def __init__(
        self,
        draw: Draw,
        activation: Callable[[float], float],
        *,
        W1: Vector,
        w2: Vector,
        x: Vector,
        biases: Vector,
        errors: Vector,
    ) -> None:
        drawn = draw(W1, W1, W1, W1, w2, w2, x, x, biases, biases, biases, errors)
        self.W1 = [drawn[0:2], drawn[2:4]]
        self.w2, self.x, self.b1 = drawn[4:6], drawn[6:8], drawn[8:10]
        self.b2, self.error = drawn[10:]
        self.z = _affine(self.W1, self.x, self.b1)
        self.h = [activation(z) for z in self.z]
        (self.y_hat,) = _affine([self.w2], self.h, [self.b2])

    def model(self, activation: str) -> MLP:
        return MLP.from_arrays([(self.W1, self.b1), (self.w2, self.b2)], activation)

    def forward_slips_show(self, by: float) -> bool:
        """Whether the right answer and each slip's answer all differ, line by line."""
        W1, x, z, y_hat = self.W1, self.x, self.z, self.y_hat
        without_bias = _affine(W1, x, [0, 0])
        transposed = _affine(list(zip(*W1)), x, self.b1)
        from_z = _affine([self.w2], z, [self.b2])
        show_in_z = _apart(by, z, _negated(z), without_bias, transposed)
        show_in_y_hat = _apart(by, [y_hat], [-y_hat], [y_hat - self.b2], from_z)
        return show_in_z and show_in_y_hat

    def relu_slips_show(self) -> bool:
        if not min(self.z) < 0 < max(self.z) or not self.forward_slips_show(by=1):
            return False
        dh = [2 * self.error * w for w in self.w2]
        dz = [g if z > 0 else 0 for g, z in zip(dh, self.z)]
        return _apart(1, dz, _negated(dz), dh, [_on(g) for g in dh])


def _on(z: float) -> float:
    """ReLU."""
    return max(z, 0)


def _squashed(z: float) -> float:
    """The sigmoid: a copy, so that no change to the engine's can change what a seed draws."""
    return 1 / (1 + math.exp(-z))


def _affine(W: Sequence[Vector], x: Vector, b: Vector) -> list[float]:
    return [sum(map(operator.mul, row, x)) + bias for row, bias in zip(W, b)]


def _negated(vector: Vector) -> list[float]:
    return [-x for x in vector]


def _apart(by: float, *answers: Vector) -> bool:
    """Whether each answer is at least so far from every other."""
    return all(math.dist(a, b) >= by for a, b in itertools.combinations(answers, 2))
