"""Simulated students, who work a sheet in plain arithmetic and round each line.

They read only what the sheet gives, and share no rule with the marker.
"""

import numpy as np

from micrograd_course import Value

FORWARD = {"bias dropped": "z1", "W transposed": "z1", "z used for h": "y_hat"}
BACKWARD = {"factor 2 lost": "dy_hat", "sign flipped": "dy_hat", "outer product transposed": "dW1"}
RELU = {"ReLU mask forgotten": "dz1", "ReLU applied to the gradient": "dz1"}
SLIPS = {  # for each kind of exercise, its usual slips and the line that each is made in
    "relu": FORWARD | BACKWARD | RELU,
    "update": RELU | {"gradient added": "W1_new", "learning rate forgotten": "W2_new"},
    "sigmoid": FORWARD
    | BACKWARD
    | {
        "the minus in σ's exponent lost": "h1",
        "z used for h in the slope": "dz1",
        "tanh's slope used": "dz1",
        "the activation's slope forgotten": "dz1",
    },
    "softmax": {
        "bias dropped": "y_hat",
        "not divided by the sum": "p",
        "log to base 10": "L",
        "sign flipped": "dy_hat",
        "target not subtracted": "dy_hat",
        "1 subtracted from every class": "dy_hat",
    },
    "graph": {"forgot to add over uses": "du", "forgot the upstream gradient": "dv"},
}


class Student:
    """`habits` is a random generator. It decides, line by line, whether the student goes on from
    the rounded number or from the calculator's, and takes a slope from z or from h."""

    def __init__(self, digits, habits, slip=None):
        self.digits, self.habits, self.slip, self.page = digits, habits, slip, {}

    def rounded(self, x):
        return np.vectorize(lambda each: float(f"{each:.{self.digits}g}"))(x)

    def write(self, name, right, slips=None):
        x = np.array((slips or {}).get(self.slip, right), dtype=float)
        self.page[name] = self.rounded(x)
        return x if self.habits.random() < 0.3 else self.page[name]

    def work(self, sheet, kind):
        if kind == "graph":
            self.graph(sheet.graph)
        elif kind == "softmax":
            self.softmax(*sheet.model.state_dict().values(), np.array(sheet.x), np.eye(3)[sheet.y])
        else:
            weights = list(sheet.model.state_dict().values())
            self.network(weights, np.array(sheet.x), sheet.y, kind)
        return self.page

    def forward(self, weights, x, y, kind, new=""):
        W1, b1, W2, b2 = weights
        write = (lambda name, right, _=None: self.write(name + new, right)) if new else self.write
        z = write("z1", W1 @ x + b1, {"bias dropped": W1 @ x, "W transposed": W1.T @ x + b1})
        if kind == "sigmoid":
            h = write("h1", sigmoid(z), {"the minus in σ's exponent lost": sigmoid(-z)})
        else:
            h = write("h1", np.tanh(z) if kind == "tanh" else np.maximum(z, 0))
        y_hat = write("y_hat", W2 @ h + b2, {"z used for h": W2 @ z + b2})
        write("L", (y_hat - y) ** 2)
        return z, h, y_hat - y

    def network(self, weights, x, y, kind):
        (W1, b1, W2, b2), write = weights, self.write
        z, h, error = self.forward(weights, x, y, kind)
        dy = write("dy_hat", 2 * error, {"factor 2 lost": error, "sign flipped": -2 * error})
        dW2, db2, dh = write("dW2", np.outer(dy, h)), write("db2", dy), write("dh1", W2.T @ dy)
        slips = {
            "ReLU mask forgotten": dh,
            "ReLU applied to the gradient": np.maximum(dh, 0),
            "z used for h in the slope": dh * (z * (1 - z) if kind == "sigmoid" else 1 - z * z),
            "tanh's slope used": dh * (1 - h * h),
            "the activation's slope forgotten": dh,
        }
        dz = write("dz1", dh * self.slope(z, h, kind), slips)
        dW1 = write("dW1", np.outer(dz, x), {"outer product transposed": np.outer(x, dz)})
        db1 = write("db1", dz)
        if kind == "update":
            W1 = write("W1_new", W1 - 0.05 * dW1, {"gradient added": W1 + 0.05 * dW1})
            W2 = write("W2_new", W2 - 0.05 * dW2, {"learning rate forgotten": W2 - dW2})
            b1, b2 = write("b1_new", b1 - 0.05 * db1), write("b2_new", b2 - 0.05 * db2)
            self.forward((W1, b1, W2, b2), x, y, kind, "_new")

    def slope(self, z, h, kind):
        if kind not in ("sigmoid", "tanh"):
            return z > 0
        if self.habits.random() < 0.3:
            return sigmoid(z) * sigmoid(-z) if kind == "sigmoid" else np.cosh(z) ** -2
        slope = h * (1 - h) if kind == "sigmoid" else 1 - h * h
        return self.rounded(slope) if self.habits.random() < 0.3 else slope

    def softmax(self, W, b, x, y):
        z = self.write("y_hat", W @ x + b, {"bias dropped": W @ x})
        p = self.write("p", np.exp(z) / np.exp(z).sum(), {"not divided by the sum": np.exp(z)})
        self.write("L", -np.log(p @ y), {"log to base 10": -np.log10(p @ y)})
        slips = {
            "sign flipped": y - p,
            "target not subtracted": p,
            "1 subtracted from every class": p - 1,
        }
        dz = self.write("dy_hat", p - y, slips)
        self.write("dW1", np.outer(dz, x))
        self.write("db1", dz)

    def graph(self, record):
        value, shares = {}, {node: [] for node in record.nodes}
        for node in record.nodes:
            inputs = [value[x] if isinstance(x, Value) else x for x in node.inputs]
            if node.op:
                value[node] = self.write(node.label, OPERATIONS[node.op.name](*inputs)[0])
            else:
                value[node] = node.data
        for node in reversed(record.nodes):
            terms, gradient = shares[node], 1
            if terms:
                slips = {
                    "du": {"forgot to add over uses": np.prod(terms[-1])},
                    "dv": {"forgot the upstream gradient": terms[0][1]},
                }
                name = f"d{node.label}"
                gradient = self.write(name, sum(map(np.prod, terms)), slips.get(name))
            if node.op:
                inputs = [value[x] if isinstance(x, Value) else x for x in node.inputs]
                for x, slope in zip(node.inputs, OPERATIONS[node.op.name](*inputs)[1:]):
                    shares[x].append((gradient, slope))


OPERATIONS = {  # the value, then the slopes
    "add": lambda a, b: (a + b, 1, 1),
    "subtract": lambda a, b: (a - b, 1, -1),
    "multiply": lambda a, b: (a * b, b, a),
    "power": lambda a, p: (a**p, p * a ** (p - 1)),
}


def sigmoid(z):
    return 1 / (1 + np.exp(-z))
