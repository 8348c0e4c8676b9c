"""Every operation is written on one tape, and backward() reads the tape from its end."""

from . import rules, walks
from .operators import is_node, numbers_of, operators


def build(has):
    tape = {}  # for each result, in the order that they were made: its operation and its inputs

    class Var(operators(has, derived=False, wraps=True)):
        spent = False

        def __init__(self, data):
            self.data = rules.number(has, data)
            self.grad = rules.first_grad(has)

        def apply(self, op, *inputs):
            out = Var(rules.forward(has, op, numbers_of(inputs)))
            tape[out] = (op, inputs)
            return out

        def backward(self):
            nodes = leading_to(self)
            if "order not reversed" in has:
                nodes.reverse()
            if "only the root's rule runs" in has:
                del nodes[1:]
            walks.backward(has, self, nodes, inputs_of, step)
            if "tape cleared by backward" in has:
                tape.clear()

    def inputs_of(node):
        return [x for x in tape[node][1] if is_node(x)] if node in tape else []

    def leading_to(root):
        nodes, wanted = [], {root}
        for node in reversed(tape):
            if node in wanted:
                nodes.append(node)
                wanted.update(inputs_of(node))
        return nodes

    def step(node):
        op, inputs = tape[node]
        rules.pass_back(has, op, rules.slopes(has, op, inputs, node.data), node.grad)

    return Var
