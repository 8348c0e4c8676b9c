import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

import viz
from micrograd_course import datasets, fit, lecture, losses, nn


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


def dots(ax):
    return [c.get_offsets().tolist() for c in ax.collections if isinstance(c, PathCollection)]


def test_the_data_is_drawn_class_by_class_inside_the_regions(ax):
    viz.plot_regions(lecture.xor_network(), *datasets.xor(), ax)
    assert dots(ax) == [[[0, 0], [1, 1]], [[1, 0], [0, 1]]]
    assert [text.get_text() for text in ax.get_legend().texts] == ["class 0", "class 1"]
    corners = np.concatenate([region.vertices for region in filled(ax)])
    assert (corners.min(axis=0) < 0).all() and (corners.max(axis=0) > 1).all()


@pytest.mark.parametrize(
    ("y", "expected"),
    [([1, 0, 1], [[[3, 0]], [[2, 1], [4, 1]]]), ([0.5, 0, 7], [[[2, 0.5], [3, 0], [4, 7]]])],
    ids=["classes", "regression"],
)
def test_a_functions_data_stands_at_its_targets(ax, y, expected):
    viz.plot_function(lambda x: x, 0, 5, ax, data=([2, 3, 4], y))
    assert dots(ax) == expected


def test_a_given_threshold_is_kept(ax):
    viz.plot_regions(lambda x: x[0], [[0, 0], [1, 1]], [0, 1], threshold=0.8, ax=ax)
    assert filled(ax)[1].vertices[:, 0].min() == pytest.approx(0.8)


def test_named_runs_differ_in_look_and_only_positive_losses_get_a_log_scale(ax):
    runs = {name: fit(nn.MLP(2, [1], seed=0), *datasets.xor(), epochs=2) for name in "ab"}
    a, b = viz.plot_loss(runs, ax).lines
    assert (a.get_label(), b.get_label(), ax.get_yscale()) == ("a", "b", "log")
    assert a.get_color() != b.get_color() and a.get_linestyle() != b.get_linestyle()
    runs["a"].loss[-1] = 0
    assert viz.plot_loss(runs, Figure().subplots()).get_yscale() == "linear"


@pytest.mark.parametrize(
    ("loss", "squash", "boundary"),
    [
        (losses.binary_cross_entropy, None, 0),
        (losses.squared_error, None, 0.5),
        (losses.squared_error, "sigmoid", 0),
    ],
)
@pytest.mark.parametrize("x1", [[0.2, 0.9], [-3, 5]])
def test_the_boundary_follows_the_fit_whatever_the_data_suggests(ax, loss, squash, boundary, x1):
    model = nn.MLP.from_arrays([([1, 0], 0)], output_activation=squash)
    X = np.column_stack([x1, [0, 1]])
    fit(model, X, [0, 1], loss, epochs=0)
    viz.plot_regions(model, [*X, [-1, 0]], [0, 1, 0], ax)
    assert filled(ax)[1].vertices[:, 0].min() == pytest.approx(boundary, abs=1e-4)


def test_twelve_classes_have_twelve_colours(ax):
    angles = np.arange(12) * np.pi / 6
    X = np.column_stack([np.cos(angles), np.sin(angles)])
    viz.plot_regions(nn.MLP.from_arrays([(X, [0] * 12)]), X, range(12), ax)
    points = [c for c in ax.collections if isinstance(c, PathCollection)]
    assert len({tuple(c.get_facecolor()[0]) for c in points}) == 12


def test_one_epoch_is_a_point_and_any_name_is_in_the_legend(ax):
    run = fit(nn.MLP(2, [1], seed=0), *datasets.xor(), epochs=1)
    viz.plot_loss({0: run, "_base": run}, ax)
    assert [line.get_marker() for line in ax.lines] == ["o", "o"]
    assert [text.get_text().strip("\u200b") for text in ax.get_legend().texts] == ["0", "_base"]


def test_a_function_has_a_gap_where_it_has_no_value_and_no_boundary_there(ax):
    curve, boundary = viz.plot_function(lambda x: x.log(), 0, 2, ax, threshold=-1).lines
    x, y = curve.get_data()
    assert np.isnan(y[0]) and y[1:] == pytest.approx(np.log(x[1:]))
    assert boundary.get_xdata()[0] == pytest.approx(np.exp(-1), rel=1e-5)
    assert len(viz.plot_function(lambda x: 1 / x, -1, 1, ax, threshold=0).lines) == 3
    with pytest.raises(ValueError, match="log needs a positive"):
        viz.plot_function(lambda x: x.log(), -2, -1, ax)
