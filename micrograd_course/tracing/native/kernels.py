"""The kernels: loops over the lines of a tile. A line is a few vectors, with a row in each lane.

Each function writes one kernel. Its Python arguments are fixed when it is compiled, and its sizes
and addresses come from its record, so one kernel serves many layers and models. A *table* has the
addresses of each line's operands, which lets a loop gather and scatter for free.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from .code import DOUBLE, INT, WORD, Code, Term, Variable, vector
from .primitives import MAY_FAIL, PASS_IT_ON, PRIMITIVES


class Statement(NamedTuple):
    """One instruction of a fused loop. Numbers name the operands, and after them the results."""

    name: str
    inputs: tuple[int, ...]
    is_stored: bool  # otherwise only the later statements use it


class _Alarm:
    """Collects whether any of the numbers shown to it was not finite."""

    def __init__(self, code: Code, lanes: int) -> None:
        self._bits = Variable(code.constant(0, vector(lanes, INT)))

    def check(self, x: Term) -> None:
        self._bits.set(self._bits.get() | (x - x).reinterpreted())  # 0, or else NaN

    def get(self) -> Term:
        return self._bits.get()


class Body(NamedTuple):
    """What a fused loop does with each vector."""

    shared: tuple[bool, ...]  # for each operand, whether it is one number for its whole line
    statements: tuple[Statement, ...]

    @property
    def addresses(self) -> int:
        """How many it needs: each operand's, and then each stored result's."""
        return len(self.shared) + sum(statement.is_stored for statement in self.statements)


def _apply(
    body: Body, lanes: int, addresses: list[Term], at: Term, known: dict[int, Term], alarm: _Alarm
) -> None:
    """The statements for one vector. The `known` operands are in registers already."""
    code, count = at.code, len(body.shared)
    terms = [known.get(i) or code.load(addresses[i] + at, vector(lanes)) for i in range(count)]
    suspects: set[int] = set()
    for name, inputs, _ in body.statements:
        if name not in PASS_IT_ON:
            suspects.update(inputs)
        if name in MAY_FAIL:
            suspects.add(len(terms))
        terms.append(PRIMITIVES[name](*(terms[i] for i in inputs)))
    for i in sorted(suspects):
        alarm.check(terms[i])
    stored = [
        term for term, statement in zip(terms[count:], body.statements) if statement.is_stored
    ]
    for address, term in zip(addresses[count:], stored):
        code.store(address + at, term)


def _spread(body: Body, lanes: int, addresses: list[Term]) -> dict[int, Term]:
    shared = [i for i, is_shared in enumerate(body.shared) if is_shared]
    return {i: addresses[i].code.spread(addresses[i], lanes) for i in shared}


def entrywise(code: Code, lanes: int, body: Body) -> None:
    """Several instructions in one loop."""
    table, lines, length = code.arguments(3)
    alarm = _Alarm(code, lanes)
    with code.loop(lines) as line:
        addresses = code.words(table + line * (WORD * body.addresses), body.addresses)
        shared = _spread(body, lanes, addresses)
        with code.loop(length, WORD * lanes) as at:
            _apply(body, lanes, addresses, at, shared, alarm)
    code.give(alarm.get())


def reduction(code: Code, lanes: int, name: str) -> None:
    """A line of the table has the output's address, and then each term's."""
    table, lines, terms, length = code.arguments(4)
    alarm = _Alarm(code, lanes)
    with code.loop(lines) as line:
        entry = table + line * (terms + 1) * WORD
        with code.loop(length, WORD * lanes) as at:
            result = Variable(code.load(code.load(entry + WORD) + at, vector(lanes)))
            alarm.check(result.get())
            with code.loop(terms - 1) as term:
                x = code.load(code.load(entry + (term + 2) * WORD) + at, vector(lanes))
                alarm.check(x)
                result.set(PRIMITIVES[name](result.get(), x))
            code.store(code.load(entry) + at, result.get())
    code.give(alarm.get())


def sum_rows(code: Code, lanes: int) -> None:
    """Add each line's sum to a shared number."""
    table, lines, length = code.arguments(3)
    with code.loop(lines) as line:
        source, target = code.words(table + line * (2 * WORD), 2)
        total = Variable(code.constant(0.0, vector(lanes)))
        with code.loop(length, WORD * lanes) as at:
            total.set(total.get() + code.load(source + at, vector(lanes)))
        code.store(target, code.load(target, vector(1)) + _sums_of_lanes([total.get()]))
    code.give(code.constant(0))


def matrix_product(code: Code, lanes: int, height: int, width: int, body: Body) -> None:
    """z = W x, in blocks of `height` lines by `width` vectors that stay in registers.

    z is the first operand of `body`, which stores it or goes straight on to a ReLU, say.
    W's two strides make it Wᵀ as well. A block that would overhang is moved back, and so works
    some entries out again.
    """
    W, row_stride, column_stride, x, table, m, k, length = code.arguments(8)
    alarm = _Alarm(code, lanes)
    size, zero = WORD * lanes, code.constant(0.0, vector(lanes))
    with code.loop(length, width * size) as left, code.loop(m, height) as top:
        left, top = left.at_most(length - width * size), top.at_most(m - height)
        block = {(i, j): Variable(zero) for i, j in product(range(height), range(width))}
        weights, inputs = Variable(W + top * row_stride), Variable(x + left)
        offsets = [row_stride * i for i in range(height)]
        with code.loop(k):
            lefts = [partial(code.spread, weights.get() + offset, lanes) for offset in offsets]
            rights = [
                partial(code.load, inputs.get() + j * size, vector(lanes)) for j in range(width)
            ]
            _add_products(block, lefts, rights)
            weights.set(weights.get() + column_stride)
            inputs.set(inputs.get() + length)
        addresses = code.words(table, body.addresses)
        shared, corner = _spread(body, lanes, addresses), top * length + left
        for (i, j), z in block.items():
            _apply(
                body, lanes, addresses, corner + length * i + j * size, shared | {0: z.get()}, alarm
            )
    code.give(alarm.get())


def outer_product(code: Code, lanes: int, height: int, width: int) -> None:
    """dW += dz xᵀ, in blocks of `height` × `width` weights, each summed along the rows.

    A block that would overhang is moved back, and adds 0 to the weights that are done already.
    """
    dz, x, dW, m, k, length = code.arguments(6)
    zero = code.constant(0.0, vector(lanes))
    with code.loop(m, height) as first_row, code.loop(k, width) as first_column:
        top, left = first_row.at_most(m - height), first_column.at_most(k - width)
        block = {(i, j): Variable(zero) for i, j in product(range(height), range(width))}
        dz_lines = [dz + (top + i) * length for i in range(height)]
        x_lines = [x + (left + j) * length for j in range(width)]
        with code.loop(length, WORD * lanes) as at:
            lefts = [partial(code.load, line + at, vector(lanes)) for line in dz_lines]
            rights = [partial(code.load, line + at, vector(lanes)) for line in x_lines]
            _add_products(block, lefts, rights)
        is_new = code.counting(width).compare(">=", code.repeated(first_column - left, width))
        for i in range(height):
            with code.when((top + i).compare(">=", first_row)):
                sums = _sums_of_lanes([block[i, j].get() for j in range(width)])
                address = dW + ((top + i) * k + left) * WORD
                code.store(address, code.load(address, vector(width)) + is_new.choose(sums, 0.0))
    code.give(code.constant(0))


def _add_products(
    block: dict[tuple[int, int], Variable],
    lefts: Sequence[Callable[[], Term]],
    rights: Sequence[Callable[[], Term]],
) -> None:
    """block[i, j] += lefts[i]() × rights[j](), with each factor loaded once.

    The shorter list stays in registers, and the other's factors take turns in one more.
    """
    left_of, right_of = [*map(cache, lefts)], [*map(cache, rights)]
    places = sorted(block, key=itemgetter(0 if len(lefts) > len(rights) else 1))
    for i, j in places:
        block[i, j].set(left_of[i]().times_plus(right_of[j](), block[i, j].get()))


def _sums_of_lanes(vectors: list[Term]) -> Term:
    """One vector of the sums of these, found by adding up neighbouring lanes of two at a time."""
    count, lanes = len(vectors), vectors[0].type.count
    stride = 1  # the sums of so many vectors take turns along each of those that are left
    while len(vectors) > 1 and stride < lanes:
        vectors += vectors[-1:] * (len(vectors) % 2)
        starts = range(0, lanes, 2 * stride)
        low = [side + start + i for start in starts for side in (0, lanes) for i in range(stride)]
        high = [place + stride for place in low]
        pairs = zip(vectors[0::2], vectors[1::2])
        vectors, stride = [a.shuffled(b, low) + a.shuffled(b, high) for a, b in pairs], 2 * stride
    result = vectors[0]
    while stride < result.type.count:
        half = result.type.count // 2
        result = result.shuffled(result, range(half)) + result.shuffled(
            result, range(half, 2 * half)
        )
    return result.shuffled(vectors[1] if len(vectors) > 1 else result, range(count))


def pick(code: Code, is_table_shared: bool, is_backward: bool) -> None:
    """A line of the table has the addresses of the indices, the picks, and the first candidate.

    An index that is out of range is reported before anything is read or written with it.
    """
    table, lines, length, candidates, stride = code.arguments(5)
    with code.loop(lines) as line:
        indices, picks, first = code.words(table + line * (3 * WORD), 3)
        with code.loop(length, WORD) as at:
            index = code.load(indices + at, DOUBLE)
            is_inside = index.compare(">=", 0.0) & index.compare("<", candidates.reinterpreted())
            with code.when(is_inside.compare("==", 0)):
                code.give(code.constant(1))
            cell = first + Term(code, code.builder.fptosi(index.value, INT)) * stride
            if not is_table_shared:
                cell += at
            if is_backward:
                code.store(cell, code.load(cell, DOUBLE) + code.load(picks + at, DOUBLE))
            else:
                code.store(picks + at, code.load(cell, DOUBLE))
    code.give(code.constant(0))
