"""A specimen's operators and methods. Each ends in the class's own `apply(op, *inputs)`."""

from .catalogue import ABSENT

REFLECTED = ("__radd__", "__rmul__", "__rsub__", "__rtruediv__", "__rpow__")
METHODS = {"-": "__sub__", "/": "__truediv__", "**": "__pow__", "neg": "__neg__", "abs": "__abs__"}


def operators(has, *, derived, wraps):
    """A base class.

    If `derived`, then -, / and negation are built from +, * and **.
    If `wraps`, a plain number becomes a node before it is used.
    """

    class Operators:
        __slots__ = ()

        def operand(self, other):
            if isinstance(other, Operators):
                return other
            if "plain numbers refused" in has:
                return other.data  # an AttributeError, as in a first draft
            return type(self)(other) if wraps else other

        def __add__(self, other):
            return self.apply("+", self, self.operand(other))

        def __mul__(self, other):
            out = self.apply("*", self, self.operand(other))
            return None if "no return in *" in has else out

        def __pow__(self, other):
            if "Value exponent refused" in has:
                assert isinstance(other, int | float), "only int and float powers"
            if "exponent gets no gradient" in has and isinstance(other, Operators):
                other = other.data
            return self.apply("**", self, other)

        def __neg__(self):
            if "neg changes its input" in has:
                self.data = -self.data
                return self
            return self * type(self)(-1) if derived else self.apply("neg", self)

        def __sub__(self, other):
            if "- adds" in has:
                return self + other
            return self + (-other) if derived else self.apply("-", self, self.operand(other))

        def __truediv__(self, other):
            return self * other**-1 if derived else self.apply("/", self, self.operand(other))

        def __radd__(self, other):
            if "__radd__ recurses for ever" in has:
                return other + self
            return self + other

        def __rmul__(self, other):
            return self * other

        def __rsub__(self, other):
            if "1 - a as a - 1" in has:
                return self - other
            return other + (-self) if derived else type(self)(other) - self

        def __rtruediv__(self, other):
            if "2 / a as a / 2" in has:
                return self / other
            return other * self**-1 if derived else type(self)(other) / self

        def __rpow__(self, other):
            if "2 ** a as a ** 2" in has:
                return self**other
            if "__rpow__ recurses for ever" in has:
                return other**self
            return type(self)(other) ** self

        def __abs__(self):
            return self.apply("abs", self)

        def tanh(self):
            out = self.apply("tanh", self)
            return None if "no return in tanh" in has else out

        def relu(self):
            return self.apply("relu", self)

        def exp(self):
            return self.apply("exp", self)

        def log(self):
            return self.apply("log", self)

        def sigmoid(self):
            return self.apply("sigmoid", self)

    if "equal by value" in has:
        Operators.__eq__ = lambda self, other: self.data == getattr(other, "data", other)
        Operators.__hash__ = lambda self: hash(self.data)
    for name in unwritten(has):
        delattr(Operators, name)
    return Operators


def unwritten(has):
    names = {METHODS.get(op, op) for quirk in has for op in ABSENT.get(quirk, ())}
    if has & {"no reflected operators", "plain numbers refused", "only + and *"}:
        names.update(REFLECTED)
    if "Value exponent refused" in has:
        names.add("__rpow__")
    return names


def numbers_of(inputs):
    return [x.data if is_node(x) else x for x in inputs]


def is_node(x):
    return hasattr(x, "grad")
