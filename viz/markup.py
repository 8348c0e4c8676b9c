"""SVG elements and typeset text. Whatever a user wrote is escaped here."""

from enum import Enum
from html import escape

from micrograd_course.text.notation import Part, label_parts

from . import measure, palette
from .measure import INSET, ROW

SANS = "Arial, Helvetica, 'Liberation Sans', sans-serif"
SERIF = "'Times New Roman', Times, 'Liberation Serif', serif"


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
    spans, level = [], 0.0
    under: tuple[str, float] | None = None  # the script before, which the next may stack with
    overhang = 0.0
    for position, words in parts:
        rise = {"": 0.0, "_": 0.24, "^": -0.4}[position] * size
        width = (
            measure.text_width(words, size * measure.SCRIPT) * 0.88
        )  # Times is narrower than Arial
        dx, overhang = overhang, 0.0
        if position and under and under[0] != position:
            dx, overhang, under = -under[1], max(0.0, under[1] - width), None
        else:
            under = (position, width) if position else None
        script = {"font_size": size * measure.SCRIPT, "font_style": "normal"} if position else {}
        shift = {"dx": dx or None, "dy": rise - level or None}
        spans.append(tag("tspan", escape(words), **shift, **script))
        level = rise
    if level:  # a zero-width character carries the way back to the baseline
        spans.append(tag("tspan", "\u200b", dx=overhang or None, dy=-level))
    return "".join(spans)
