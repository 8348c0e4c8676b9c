import math

import numpy as np
import pytest
from matplotlib.figure import Figure

import viz
from demos import names_gpt
from micrograd_course import (
    Value,
    datasets,
    define_op,
    diagnose,
    grads,
    losses,
    nn,
    pick,
    unit_report,
)
from micrograd_course.symptoms import CURES

from .matrix_backprop import backprop, random_problem
from .patients import patient


def kinds(*arguments):
    return [finding.kind for finding in diagnose(*arguments).findings]


@pytest.mark.parametrize("fault", CURES)
def test_a_planted_fault_is_found(fault):
    assert all(fault in kinds(*patient(fault, seed)) for seed in range(3))


@pytest.mark.parametrize("health", ["none", "none, trained"])
def test_a_healthy_network_has_no_finding(health):
    assert [kinds(*patient(health, seed)) for seed in range(6)] == [[]] * 6


def test_the_sizes_are_those_of_matrix_backprop_and_nothing_is_changed():
    layers, activations, x, y = random_problem(4, "squared_error")
    model, X = nn.MLP.from_arrays(layers, activations), [x, -2 * np.array(x)]
    first = diagnose(model, X, [y, y]).groups[0]
    by_row = [backprop(layers, activations, row, y, "squared_error")[1][0][0] for row in X]
    assert (first.name, first.count) == ("layers.0.weight", np.size(layers[0][0]))
    assert first.gradient == pytest.approx(np.sqrt(np.mean(np.square(by_row)))) != 0
    assert first.weight == pytest.approx(np.sqrt(np.mean(np.square(layers[0][0]))))
    assert not grads(model.parameters()).any()


def test_a_finding_says_where_and_what_to_do():
    report = diagnose(*patient("unreached", 0))
    assert [finding.where for finding in report.findings] == [("first.weight", "first.bias")]
    assert "first.weight" in report.markdown() and CURES["unreached"] in str(report)


class Bag(nn.Module):
    """Words of any length, as indexes into a table."""

    def __init__(self):
        rng = np.random.default_rng(0)
        self.table = [[Value(x) for x in row] for row in rng.normal(size=(90, 3))]
        self.out = nn.Layer(3, 2, nonlin=False, seed=0)
        self.dropout = nn.Dropout(0.9, seed=0)

    def __call__(self, word):
        return self.out(self.dropout([sum(c) for c in zip(*(pick(self.table, i) for i in word))]))


def test_indexes_are_not_unscaled_and_unused_rows_of_a_table_are_no_fault():
    assert kinds(Bag(), [[80, 81], [85], [70, 80, 89]], [0, 1, 1], losses.cross_entropy) == []


def test_a_model_that_scales_its_own_inputs_or_leaks_is_healthy():
    class Scaling(nn.MLP):
        def __call__(self, x):
            return super().__call__([entry / 255 for entry in x])

    X, y = datasets.moons(20)
    leaky = nn.MLP(2, [4, 1], lambda z: z.relu() + 0.1 * z, seed=0)
    for bias in leaky.layers[0].bias:
        bias.data = -9
    assert kinds(Scaling(2, [8, 1], seed=0), 255 * X, y) == [] == kinds(leaky, X, y)


def test_many_rows_are_sampled_and_the_report_says_so():
    assert "256 of 5,000 rows" in str(diagnose(nn.MLP(2, [1], seed=0), *datasets.moons(5000)))


def test_what_cannot_be_diagnosed_is_refused():
    with pytest.raises(TypeError, match=r"needs an nn\.Module but got function"):
        diagnose(lambda x: x, [1], [1])
    with pytest.raises(ValueError, match="has no parameters"):
        diagnose(nn.Module(), [1], [1])


def test_the_plot_has_a_point_for_each_layer_and_a_cross_for_a_zero():
    arguments = patient("no gradient", 0)
    ax = viz.plot_gradients(*arguments, ax=Figure().subplots())
    sizes = {group.name: group.gradient for group in diagnose(*arguments).groups}
    assert [label.get_text() for label in ax.get_xticklabels()] == ["first", "second"]
    assert ax.lines[0].get_ydata()[1] == sizes["second.weight"] and ax.get_yscale() == "log"
    assert ax.collections[0].get_offsets()[:, 0].tolist() == [0]


@pytest.mark.parametrize(
    "activation",
    [lambda z: 3 * (2 * z).tanh(), lambda z: z / (1 + abs(z)), lambda z: z.relu() ** 2],
)
def test_it_counts_the_flat_units_that_unit_report_lists(activation):
    model, (X, y) = nn.MLP(2, [8, 1], activation, seed=0), datasets.moons(30)
    for bias in model.layers[0].bias[:7]:
        bias.data = -15
    report = unit_report(model, X)
    (finding,) = (f for f in diagnose(model, X, y).findings if f.kind in ("dead", "saturated"))
    assert len(getattr(report, finding.kind)) == 7 and "7 of 8" in finding.evidence


def test_an_activation_whose_rules_need_plain_numbers_is_judged_too():
    erf = define_op("erf", math.erf, lambda x: 2 / math.sqrt(math.pi) * math.exp(-x * x))
    model = nn.MLP(2, [4, 1], erf, seed=0)
    for bias in model.layers[0].bias:
        bias.data = 9
    assert "saturated" in kinds(model, *datasets.moons(20))


@pytest.mark.parametrize("spread", [0.08, 0.02])
def test_a_fresh_gpt_is_healthy_though_its_keys_have_small_gradients(spread):
    model = names_gpt.GPT(5)
    for weight in model.parameters():
        weight.data *= spread / 0.08
    report = diagnose(model, [[0, 1, 2], [3, 4, 1]], [[1, 2, 0], [4, 1, 0]], names_gpt.word_loss)
    sizes = {group.name: group.gradient for group in report.groups}
    assert report.findings == [] and (spread > 0.02 or sizes["out"] > 1000 * sizes["key"])


def test_a_gradient_that_vanishes_in_the_second_of_two_towers_is_found():
    class Towers(nn.Module):
        def __init__(self):
            self.short, self.tall = (
                nn.MLP(2, [4, 1], seed=0),
                nn.MLP(2, [8] * 8 + [1], "sigmoid", seed=0),
            )

        def __call__(self, x):
            return self.short(x) + self.tall(x)

    (finding,) = diagnose(Towers(), *datasets.moons(20)).findings
    assert finding.kind == "vanishing" and finding.where[0].startswith("tall.layers.0")


def test_a_gradient_that_grows_going_back_is_exploding_before_it_is_huge():
    model = nn.MLP.from_arrays([([[1e-4]], None), ([[10.0]], None)], None)
    (finding,) = diagnose(model, [1, 2], [1, 1]).findings
    assert finding.kind == "exploding" and "grows from" in finding.evidence


def test_values_that_the_model_uses_but_does_not_hold_are_counted():
    table = [Value(1), Value(2), Value(3)]

    class Half(nn.Module):
        def __init__(self):
            self.w, self.frozen = Value(1), Value(2)

        def parameters(self):
            return [self.w]

        def __call__(self, i):
            return self.w * pick(table, i) * self.frozen + Value(5)

    assert "also uses 2 Values" in str(diagnose(Half(), [0, 1, 0, 1], [0, 0, 0, 0]))
    assert "also uses" not in str(diagnose(*patient("none", 0)))
