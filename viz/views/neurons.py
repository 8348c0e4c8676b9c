"""The neuron view: a box for each neuron and a weight on each edge."""

import math
from collections import Counter

from micrograd_course.engine import Value
from micrograd_course.record import passed
from micrograd_course.roles import Role
from micrograd_course.text.notation import counted, number
from micrograd_course.text.styles import TEXT

from .. import palette
from ..layout.grid import lay_out_grid
from ..scene import NO_NODE, Arrow, Box, Kind, Row, Scene, edge_key
from .captions import caption_of
from .network import Network, NeuronPass
from .operations import DEAD, subtitle
from .targets import targets_and_shares

ROOMY = 5  # the widest layer whose boxes have room for z and b as well as h


def neurons_scene(network: Network) -> Scene:
    builder = _Builder(network)
    legend = [(palette.FORWARD, "On each edge: the weight, then its gradient. Thicker is larger.")]
    root, titles = network.record.name[network.record.root], network.band_titles()
    boxes, arrows = builder.boxes, builder.arrows
    scene = Scene(network.title(), subtitle(network), root, boxes, arrows, legend, titles)
    lay_out_grid(scene)
    legend.append((palette.MUTED, f"{DEAD} Off: the unit's slope is 0 for this input."))
    if any(box.shares for box in boxes):
        legend.append((palette.INK, "p is the softmax of the logits, and y is the target."))
    if builder.left_out:
        legend.append((palette.INK, _left_out(builder.left_out, len(network.layers))))
    if any(arrow.weight and not arrow.label_at for arrow in arrows):
        legend.append((palette.MUTED, "Between two wide layers, the numbers are left out."))
        scene.hint = "Point at an edge to see them."
    return scene


def _left_out(by_band: Counter[int], layers: int) -> str:
    """Says how many operations have no box of their own, and where they are."""
    counts = {
        "before the first layer": by_band[0],
        "among the layers": sum(by_band[band] for band in range(1, layers + 1)),
        "after the last layer": by_band[layers + 1],
    }
    places = [f"{counted(count, 'operation')} {place}" for place, count in counts.items() if count]
    return f"Not drawn: {', '.join(places)}."


class _Builder:
    """Layer d has column 2d - 1. The column before it is for inputs that are not neurons."""

    def __init__(self, network: Network) -> None:
        self.record = record = network.record
        self.index = {node: i for i, node in enumerate(record.nodes)}
        self.boxes: list[Box] = []
        self.left_out: Counter[int] = Counter()  # operations that have no box, by band
        self.box_of: dict[Value, Box] = {}
        self.drawn: dict[Value, str] = {}  # the names that a caption may use
        self.arrows: list[Arrow] = []
        for depth, layer in enumerate(network.layers, 1):
            inputs = dict.fromkeys(x for unit in layer for x in unit.inputs)
            for x in inputs:
                if x not in self.box_of:  # an input, or something computed between two layers
                    band = depth if depth > 1 else 0
                    self._add_plain(x, 2 * depth - 2, band, compact=len(inputs) > ROOMY)
            sizes = [abs(record.value[w]) for unit in layer for w in unit.weights]
            largest = max(filter(math.isfinite, sizes), default=0.0) or 1.0
            for unit in layer:
                self._add_unit(unit, depth, largest, compact=len(layer) > ROOMY)
        self._add_loss(len(network.layers))
        self._house_the_rest()

    def _row(self, node: Value, label: str = "") -> Row:
        return Row(self.index[node], self.record.value[node], self.record.gradient[node], label)

    def _describe(self, *nodes: Value) -> str:
        record = self.record
        return "\n".join(
            f"{TEXT.name(record.name[n])} = {number(record.value[n])}, "
            f"gradient {number(record.gradient[n])}"
            for n in dict.fromkeys(nodes)
        )

    def _add_plain(self, node: Value, column: int, band: int, compact: bool) -> Box:
        """A box that is not a neuron, joined to the boxes that it was computed from."""
        operation = caption_of(node, self.drawn)
        if node.role == Role.SOFTMAX:
            operation = [("", "softmax")]
        kind = Kind.PARAMETER if node.role == Role.PARAMETER else Kind.NODE
        box = Box(self.record.name[node], operation, [self._row(node)], kind, compact)
        box.column, box.band = column, band
        self.arrows += self._arrows_into(box, node)
        self.boxes.append(box)
        self.box_of[node] = box
        self.drawn[node] = box.name
        return box

    def _arrows_into(self, box: Box, node: Value) -> list[Arrow]:
        """One from each earlier box that the node comes from, through any steps not drawn."""
        if box.column == 0:
            return []
        arrows: dict[Box, Arrow] = {}
        stack, seen = [node], {node}
        while stack:
            user = stack.pop()
            for position, x in enumerate(user.inputs):
                if x in self.box_of and self.box_of[x].column < box.column:
                    source = self.box_of[x]
                    arrow = arrows.setdefault(source, Arrow(source, box, dead=True))
                    arrow.edges.append(edge_key(self.index[user], position))
                    if passed(self.record.gradient[user], user.slopes[position]):
                        arrow.dead = False
                elif isinstance(x, Value) and x not in seen:
                    stack.append(x)
                    seen.add(x)
        return list(arrows.values())

    def _add_loss(self, last: int) -> None:
        """The boxes after the last layer: a softmax, if the graph holds one, and the root."""
        record, column = self.record, 2 * last
        shares = [x for x in record.nodes if x.role == Role.SOFTMAX and x not in self.box_of]
        for share in shares:
            self._add_plain(share, column, last + 1, compact=len(shares) > ROOMY)
        if record.root in self.box_of:
            return
        targets, table = targets_and_shares(record, self.index)
        self.drawn |= {record.nodes[row.node]: row.label for row in targets if row.node != NO_NODE}
        box = self._add_plain(record.root, column + 1, last + 1, compact=False)
        if targets or table:
            box.rows, box.shares = [*targets, self._row(record.root, box.name)], table

    def _house_the_rest(self) -> None:
        """Let a box stand for each node that has none: the box of a node that uses it."""
        nodes = self.record.nodes
        home = {nodes[arrow.weight.node]: arrow.target for arrow in self.arrows if arrow.weight}
        for box in self.boxes:
            home |= {nodes[i]: box for i in box.nodes}
        for node in reversed(nodes):
            if node not in home:
                user, _ = self.record.uses[node][-1]
                home[node] = home[user]
                home[node].unseen.append(self.index[node])
                if node.op:
                    self.left_out[home[node].band] += 1

    def _add_unit(self, unit: NeuronPass, depth: int, largest_weight: float, compact: bool) -> None:
        z, h, name, gradient = unit.z, unit.h, self.record.name, self.record.gradient
        parts = list(dict.fromkeys([*unit.bias, z, h]))
        operation = caption_of(h, name if h is z else {z: name[z]})
        box = Box(name[h], operation, [self._row(node, name[node]) for node in parts])
        if compact:
            box.rows, box.unseen = [self._row(h)], [self.index[node] for node in parts[:-1]]
        if h is not z:
            box.output = self.index[h]
            if not any(slope for x, slope in zip(h.inputs, h.slopes) if isinstance(x, Value)):
                box.kind = Kind.INACTIVE
        box.compact, box.tip = compact, self._describe(*parts)
        box.column, box.band = 2 * depth - 1, depth
        self.boxes.append(box)
        self.box_of[z] = self.box_of[h] = box
        self.drawn[h] = box.name
        for k, (w, x) in enumerate(zip(unit.weights, unit.inputs)):
            x_position = len(unit.weights) + k  # among z's inputs, where the weights come first
            edges = [edge_key(self.index[z], k), edge_key(self.index[z], x_position)]
            arrow = Arrow(self.box_of[x], box, edges, weight=self._row(w), tip=self._describe(w))
            to_input = passed(gradient[z], z.slopes[x_position])
            arrow.dead = to_input == 0 and gradient[w] == 0
            arrow.thickness = 0.5 + 2 * min(1.0, abs(self.record.value[w]) / largest_weight)
            self.arrows.append(arrow)
