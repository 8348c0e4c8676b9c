"""Pictures of computation graphs, the step-through page, and plots of trained networks."""

from . import palette
from .drawing import draw, draw_dot, step_through
from .layout.by_graphviz import LayoutError
from .page.stepper import Page
from .picture import Picture
from .plots import plot_function, plot_gradients, plot_loss, plot_regions

__all__ = [
    "LayoutError",
    "Page",
    "Picture",
    "draw",
    "draw_dot",
    "palette",
    "plot_function",
    "plot_gradients",
    "plot_loss",
    "plot_regions",
    "step_through",
]
