"""Every equation that is printed is true, when it is worked out from its text."""

import contextlib
import math
import random
import re

import numpy as np
import pytest

from micrograd_course import Value, Worksheet, explain, nn, paths
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE
from micrograd_course.record import Record

from ..test_ops import REFERENCE
from ..text.reading import M, assert_true, equations, latex_sides, mathml_sides, value_of
from ..viz.page.driving import data_of, rebuilt
from ..viz.page.driving import scripts as scripts

FUNCTIONS = {name: lambda *xs, f=f: float(f(*xs)) for name, (f, _, _) in REFERENCE.items()}
FUNCTIONS |= {"ReLU": FUNCTIONS["relu"], "klass": FUNCTIONS["class"], "index": FUNCTIONS["pick"]}
FUNCTIONS["grouped_cross_entropy"] = lambda z, y: FUNCTIONS["cross_entropy"](*z, *y)


def symbols_of(loss):
    """What each name and derivative stands for, by the engine. It labels what has no label."""
    nodes = Record(loss, "test").nodes
    for i, node in enumerate(nodes):
        node.label = node.label or f"n{i}"
    loss.backward()
    symbols, name = {}, {}
    for node in nodes:
        if " + " in node.label:  # a reader takes it for a sum, unless brackets say otherwise
            name[node] = f"({node.label})"
            symbols |= dict.fromkeys(node.label.split(" + "), node.data / 2)
        else:
            name[node], symbols[node.label] = node.label, node.data
        for k, x in enumerate(node.inputs):
            if isinstance(x, Value):
                derivative = f"∂{name[node]}/∂{name[x]}"
                symbols[derivative] = symbols.get(derivative, 0) + node.slopes[k]
                symbols[f"({derivative}){'₁₂₃₄₅₆₇₈₉'[k]}"] = node.slopes[k]
    return symbols | {f"∂{name[loss]}/∂{name[node]}": node.grad for node in nodes}


EVERY_EQUATION = """([data, edits]) => {
  const graph = new modules.graph.Graph(data);
  const numbers = Object.assign([...graph.recorded.values], edits);
  const pass = edits ? graph.pass(numbers) : graph.recorded;
  const lines = new modules.lines.Lines(graph, pass);
  const steps = new modules.timeline.Timeline(graph).steps.slice(1).map((step) => lines.at(step));
  const routes = Object.keys(data.names).map(Number).filter((slot) => !graph.isConstant(slot))
    .map((node) => modules.routes.routesOf(lines, node));
  return [
    ...steps.map((step) => modules.mathml.equationOf(step.sides)),
    ...routes.flatMap(({ line, notes }) => [line, ...notes]),
  ];
}"""


def on_the_page(scripts, loss, edits=None):
    found = scripts.evaluate(EVERY_EQUATION, [data_of(loss), edits])
    return [mathml_sides(unbroken(line)) for line in found if "<math>" in line]


def unbroken(markup):
    """One <math> for each side, with no hints for its layout."""
    return re.sub(r'</math><wbr><math>| (form|stretchy)="\w+"', "", markup)


def check(found, symbols):
    for sides in found:
        assert len(sides) > 1
        assert_true([side for side in sides if "more" not in side], symbols, FUNCTIONS)


def check_everywhere(scripts, loss, start):
    symbols, found = symbols_of(loss), on_the_page(scripts, loss)
    for document in (explain(loss, None), paths(loss, start)):
        found += equations(str(document))
        found += [latex_sides(line) for line in document.markdown().splitlines() if "$" in line]
    check(found, symbols)


@pytest.mark.parametrize("name", REFERENCE)
def test_each_operation(scripts, name):
    _, sample, free = REFERENCE[name]
    rng = random.Random(name)
    for _ in range(3):
        point = sample(rng)
        xs = [Value(x, label=f"p{i} + q{i}") for i, x in enumerate(point[:free])]
        check_everywhere(scripts, apply(TABLE[name, True], *xs, *point[free:]) * 1.7, xs[0])


@pytest.mark.parametrize("name", REFERENCE)
def test_each_operation_has_formulas_that_hold_and_so_are_not_left_out(name):
    _, sample, free = REFERENCE[name]
    point = [x if abs(x) < 5 else x / 10 for x in sample(random.Random(name))]  # not in a tail
    xs = [Value(x, label=f"x{i}") for i, x in enumerate(point[:free])]
    y = apply(TABLE[name, True], *xs, *point[free:])
    found = {sides[0]: sides for sides in equations(str(explain(y)))}
    assert len(found["L"]) == 4 or name == "negate"  # -x = -3, with nothing left to work out
    for x in xs:
        _, formula, numbers, _ = found[f"∂L/∂{x.label}"]
        assert formula.startswith("∂L/∂L · ") and "′" not in formula and numbers.startswith("1 · ")


def random_graph(rng):
    """It shares nodes, and has numbers that nearly cancel, tiny ones and awkward constants."""

    def draw():
        return rng.choice([1000 + rng.random(), 1000, rng.uniform(-3, 3), 1.234e-5, -2, 1 / 3])

    leaves = [Value(draw(), label=label) for label in ("a", "b + c", "d")]
    nodes = list(leaves)
    names = ["add", "subtract", "multiply", "divide"] * 5 + list(REFERENCE)
    while len(nodes) < 10:
        name = rng.choice(names)
        _, sample, free = REFERENCE[name]
        inputs = sample(rng)
        inputs[:free] = [rng.choice(nodes) if rng.random() < 0.8 else draw() for _ in range(free)]
        try:
            node = apply(TABLE[name, True], *inputs)
        except (ArithmeticError, ValueError):
            continue
        numbers = [node.data, *node.slopes]
        if node.input_nodes and all(x == 0 or 1e-9 < abs(x) < 1e9 for x in numbers):
            nodes.append(node)
    return nodes[-1] * nodes[-2] - nodes[-3] + leaves[0], leaves[0]


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs(scripts, seed):
    check_everywhere(scripts, *random_graph(random.Random(seed)))


@pytest.mark.parametrize("seed", range(20))
def test_the_page_after_an_edit(scripts, seed):
    rng = random.Random(seed)
    loss, start = random_graph(rng)
    symbols_of(loss)  # for its labels
    nodes = Record(loss, "test").nodes
    for x in (1000 + rng.random(), rng.uniform(0, 1), start.data * 1.0001, start.data):
        edits = {str(nodes.index(start)): x}
        with contextlib.suppress(ArithmeticError, ValueError):
            edited = rebuilt(nodes, edits)[-1]
            break
    check(on_the_page(scripts, loss, edits), symbols_of(edited))


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


ON_ARRAYS = {
    "ReLU": lambda z: np.maximum(z, 0),
    "σ": sigmoid,
    "σ_slope": lambda z: np.multiply(sigmoid(z), sigmoid(-z)),
    "tanh": np.tanh,
    "tanh_slope": lambda z: np.cosh(z) ** -2.0,
    "step": lambda z: 1.0 * (z >= 0),
    "step_slope": np.zeros_like,
    "softmax": lambda z: np.exp(z - z.max()) / np.exp(z - z.max()).sum(),
    "log": np.log,
}


def as_column(numbers):
    array = np.asarray(numbers, float)
    return np.float64(array.item()) if array.size == 1 else M(array.reshape(len(array), -1))


@pytest.mark.parametrize("seed", range(40))
def test_worksheets(seed):
    rng = random.Random(seed)
    widths = [rng.randint(1, 3) for _ in range(rng.randint(2, 4))]
    activation = rng.choice(["relu", "sigmoid", "tanh", "step", None])
    model = nn.MLP(widths[0], widths[1:], activation, seed=seed)
    x = [1000 + rng.random() for _ in range(widths[0])]
    for neuron in model.layers[0].neurons:  # the bias nearly cancels the rest
        neuron.b.data = rng.random() - 1000 * math.fsum(w.data for w in neuron.w)
    if widths[-1] > 1 and seed % 2:
        y, loss = np.eye(widths[-1])[0], "cross_entropy"
    else:
        y, loss = [rng.uniform(-2, 2) for _ in range(widths[-1])], "squared_error"
    sheet = Worksheet(model, x, y, loss)
    found = [sides for sides in equations(str(sheet)) if sides[0] != "step(z)"]
    exact = [*model.state_dict().values(), x, y, *sheet.answers.values()]
    symbols = {sides[0]: as_column(a) for sides, a in zip(found, exact, strict=True)}
    for sides in found:
        assert_true(sides, symbols, ON_ARRAYS)
    worked = [sides for sides in found if sides[0][0] in "zL"]
    assert all(len(sides) == 4 for sides in worked)


@pytest.mark.parametrize(
    "false", ["L = 1000 - 1000 = 0.3", "L = p + q² = 16", "L = -3² = 9", "L = [1  2] = [1  3]"]
)
def test_the_reader_notices_a_false_equation(false):
    (sides,) = equations(false)
    symbols = {"p": 2, "q": 2}
    with pytest.raises(AssertionError):
        assert_true(sides, symbols | {"L": value_of(sides[-1], symbols, {})}, {})
