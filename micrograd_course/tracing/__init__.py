"""Run scalar code at matrix speed: trace one row, plan the matrix view, and replay it.

docs/architecture.md gives the order in which to read it.
"""

from .batch import BatchLoss, vectorize
from .refusals import TraceError

__all__ = ["BatchLoss", "TraceError", "vectorize"]
