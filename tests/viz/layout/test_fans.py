import pytest

import viz
from micrograd_course import losses, nn
from micrograd_course.record import Record
from viz.layout import columns

from ..reading import frame, having, words


@pytest.mark.parametrize("graphviz", [True, False], ids=["Graphviz", "stacking"])
@pytest.mark.parametrize(("rows", "bias"), [(1, True), (1, False), (2, True)])
def test_every_neurons_inputs_come_term_by_term(monkeypatch, graphviz, rows, bias):
    if not graphviz:
        monkeypatch.setattr(columns, "place_by_graphviz", lambda *_: None)
    model = nn.MLP(2, [2, 2, 1], seed=0, bias=bias)
    loss = sum(losses.squared_error(model([i, 2]), 1) for i in range(rows))
    pills = sorted(having(viz.draw(loss, "operations").svg, "pill"), key=lambda p: frame(p)[1])
    edges = [tuple(map(int, pill.get("data-edges").split(":"))) for pill in pills]
    sums = [i for i, n in enumerate(Record(loss, "test").nodes) if n.op and n.op.name == "dot"]
    orders = [[position for user, position in edges if user == i] for i in sums]
    assert orders == [[0, 2, 1, 3, 4] if bias else [0, 2, 1, 3]] * 5 * rows


def test_each_activation_is_level_with_its_weighted_sum(net):
    boxes = having(viz.draw(net.loss).svg, "node")
    top = {words(having(box, "name")[0]): frame(box)[1] for box in boxes}
    assert (top["h1"], top["h2"]) == (top["z1(1)"], top["z2(1)"])
