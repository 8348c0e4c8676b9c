"""draw, draw_dot and step_through: choose a view, and make its picture."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from micrograd_course.attribute_paths import paths_of
from micrograd_course.checks import check_root
from micrograd_course.engine import Value
from micrograd_course.record import Record
from micrograd_course.teach.engines.report import Bug, Report
from micrograd_course.text.notation import printable
from micrograd_course.tracing.batch import BatchLoss
from micrograd_course.tracing.worked import Worked, worked_graph

from . import palette
from .layout.columns import DIRECTIONS, lay_out
from .layout.grid import lay_out_grid
from .limits import MATRICES, MOST_NEURON_EDGES, check_size, graph_size, nodes_within_limit
from .page.stepper import Page
from .picture import Picture, checked_suffix
from .scene import Scene
from .views.bugs import bug_scene, report_scene
from .views.foreign import foreign_boxes_and_arrows
from .views.matrices import batch_scene, matrices_scene
from .views.network import Network
from .views.neurons import neurons_scene
from .views.operations import FORWARD, boxes_and_arrows, operations_scene

LEGIBLE = 45  # nodes; a graph with more is drawn neuron by neuron, or as matrices
MOST_ACROSS = 4  # steps of the matrix view that fit side by side
TIMEOUT = 60  # seconds
LONGEST_TITLE = 120  # characters


def draw(
    loss: Value | BatchLoss | Report | Bug,
    view: str | None = None,
    *,
    title: str = "",
    timeout: float = TIMEOUT,
) -> Picture:
    """A picture of both passes, with the gradients of `loss`. No .grad is read or changed.

    `view` is "operations", "neurons", "matrices", or by default whichever is legible. `timeout` is
    the time that Graphviz may take, in seconds.

    Given what `vectorize` returned, it draws the matrices for the rows of its latest call.

    Given a report of `check_engine`, or one of its bugs, it draws the graph that goes wrong.
    """
    if isinstance(loss, Report | Bug):
        if view not in (None, "operations"):
            raise ValueError(f'A bug has only view="operations", not {view!r}.')
        return _draw_bug(loss, title, timeout)
    if isinstance(loss, BatchLoss):
        if view not in (None, "matrices"):
            raise ValueError(f'A vectorized loss has only view="matrices", not {view!r}.')
        return _draw_matrices(batch_scene(loss), title, timeout)
    check_root(loss, "viz.draw")
    if view not in (None, "operations", "neurons", "matrices"):
        raise ValueError(f'view is "operations", "neurons" or "matrices", not {view!r}.')
    nodes_within_limit(loss, as_matrices=view in (None, "matrices"))
    graph = _Graph(Record(loss, "viz.draw"))
    view = view or graph.legible_view()
    if view == "matrices":
        return _draw_matrices(matrices_scene(graph.worked, loss.label), title, timeout)
    return _draw_nodes(graph, view, title, timeout)


class _Graph:
    """A recorded graph. What is worked out to choose its view is kept for drawing that view."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.size = graph_size(record.nodes)

    @cached_property
    def network(self) -> Network:
        return Network(self.record)

    @cached_property
    def worked(self) -> Worked:
        return worked_graph(self.record)

    def legible_view(self) -> str:
        nodes = len(self.record.nodes)
        if nodes <= LEGIBLE:
            return "operations"
        if self.size.edges <= MOST_NEURON_EDGES and self.network.is_whole_model:
            return "neurons"
        # Where few nodes are alike, matrices would only hide the local derivatives.
        few_are_alike = nodes < 3 * len(self.worked.plan.steps)
        return "operations" if few_are_alike and self.size.fits_operations else "matrices"


def _draw_nodes(graph: _Graph, view: str, title: str, timeout: float) -> Picture:
    record, network = graph.record, graph.network
    unlabelled = {x for x in record.nodes if not x.op and not x.label}
    record.label |= paths_of(unlabelled)
    layout: Callable[[Scene], None]
    if view == "neurons":
        if network.runs == 0:
            raise ValueError(f"This graph holds no neurons of nn. {MATRICES}")
        if network.runs > 1:
            raise ValueError(
                f"This view shows each neuron once, but one ran {network.runs:,} times. {MATRICES}"
            )
        scene = neurons_scene(network)
        layout = lay_out_grid  # which that view has run: its legend says what found no room
    else:
        check_size(graph.size)
        scene = operations_scene(network)
        layout = partial(lay_out, timeout=timeout)
        layout(scene)
    _retitle(scene, title)
    return Picture(scene, Page(scene, record, layout))


def _retitle(scene: Scene, title: str) -> None:
    if title:
        scene.title = printable(title, LONGEST_TITLE)


def _draw_matrices(scene: Scene, title: str, timeout: float) -> Picture:
    """A long model runs down the page, where there is always more room."""
    steps = [box for box in scene.boxes if box.operation]
    direction = "LR" if len(steps) <= MOST_ACROSS else "TB"
    lay_out(scene, timeout, direction)
    _retitle(scene, title)
    return Picture(scene, None, direction)


def _draw_bug(found: Report | Bug, title: str, timeout: float) -> Picture:
    """From the top down, as the lines of its code run. Its wide boxes then fit a narrow screen."""
    scene = report_scene(found) if isinstance(found, Report) else bug_scene(found)
    _retitle(scene, title)
    if scene.boxes:
        lay_out(scene, timeout, "TB")
    return Picture(scene, None, "TB")


def step_through(loss: Value, view: str | None = None) -> Page:
    """The page that steps through both passes. It shows itself in a notebook."""
    check_root(loss, "viz.step_through")
    if view not in (None, "operations", "neurons"):
        raise ValueError(f'A page steps through view="operations" or "neurons", not {view!r}.')
    nodes_within_limit(loss)
    graph = _Graph(Record(loss, "viz.step_through"))
    view = view or graph.legible_view()
    if view == "matrices":  # which have no page, so take the next most compact view
        view = "neurons" if graph.network.runs == 1 else "operations"
    return _draw_nodes(graph, view, title="", timeout=TIMEOUT).page()


def draw_dot(
    root: Any, format: str = "svg", rankdir: str = "LR", *, timeout: float = TIMEOUT
) -> Picture:
    """micrograd's call: draw any engine's graph, with the .grad that each node holds now."""
    checked_suffix(f"graph.{format}")
    if rankdir not in DIRECTIONS:
        raise ValueError(f"rankdir is one of {', '.join(DIRECTIONS)}, not {rankdir!r}.")
    if isinstance(root, Value):
        nodes = nodes_within_limit(root)
        check_size(graph_size(nodes))
        name = {node: str(node.label or "") for node in nodes}
        stored = {node: node.grad for node in nodes}
        boxes, arrows = boxes_and_arrows(nodes, name, stored, band=dict.fromkeys(nodes, 0))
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
