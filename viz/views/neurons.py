"""The neuron view: a box for each neuron and a weight on each edge."""

import math

from micrograd_course.engine import Value
from micrograd_course.record import passed
from micrograd_course.text.notation import number
from micrograd_course.text.styles import TEXT

from .. import palette
from ..layout.grid import lay_out_grid
from ..scene import Arrow, Box, Kind, Row, Scene, edge_key
from .captions import caption_of
from .network import Network, NeuronPass
from .operations import DEAD, subtitle

ROOMY = 5  # the widest layer whose boxes have room for z and b as well as h


def neurons_scene(network: Network) -> Scene:
    builder = _Builder(network)
    legend = [(palette.FORWARD, "On each edge: the weight, then its gradient. Thicker is larger.")]
    root, titles = network.record.name[network.record.root], network.band_titles()
    boxes, arrows = list(builder.box_of.values()), builder.arrows
    scene = Scene(network.title(), subtitle(network), root, boxes, arrows, legend, titles)
    lay_out_grid(scene)
    if any(arrow.weight and not arrow.label_at for arrow in arrows):
        legend.append((palette.MUTED, "Between two wide layers, point at an edge for its numbers."))
    legend.append((palette.MUTED, f"{DEAD[1]} Off: the unit's slope is 0 for this input."))
    return scene


class _Builder:
    def __init__(self, network: Network) -> None:
        self.record = record = network.record
        self.index = {node: i for i, node in enumerate(record.nodes)}
        self.box_of: dict[Value, Box] = {}
        self.drawn: dict[Value, str] = {}  # the names that a caption may use
        self.arrows: list[Arrow] = []
        last = len(network.layers)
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
        if record.root not in self.box_of:
            self._add_plain(record.root, column=2 * last, band=last + 1, compact=False)

    def _row(self, node: Value, label: str = "") -> Row:
        return Row(self.index[node], self.record.value[node], self.record.gradient[node], label)

    def _describe(self, *nodes: Value) -> str:
        record = self.record
        return "\n".join(
            f"{TEXT.name(record.name[n])} = {number(record.value[n])}, "
            f"gradient {number(record.gradient[n])}"
            for n in dict.fromkeys(nodes)
        )

    def _add_plain(self, node: Value, column: int, band: int, compact: bool) -> None:
        """A box that is not a neuron, joined to the boxes that it was computed from."""
        operation = caption_of(node, self.drawn)
        box = Box(self.record.name[node], operation, [self._row(node)], compact=compact)
        box.column, box.band = column, band
        stack, seen = [node], {node}
        while stack:
            user = stack.pop()
            for position, x in enumerate(user.inputs):
                if x in self.box_of and self.box_of[x].column < column and x not in seen:
                    edges = [edge_key(self.index[user], position)]
                    dead = not self.record.gradient[x]
                    self.arrows.append(Arrow(self.box_of[x], box, edges, dead=dead))
                elif isinstance(x, Value) and x not in seen and column:
                    box.unseen.append(self.index[x])
                    stack.append(x)
                seen.add(x)
        self.box_of[node] = box
        self.drawn[node] = box.name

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
        self.box_of[h] = box
        self.drawn[h] = box.name
        for k, (w, x) in enumerate(zip(unit.weights, unit.inputs)):
            edges = [edge_key(self.index[z], position) for position in (k, k + len(unit.inputs))]
            arrow = Arrow(self.box_of[x], box, edges, weight=self._row(w), tip=self._describe(w))
            arrow.dead = not (passed(gradient[z], z.slopes[k + len(unit.inputs)]) or gradient[w])
            arrow.thickness = 0.5 + 2 * min(1.0, abs(self.record.value[w]) / largest_weight)
            self.arrows.append(arrow)
