"""A scalar autograd engine for learning and teaching backpropagation."""

from . import lecture, losses, nn
from . import storage as storage  # teaches pickle and copy about Values
from .calculus import grad, gradcheck
from .custom import define_op
from .engine import Value, dot, maximum, minimum
from .nested import grads, values
from .teach.exercises import exercise
from .teach.explanation import explain
from .teach.routes import paths
from .teach.worksheet import Worksheet

__all__ = [
    "Value",
    "Worksheet",
    "define_op",
    "dot",
    "exercise",
    "explain",
    "grad",
    "gradcheck",
    "grads",
    "lecture",
    "losses",
    "maximum",
    "minimum",
    "nn",
    "paths",
    "values",
]
