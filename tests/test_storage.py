import copy
import gc
import io
import pickle

import numpy as np
import pytest

from micrograd_course import (
    Value,
    define_op,
    exercise,
    grad,
    grads,
    lecture,
    nn,
    ops,
)

COPIERS = [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]


@pytest.mark.parametrize("duplicate", COPIERS)
def test_a_copy_is_independent_and_keeps_its_nodes_connected(duplicate):
    original = lecture.worked_example()
    twin = duplicate(original)
    twin.loss.backward()
    assert grads(twin.W1).tolist() == [[0, 0], [8, 16]]
    assert grads(twin.z).tolist() == [0, 8]
    assert twin.W1[0][0] is twin.model.parameters()[0]
    assert not grads(original.model.parameters()).any()


@pytest.mark.parametrize("duplicate", COPIERS)
def test_a_deep_chain_is_copied_with_all_its_links(duplicate):
    chain = [Value(1)]
    for _ in range(20_000):
        chain.append(chain[-1] + 1)
    last, *_, first = duplicate(chain[::-1])
    last.backward()
    assert (last.data, first.grad) == (20_001, 1)


def test_two_open_picklers_do_not_disturb_each_other():
    x = Value(1)
    total = sum(x for _ in range(5000))
    files = [io.BytesIO(), io.BytesIO()]
    picklers = [pickle.Pickler(file) for file in files]
    for pickler in picklers:
        pickler.dump(total)
    assert [pickle.loads(file.getvalue()).data for file in files] == [5000, 5000]


@pytest.mark.parametrize("duplicate", COPIERS)
def test_defined_operations_survive_and_never_replace_built_in_ones(duplicate):
    cube = define_op("relu", lambda x: x**3, lambda x: 3 * x**2)
    x = Value(2)
    model = nn.MLP.from_arrays([([1], 0), ([1], 0)], cube)
    x, y, model = duplicate((x, cube(x) + x.relu(), model))
    assert (grad(y, [x])[0].data, model(2).data) == (13, 8)


def test_a_pickle_names_the_operation_that_is_not_defined():
    stored = pickle.dumps(define_op("mine", abs, lambda x: 1)(Value(1)))
    del ops.TABLE["mine", False]
    with pytest.raises(LookupError, match="'mine': run its define_op"):
        pickle.loads(stored)


def test_a_worksheet_can_be_pickled():
    assert pickle.loads(pickle.dumps(exercise(7))).answers["L"] == 25


def test_an_operation_that_was_defined_again_is_never_taken_for_the_old_one():
    model = nn.MLP.from_arrays([([1], 0), ([1], 0)], define_op("act", np.square, lambda x: 2 * x))
    define_op("act", lambda x: x**3, lambda x: 3 * x**2)
    stored = pickle.dumps(model)
    assert pickle.loads(stored)(2).data == 4
    del model
    gc.collect()
    with pytest.raises(LookupError, match="another definition of 'act'"):
        pickle.loads(stored)
    define_op("act", lambda x: x * x, lambda x: x + x)
    assert pickle.loads(stored)(2).data == 4
