"""The table's rules as plain instructions, for the page's interpreter to carry out.

A listing works on a row of registers: its inputs, then its constants, then one for the result of
each instruction.
"""

from collections.abc import Callable, Sequence
from typing import Any

from micrograd_course import ops
from micrograd_course.elementary import Number
from micrograd_course.engine import Value
from micrograd_course.optim import SGD
from micrograd_course.tracing.instructions import ENTRYWISE, Buffer, Listing, Span
from micrograd_course.tracing.tape import StandIn, Tape
from micrograd_course.tracing.updates import GRADIENT, THETA, update_of
from micrograd_course.tracing.user_rules import runs_on_arrays

from .plain import Json, plain_number

_WITHOUT_A_FORMULA = ("singular", "batch_mean", "table", "picked")


class CannotExport(Exception):
    """A rule does something that only Python can. The message says what."""


def rules_of(op: ops.Op, fixed: Sequence[float | None]) -> Json:
    """An operation's value, slopes and domain. An input is None unless it is a fixed number."""
    if op.built_in and op.name in _WITHOUT_A_FORMULA:
        raise CannotExport("has no formula")
    if not runs_on_arrays(op, fixed):
        raise CannotExport("uses if, try or math, which only Python can run")
    domain = op.domain
    holds = domain.holds if domain else None
    return {
        "forward": _listing(lambda *xs: [op.forward(*xs)], fixed),
        "slopes": _listing(op.slopes, [*fixed, None]),
        "holds": holds and _listing(lambda *xs: [holds(*xs)], fixed),
        "domain": domain and {"needs": domain.needs, "written": domain.written},
    }


def functions() -> Json:
    """The functions that a printed local derivative may call, for checking its digits."""
    called = (ops.EXP, ops.LOG, ops.SIN, ops.COS, ops.SIGN, ops.SIGMOID)
    return {op.name: rules_of(op, [None])["forward"] for op in called}


def descent() -> Json:
    """SGD's own update: from a parameter, its gradient and the rate to the new parameter."""
    update = update_of(SGD([Value(0.0)]))
    assert update
    first_setting = GRADIENT + 1  # the optimizer's settings have the buffers after the gradient's
    rate = first_setting + update.attributes.index("lr")
    inputs = [Span(buffer, 0, 1) for buffer in (THETA, GRADIENT, rate)]
    return _on_registers(update.listing, inputs, inputs[:1])


def _listing(rule: Callable[..., Sequence[Number]], fixed: Sequence[float | None]) -> Json:
    room = len(fixed)  # no rule has more results than inputs
    tape = Tape([Buffer(room, per_row=False)] * 2, careful=True)  # the inputs, then the results
    inputs = [Span(0, i, 1) for i in range(room)]
    arguments = [StandIn(tape, span) if x is None else x for span, x in zip(inputs, fixed)]
    results = rule(*arguments)
    outputs = [Span(1, i, 1) for i in range(len(results))]
    for result, output in zip(results, outputs):
        tape.store(result, output, varies=True)
    return _on_registers(tape.finish(), inputs, outputs)


def _on_registers(listing: Listing, inputs: list[Span], outputs: list[Span]) -> Json:
    operands = [x for instruction in listing.instructions for x in instruction.inputs]
    constants = list(dict.fromkeys(x for x in operands if isinstance(x, float)))
    register: dict[Any, int] = {x: i for i, x in enumerate([*inputs, *constants])}
    instructions: list[list[str | int]] = []
    for name, reads, output, detail in listing.instructions:
        if name not in ENTRYWISE:
            raise CannotExport(f"uses NumPy's {detail.__name__}, which the page does not have")
        if name == "positive":  # a copy needs no register of its own
            register[output] = register[reads[0]]
            continue
        instructions.append([name, *(register[x] for x in reads)])
        register[output] = len(inputs) + len(constants) + len(instructions) - 1
    return {
        "constants": [plain_number(x) for x in constants],
        "instructions": instructions,
        "results": [register[output] for output in outputs],
    }
