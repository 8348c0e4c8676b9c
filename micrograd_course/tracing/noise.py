"""Dropout's masks for a batch: the very ones that the plain loop over its rows would draw."""

from collections.abc import Sequence

import numpy as np

from ..dropout import Stream, masks
from ..nested import Array
from .dataset import Dataset, Numbers
from .trace import Noise


class Draws:
    """Making one takes the numbers from the streams, for these rows of the data in this order."""

    def __init__(self, noises: Sequence[Noise], data: Dataset, which: Numbers | None) -> None:
        """`noises` has what one row of each group draws."""
        self._noises = noises
        self._drawn: dict[Stream, tuple[Array, Numbers]] = {}  # and where each row's numbers start
        for stream in dict.fromkeys(stream for noise in noises for stream in noise):
            counts = np.array([len(noise.get(stream, ())) for noise in noises])
            groups, _ = data.homes
            per_row = counts[groups if which is None else groups[which]]
            ends = np.cumsum(per_row)
            self._drawn[stream] = stream.take(int(ends[-1])), ends - per_row

    def masks(self, group: int, among: Numbers | range) -> list[Array]:
        """For each stream that the group uses, rows × masks. `among` are places in `which`."""
        found = []
        for stream, uses in self._noises[group].items():
            numbers, starts = self._drawn[stream]
            draws = numbers[starts[among, None] + np.arange(len(uses))]
            found.append(masks(draws, np.array(list(uses.values()))))
        return found

    def put_back(self, from_row: int = 0) -> None:
        """Undo the draws for the rows from this place in `which` on."""
        for stream, (numbers, starts) in self._drawn.items():
            if from_row < len(starts):
                stream.put_back(len(numbers) - int(starts[from_row]))
