"""The starter, filled in as a student would: a stage at a time."""

import inspect
import re

from micrograd_course.teach.engines import starter

FORWARD = {
    "__add__": "other = as_value(other); return Value(self.data + other.data, (self, other))",
    "__mul__": "other = as_value(other); return Value(self.data * other.data, (self, other))",
    "__pow__": "return Value(self.data**exponent, (self,))",
    "__neg__": "return self * -1",
    "__sub__": "return self + -other",
    "__truediv__": "return self * other**-1",
}
RECURSIVE = """\
def send(node):
    for source, slope in zip(node.inputs, node.slopes):
        source.grad = slope * node.grad
        send(source)
self.grad = 1.0
send(self)"""
SORTED = """\
order, seen = [], set()
def visit(node):
    if node not in seen:
        seen.add(node)
        for source in node.inputs:
            visit(source)
        order.append(node)
visit(self)
self.grad = 1.0
for node in reversed(order):
    for source, slope in zip(node.inputs, node.slopes):
        source.grad = slope * node.grad"""
SLOPES = {
    "__add__": FORWARD["__add__"][:-1] + ", (1, 1))",
    "__mul__": FORWARD["__mul__"][:-1] + ", (other.data, self.data))",
    "__pow__": FORWARD["__pow__"][:-1] + ", (exponent * self.data ** (exponent - 1),))",
    "backward": RECURSIVE,
}
REFLECTED = {
    "__radd__": "return self + other",
    "__rmul__": "return self * other",
    "__rsub__": "return -self + other",
    "__rtruediv__": "return self**-1 * other",
}
ACTIVATIONS = {
    "relu": "return Value(max(self.data, 0.0), (self,), (float(self.data > 0),))",
    "tanh": "import math; t = math.tanh(self.data); return Value(t, (self,), (1 - t * t,))",
    "exp": "import math; e = math.exp(self.data); return Value(e, (self,), (e,))",
}
STAGES = [
    FORWARD,
    SLOPES,
    {"backward": SORTED},
    {"backward": SORTED.replace("source.grad =", "source.grad +=")},
    REFLECTED,
    ACTIVATIONS,
]


def filled_in(stages=6, **changes):
    bodies = {name: body for stage in STAGES[:stages] for name, body in stage.items()} | changes
    source = inspect.getsource(starter)
    for name, body in bodies.items():
        blank = re.search(rf"def {name}\(.*?(raise NotImplementedError)", source, re.DOTALL)
        indented = body.replace("\n", "\n        ")
        source = source[: blank.start(1)] + indented + source[blank.end(1) :]
    return source
