"""Pictures of computation graphs, the step-through page, and plots of trained networks."""

from .drawing import draw, draw_dot, step_through
from .layout import LayoutError
from .picture import Picture
from .stepper import Page

__all__ = ["LayoutError", "Page", "Picture", "draw", "draw_dot", "step_through"]
