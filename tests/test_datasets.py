import numpy as np
import pytest

from micrograd_course import datasets


def test_xor_is_one_where_the_coordinates_differ():
    X, y = datasets.xor()
    assert dict(zip(map(tuple, X), y)) == {(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 0}


def test_short_and_long_messages_are_spam():
    X, y = datasets.lengths()
    assert (X[y == 1, 0].tolist(), X[y == 0, 0].tolist()) == ([10, 20, 150, 160], [70, 90])


@pytest.mark.parametrize("turns", [1, 2.5])
def test_spirals_are_two_opposite_arms_without_gaps(turns):
    X, y = datasets.spirals(200, turns, noise=0)
    along = (np.hypot(*X.T) - 0.4) / 1.6
    direction = np.exp(2j * np.pi * turns * along) * np.where(y, -1, 1)
    assert (X @ [1, 1j]) / np.hypot(*X.T) == pytest.approx(direction)
    for arm in (0, 1):
        assert np.floor(100 * along[y == arm]).tolist() == list(range(100))


def test_moons_are_an_upper_and_a_lower_half_circle():
    X, y = datasets.moons(200, noise=0)
    for points in (X[y == 0], [1, 0.5] - X[y == 1]):
        assert np.hypot(*points.T) == pytest.approx(np.ones(100))
        assert np.floor(100 * np.angle(points @ [1, 1j]) / np.pi).tolist() == list(range(100))


@pytest.mark.parametrize(
    ("make", "rows", "noise"), [(datasets.spirals, 400, 0.04), (datasets.moons, 100, 0.1)]
)
def test_size_noise_and_seed(make, rows, noise):
    X, y = make()
    jitter = X - make(noise=0)[0]
    assert (X.shape, y.sum()) == ((rows, 2), rows / 2)
    assert (jitter.mean(), jitter.std()) == pytest.approx((0, noise), abs=noise / 5)
    assert np.array_equal(X, make(seed=0)[0]) and not np.array_equal(X, make(seed=1)[0])
    assert [make(n)[1].tolist() for n in (2, 3)] == [[0, 1], [0, 1, 0]]
    with pytest.raises(ValueError, match="2"):
        make(1)
