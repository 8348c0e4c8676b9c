"""How each built-in operation is written. {0} and {1} are its inputs, and {y} its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..ops import Op, halves
from .notation import abridged


@dataclass(frozen=True)
class Wording:
    formula: str | Callable[..., str] = ""  # if not name(inputs); a function if their count varies
    slope_formulas: Sequence[str] | Callable[[int, int], str] = ()  # or (position, count) -> one
    symbol: str = ""  # what a picture shows, if not the name

    @property
    def is_call(self) -> bool:
        """Whether it is written f(x), and not with a sign such as +."""
        return isinstance(self.formula, str) and (not self.formula or self.formula[0].isalpha())


def wording(op: Op) -> Wording:
    return _WORDING.get(op.name, Wording()) if op.built_in else Wording()


def _dot_formula(*names: str) -> str:
    w, x, b = halves(names)
    return " + ".join(abridged([*map("{} · {}".format, w, x), *b])) or "0"


def _dot_slope_formula(position: int, count: int) -> str:
    n = count // 2
    return f"{{{(position + n) % (2 * n)}}}" if position < 2 * n else "1"


def _cross_entropy_slope_formula(position: int, count: int) -> str:
    """Here softmax(z) stands for z's entry in the softmax of all the logits."""
    k = count // 2
    p = f"softmax({{{position % k}}})"
    return f"({p} − {{{k + position}}})" if position < k else f"(−log({p}))"


_POWER = Wording("{0}^{1}", ["{1} · {0}^({1} − 1)", "{y} · log({0})"], "power")
_WORDING = {
    "add": Wording("{0} + {1}", ["1", "1"], "+"),
    "subtract": Wording("{0} − {1}", ["1", "(−1)"], "−"),
    "multiply": Wording("{0} · {1}", ["{1}", "{0}"], "×"),
    "divide": Wording("{0} / {1}", ["(1 / {1})", "(−{y} / {1})"], "÷"),
    "negate": Wording("−{0}", ["(−1)"]),
    "power": _POWER,
    "pow": _POWER,
    "exp": Wording("", ["{y}"]),
    "log": Wording("", ["(1 / {0})"]),
    "sqrt": Wording("", ["(0.5 / {y})"]),
    "sin": Wording("", ["cos({0})"]),
    "cos": Wording("", ["(−sin({0}))"]),
    "sigmoid": Wording("", ["{y} · (1 − {y})"]),
    "tanh": Wording("", ["(1 − {y}^2)"]),
    "relu": Wording("ReLU({0})", ["[{0} > 0]"], "ReLU"),
    "abs": Wording("", ["sign({0})"]),
    "dot": Wording(_dot_formula, _dot_slope_formula, "weighted sum"),
    "squared_error": Wording(
        lambda *names: " + ".join(abridged(list(map("({} − {})^2".format, *halves(names)[:2])))),
        lambda i, count: f"2 · ({{{i}}} − {{{(i + count // 2) % count}}})",
        "squared error",
    ),
    "binary_cross_entropy": Wording("", ["(sigmoid({0}) − {1})", "(−{0})"], "cross-entropy"),
    "binary_log_loss": Wording(
        "", ["((1 − {1}) / (1 − {0}) − {1} / {0})", "(log(1 − {0}) − log({0}))"], "cross-entropy"
    ),
    "cross_entropy": Wording(
        lambda *names: "cross-entropy([{}], [{}])".format(
            *(", ".join(abridged(half)) for half in halves(names))
        ),
        _cross_entropy_slope_formula,
        "cross-entropy",
    ),
    "log_loss": Wording(
        "",
        lambda i, count: (
            f"(−{{{i + count // 2}}} / {{{i}}})"
            if i < count // 2
            else f"(−log({{{i - count // 2}}}))"
        ),
        "cross-entropy",
    ),
    "class": Wording("class {0} of {1}"),
    "batch_mean": Wording(symbol="mean over rows"),
}
