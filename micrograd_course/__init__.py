"""A scalar autograd engine for learning and teaching backpropagation."""

from . import datasets, lecture, losses, nn, optim
from . import storage as storage  # teaches pickle and copy about Values
from .calculus import grad, gradcheck
from .custom import define_op
from .diagnosis import diagnose
from .engine import Value
from .functions import dot, maximum, minimum
from .nested import grads, values
from .picking import pick
from .teach.engines.checking import check_engine
from .teach.exercises import exercise
from .teach.explanation import explain
from .teach.routes import paths
from .teach.worksheet import Worksheet
from .tracing import TraceError, vectorize
from .training import History, fit, predict
from .units import unit_report

__all__ = [
    "History",
    "TraceError",
    "Value",
    "Worksheet",
    "check_engine",
    "datasets",
    "define_op",
    "diagnose",
    "dot",
    "exercise",
    "explain",
    "fit",
    "grad",
    "gradcheck",
    "grads",
    "lecture",
    "losses",
    "maximum",
    "minimum",
    "nn",
    "optim",
    "paths",
    "pick",
    "predict",
    "unit_report",
    "values",
    "vectorize",
]
