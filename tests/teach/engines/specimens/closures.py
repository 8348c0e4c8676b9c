"""Like micrograd: each node holds a `_backward` function, and its inputs are a set."""

from . import rules, walks
from .operators import is_node, numbers_of, operators


def build(has):
    class Value(operators(has, derived=True, wraps=True)):
        spent = False

        def __init__(self, data, _children=(), _op="", label=""):
            self.data = rules.number(has, data)
            self.grad = rules.first_grad(has)
            self._backward = lambda: None
            self._prev = dict.fromkeys(_children).keys()  # a set whose order never varies
            self._op = _op
            self.label = label

        def apply(self, op, *inputs):
            numbers = numbers_of(inputs)
            out = Value(rules.forward(has, op, numbers), filter(is_node, inputs), op)

            def _backward():
                rules.pass_back(has, op, rules.slopes(has, op, inputs, out.data), out.grad)

            if f"_backward called, not stored, in {op}" in has:
                out._backward = _backward()
            elif f"_backward stored on the input of {op}" in has:
                self._backward = _backward
            else:
                out._backward = _backward
            if f"{op} does not record its input" in has:
                out._prev = set()
            return out

        def backward(self):
            nodes = walks.order(has, self, inputs_of)
            walks.backward(has, self, nodes, inputs_of, lambda node: node._backward())

    return Value


def inputs_of(node):
    return node._prev
