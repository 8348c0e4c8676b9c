"""The training loop, as kernels that run lists of other kernels.

fit's epochs become one flat list of records: `one_pass` for each batch, `end_step` after it, and
`end_epoch`. `run` carries a list out, so Python is not needed between steps.
"""

from enum import IntEnum

from .code import DOUBLE, WORD, Code, Term, Variable, vector
from .lowering import RECORD


class Tally(IntEnum):
    """The places in an array of floats that the loop keeps its numbers in."""

    BATCH_LOSS = 0
    EPOCH_LOSS = 1
    LOWEST = 2  # of any epoch
    LIMIT = 3  # a batch's loss must stay below it
    EPOCHS_DONE = 4  # these two are integers
    EPOCHS_WANTED = 5


class Log(IntEnum):
    """The columns of a table of floats with a row for each epoch."""

    LOSS = 0
    VALIDATION_LOSS = 1
    NEXT_LR = 2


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
    HAND_IN = 8  # records that add the loss and the gradient to the machine's, if AFTER does not


class Pass(IntEnum):
    """The places in a pass's record.

    Its rows are COUNT from FIRST on: of those that ORDER lists, or of the data if ORDER is 0. The
    data then lie tile by tile, each with a line for each column, and FIRST starts a tile.
    """

    KERNEL = 0
    PROGRAM = 1  # laid out as Tile says
    DATA = 2
    ROW_BYTES = 3
    ORDER = 4
    FIRST = 5
    COUNT = 6
    SHARE = 7  # of each row in the mean
    MASKS = 8  # dropout's, row by row


def run(code: Code) -> None:
    """Run a list of records so many times. It stops, and returns 1, at one that says to stop."""
    records, times = code.words(code.record, 2)
    with code.loop(times):
        run_all(code, records)
    code.give(code.constant(0))


def run_all(code: Code, records: Term) -> None:
    record = Variable(records)
    with code.as_long_as(lambda: code.load(record.get()).compare("!=", 0)):
        stop_at(code, code.call(record.get()))
        record.set(record.get() + RECORD * WORD)


def stop_at(code: Code, fault: Term) -> None:
    with code.when(fault.compare("!=", 0)):
        code.give(code.constant(1))


def one_pass(code: Code, lanes: int) -> None:
    """Add some rows' part of the mean loss, and of its gradient."""
    given = dict(zip(Pass, code.words(code.record, len(Pass))))
    tile = dict(zip(Tile, code.words(given[Pass.PROGRAM], len(Tile))))
    count, share = given[Pass.COUNT], code.repeated(given[Pass.SHARE], lanes)
    run_all(code, tile[Tile.BEFORE])
    with code.loop(count, tile[Tile.ROWS]) as start:
        # The spare lanes of the last tile hold real rows too, but have no share in the mean.
        with code.loop(tile[Tile.ROWS], lanes) as lane:
            rows_left = code.repeated(count - start - lane, lanes)
            is_counted = code.counting(lanes).compare("<", rows_left)
            code.store(tile[Tile.SHARES] + lane * WORD, is_counted.choose(share, 0))
        with code.when(given[Pass.ORDER].compare("==", 0)):
            _load_tile(code, given, tile, start, lanes)
        with code.when(given[Pass.ORDER].compare("!=", 0)):
            _load_rows(code, given, tile, start)
        run_all(code, tile[Tile.EACH])
    run_all(code, tile[Tile.AFTER])
    code.give(code.constant(0))


def _load_tile(
    code: Code, given: dict[Pass, Term], tile: dict[Tile, Term], start: Term, lanes: int
) -> None:
    columns, length = tile[Tile.DATA_COUNT], tile[Tile.ROWS] * WORD
    top = given[Pass.DATA] + (given[Pass.FIRST] + start) * given[Pass.ROW_BYTES]
    with code.when(columns.compare(">", 0)), code.loop(columns) as column:
        line = code.load(tile[Tile.DATA_LINES] + column * WORD)
        _copy(code, line, top + column * length, length, lanes)


def _load_rows(code: Code, given: dict[Pass, Term], tile: dict[Tile, Term], start: Term) -> None:
    lines, columns, masks = tile[Tile.DATA_LINES], tile[Tile.DATA_COUNT], tile[Tile.MASK_COUNT]
    with code.loop(tile[Tile.ROWS]) as lane:
        place = (start + lane).at_most(given[Pass.COUNT] - 1)
        row = code.load(given[Pass.ORDER] + (given[Pass.FIRST] + place) * WORD)
        _into_lane(code, lane, lines, columns, given[Pass.DATA] + row * given[Pass.ROW_BYTES])
        mask_row = given[Pass.MASKS] + place * masks * WORD
        _into_lane(code, lane, lines + columns * WORD, masks, mask_row)


def _into_lane(code: Code, lane: Term, lines: Term, count: Term, row: Term) -> None:
    with code.when(count.compare(">", 0)), code.loop(count) as column:
        code.store(code.load(lines + column * WORD) + lane * WORD, code.load(row + column * WORD))


def _copy(code: Code, target: Term, source: Term, length: Term, lanes: int) -> None:
    with code.loop(length, WORD * lanes) as at:
        code.store(target + at, code.load(source + at, vector(lanes)))


def end_step(code: Code) -> None:
    """Check the batch's loss, count it into the epoch's, and run the optimizer's update."""
    tally, update, share = code.arguments(3)
    loss, total = (
        code.load(tally + WORD * at, DOUBLE) for at in (Tally.BATCH_LOSS, Tally.EPOCH_LOSS)
    )
    with code.when(loss.compare(">=", code.load(tally + WORD * Tally.LIMIT, DOUBLE))):
        code.give(code.constant(1))
    code.store(tally + WORD * Tally.EPOCH_LOSS, total + loss * share.reinterpreted())
    code.store(tally + WORD * Tally.BATCH_LOSS, loss.like(0.0))
    run_all(code, update)
    code.give(code.constant(0))


def end_epoch(code: Code, lanes: int) -> None:
    """Write down the epoch's two losses, keep its first weights if it was the best, and set lr.

    Any loss that has come in since the last step is the validation loss. After the last epoch that
    is wanted, it says to stop.
    """
    tally, log, theta, latest, best, length, lr = code.arguments(7)
    at = {place: tally + WORD * place for place in Tally}
    done, loss = code.load(at[Tally.EPOCHS_DONE]), code.load(at[Tally.EPOCH_LOSS], DOUBLE)
    entry = log + done * (len(Log) * WORD)
    code.store(entry + WORD * Log.LOSS, loss)
    code.store(entry + WORD * Log.VALIDATION_LOSS, code.load(at[Tally.BATCH_LOSS], DOUBLE))
    for place in (Tally.BATCH_LOSS, Tally.EPOCH_LOSS):
        code.store(at[place], loss.like(0.0))
    with code.when(loss.compare("<", code.load(at[Tally.LOWEST], DOUBLE))):
        code.store(at[Tally.LOWEST], loss)
        _copy(code, best, latest, length, lanes)
    _copy(code, latest, theta, length, lanes)
    code.store(lr, code.load(entry + WORD * Log.NEXT_LR, DOUBLE))
    code.store(at[Tally.EPOCHS_DONE], done + 1)
    is_last = (done + 1).compare("==", code.load(at[Tally.EPOCHS_WANTED]))
    code.give(is_last.choose(code.constant(1), 0))
