"""The formulas that all four styles use. `has` is the set of an engine's quirks."""

import math
import operator

import numpy as np

from .operators import is_node, numbers_of


def number(has, x):
    return np.float32(x) if "float32" in has else x


def first_grad(has):
    if "grad starts as None" in has:
        return None
    return number(has, 1.0 if "grad starts at 1" in has else 0.0)


def sigmoid(x):
    return 1 / (1 + math.exp(-x)) if x >= 0 else math.exp(x) / (1 + math.exp(x))


def not_imported(x):
    raise NameError("name 'math' is not defined")


FORWARD = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "tanh": math.tanh,
    "relu": lambda x: max(0, x),
    "exp": math.exp,
    "log": math.log,
    "sigmoid": sigmoid,
}
OTHER_FORWARD = {
    ("tanh", "tanh overflows"): lambda x: (math.exp(2 * x) - 1) / (math.exp(2 * x) + 1),
    ("tanh", "tanh without the 2"): lambda x: (math.exp(x) - 1) / (math.exp(x) + 1),
    ("sigmoid", "sigmoid without the minus"): lambda x: 1 / (1 + math.exp(x)),
    ("log", "log to base 10"): math.log10,
    ("relu", "relu takes the minimum"): lambda x: min(0, x),
    ("/", "/ rounds down"): operator.floordiv,
    ("exp", "no import for exp"): not_imported,
}

# For each input, its local derivative from the inputs and the output.
SLOPES = {
    ("+", 0): lambda x, y, out: 1,
    ("+", 1): lambda x, y, out: 1,
    ("-", 0): lambda x, y, out: 1,
    ("-", 1): lambda x, y, out: -1,
    ("*", 0): lambda x, y, out: y,
    ("*", 1): lambda x, y, out: x,
    ("/", 0): lambda x, y, out: 1 / y,
    ("/", 1): lambda x, y, out: -x / y**2,
    ("**", 0): lambda x, y, out: y * x ** (y - 1),
    ("**", 1): lambda x, y, out: out * math.log(x) if x > 0 else 0.0,
    ("neg", 0): lambda x, out: -1,
    ("abs", 0): lambda x, out: math.copysign(1, x) if x else 0,
    ("tanh", 0): lambda x, out: 1 - out**2,
    ("relu", 0): lambda x, out: 1 if x > 0 else 0,
    ("exp", 0): lambda x, out: out,
    ("log", 0): lambda x, out: 1 / x,
    ("sigmoid", 0): lambda x, out: out * (1 - out),
}
OTHER_SLOPES = {
    ("*", 0, "slopes of * swapped"): lambda x, y, out: x,
    ("*", 1, "slopes of * swapped"): lambda x, y, out: y,
    ("*", 1, "* forgets its second input"): lambda x, y, out: 0,
    ("**", 0, "power not lowered"): lambda x, y, out: y * x**y,
    ("**", 0, "power not brought down"): lambda x, y, out: x ** (y - 1),
    ("tanh", 0, "tanh's slope not squared"): lambda x, out: 1 - out,
    ("tanh", 0, "tanh's slope from its input"): lambda x, out: 1 - x**2,
    ("abs", 0, "abs's slope from its output"): lambda x, out: 1 if out >= 0 else -1,
    ("relu", 0, "relu's slope from its output"): lambda x, out: 1 if out >= 0 else 0,
    ("exp", 0, "exp's slope is its input"): lambda x, out: x,
    ("log", 0, "log's slope from its output"): lambda x, out: 1 / out,
    ("sigmoid", 0, "sigmoid's slope from its input"): lambda x, out: x * (1 - x),
    ("-", 1, "no minus in the slope of -"): lambda x, y, out: 1,
    ("/", 1, "no minus in the slope of /"): lambda x, y, out: x / y**2,
    ("neg", 0, "no minus in the slope of neg"): lambda x, out: 1,
    ("relu", 0, "slope 1 at a kink"): lambda x, out: 1 if x >= 0 else 0,
    ("abs", 0, "slope 1 at a kink"): lambda x, out: 1 if x >= 0 else -1,
    ("relu", 0, "slope 0.5 at a kink"): lambda x, out: np.heaviside(x, 0.5),
}


def forward(has, op, numbers):
    others = [OTHER_FORWARD[op, quirk] for quirk in has if (op, quirk) in OTHER_FORWARD]
    formula = others[0] if others else FORWARD[op]
    return formula(*numbers)


def slope(has, op, place, numbers, out):
    others = [OTHER_SLOPES[op, place, quirk] for quirk in has if (op, place, quirk) in OTHER_SLOPES]
    formula = others[0] if others else SLOPES[op, place]
    return formula(*numbers, out)


def slopes(has, op, inputs, out):
    """Each input that is a node, with its local derivative."""
    numbers = numbers_of(inputs)
    pairs = [(x, slope(has, op, i, numbers, out)) for i, x in enumerate(inputs) if is_node(x)]
    if f"{op} sends both shares to its first input" in has:
        return [(inputs[0], local) for _, local in pairs]
    if f"slope of {op} is a node" in has:
        return [(x, type(x)(local)) for x, local in pairs]
    return pairs


def pass_back(has, op, inputs_and_slopes, upstream):
    """The chain rule at one node."""
    if f"a {op} a counted once" in has or "a repeated input counted once" in has:
        inputs_and_slopes = {id(pair[0]): pair for pair in inputs_and_slopes}.values()
    if f"no upstream in {op}" in has:
        upstream = 1.0
    for node, local in inputs_and_slopes:
        share = local * (upstream or 0.0)
        if f"1 - t**2 * upstream in {op}" in has:
            share = 1 - (1 - local) * (upstream or 0.0)
        if f"own gradient for upstream in {op}" in has:
            share = local * (node.grad or 0.0)
        if node.grad is None or "= everywhere" in has or f"= in {op}" in has:
            node.grad = share
        else:
            node.grad += share
