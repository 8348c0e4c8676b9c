"""What a node is to a network. Pictures and losses read it; the engine does not."""

from enum import StrEnum


class Role(StrEnum):
    """Pickles hold these strings, so they must not change."""

    INPUT = "input"
    PARAMETER = "parameter"
    PRE_ACTIVATION = "pre-activation"  # z, in a neuron that has an activation
    ACTIVATION = "activation"  # h
    LINEAR_NEURON = "linear neuron"  # z, in a neuron that has none
    SOFTMAX = "softmax"
