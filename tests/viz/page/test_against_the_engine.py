"""The page's interpreter gives the engine's numbers, and the engine's refusals."""

import itertools
import math
import random

import numpy as np
import pytest

from micrograd_course import Value, define_op
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE
from micrograd_course.record import Record
from micrograd_course.text.notation import number

from ...test_ops import REFERENCE
from .driving import data_of, rebuilt

PASSES = """([data, trials]) => {
  const graph = new modules.graph.Graph(data);
  return trials.map((edits) => {
    try {
      const { values, gradients } = graph.pass(Object.assign([...graph.recorded.values], edits));
      return [values, gradients].flatMap((numbers) => numbers.slice(0, graph.root + 1));
    } catch (error) {
      if (error instanceof modules.operation.Refusal) return error.message;
      throw error;
    }
  });
}"""
AWKWARD = [0.0, 1.0, -1.0, 0.5, -2.5, 2.0, 1e-7, 800.0, -800.0, 1e200]


def compare(scripts, loss, trials, exact_messages=True):
    """It returns how many of the trials were refused."""
    nodes, refused = Record(loss, "test").nodes, 0
    for edits, found in zip(trials, scripts.evaluate(PASSES, [data_of(loss), trials]), strict=True):
        try:
            twins = rebuilt(nodes, edits)
        except (ArithmeticError, ValueError) as error:
            refused += 1
            start = 0 if exact_messages else -25  # a computed number's 15th digit may differ
            assert found[start:] == str(error)[start:], edits
            continue
        twins[-1].backward()
        expected = [x.data for x in twins] + [x.grad for x in twins]
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True), edits
    return refused


def as_edits(points):
    return [{str(i): x for i, x in enumerate(point)} for point in points]


@pytest.mark.parametrize("name", REFERENCE)
def test_each_operation_at_random_points_and_at_its_edges(scripts, name):
    _, sample, free = REFERENCE[name]
    rng = random.Random(name)
    for _ in range(3):
        first = sample(rng)
        loss = apply(TABLE[name, True], *map(Value, first[:free]), *first[free:])
        points = [sample(rng)[:free] for _ in range(10)]
        points += itertools.product(AWKWARD, repeat=min(free, 2))
        assert compare(scripts, loss, as_edits(points)) < len(points)


@pytest.mark.parametrize("seed", range(30))
def test_random_graphs_and_edits(scripts, seed):
    rng = random.Random(seed)
    nodes = [Value(rng.uniform(-2, 2)) for _ in range(4)]
    while len(nodes) < 16:
        name = rng.choice(list(REFERENCE))
        _, sample, free = REFERENCE[name]
        inputs = sample(rng)
        inputs[:free] = [rng.choice(nodes) if rng.random() < 0.7 else x for x in inputs[:free]]
        try:
            node = apply(TABLE[name, True], *inputs)
        except (ArithmeticError, ValueError):
            continue
        if node.input_nodes and abs(node.data) < 100:
            nodes.append(node)
    loss = sum(nodes[1:], nodes[0]) * nodes[-1].detach()
    leaves = [(str(i), x.data) for i, x in enumerate(Record(loss, "test").nodes) if not x.op]
    trials = [{i: x + rng.gauss(0, 0.5) for i, x in rng.sample(leaves, 2)} for _ in range(12)]
    assert compare(scripts, loss, [{}, *trials], exact_messages=False) <= len(trials)


def test_an_operation_of_ones_own(scripts):
    root = define_op(
        "root",
        lambda x, n: np.exp(np.log(x) / n),
        lambda x, n, y: (y / (n * x), 0.0),
        needs="a positive input",
    )
    assert compare(scripts, root(Value(8), 3), as_edits([[27.0], [0.1], [-1.0]])) == 1


def test_a_slope_of_0_stops_an_infinite_gradient(scripts):
    loss = Value(1).relu().sqrt()
    assert scripts.evaluate(PASSES, [data_of(loss), [{"0": -1}]]) == [[-1, 0, 0, 0, math.inf, 1]]


def test_numbers_are_written_as_python_writes_them(scripts):
    rng = random.Random(0)
    xs = [rng.choice([-1, 1]) * 10 ** rng.uniform(-9, 9) for _ in range(300)]
    xs += [0.0, -0.0, 0.015625, 0.046875, 9999.5, 10000.5, -10001.5, 0.99996, 1e7, math.inf]
    for digits in (4, 8, 17):
        write = "([xs, digits]) => xs.map((x) => modules.numbers.written(x, digits))"
        assert scripts.evaluate(write, [xs, digits]) == [number(x, digits) for x in xs]
