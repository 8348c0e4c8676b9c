"""Place a scene's parts with Graphviz. It is given sizes only: no user's text ever reaches it."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import graphviz

from ..scene import Arrow, Box, Placement, Point, Scene

POINTS_PER_INCH = 72

# In a child process, because a layout ignores Ctrl-C and writes to C's stderr.
_CHILD = (
    "import sys, pygraphviz\n"
    "graph = pygraphviz.AGraph(string=sys.stdin.read())\n"
    "sys.stdout.buffer.write(graph.draw(format='json0', prog='dot'))"
)


class LayoutError(RuntimeError):
    """Graphviz took too long."""


def place_by_graphviz(
    scene: Scene, sizes: dict[Box | Arrow, Point], timeout: float
) -> Placement | None:
    """None if Graphviz cannot be loaded or started here."""
    name = {thing: f"n{i}" for i, thing in enumerate(sizes)}
    found = _run_dot(_geometry(scene, sizes, name), timeout)
    if found is None:
        return None
    names = [node["name"] for node in found["objects"]]
    centre = {node["name"]: _points(node["pos"])[0] for node in found["objects"]}
    spline = {names[edge["head"]]: edge["pos"] for edge in found.get("edges", [])}
    return Placement(
        centre={thing: centre[name[thing]] for thing in sizes},
        to_label={arrow: _points(spline[name[arrow]]) for arrow in scene.arrows},
    )


def _geometry(scene: Scene, sizes: dict[Box | Arrow, Point], name: dict[Box | Arrow, str]) -> str:
    """DOT for empty boxes, with a small one on each arrow for its label."""
    fan_in = max(Counter(arrow.target for arrow in scene.arrows).values(), default=0)
    gap = f"{min(0.9, max(0.26, 0.09 * fan_in)):.2f}"  # many arrows need room to converge
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "nodesep": "0.13", "ranksep": gap},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"arrowhead": "none", "tailport": "e", "headport": "w"},
    )
    for thing, size in sizes.items():
        width, height = (f"{points / POINTS_PER_INCH:.3f}" for points in size)
        graph.node(name[thing], width=width, height=height)
    for arrow in scene.arrows:
        # Boxes and labels take turns in the ranks, and a label stands just before its target.
        ranks = 2 * (arrow.target.column - arrow.source.column) - 1
        weight = "4" if ranks == 1 else "1"  # how hard Graphviz tries to keep the edge straight
        graph.edge(name[arrow.source], name[arrow], minlen=str(ranks), weight=weight)
        graph.edge(name[arrow], name[arrow.target], weight="2")
    return str(graph.source)


def _points(positions: str) -> list[Point]:
    """Graphviz's "x,y x,y ...", with y turned to point down."""
    pairs = (pair.split(",") for pair in positions.split())
    return [(float(x), -float(y)) for x, y in pairs]


def _commands() -> Iterator[list[str]]:
    """The ways to run dot: pygraphviz's own engine, and then a `dot` on PATH."""
    is_bundled = getattr(sys, "frozen", False)  # then sys.executable is the app, and not Python
    if sys.executable and not is_bundled:
        yield [sys.executable, "-P", "-c", _CHILD]
    if dot := shutil.which("dot"):
        yield [dot, "-Tjson0"]


def _run_dot(source: str, timeout: float) -> Any:
    """DOT in, and JSON out from the first command that works."""
    for command in _commands():
        try:
            done = subprocess.run(
                command, input=source.encode(), capture_output=True, timeout=timeout
            )
            # Python's start-up files may print something of their own, before or after.
            found = re.search(rb"(?ms)\{\s*\"name\":.*^\}", done.stdout)
            if done.returncode == 0 and found:
                return json.loads(found[0])
        except subprocess.TimeoutExpired:
            raise LayoutError(
                f"Graphviz did not finish the layout in {timeout:g} s. Draw a smaller part of the "
                'graph, use view="neurons" or "matrices", or pass a larger timeout.'
            ) from None
        except (OSError, ValueError):
            continue
    return None
