"""SVG elements and typeset text. Whatever a user wrote is escaped here."""

from enum import Enum
from html import escape

from micrograd_course.text.notation import Part, label_parts

from . import measure, palette
from .measure import INSET, ROW

SANS = "Arial, Helvetica, 'Liberation Sans', sans-serif"
SERIF = "'Times New Roman', Times, 'Liberation Serif', serif, 'Liberation Sans'"
DROP = {"": 0.0, "_": 0.24, "^": -0.4}  # below the baseline, in ems, for each position of a Part
NARROWER = 0.88  # Times, against the Arial that is measured


class Colours(Enum):
    """A number's ink, and the tint of its cell."""

    VALUE = (palette.FORWARD, palette.FORWARD_TINT)
    GRADIENT = (palette.BACKWARD, palette.BACKWARD_TINT)
    ZERO = (palette.MUTED, palette.ZERO_TINT)
    ALARM = ("white", palette.BACKWARD)

    def __init__(self, ink: str, tint: str) -> None:
        self.ink, self.tint = ink, tint


def tag(element: str, content: str = "", /, **attributes: object) -> str:
    """An element. In attribute names, _ stands for -; attributes that are None are left out."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{element}{written}>{content}</{element}>" if content else f"<{element}{written}/>"


def _attribute(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")
    return escape(str(value)).replace("&#x27;", "'")


def text(words: str, x: float, y: float, size: float, fill: str, /, **more: object) -> str:
    return tag("text", escape(words), x=x, y=y, font_size=size, fill=fill, **more)


def tinted_cell(
    words: str, x: float, y: float, width: float, colours: Colours, /, **more: object
) -> str:
    shape = tag("rect", x=x, y=y, width=width, height=ROW - INSET, rx=4, fill=colours.tint)
    size = measure.NUMBER_SIZE
    return shape + text(words, x + width / 2, y + 16, size, colours.ink, font_weight="bold", **more)


def line_of(spans: str, left: float, y: float, /, **more: object) -> str:
    """Text made of spans. It is anchored at its start: LibreOffice centres each span on its own."""
    keep_spaces = {"xml:space": "preserve"}  # which it would trim from the ends of each span
    return tag("text", spans, x=left, y=y, text_anchor="start", **keep_spaces, **more)


def name_span(label: str, size: float = measure.NAME_SIZE, slant: str = "italic") -> str:
    spans = _spans(label_parts(label), size)
    style = {"font_family": SERIF, "font_style": slant, "font_size": size, "fill": palette.INK}
    return tag("tspan", spans, class_="name", **style) if spans else ""


def caption_span(parts: list[Part], fill: str = palette.MUTED) -> str:
    size = measure.TEXT_SIZE
    return tag("tspan", _spans(parts, size), font_size=size, fill=fill) if parts else ""


def _spans(parts: list[Part], size: float) -> str:
    """Text with its scripts. A subscript and a superscript are stacked one above the other."""
    spans = []
    level = 0.0  # how far below the baseline the last span stands
    lone_position, lone_width = "", 0.0  # of the last span, if it is a script with no partner yet
    overhang = 0.0  # how far the first of two stacked scripts reaches beyond the second
    for position, words in parts:
        width = measure.text_width(words, size * measure.SCRIPT) * NARROWER
        if position and lone_position and position != lone_position:
            dx, overhang = -lone_width, max(0.0, lone_width - width)  # go back, to stack them
            lone_position = ""
        else:
            dx, overhang = overhang, 0.0
            lone_position, lone_width = position, width
        dy = DROP[position] * size - level
        level = DROP[position] * size
        script = {"font_size": size * measure.SCRIPT, "font_style": "normal"} if position else {}
        spans.append(tag("tspan", escape(words), dx=dx or None, dy=dy or None, **script))
    if level:  # a zero-width character carries the way back to the baseline
        spans.append(tag("tspan", "\u200b", dx=overhang or None, dy=-level))
    return "".join(spans)
