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
