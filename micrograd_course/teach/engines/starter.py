"""My own autograd engine.

Write it a stage at a time, and after each one ask the checker:

    micrograd-course check my_engine.py

A method that raises NotImplementedError counts as not written yet. Replace that line with your
code. The manual's page "Your own engine" leads through the stages.
"""

from __future__ import annotations


class Value:
    """A number that remembers how it was computed."""

    def __init__(
        self, data: float, inputs: tuple[Value, ...] = (), slopes: tuple[float, ...] = ()
    ) -> None:
        self.data = data  # the number itself
        self.grad = 0.0  # the derivative of the final result with respect to this number
        self.inputs = inputs  # the Values that it was computed from; none for a leaf
        self.slopes = slopes  # its local derivative with respect to each of those inputs

    def __repr__(self) -> str:
        return f"Value(data={self.data}, grad={self.grad})"

    # Stage 1: forward arithmetic.
    # Each method returns a new Value, with the right number and its inputs. `other` may be a
    # plain number, as in a + 2: as_value(other), below the class, makes a Value of it.

    def __add__(self, other: Value | float) -> Value:
        """self + other"""
        raise NotImplementedError

    def __mul__(self, other: Value | float) -> Value:
        """self * other"""
        raise NotImplementedError

    def __pow__(self, exponent: float) -> Value:
        """self ** exponent, where the exponent is a plain number"""
        raise NotImplementedError

    def __neg__(self) -> Value:
        """-self. This and the next two can be built from the three above."""
        raise NotImplementedError

    def __sub__(self, other: Value | float) -> Value:
        """self - other"""
        raise NotImplementedError

    def __truediv__(self, other: Value | float) -> Value:
        """self / other"""
        raise NotImplementedError

    # Stage 2: local derivatives.
    # Go back to stage 1, and give each result its slopes: if one input grows a little, how many
    # times as much does the result grow? Then write backward() with the chain rule.
    #
    # Stage 3: the order.
    # A Value may be used twice. When is its gradient ready to be passed on to its inputs?
    #
    # Stage 4: accumulation.
    # A Value that is used twice is sent two gradients. What should it make of them?

    def backward(self) -> None:
        """Set the grad of this Value, and of every Value that it was computed from."""
        raise NotImplementedError

    # Stage 5: reflected operators.
    # For 2 - a, Python asks the number first. It cannot do it, so Python calls a.__rsub__(2).

    def __radd__(self, other: float) -> Value:
        """other + self"""
        raise NotImplementedError

    def __rmul__(self, other: float) -> Value:
        """other * self"""
        raise NotImplementedError

    def __rsub__(self, other: float) -> Value:
        """other - self"""
        raise NotImplementedError

    def __rtruediv__(self, other: float) -> Value:
        """other / self"""
        raise NotImplementedError

    # Stage 6: activations.
    # Each has one input and one slope. Import math at the top of the file for its tanh and exp.

    def relu(self) -> Value:
        """The number if it is positive, and otherwise 0"""
        raise NotImplementedError

    def tanh(self) -> Value:
        """The hyperbolic tangent"""
        raise NotImplementedError

    def exp(self) -> Value:
        """e to the power of the number"""
        raise NotImplementedError


def as_value(x: Value | float) -> Value:
    """A Value as it is, or a plain number as a new leaf."""
    return x if isinstance(x, Value) else Value(x)


# Stage 7: the lecture's example.
# There is nothing to write. Run this file, and compare its numbers with the lecture's.


def lecture_example() -> None:
    """Two inputs, two hidden ReLU units and one output, with the squared error as the loss."""
    x, y = [1.0, 2.0], 1.0
    W1 = [[Value(1.0), Value(-1.0)], [Value(1.0), Value(1.0)]]
    b1 = [Value(0.0), Value(0.0)]
    w2 = [Value(1.0), Value(-1.0)]
    b2 = Value(0.0)

    z = [W1[i][0] * x[0] + W1[i][1] * x[1] + b1[i] for i in range(2)]
    h = [z[0].relu(), z[1].relu()]
    y_hat = w2[0] * h[0] + w2[1] * h[1] + b2
    loss = (y_hat - y) ** 2
    loss.backward()

    print("y_hat  =", y_hat.data)
    print("L      =", loss.data)
    print("dL/dW1 =", [[w.grad for w in row] for row in W1])
    print("dL/db1 =", [b.grad for b in b1])
    print("dL/dw2 =", [w.grad for w in w2])
    print("dL/db2 =", b2.grad)


if __name__ == "__main__":
    try:
        lecture_example()
    except NotImplementedError:
        print("The lecture's example needs a method that is not written yet.")
        print("To see which stage is next: micrograd-course check my_engine.py")
