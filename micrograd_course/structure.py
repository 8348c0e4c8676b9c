"""How a Module prints: a line for each array of Values and each Module that it holds."""

from textwrap import indent

from .holdings import Holder, Kind, holdings
from .text.notation import abridged, counted, printable

LONGEST_LINE = 60  # characters; a Layer that would list more neurons is given by its shapes


def structure(module: Holder) -> str:
    lines = []
    for held in holdings(module):
        if held.kind is Kind.LEAVES:
            lines.append(f"{printable(held.path)}: {_shape(held.cells.shape)}")
        elif held.kind is Kind.MODULE and held.direct:
            lines.append(f"{printable(held.path)}: {_part(held.thing)}")
    heading = f"{type(module).__name__} with {counted(len(module.parameters()), 'parameter')}"
    shown = abridged(lines) if len(lines) > 40 else lines
    return "\n".join([heading, *(indent(line, "  ") for line in shown)])


def _part(module: Holder) -> str:
    text = repr(module)
    if "\n" in text or len(text) <= LONGEST_LINE:
        return text
    if arrays := module.named_arrays():
        shapes = ", ".join(f"{name} {_shape(cells.shape)}" for name, cells in arrays.items())
        return f"{type(module).__name__} with {shapes}"
    return structure(module)


def _shape(shape: tuple[int, ...]) -> str:
    return " × ".join(map(str, shape)) if len(shape) > 1 else counted(sum(shape) or 1, "Value")
