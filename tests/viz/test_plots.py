import numpy as np
import pytest
from matplotlib.figure import Figure

import viz
from micrograd_course import datasets, fit, nn


@pytest.fixture
def ax():
    return Figure().subplots()


def filled(ax):
    return [each.get_paths()[0] for each in ax.collections if getattr(each, "filled", False)]


def test_each_of_three_classes_gets_its_region(ax):
    X = np.array([[1, 0], [-1, 1], [-1, -1]])
    assert viz.plot_regions(nn.MLP.from_arrays([(X, [0, 0, 0])]), X, [0, 1, 2], ax) is ax
    assert [region.contains_points(X).tolist() for region in filled(ax)] == np.eye(3).tolist()


@pytest.mark.parametrize(("outputs", "boundary"), [([0.1, 0.9], 0.5), ([-3, 5], 0)])
def test_one_output_is_cut_where_its_kind_of_loss_would(ax, outputs, boundary):
    viz.plot_regions(lambda x: x[0], np.column_stack([outputs, [0, 1]]), [0, 1], ax)
    assert filled(ax)[1].vertices[:, 0].min() == pytest.approx(boundary)


def test_a_functions_boundaries_are_marked(ax):
    curve, *boundaries = viz.plot_function(lambda x: x * x, -3, 3, ax, threshold=2).lines
    assert curve.get_ydata() == pytest.approx(curve.get_xdata() ** 2)
    assert [b.get_xdata()[0] for b in boundaries] == pytest.approx([-(2**0.5), 2**0.5], rel=1e-5)


def test_loss_curves(ax):
    history = fit(nn.MLP(2, [1], seed=0), *datasets.xor(), epochs=3, validation=datasets.moons(4))
    curves = [list(line.get_ydata()) for line in viz.plot_loss(history, ax).lines]
    assert curves == [history.loss, history.validation_loss]


def test_bad_input_is_named(ax):
    with pytest.raises(ValueError, match="rows of 2 but X has rows of 3"):
        viz.plot_regions(nn.MLP(3, [1]), np.eye(3), [0, 1, 1], ax)
    with pytest.raises(ValueError, match="class 2, but the model knows only 2"):
        viz.plot_regions(nn.MLP(2, [1]), np.eye(2), [0, 2], ax)
    with pytest.raises(TypeError, match="what fit returned"):
        viz.plot_loss([1, 2], ax)
