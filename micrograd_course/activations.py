"""Find the units in a graph, and judge each by its slopes: for `unit_report` and `diagnose`."""

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import Any

import numpy as np

from . import ops
from .calculus import derivatives_through
from .engine import Value, order
from .nested import Array
from .record import gradients_through, with_leaves
from .roles import Role

FLAT = 0.01  # a slope smaller than this passes next to no gradient
MOSTLY = 0.9  # of the rows
BY_HAND = (ops.RELU, ops.SIGMOID, ops.TANH)  # these make a unit even outside a Neuron
FARTHEST = 20  # nodes that the search for a unit's weight goes through


class Status(StrEnum):
    """A Unit holds these as plain strings, which is how users print, compare and pickle them."""

    FINE = "fine"
    SATURATED = "saturated"
    DEAD = "dead"
    OFF = "off"  # its slope is 0, but it was shown only one row


@dataclass
class Firing:
    """One unit on one row. `steps` lead from z to h."""

    z: Value
    h: Value
    steps: list[Value]

    def slope(self) -> float:
        """dh/dz."""
        return gradients_through(with_leaves(self.steps), self.steps)[self.z]

    def slope_as_value(self) -> Value:
        """The same as a formula, so that tracing one row gives it for all of them."""
        return derivatives_through(self.steps, self.h, [self.z])[0]

    def weight(self, is_weight: Callable[[Value], bool]) -> Value | None:
        """The nearest one. It stands for the unit on every row, and at every position."""
        return self.z if is_weight(self.z) else _nearest(self.z, is_weight, FARTHEST)


def activations_in(outputs: Sequence[Any]) -> list[Firing]:
    """Each Neuron's, whatever its function; then each relu, sigmoid or tanh of the user's."""
    steps = order(each for each in outputs if isinstance(each, Value))
    found = []
    for h in steps:
        if h.role == Role.ACTIVATION and (z := _nearest(h, _is_pre_activation)) is not None:
            found.append(Firing(z, h, order([h], seen={z})))
    in_neurons = {step for each in found for step in each.steps}
    by_hand = [h for h in steps if h.op in BY_HAND and h not in in_neurons]
    # By id: in traced code, a Counter that hashed a number of the data would be refused.
    inputs = chain.from_iterable(step.inputs for step in steps) if by_hand else ()
    uses = Counter(map(id, inputs))
    for h in by_hand:
        (z,) = h.inputs
        # Where z has another use, as in a leaky ReLU, its gradient need not go through h.
        if uses[id(z)] == 1 and h.role != Role.SOFTMAX:
            found.append(Firing(z, h, [h]))
    return found


def status_of(slopes: Array) -> Status:
    """From a unit's slope on each row."""
    if not slopes.any():
        return Status.DEAD if len(slopes) > 1 else Status.OFF
    nearly_flat = (slopes != 0) & (np.abs(slopes) < FLAT)
    return Status.SATURATED if np.mean(nearly_flat) >= MOSTLY else Status.FINE


def _is_pre_activation(node: Value) -> bool:
    return node.role == Role.PRE_ACTIVATION


def _nearest(
    start: Value, is_wanted: Callable[[Value], bool], most: float = math.inf
) -> Value | None:
    """Among its inputs, then among theirs, and so on, through at most so many nodes."""
    waiting, seen, searched = deque([start]), {start}, 0
    while waiting and searched < most:
        searched += 1
        for x in waiting.popleft().inputs:
            if isinstance(x, Value) and x not in seen:
                if is_wanted(x):
                    return x
                seen.add(x)
                waiting.append(x)
    return None
