"""A large pass runs as two halves, so that a second core can take one of them.

The main thread offers the second half and works on the first. If no assistant has taken the offer
by then, it takes that back and does both. Each half has memory of its own, and their results are
added in one order. So the bits are the same whoever does the work.
"""

import contextlib
import threading
from collections.abc import Iterator
from enum import IntEnum
from time import perf_counter, process_time

import numpy as np

from ..numpy_runner import aligned
from .code import WORD, Code, Term, callable_from_python
from .loop import Pass, Tile, run_all, stop_at
from .lowering import RECORD, Records


class Desk(IntEnum):
    """The places in the array of integers that the two threads meet at."""

    IS_OPEN = 0  # the assistant leaves once this is 0
    OFFER = 1  # the record of a half that nobody has taken yet, or 0
    OUTCOME = 2  # 0 until the assistant has finished. Then 1, or 2 for a fault


def both_halves(first: list[int], second: list[int], desk: Records) -> Records:
    """The program of `in_halves`: a record for each half, and then the desk's address."""
    program = np.zeros((3, RECORD), np.int64)
    program[:2, : Pass.DATA], program[2, 0] = (first, second), desk.ctypes.data
    return program


def in_halves(code: Code) -> None:
    """Like `one_pass`, with the same record."""
    given = dict(zip(Pass, code.words(code.record, len(Pass))))
    first, second, last = (given[Pass.PROGRAM] + i * RECORD * WORD for i in range(3))
    desk = code.load(last)
    tile = dict(zip(Tile, code.words(code.load(second + Pass.PROGRAM * WORD), len(Tile))))
    count, size = given[Pass.COUNT], tile[Tile.ROWS]
    tiles = (count + size - 1) / size
    middle = ((tiles + 1) / 2 * size).at_most(count)
    masks = given[Pass.MASKS] + middle * tile[Tile.MASK_COUNT] * WORD
    later = {Pass.FIRST: given[Pass.FIRST] + middle, Pass.COUNT: count - middle, Pass.MASKS: masks}
    _fill_in(code, first, given | {Pass.COUNT: middle})
    with code.when(middle.compare("==", count)):  # too few rows for two
        code.give(code.call(first))
    _fill_in(code, second, given | later)

    code.exchange(desk + Desk.OFFER * WORD, second)
    fault = code.call(first)
    stop_at(code, fault | _take_back_or_wait(code, desk))
    run_all(code, tile[Tile.HAND_IN])
    code.give(code.constant(0))


def _fill_in(code: Code, record: Term, words: dict[Pass, Term]) -> None:
    for place in list(Pass)[Pass.DATA :]:
        code.store(record + place * WORD, words[place])


def _take_back_or_wait(code: Code, desk: Term) -> Term:
    """See the second half finished. Gives 1 if it met a fault."""
    offer, outcome = code.exchange(desk + Desk.OFFER * WORD, 0), desk + Desk.OUTCOME * WORD
    with code.when(offer.compare("!=", 0)):
        code.store(outcome, code.call(offer) + 1)
    with code.as_long_as(lambda: code.load_from_thread(outcome).compare("==", 0)):
        code.idle()
    return code.exchange(outcome, 0) - 1


def assist(code: Code) -> None:
    """Its argument is the desk. It takes each offer that it is in time for."""
    is_open, offer, outcome = (code.record + place * WORD for place in Desk)
    with code.as_long_as(lambda: code.load_from_thread(is_open).compare("!=", 0)):
        code.idle()
        with code.when(code.load_from_thread(offer).compare("!=", 0)):
            taken = code.exchange(offer, 0)
            with code.when(taken.compare("!=", 0)):
                code.exchange(outcome, code.call(taken) + 1)
    code.give(code.constant(0))


class Assistant:
    """A second thread, but only while a second core is free: otherwise each waits for the other."""

    BUSY_BELOW = 1.5  # cores that the two threads got between them
    LONGEST_REST = 32

    def __init__(self) -> None:
        self.desk: Records = aligned((len(Desk),)).view(np.int64)
        self._rest = self._turns_off = 0

    @contextlib.contextmanager
    def helping(self) -> Iterator[None]:
        """One turn. After a turn on a busy machine it sits some out, and more each time."""
        if self._turns_off:
            self._turns_off -= 1
            yield
            return
        started, used_before = perf_counter(), process_time()
        with self._at_the_desk():
            yield
        cores = (process_time() - used_before) / (perf_counter() - started)
        self._rest = min(2 * self._rest + 1, self.LONGEST_REST) if cores < self.BUSY_BELOW else 0
        self._turns_off = self._rest

    @contextlib.contextmanager
    def _at_the_desk(self) -> Iterator[None]:
        work = callable_from_python((assist,))
        thread = threading.Thread(target=lambda: work(self.desk.ctypes.data), daemon=True)
        try:
            self.desk[Desk.IS_OPEN] = 1
            with contextlib.suppress(RuntimeError):  # the system allows no more threads
                thread.start()
            yield
        finally:
            self.desk[Desk.IS_OPEN] = 0
            if thread.is_alive():
                thread.join()
