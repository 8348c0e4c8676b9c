import gc
import pickle

from micrograd_course import Value, nn
from micrograd_course.attribute_paths import MODULES, paths_of


class Block(nn.Module):
    def __init__(self):
        self.gain, self.mix = Value(1.0), nn.Layer(3, 8, seed=0)


class Model(nn.Module):
    def __init__(self):
        self.table = [[Value(0.0) for _ in range(3)] for _ in range(2)]
        self.blocks = [Block()]


def test_a_module_prints_what_it_holds():
    assert repr(Model()).splitlines() == [
        "Model with 39 parameters",
        "  table: 2 × 3",
        "  blocks.0: Block with 33 parameters",
        "    gain: 1 Value",
        "    mix: Layer with weight 8 × 3, bias 8 Values",
    ]


def test_modules_that_hold_each_other_print():
    a, b = Block(), Block()
    a.other, b.other = b, a
    assert "other: ..." in repr(a)


def test_a_path_starts_at_the_whole_model_even_after_pickling():
    model = pickle.loads(pickle.dumps(Model()))
    gain, weight = model.blocks[0].gain, model.blocks[0].mix.weight[7][2]
    paths = paths_of({gain, weight, Value(1.0)})
    assert paths == {gain: "blocks.0.gain", weight: "blocks.0.mix.weight[7,2]"}


def test_being_listed_keeps_no_module_alive():
    key = id(Model())
    gc.collect()
    assert key not in MODULES
