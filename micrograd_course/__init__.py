"""A scalar autograd engine for learning and teaching backpropagation."""

import importlib
from typing import TYPE_CHECKING

from . import losses, nn, optim
from . import storage as storage  # teaches pickle and copy about Values
from .calculus import grad, gradcheck
from .custom import define_op
from .engine import Value
from .functions import dot, maximum, minimum
from .nested import grads, values
from .picking import pick
from .tracing import TraceError, vectorize
from .training import History, fit, predict

# The rest would double the time that importing takes, so each is loaded when it is first used.
_LOADED_LATER = {
    "check_engine": "teach.engines.checking",
    "datasets": "datasets",
    "diagnose": "diagnosis",
    "exercise": "teach.exercises",
    "explain": "teach.explanation",
    "lecture": "lecture",
    "paths": "teach.routes",
    "unit_report": "units",
    "Worksheet": "teach.worksheet",
}
if TYPE_CHECKING:
    from . import datasets, lecture
    from .diagnosis import diagnose
    from .teach.engines.checking import check_engine
    from .teach.exercises import exercise
    from .teach.explanation import explain
    from .teach.routes import paths
    from .teach.worksheet import Worksheet
    from .units import unit_report
else:

    def __getattr__(name: str) -> object:
        if name not in _LOADED_LATER:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = importlib.import_module(f".{_LOADED_LATER[name]}", __name__)
        return module if _LOADED_LATER[name] == name else getattr(module, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
