import math

import pytest

from micrograd_course import Value, losses, nn
from micrograd_course.losses import binary_cross_entropy, cross_entropy


def softmax_by_hand(logits):
    exps = [Value(z).exp() for z in logits]
    return [e / sum(exps) for e in exps]


@pytest.mark.parametrize(
    "p",
    [
        Value(0).sigmoid(),
        nn.MLP.from_arrays([([0], 0)], output_activation="sigmoid")([1]),
        1 / (1 + (-Value(0)).exp()),
        (1 + Value(0).exp()) ** -1,
        Value(0).exp() * (1 + Value(0).exp()) ** -1,
    ],
)
def test_a_probability_is_not_squashed_twice(p):
    with pytest.raises(ValueError, match=r"squashed twice.+from_logits=False"):
        binary_cross_entropy(p, 1)
    assert binary_cross_entropy(p, 1, from_logits=False).data == math.log(2)


@pytest.mark.parametrize("softmax", [losses.softmax, softmax_by_hand])
def test_nor_is_a_softmax(softmax):
    with pytest.raises(ValueError, match=r"squashed twice.+from_logits=False"):
        cross_entropy(softmax([8, 0, 0]), 0)
    loss = cross_entropy(softmax([8, 0, 0]), 0, from_logits=False)
    assert loss.data == pytest.approx(math.log1p(2 * math.exp(-8)))


@pytest.mark.parametrize(
    "compute",
    [
        lambda: binary_cross_entropy(Value(1.5), 1, from_logits=False),
        lambda: binary_cross_entropy(Value(0), 1, from_logits=False),
        lambda: binary_cross_entropy(Value(0.5), 2, from_logits=False),
        lambda: cross_entropy([Value(0.9), Value(0.9)], 0, from_logits=False),
        lambda: cross_entropy([Value(2), Value(-1)], 0, from_logits=False),
    ],
)
def test_what_is_no_probability_is_refused(compute):
    with pytest.raises(ValueError, match="has no real value"):
        compute()


def test_several_labels_are_summed():
    logits = [Value(0), Value(0), Value(0)]
    assert binary_cross_entropy(logits, [1, 1, 0]).data == pytest.approx(3 * math.log(2))
    assert losses.hinge(logits, [1, 1, -1]).data == 3
    with pytest.raises(ValueError, match=r"3 outputs and 1 target.+use cross_entropy"):
        binary_cross_entropy(logits, 1)
