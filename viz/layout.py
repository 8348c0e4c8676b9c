"""Lay a scene out with Graphviz. It is given sizes only, so no user's text ever reaches it."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import graphviz

from .measure import box_size, pill_size
from .scene import Arrow, Box, Point, Scene

DIRECTIONS = ("LR", "TB", "RL", "BT")
POINTS_PER_INCH = 72

# In a child process, because a layout ignores Ctrl-C and writes to C's stderr.
_CHILD = (
    "import sys, pygraphviz\n"
    "graph = pygraphviz.AGraph(string=sys.stdin.read())\n"
    "sys.stdout.buffer.write(graph.draw(format='json0', prog='dot'))"
)


class LayoutError(RuntimeError):
    """Graphviz is missing, failed, or took too long."""


def lay_out(scene: Scene, timeout: float, direction: str = "LR") -> None:
    """Give each box its place and each arrow its curve."""
    upright = direction in ("TB", "BT")  # laid out left to right, then turned

    def size(width: float, height: float) -> Point:
        return (height, width) if upright else (width, height)

    def turned(x: float, y: float) -> Point:
        return size(-x if direction in ("RL", "BT") else x, y)

    sizes = {box: size(*box_size(box)) for box in scene.boxes}
    pills = {arrow: size(*pill_size(arrow)) for arrow in scene.arrows}
    _assign_columns(scene)
    found = json.loads(_run_dot(_geometry(scene, sizes, pills), timeout))
    names = [node["name"] for node in found["objects"]]
    centre = {node["name"]: _points(node["pos"])[0] for node in found["objects"]}
    spline = {names[edge["head"]]: edge["pos"] for edge in found.get("edges", [])}
    arriving: dict[Box, list[tuple[float, int, Arrow]]] = {box: [] for box in scene.boxes}
    widest = {box.column: 0.0 for box in scene.boxes}  # of the labels before each column
    for i, arrow in enumerate(scene.arrows):
        arriving[arrow.target].append((centre[f"e{i}"][1], i, arrow))
        widest[arrow.target.column] = max(widest[arrow.target.column], pills[arrow][0])
    for b, box in enumerate(scene.boxes):
        (x, y), (width, height) = centre[f"n{b}"], sizes[box]
        box.x, box.y = turned(x, y)
        spacing = min(11, (height - 10) / max(1, len(arriving[box]) - 1))
        for k, (_, i, arrow) in enumerate(sorted(arriving[box])):
            # Graphviz routes an arrow as far as its label. From there, each gets its own port.
            label = centre[f"e{i}"]
            start = (label[0] + widest[box.column] / 2, label[1])
            end = (x - width / 2, y + (k - (len(arriving[box]) - 1) / 2) * spacing)
            middle = (start[0] + end[0] - 7) / 2
            curve = _points(spline[f"e{i}"])
            curve += [curve[-1], start, start]
            curve += [(middle, start[1]), (middle, end[1]), (end[0] - 7, end[1]), end, end, end]
            arrow.curve = [turned(*point) for point in curve]
            arrow.label_at = turned(*label)


def _assign_columns(scene: Scene) -> None:
    """Put each box as late as its uses allow, within its band, with the bands side by side."""
    before_end = dict.fromkeys(scene.boxes, 0)
    for arrow in reversed(scene.arrows):  # they come in the order of their targets
        if arrow.source.band == arrow.target.band:
            before_end[arrow.source] = max(before_end[arrow.source], before_end[arrow.target] + 1)
    last_column: dict[int, int] = {}
    total = -1
    for band in sorted({box.band for box in scene.boxes}):
        total += 1 + max(n for box, n in before_end.items() if box.band == band)
        last_column[band] = total
    for box in scene.boxes:
        box.column = last_column[box.band] - before_end[box]


def _geometry(scene: Scene, sizes: dict[Box, Point], pills: dict[Arrow, Point]) -> str:
    """DOT for empty boxes, with a small one on each arrow for its label."""
    fan_in = max(Counter(arrow.target for arrow in scene.arrows).values(), default=0)
    gap = f"{min(0.9, max(0.26, 0.09 * fan_in)):.2f}"  # many arrows need room to converge
    effort = {"mclimit": "0.2", "nslimit": "1"} if len(scene.arrows) > 400 else {}
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "nodesep": "0.13", "ranksep": gap, **effort},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"arrowhead": "none", "tailport": "e", "headport": "w"},
    )
    name: dict[Box | Arrow, str] = {box: f"n{i}" for i, box in enumerate(scene.boxes)}
    name |= {arrow: f"e{i}" for i, arrow in enumerate(scene.arrows)}
    for node, size in zip(name.values(), [*sizes.values(), *pills.values()]):
        width, height = (f"{points / POINTS_PER_INCH:.3f}" for points in size)
        graph.node(node, width=width, height=height)
    for arrow in scene.arrows:
        ranks = 2 * (arrow.target.column - arrow.source.column) - 1
        graph.edge(
            name[arrow.source], name[arrow], minlen=str(ranks), weight="4" if ranks == 1 else "1"
        )
        graph.edge(name[arrow], name[arrow.target], weight="2")
    return str(graph.source)


def _points(positions: str) -> list[Point]:
    """Graphviz's "x,y x,y ...", with y turned to point down."""
    pairs = (pair.split(",") for pair in positions.split())
    return [(float(x), -float(y)) for x, y in pairs]


def _run_dot(source: str, timeout: float) -> bytes:
    """DOT in, JSON out: from pygraphviz's own engine, or else from a `dot` on PATH."""
    commands = [[sys.executable, "-P", "-c", _CHILD]]
    if dot := shutil.which("dot"):
        commands.append([dot, "-Tjson0"])
    for command in commands:
        try:
            done = subprocess.run(
                command, input=source.encode(), capture_output=True, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise LayoutError(
                f"Graphviz did not finish the layout in {timeout:g} s. Draw a smaller part of the "
                'graph, use view="neurons" for a network, or pass a larger timeout.'
            ) from None
        if done.returncode == 0:
            return done.stdout
    reason = (done.stderr.decode(errors="replace").strip().splitlines() or ["it crashed"])[-1]
    raise LayoutError(
        f"Graphviz could not be run ({reason}). Install it with `pip install 'pygraphviz>=2.0.4'`, "
        "or put its `dot` on PATH, as `apt install graphviz` or `brew install graphviz` does."
    )
