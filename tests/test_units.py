import pytest

from micrograd_course import lecture, nn, unit_report


def test_off_for_one_input_is_not_dead():
    model = lecture.worked_example().model
    reports = [unit_report(model, X) for X in ([[1, 2]], [[1, 2], [2, 1]], [[1, 2], [0, 1]])]
    assert [(r.units[0].status, r.units[0].active) for r in reports] == [
        ("off", 0),
        ("fine", 0.5),
        ("dead", 0),
    ]


def test_saturated_and_dead_units_in_later_layers():
    layers = [([[1], [100]], [0, 0]), ([[1, 0], [0, 0]], [0, -1]), ([1, 1], 0)]
    report = unit_report(nn.MLP.from_arrays(layers, ["sigmoid", "relu"]), [-1, 0.5, 1])
    assert [unit.status for unit in report.units] == ["fine", "saturated", "fine", "dead"]
    assert [(unit.layer, unit.index) for unit in report.saturated + report.dead] == [(0, 1), (1, 1)]


def test_a_unit_is_saturated_from_nine_rows_in_ten():
    model = nn.MLP.from_arrays([([[1]], [0]), ([1], 0)], "sigmoid")
    # The sigmoid's slope is 0.0109 at 4.5, and 0.0099 at 4.6.
    nine, eight = (unit_report(model, [4.6] * n + [4.5] * (10 - n)) for n in (9, 8))
    assert [(u.status, u.active) for u in nine.units + eight.units] == [
        ("saturated", 0.1),
        ("fine", 0.2),
    ]
    assert "90%" in str(nine) and len(str(eight).splitlines()) == 1


def test_a_relu_that_is_seldom_on_is_fine():
    model = nn.MLP.from_arrays([([[1]], [0]), ([1], 0)])
    (unit,) = unit_report(model, [-1] * 19 + [1]).units
    assert (unit.status, unit.active) == ("fine", 0.05)


def test_only_an_mlp_is_taken():
    with pytest.raises(TypeError, match="MLP but got Layer"):
        unit_report(nn.Layer(1, 1), [1])


def test_a_subclass_is_judged_on_what_its_own_call_feeds_it():
    class Shifted(nn.MLP):
        def __call__(self, x):
            return super().__call__(x - 10)

    model = Shifted.from_arrays([([[1]], [0]), ([1], 0)])
    assert [unit.status for unit in unit_report(model, [1, 2]).units] == ["dead"]


def test_a_network_without_activations_has_no_units():
    assert unit_report(nn.MLP(1, [2, 1], None, seed=0), [1, 2]).units == []


def test_a_unit_is_listed_however_many_steps_its_activation_has():
    def long(z):
        h = z.relu()
        for _ in range(40):
            h = (h + h) / 2
        return h

    model = nn.MLP.from_arrays([([[1], [-1]], [0, 0]), ([1, 1], 0)], long)
    assert [unit.status for unit in unit_report(model, [1, 2]).units] == ["fine", "dead"]


def test_a_subclass_may_apply_activations_of_its_own():
    class Squashed(nn.MLP):
        def __call__(self, x):
            return super().__call__(x.tanh()).sigmoid()

    model = Squashed.from_arrays([([[1], [-1]], [0, 0]), ([1, 1], 0)])
    assert [unit.status for unit in unit_report(model, [1, 2]).units] == ["fine", "dead"]
