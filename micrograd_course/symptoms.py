"""The usual reasons why a network does not learn. Each function looks for one in a Survey."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .activations import Status, status_of
from .survey import Survey
from .text.notation import abridged, counted, number

SPREAD = 1000  # between two layers' gradients, beyond which no one learning rate suits both
HUGE = 1000  # a gradient, as a multiple of the largest target
MOST_DEAD, MOST_SATURATED = 0.75, 0.5  # of a layer's units; a healthy ReLU layer has some dead
LARGE_INPUT, TINY_INPUT = 20.0, 0.001  # as a root mean square

CURES = {
    "unscaled": "Subtract each column's mean, and divide by its standard deviation.",
    "symmetric": "Start the weights at random numbers. Units that start alike stay alike.",
    "dead": "Start again with a lower learning rate, and biases at 0; or use tanh.",
    "saturated": 'Scale the inputs, and start with smaller weights, as init="scaled" does.',
    "unreached": "Use these in __call__, and look for a .data or detach() that cuts the graph.",
    "no gradient": "Look after them for a step or sign, a dead layer, or weights of 0.",
    "vanishing": 'Use ReLU with init="scaled", fewer layers, or skip connections.',
    "exploding": 'Start with smaller weights, as init="scaled" does, and scale the inputs.',
}


@dataclass(frozen=True)
class Finding:
    kind: str  # a key of CURES
    where: tuple[str, ...]  # the groups of parameters that it concerns
    evidence: str

    @property
    def cure(self) -> str:
        return CURES[self.kind]


def findings_in(survey: Survey) -> list[Finding]:
    """Causes come before their effects."""
    looks = (_unscaled, _symmetric, _flat_units, _cut_off, _out_of_proportion)
    return [finding for look in looks for finding in look(survey)]


def _unscaled(survey: Survey) -> Iterator[Finding]:
    sizes = {k: math.sqrt(np.mean(np.square(column))) for k, column in survey.inputs.items()}
    if sizes:
        largest = max(sizes, key=lambda k: sizes[k])
        if not TINY_INPUT < sizes[largest] < LARGE_INPUT:
            size = number(sizes[largest], 2)
            yield Finding("unscaled", (), f"The largest input, column {largest}, has size {size}.")


def _symmetric(survey: Survey) -> Iterator[Finding]:
    """Rows of a matrix that are equal, and that a step would leave equal."""
    weights = np.array([p.data for p in survey.parameters])
    twins = []
    for name, cells in survey.groups.items():
        used = cells[np.isfinite(survey.first_use[cells]).all(axis=1)] if cells.ndim == 2 else []
        if len(used) > 1 and (weights[used] == weights[used[0]]).all():
            steps = survey.sums[used]
            if np.allclose(steps, steps[0], rtol=1e-9, atol=0):
                twins.append(name)
    if twins:
        evidence = f"All units have the same weights and the same gradients in {_listed(twins)}."
        yield Finding("symmetric", tuple(twins), evidence)


def _flat_units(survey: Survey) -> Iterator[Finding]:
    for kind, most, meaning in [
        (Status.DEAD, MOST_DEAD, "a slope of 0 on every row"),
        (Status.SATURATED, MOST_SATURATED, "next to no slope on nine rows in ten"),
    ]:
        counts = {}
        for name, cells in survey.groups.items():
            units = [np.array(survey.slopes[i]) for i in cells.flat if i in survey.slopes]
            flat = sum(status_of(slopes) is kind for slopes in units)
            if units and flat >= most * len(units):
                counts[name] = f"{flat} of {len(units)} after {name}"
        if counts:
            evidence = f"Units with {meaning}: {_listed(list(counts.values()))}."
            yield Finding(kind.value, tuple(counts), evidence)


def _cut_off(survey: Survey) -> Iterator[Finding]:
    still = [name for name in survey.groups if survey.gradient(name) == 0]
    unreached = [name for name in still if np.isinf(survey.first_use[survey.groups[name]]).all()]
    rows = counted(survey.rows, "row")
    if unreached:
        evidence = f"The loss's graph does not hold {_listed(unreached)}, on any of {rows}."
        yield Finding("unreached", tuple(unreached), evidence)
    if (blocked := [name for name in still if name not in unreached]) and any(survey.losses):
        evidence = f"The gradient of {_listed(blocked)} is exactly 0 on all {rows}."
        yield Finding("no gradient", tuple(blocked), evidence)


def _out_of_proportion(survey: Survey) -> Iterator[Finding]:
    """A small gradient is no fault if a large one gets past it, as with attention's keys."""
    size = _size_of_each_layer(survey)
    if not size:
        return
    fed_by = {name: _layers_feeding(name, size, survey) for name in size}

    def at(name: str) -> str:
        return f"{number(size[name], 2)} at {name}"

    def is_dwarfed(names: set[str], by: str) -> bool:
        return all(SPREAD * size[name] < size[by] for name in names)

    high = max(size, key=size.__getitem__)
    if size[high] > HUGE * max(1.0, survey.largest_target):
        yield Finding("exploding", (high,), f"The gradient reaches {at(high)}.")
        return
    for low in sorted(size, key=size.__getitem__):
        later = {name for name in size if low in fed_by[name]}
        top = max(later, key=size.__getitem__, default=low)
        if is_dwarfed({low, *fed_by[low]}, by=top):
            evidence = f"Going back, the gradient falls from {at(top)} to {at(low)}."
            yield Finding("vanishing", (low,), evidence)
            return
        if size[high] > 1 and high in fed_by[low] and is_dwarfed({low, *later}, by=high):
            evidence = f"Going back, the gradient grows from {at(low)} to {at(high)}."
            yield Finding("exploding", (high,), evidence)
            return


def _layer_of(group: str) -> str:
    layer, _, part = group.rpartition(".")
    return layer if part in ("weight", "bias") else group


def _size_of_each_layer(survey: Survey) -> dict[str, float]:
    """A layer goes by the name of its group with the largest gradient. A NaN counts as infinite."""
    layers = defaultdict(list)
    for name in survey.groups:
        if (size := survey.gradient(name)) != 0:
            layers[_layer_of(name)].append((math.inf if math.isnan(size) else size, name))
    return {name: size for size, name in map(max, layers.values())}


def _layers_feeding(name: str, layers: Iterable[str], survey: Survey) -> set[str]:
    feeding = set(map(_layer_of, survey.fed_by[name]))
    return {other for other in layers if _layer_of(other) in feeding}


def _listed(names: list[str]) -> str:
    return ", ".join(abridged(names))
