"""draw, draw_dot and step_through: choose a view, and make its picture."""

from typing import Any

from micrograd_course.checks import check_root
from micrograd_course.engine import Value
from micrograd_course.record import Record
from micrograd_course.teach.engines.report import Bug, Report
from micrograd_course.text.notation import printable

from . import palette
from .layout.columns import DIRECTIONS, lay_out
from .limits import ONE_ROW, check_size, nodes_within_limit, size_of
from .page.stepper import Page
from .picture import Picture, checked_suffix
from .scene import Scene
from .views.bugs import bug_scene, report_scene
from .views.foreign import foreign_boxes_and_arrows
from .views.network import Network
from .views.neurons import neurons_scene
from .views.operations import FORWARD, boxes_and_arrows, operations_scene

LEGIBLE = 45  # nodes; a network with more is drawn neuron by neuron


def draw(
    loss: Value | Report | Bug, view: str | None = None, *, title: str = "", timeout: float = 60
) -> Picture:
    """A picture of both passes, with the gradients of `loss`. No .grad is read or changed.

    `view` is "operations", "neurons", or by default whichever is legible. `timeout` is the time
    that Graphviz may take, in seconds.

    Given a report of `check_engine`, or one of its bugs, it draws the graph that goes wrong.
    """
    if isinstance(loss, Report | Bug):
        if view not in (None, "operations"):
            raise ValueError(f'A bug has only view="operations", not {view!r}.')
        return _draw_bug(loss, title, timeout)
    check_root(loss, "viz.draw")
    if view not in (None, "operations", "neurons"):
        raise ValueError(f'view is "operations" or "neurons", not {view!r}.')
    nodes = nodes_within_limit(loss)
    network = Network(Record(loss, "viz.draw"))
    if view == "neurons" or (view is None and network.runs == 1 and len(nodes) > LEGIBLE):
        if network.runs == 0:
            raise ValueError(
                f'This graph holds no neurons of nn, so it has only view="operations". {ONE_ROW}'
            )
        if network.runs > 1:
            raise ValueError(
                f"This view shows each neuron once, but one ran {network.runs:,} times. {ONE_ROW}"
            )
        scene = neurons_scene(network)
    else:
        check_size(*size_of(nodes))
        scene = operations_scene(network)
        lay_out(scene, timeout)
    scene.title = printable(title, 120) or scene.title
    return Picture(scene, network.record)


def _draw_bug(found: Report | Bug, title: str, timeout: float) -> Picture:
    """From the top down, as the lines of its code run. Its wide boxes then fit a narrow screen."""
    scene = report_scene(found) if isinstance(found, Report) else bug_scene(found)
    scene.title = printable(title, 120) or scene.title
    if scene.boxes:
        lay_out(scene, timeout, "TB")
    return Picture(scene, None, "TB")


def step_through(loss: Value, view: str | None = None) -> Page:
    """The page that steps through both passes. It shows itself in a notebook."""
    check_root(loss, "viz.step_through")
    return draw(loss, view).page()


def draw_dot(
    root: Any, format: str = "svg", rankdir: str = "LR", *, timeout: float = 60
) -> Picture:
    """micrograd's call: draw any engine's graph, with the .grad that each node holds now."""
    checked_suffix(f"graph.{format}")
    if rankdir not in DIRECTIONS:
        raise ValueError(f"rankdir is one of {', '.join(DIRECTIONS)}, not {rankdir!r}.")
    if isinstance(root, Value):
        nodes = nodes_within_limit(root)
        check_size(*size_of(nodes))
        name, stored = {n: str(n.label or "") for n in nodes}, {n: n.grad for n in nodes}
        boxes, arrows = boxes_and_arrows(nodes, name, stored, dict.fromkeys(nodes, 0))
        for arrow in arrows:
            arrow.dead = False  # a stored 0 may only mean that backward() has not run
    else:
        boxes, arrows = foreign_boxes_and_arrows(root)
    legend = [
        FORWARD,
        (palette.BACKWARD, "Each node's .grad as stored: 0 until backward() has run."),
    ]
    if any(arrow.slope is not None for arrow in arrows):
        legend.append((palette.BACKWARD, "On an edge: its local derivative, as stored."))
    scene = Scene("Computation graph", [], boxes[-1].name or "L", boxes, arrows, legend)
    lay_out(scene, timeout, rankdir)
    return Picture(scene, None, rankdir, format)
