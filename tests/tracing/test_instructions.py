"""A pass is plain data, and so is an optimizer's update."""

import json
import random

import numpy as np
import pytest

from micrograd_course import Value, define_op, dot, losses, nn, optim
from micrograd_course.engine import apply
from micrograd_course.ops import TABLE
from micrograd_course.tracing.instructions import ENTRYWISE, OTHERS
from micrograd_course.tracing.numpy_runner import Calls
from micrograd_course.tracing.rows import Rows
from micrograd_course.tracing.traced import Traced
from micrograd_course.tracing.updates import update_of

from ..test_ops import REFERENCE
from ..test_training import OPTIMIZERS


def listing(row_loss, parameters, *data, careful=False):
    rows = Rows(dict(zip("XY", data)))
    return Traced(row_loss, parameters, rows, checks=1).listing(True, careful)


def names(instructions):
    return [instruction.name for instruction in instructions]


@pytest.mark.parametrize("careful", [False, True])
@pytest.mark.parametrize("name", REFERENCE)
def test_every_operation_needs_only_the_closed_set_and_survives_json(name, careful):
    _, sample, free = REFERENCE[name]
    ws = [Value(0) for _ in range(free)]

    def row_loss(x):
        return apply(TABLE[name, True], *(w + each for w, each in zip(ws, x)), *x[free:])

    found = listing(row_loss, ws, [sample(random.Random(0))], careful=careful).instructions
    assert set(names(found)) <= {*ENTRYWISE, *OTHERS}
    assert len(json.loads(json.dumps(found))) == len(found)


def test_a_relu_network_is_the_lectures_matrix_view():
    model = nn.MLP(2, [8, 1], seed=0)
    found = listing(lambda x, y: (model(x) - y) ** 2, model.parameters(), [[1, 2]], [0])
    assert names(found.instructions) == [
        *["product", "maximum", "product", "subtract", "multiply"],
        *["multiply", "multiply", "positive", "outer", "product_back", "less", "multiply", "outer"],
    ]


def test_work_on_the_data_alone_is_set_apart_and_a_sigmoid_takes_one_exp():
    w = Value(1)
    found = listing(lambda x: (w * x.log()).sigmoid(), [w], [1])
    assert names(found.on_new_data) == ["log"] and names(found.each_step).count("exp") == 1


def test_the_count_of_instructions_does_not_grow_with_the_classes_or_a_penalty():
    def count(width):
        model = nn.MLP(2, [width], seed=0)
        parameters = model.parameters()

        def row_loss(x, y):
            return losses.cross_entropy(model(x), y) + sum(p * p for p in parameters) + dot(x, x)

        return len(listing(row_loss, parameters, [[1, 2]], [0]).instructions)

    assert count(5) == count(50) < 70


def test_a_numpy_function_outside_the_set_is_named_as_such():
    w, atan = Value(1), define_op("atan", np.arctan, lambda x: 1 / (1 + x * x))
    assert "ufunc" in names(listing(lambda x: atan(w * x), [w], [1]).instructions)


class SignDescent(optim.Optimizer):
    """In place, and with an array that takes another's old content."""

    def reset(self):
        self.last, self.before_last = np.zeros((2, len(self.parameters)))

    def update(self, theta, gradient):
        theta -= self.lr * np.sign(gradient) + self.before_last
        self.before_last, self.last = self.last, self.before_last
        self.last += 0.1 * gradient


@pytest.mark.parametrize(("kind", "settings"), [*OPTIMIZERS, (SignDescent, {"lr": 0.1})])
def test_an_update_on_the_tape_does_what_the_optimizer_does(kind, settings):
    optimizer, rng = kind([Value(0) for _ in range(5)], **settings), np.random.default_rng(0)
    update, theta = update_of(optimizer), rng.normal(size=5)
    state = [getattr(optimizer, name) for name in update.attributes]
    buffers = [np.array(x, float).reshape(-1, 1) for x in [theta, np.zeros(5), *state]]
    calls = Calls(update.listing, buffers, 1).each_step
    for gradient in rng.normal(size=(6, 5)):
        buffers[1][:, 0] = gradient
        for call in calls:
            call()
        optimizer.update(theta, gradient)
    np.testing.assert_allclose(buffers[0][:, 0], theta, rtol=1e-13)


def test_an_update_that_looks_at_its_numbers_has_no_instructions():
    class Clipped(optim.Optimizer):
        def update(self, theta, gradient):
            theta -= gradient / max(1, np.linalg.norm(gradient))

    assert update_of(Clipped([Value(0)], 1)) is None
