"""Each entrywise instruction, on vectors of finite numbers.

No derivative is written here: the table's rules have already been run, and these are all that they
are made of. LLVM has no vector exp or log, so those are a reduction to a small range and a series.
"""

import math
import operator
from collections.abc import Callable, Sequence

from .code import Term

LN2_HIGH = float.fromhex("0x1.62e42feep-1")  # so few bits that its multiples are exact
LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
ROUNDER = 1.5 * 2.0**52  # adding it leaves a number's nearest whole number in the lowest bits
FRACTION_BITS, EXPONENT_BIAS = 52, 1023


def _series(x: Term, coefficients: Sequence[float]) -> Term:
    """c₀ + c₁x + c₂x² + ..., with the even and the odd terms worked out side by side."""
    square, halves = x * x, []
    for half in (coefficients[0::2], coefficients[1::2]):
        total = x.like(half[-1])
        for coefficient in reversed(half[:-1]):
            total = total.times_plus(square, coefficient)
        halves.append(total)
    return halves[1].times_plus(x, halves[0])


def _split_exp(x: Term) -> tuple[Term, Term]:
    """A whole number n and a small e, such that exp(x) = 2ⁿ(1 + e)."""
    n = x.times_plus(1 / math.log(2), ROUNDER) - ROUNDER
    r = n.times_plus(-LN2_LOW, n.times_plus(-LN2_HIGH, x))  # |r| ≤ 0.35
    return n, (r * r).times_plus(_series(r, [1 / math.factorial(k) for k in range(2, 14)]), r)


def _two_to_the(n: Term) -> Term:
    """2 to the power of n's nearest whole number, by writing that into a float's exponent."""
    return ((n + (ROUNDER + EXPONENT_BIAS)).reinterpreted() << FRACTION_BITS).reinterpreted()


def exp(x: Term) -> Term:
    n, e = _split_exp(x.at_least(-746.0).at_most(710.0))
    half = n.times_plus(0.5, ROUNDER) - ROUNDER  # in two factors, 2ⁿ reaches both ends of the range
    return (e + 1.0) * _two_to_the(half) * _two_to_the(n - half)


def tanh(x: Term) -> Term:
    """-m / (2 + m), where m = exp(-2|x|) - 1 is found without the subtraction losing digits."""
    n, e = _split_exp((x.intrinsic("fabs") * -2.0).at_least(-80.0))
    scale = _two_to_the(n)
    m = scale.times_plus(e, scale - 1.0)
    return (m / (m + 2.0)).intrinsic("copysign", x)


def log(x: Term) -> Term:
    """x = 2ᵏm with m near 1, and log m = 2(s + s³/3 + s⁵/5 + ...), where s = (m - 1)/(m + 1)."""
    is_tiny = x.compare("<", 2.0**-1000)  # the smallest floats have no exponent to read
    bits = is_tiny.choose(x * 2.0**100, x).reinterpreted()
    one, root_half = x.like(1.0).reinterpreted(), x.like(math.sqrt(0.5)).reinterpreted()
    exponent = (bits + (one - root_half)) >> FRACTION_BITS
    k = (exponent | x.like(2.0**52).reinterpreted()).reinterpreted() - (2.0**52 + EXPONENT_BIAS)
    k = is_tiny.choose(k - 100.0, k)
    f = (bits - (exponent << FRACTION_BITS) + one).reinterpreted() - 1.0  # m - 1
    s = f / (f + 2.0)
    rest = s * s * _series(s * s, [2 / odd for odd in range(3, 23, 2)])
    log_m = s.times_plus(rest - f, f)  # since 2s = f - sf
    return x.compare(">", 0.0).choose(
        k.times_plus(LN2_HIGH, k.times_plus(LN2_LOW, log_m)), math.nan
    )


def log1p(x: Term) -> Term:
    """log(1 + x), corrected for what rounding 1 + x has lost."""
    u = x + 1.0
    return log(u) + (x - (u - 1.0)) / u


def _comparison(sign: str) -> Callable[[Term, Term], Term]:
    return lambda a, b: a.compare(sign, b).choose(a.like(1.0), 0.0)


def _from_llvm(name: str) -> Callable[..., Term]:
    return lambda x, *others: x.intrinsic(name, *others)


PRIMITIVES: dict[str, Callable[..., Term]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "power": _from_llvm("pow"),
    "exp": exp,
    "log": log,
    "log1p": log1p,
    "sqrt": _from_llvm("sqrt"),
    "sin": _from_llvm("sin"),
    "cos": _from_llvm("cos"),
    "tanh": tanh,
    "absolute": _from_llvm("fabs"),
    "sign": lambda x: x.compare("==", 0.0).choose(
        x.like(0.0), x.like(1.0).intrinsic("copysign", x)
    ),
    "floor": _from_llvm("floor"),
    "maximum": Term.at_least,
    "minimum": Term.at_most,
    "less": _comparison("<"),
    "less_equal": _comparison("<="),
    "equal": _comparison("=="),
    "where": lambda condition, a, b: condition.compare("==", 0.0).choose(b, a),
    "positive": lambda x: x,
    "require": lambda condition: condition.compare("==", 0.0).choose(condition.like(math.nan), 0.0),
    "require_finite": lambda x: x,
}

# An infinity or a NaN passes through these, and so is sure to reach the loss or a gradient. Any
# other instruction could hide one, so its inputs are checked.
PASS_IT_ON = {"add", "subtract", "multiply", "negative", "absolute", "floor", "positive", "require"}
# These can make one from finite numbers where the scalar rule would raise an error.
MAY_FAIL = {"divide", "power", "exp", "log", "log1p", "sqrt", "require"}
# These are a few machine instructions, so that a kernel may hold a dozen copies of one.
CHEAP = {"add", "subtract", "multiply", "negative", "maximum", "less", "positive"}
