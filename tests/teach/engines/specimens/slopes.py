"""Like microgpt: each node stores its local derivatives, and has no operation and no label."""

from . import rules, walks
from .operators import numbers_of, operators


def build(has):
    class Value(operators(has, derived=True, wraps=True)):
        __slots__ = ("_children", "_local_grads", "_made_by", "data", "grad", "spent")

        def __init__(self, data, children=(), local_grads=()):
            self.data = rules.number(has, data)
            self.grad = rules.first_grad(has)
            self._children = children
            self._local_grads = local_grads
            self._made_by = ""  # only so that a mistake can be planted in one operation
            self.spent = False

        def apply(self, op, *inputs):
            data = rules.forward(has, op, numbers_of(inputs))
            children, local_grads = zip(*rules.slopes(has, op, inputs, data), strict=True)
            out = Value(data, children, local_grads)
            out._made_by = op
            return out

        def backward(self):
            if "recursion that passes shares" in has:
                pass_share(self, 1.0)
                return
            walks.backward(has, self, walks.order(has, self, inputs_of), inputs_of, step)

    def step(node):
        pairs = zip(node._children, node._local_grads, strict=True)
        rules.pass_back(has, node._made_by, pairs, node.grad)

    return Value


def pass_share(node, share):
    """Right in any order, since each route carries its own share and not the node's total."""
    node.grad = (node.grad or 0.0) + share
    for child, local in zip(node._children, node._local_grads, strict=True):
        pass_share(child, local * share)


def inputs_of(node):
    return node._children
