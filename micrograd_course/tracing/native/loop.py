"""The training loop, as kernels that run lists of other kernels.

fit's epochs become one flat list of records: `one_pass` for each batch, `end_step` after it, and
`end_epoch`. `run` carries a list out, so Python is not needed between steps.
"""

from enum import IntEnum

from .code import DOUBLE, WORD, Code, Term, Variable, vector
from .lowering import RECORD


class State(IntEnum):
    """The places in an array of floats that the loop keeps its numbers in."""

    BATCH_LOSS = 0
    EPOCH_LOSS = 1
    LOWEST = 2  # of any epoch
    LIMIT = 3  # a batch's loss must stay below it


class Tile(IntEnum):
    """The places in an array of integers that describes one compiled pass."""

    BEFORE = 0  # lists of records: for the shared numbers, for each tile, and for their gradients
    EACH = 1
    AFTER = 2
    ROWS = 3  # in a tile
    DATA_LINES = 4  # a table of the lines that take a row's numbers and then its masks
    DATA_COUNT = 5
    MASK_COUNT = 6
    SHARES = 7  # the line that holds each row's share of the mean


def run(code: Code) -> None:
    """Its argument is a list of records. It stops, and returns 1, at one that reports a fault."""
    _run(code, code.record)
    code.give(code.constant(0))


def _run(code: Code, records: Term) -> None:
    with code.until_zero(records, RECORD * WORD) as (record, kernel):
        fault = code.call(kernel, record)
        with code.when(fault.compare("!=", 0)):
            code.give(code.constant(1))


def one_pass(code: Code, lanes: int) -> None:
    """Add some rows' part of the mean loss, and of its gradient.

    They are `count` rows of the data from `first` on, or else those that `order` lists from there.
    """
    program, data, row_stride, column_stride, order, first, count, share, masks = code.arguments(9)
    tile = dict(zip(Tile, code.words(program, len(Tile))))
    size, lines, columns = tile[Tile.ROWS], tile[Tile.DATA_LINES], tile[Tile.DATA_COUNT]
    _run(code, tile[Tile.BEFORE])
    with code.loop(count, size) as start:
        is_full = (start + size).compare("<=", count)
        is_block = is_full & order.compare("==", 0) & row_stride.compare("==", WORD)
        with code.when(is_block & columns.compare(">", 0)), code.loop(columns) as column:
            source = data + (first + start) * WORD + column * column_stride
            _copy(code, code.load(lines + column * WORD), source, size * WORD, lanes)
        with code.when(is_block), code.loop(size * WORD, WORD * lanes) as at:
            code.store(tile[Tile.SHARES] + at, code.repeated(share, lanes))
        with code.when(is_block.compare("==", 0)), code.loop(size) as lane:
            # A tile that is not full repeats the last row, with no share in the mean.
            place = (start + lane).at_most(count - 1)
            is_real = (start + lane).compare("<", count)
            code.store(tile[Tile.SHARES] + lane * WORD, is_real.choose(share, 0))
            row = Variable(first + place)
            with code.when(order.compare("!=", 0)):
                row.set(code.load(order + row.get() * WORD))
            _into_lane(code, lane, lines, columns, data + row.get() * row_stride, column_stride)
            mask_row = masks + place * tile[Tile.MASK_COUNT] * WORD
            mask_lines = lines + columns * WORD
            _into_lane(code, lane, mask_lines, tile[Tile.MASK_COUNT], mask_row, code.constant(WORD))
        _run(code, tile[Tile.EACH])
    _run(code, tile[Tile.AFTER])
    code.give(code.constant(0))


def _into_lane(code: Code, lane: Term, lines: Term, count: Term, row: Term, stride: Term) -> None:
    with code.when(count.compare(">", 0)), code.loop(count) as column:
        code.store(code.load(lines + column * WORD) + lane * WORD, code.load(row + column * stride))


def _copy(code: Code, target: Term, source: Term, length: Term, lanes: int) -> None:
    with code.loop(length, WORD * lanes) as at:
        code.store(target + at, code.load(source + at, vector(lanes)))


def end_step(code: Code) -> None:
    """Check the batch's loss, count it into the epoch's, and run the optimizer's update."""
    state, update, share = code.arguments(3)
    loss, total = (
        code.load(state + WORD * at, DOUBLE) for at in (State.BATCH_LOSS, State.EPOCH_LOSS)
    )
    with code.when(loss.compare(">=", code.load(state + WORD * State.LIMIT, DOUBLE))):
        code.give(code.constant(1))
    code.store(state + WORD * State.EPOCH_LOSS, total + loss * share.reinterpreted())
    code.store(state + WORD * State.BATCH_LOSS, loss.like(0.0))
    _run(code, update)
    code.give(code.constant(0))


def end_epoch(code: Code, lanes: int) -> None:
    """Write down the epoch's two losses, keep its first weights if it was the best, and set lr.

    Any loss that has come in since the last step is the validation loss.
    """
    state, losses, theta, latest, best, length, lr, next_lr = code.arguments(8)
    loss = code.load(state + WORD * State.EPOCH_LOSS, DOUBLE)
    code.store(losses, loss)
    code.store(losses + WORD, code.load(state + WORD * State.BATCH_LOSS, DOUBLE))
    for place in (State.BATCH_LOSS, State.EPOCH_LOSS):
        code.store(state + WORD * place, loss.like(0.0))
    with code.when(loss.compare("<", code.load(state + WORD * State.LOWEST, DOUBLE))):
        code.store(state + WORD * State.LOWEST, loss)
        _copy(code, best, latest, length, lanes)
    _copy(code, latest, theta, length, lanes)
    code.store(lr, next_lr)
    code.give(code.constant(0))
