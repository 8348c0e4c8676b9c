"""A product goes straight on only to work that it may do twice, in any order of its lines."""

import pytest

from micrograd_course.tracing.instructions import Buffer
from micrograd_course.tracing.native.fusion import Lines, Work, fused

BUFFERS = [Buffer(40, per_row=True), Buffer(40, per_row=False)]
x, z, h, other = (Lines.of(0, range(start, start + 4)) for start in (0, 10, 20, 30))
W, gains = Lines.of(1, range(16)), Lines.of(1, range(20, 24))


@pytest.mark.parametrize(
    ("work", "is_joined"),
    [
        (Work("maximum", [z, 0.0], h), True),
        (Work("add", [z, other], h), True),
        (Work("add", [z, h], h), False),  # it would add twice
        (Work("add", [z, other], x), False),  # the product has yet to read x
        (Work("add", [z, Lines.of(0, range(11, 15))], h), False),  # lines of z that come later
        (Work("add", [z, Lines.of(0, [33, 32, 31, 30])], h), False),
        (Work("multiply", [z, gains], h), False),
        (Work("exp", [z], h), False),
    ],
)
def test_what_may_follow_a_product(work, is_joined):
    product = Work("product", [W, x], z, (4, 4, 1))
    assert fused([product, work], BUFFERS) == (
        [[product, work]] if is_joined else [[product], [work]]
    )
