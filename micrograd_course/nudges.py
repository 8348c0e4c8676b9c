"""Judge a claimed slope by nudging the function's input."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise


class Judgement(Enum):
    AGREES = auto()
    DISAGREES = auto()
    INSIDE_KINK = auto()  # f has no slope here, and the claim lies between those on its two sides
    OUTSIDE_KINK = auto()
    TOO_NOISY = auto()  # rounding, as in float32, hides the digits that would decide


@dataclass(frozen=True)
class Nudge:
    """The slopes that one size of nudge gives. A side on which f is undefined has NaN."""

    left: float
    right: float
    central: float
    allowed: float  # the error that the tolerance and rounding explain
    flat: bool

    @property
    def spread(self) -> float:
        return abs(self.left - self.central) + abs(self.right - self.central)

    @property
    def settled(self) -> bool:
        return self.spread <= self.allowed < math.inf

    def fits(self, slope: float, spreads: float = 1) -> bool:
        return abs(slope - self.central) <= self.allowed + spreads * self.spread


def judge(
    f: Callable[[float], float], x: float, slope: float, tolerance: float, noise: float
) -> tuple[Judgement, Nudge]:
    """Shrink the nudge until the left, right and central slopes agree. At a kink they never do.

    `noise` is how far float64's rounding may move f. Returns the nudge that decided, too.
    """
    y = f(x)
    tries: list[Nudge] = []
    for h in _sizes(x):
        if tries and (tries[-1].settled or 100 * noise / h > tries[-1].spread):
            break  # in the second case, rounding would drown the disagreement, not settle it
        tries.append(_nudged(f, x, y, h, tolerance, noise))
    last = tries[-1]
    # Where the slope is 0 no relative tolerance is ever met, but the disagreement dies away.
    smooth = last.settled or (len(tries) > 1 and last.spread < tries[-2].spread / 5)
    if smooth and last.fits(slope) and not last.flat:
        return Judgement.AGREES, last

    best_before_noise = next((a for a, b in pairwise(tries) if _got_worse(a, b)), None)
    if best_before_noise:
        last = best_before_noise
        if last.fits(slope, spreads=10):
            return Judgement.TOO_NOISY, last
    elif not smooth:
        return _at_a_kink(tries, slope), tries[0]
    elif last.fits(slope):
        return Judgement.AGREES, last

    # Coarse rounding makes f a staircase, whose steps only a large nudge sees past.
    large = _nudged(f, x, y, 0.02 * max(abs(x), 1.0), tolerance, noise)
    if large.spread < abs(large.central) and large.fits(slope, 3) and not large.fits(last.central):
        return Judgement.TOO_NOISY, large
    return Judgement.DISAGREES, last


def _sizes(x: float) -> Iterator[float]:
    """Ever smaller nudges, each of which can be added to x exactly."""
    sizes = [max(abs(x), 1.0) * 10.0**-k for k in range(4, 9)]
    if 1e-100 < abs(x) < 1e-5:
        sizes += [abs(x) * 10.0**-k for k in (4, 5, 6)]
    return (2 * ((x + size / 2) - x) for size in sizes)


def _nudged(
    f: Callable[[float], float], x: float, y: float, h: float, tolerance: float, noise: float
) -> Nudge:
    below, above = f(x - h), f(x + h)
    # At a minimum the slope is 0, so the tolerance is measured against the slopes beside it.
    rises = [abs(side - y) for side in (below, above) if not math.isnan(side)]
    rise = max(rises, default=math.nan)
    return Nudge(
        # The one-sided slopes are corrected for curvature, so that only a kink parts them.
        left=(3 * y - 4 * f(x - h / 2) + below) / h,
        right=(4 * f(x + h / 2) - 3 * y - above) / h,
        central=(above - below) / (2 * h),
        allowed=(tolerance * rise + 4 * noise) / h,
        flat=rise == 0,
    )


def _got_worse(larger: Nudge, smaller: Nudge) -> bool:
    """Whether the slopes nearly agreed, and a smaller nudge lost that: the mark of rounding."""
    nearly_agreed = larger.spread < abs(larger.central) / 10
    moved = abs(smaller.central - larger.central) > 2 * larger.spread
    return nearly_agreed and (moved or smaller.spread > 2 * larger.spread)


def _at_a_kink(tries: list[Nudge], slope: float) -> Judgement:
    """Any slope from the left one to the right one is a fair convention."""
    larger, smaller = tries[0], tries[1] if len(tries) > 1 else tries[0]
    ends: list[float] = []
    for far, near in [(larger.left, smaller.left), (larger.right, smaller.right)]:
        margin = 2 * (larger.allowed + abs(near - far))
        if abs(near) > 1.1 * abs(far) + smaller.allowed:  # growing without end, as at a jump
            ends += [0.0, math.copysign(math.inf, near)]
        elif not math.isnan(margin):
            ends += [near - margin, near + margin]
    if not ends or _erratic(tries):
        return Judgement.TOO_NOISY
    return Judgement.INSIDE_KINK if min(ends) <= slope <= max(ends) else Judgement.OUTSIDE_KINK


def _erratic(tries: list[Nudge]) -> bool:
    """At a kink or a jump, the gap between the sides changes by one factor from try to try."""
    if len(tries) < 3:
        return False
    first, second, third = (nudge.spread for nudge in tries[:3])
    return abs(first * third - second * second) > second * second / 2
