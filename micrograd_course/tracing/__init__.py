"""Run scalar code at matrix speed: trace one row, plan the matrix view, and replay it with NumPy.

Read in this order: trace.py, audit.py, sums.py, plan.py, tape.py, passes.py, program.py, runner.py.
"""

from .batch import BatchLoss, vectorize
from .refusals import TraceError

__all__ = ["BatchLoss", "TraceError", "vectorize"]
