"""Find the network in a recorded graph: its neurons, and the layer to which each node belongs."""

from collections import Counter
from dataclasses import dataclass

from micrograd_course.elementary import Vector
from micrograd_course.engine import Value
from micrograd_course.ops import DOT, halves
from micrograd_course.record import Record
from micrograd_course.roles import Role

SUMS = (Role.PRE_ACTIVATION, Role.LINEAR_NEURON)  # the roles of a neuron's weighted sum


@dataclass(eq=False)
class NeuronPass:
    """One neuron's part in the pass."""

    z: Value
    h: Value  # z itself, if the neuron has no activation
    weights: Vector
    inputs: Vector
    bias: Vector  # one or none


class Network:
    """`layers` is empty if no neuron took part."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.depth: dict[Value, int] = {}  # the most weighted sums on any route to the node
        units: dict[Value, NeuronPass] = {}
        latest: dict[Value, NeuronPass] = {}  # the deepest neuron that a node comes from
        for node in record.nodes:
            deepest = max(node.input_nodes, key=self.depth.__getitem__, default=node)
            self.depth[node] = self.depth.get(deepest, 0)
            if node.role in SUMS:
                self.depth[node] += 1
                weights, inputs, bias = halves(node.inputs)
                latest[node] = units[node] = NeuronPass(node, node, weights, inputs, bias)
            elif deepest in latest:
                latest[node] = latest[deepest]
                if node.role == Role.ACTIVATION:
                    latest[node].h = node
        self.units = list(units.values())
        self.layers: list[list[NeuronPass]] = [[] for _ in range(self.depth[record.root])]
        for unit in self.units:
            self.layers[self.depth[unit.z] - 1].append(unit)
        # A neuron is known by its parameters. For a loss over a batch, it runs once for each row.
        self._runs = Counter((*unit.weights, *unit.bias) for unit in self.units).values()
        self.runs = max(self._runs, default=0)  # of the most-used neuron

    @property
    def inputs(self) -> list[Value]:
        """What the first layer reads."""
        return list(dict.fromkeys(x for unit in self.layers[0] for x in unit.inputs))

    @property
    def reads_data(self) -> bool:
        """Whether the first layer reads plain inputs, and no convolution or embedding, say."""
        return not any(x.op or x.role == Role.PARAMETER for x in self.inputs)

    @property
    def is_whole_model(self) -> bool:
        """Whether its neurons, each run once on plain inputs, make all the weighted sums."""
        has_other_sums = any(x.op is DOT and not x.role for x in self.record.nodes)
        return self.runs == 1 and self.reads_data and not has_other_sums

    def title(self) -> str:
        if not self.layers:
            return "Backpropagation"
        if min(self._runs) < self.runs:
            return f"Backpropagation through a model that runs some neurons {self.runs:,} times"
        if self.runs > 1:
            return f"Backpropagation through {self.runs:,} runs of a network"
        read = max(len(self.inputs), *(len(unit.inputs) for unit in self.layers[0]))
        sizes = [read, *map(len, self.layers)]
        shape = "-".join(map(str, sizes)) if len(sizes) <= 8 else f"{len(self.layers)}-layer"
        if not self.is_whole_model:
            return f"Backpropagation through a model that includes a {shape} network"
        return f"Backpropagation through a {shape} network"

    def bands(self) -> dict[Value, int]:
        """0 for the input, 1 and up for the layers, and one more for what comes after them."""
        band = dict.fromkeys(self.record.nodes, len(self.layers) + 1)
        if not self.layers:
            return band
        inputs, outputs = set(self.inputs), {unit.h for unit in self.units}
        for node in reversed(self.record.nodes):
            if node in inputs:
                band[node] = 0
            elif self.depth[node] > 0:
                leads_to_a_layer = band[node] <= len(self.layers)
                if node in outputs or leads_to_a_layer:
                    band[node] = self.depth[node]
            for x in node.input_nodes:
                band[x] = min(band[x], band[node])
        return band

    def band_titles(self) -> dict[int, str]:
        count = len(self.layers)
        if not count:
            return {}
        first = "INPUT" if self.reads_data else "FEATURES"
        titles = {0: first, count: "OUTPUT LAYER", count + 1: "LOSS"}
        for i in range(1, count):
            titles[i] = f"HIDDEN LAYER {i}" if count > 2 else "HIDDEN LAYER"
        return titles
