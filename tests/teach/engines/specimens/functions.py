"""Like PyTorch: a class for each operation. Plain numbers stay plain among a node's inputs."""

from . import rules, walks
from .operators import is_node, numbers_of, operators


def build(has):
    class Function:
        symbol = ""

        def forward(self, inputs):
            return rules.forward(has, self.symbol, numbers_of(inputs))

        def backward(self, out):
            pairs = rules.slopes(has, self.symbol, out.inputs, out.data)
            rules.pass_back(has, self.symbol, pairs, out.grad)

    names = "Add Sub Mul Div Pow Neg Abs Tanh ReLU Exp Log Sigmoid"
    classes = {
        symbol: type(name, (Function,), {"symbol": symbol})
        for name, symbol in zip(names.split(), rules.FORWARD, strict=True)
    }

    class Scalar(operators(has, derived=False, wraps=False)):
        spent = False

        def __init__(self, data, op=None, inputs=None):
            self.data = rules.number(has, data)
            self.grad = rules.first_grad(has)
            self.op = op
            self.inputs = inputs

        def apply(self, op, *inputs):
            function = classes[op]()
            return Scalar(function.forward(inputs), function, inputs)

        def backward(self):
            walks.backward(has, self, walks.order(has, self, inputs_of), inputs_of, step)

    return Scalar


def inputs_of(node):
    return [x for x in node.inputs or () if is_node(x)]


def step(node):
    if node.op is not None:
        node.op.backward(node)
