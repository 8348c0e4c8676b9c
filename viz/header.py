"""The top of a picture: its title, its subtitle and its legend."""

from micrograd_course.text.styles import TEXT

from . import measure, palette
from .markup import Colours, line_of, name_span, tag, text, tinted_cell
from .measure import HEADING, INSET, ROW, text_width
from .scene import Scene

MARGIN = 18  # around the whole picture
PROSE_SIZE, LEADING = 15, 20
NARROWEST, WIDEST = 350, 450  # a paragraph's lines, which fit a phone even if the graph scrolls


def header_of(scene: Scene, room: float) -> tuple[str, float, float]:
    """The title and the legend, side by side if they fit; and their width and height."""
    if scene.prose:
        return _title_and_prose(scene, room)
    start = {"text_anchor": "start"}
    title_width = max(
        text_width(scene.title, 21), sum(measure.label_width(piece, 16) for piece in scene.subtitle)
    )
    sentences = [*(sentence for _, sentence in scene.legend), scene.hint]
    legend_width = 134 + max(text_width(sentence, 12.5) for sentence in sentences)
    beside = title_width + 24 + legend_width <= room
    x, y = (
        (MARGIN + min(room, max(1600, title_width + 24 + legend_width)) - legend_width, 12.0)
        if beside
        else (MARGIN, 68.0)
    )
    root = TEXT.name(scene.root) if measure.label_width(scene.root) < 16 else "out"
    key = [
        tag(
            "rect",
            x=x,
            y=y,
            width=122,
            height=HEADING + ROW,
            rx=7,
            fill="white",
            stroke=palette.LINE,
        ),
        text("node", x + 61, y + 18, 13, palette.INK),
        tinted_cell("value", x + INSET, y + HEADING, 48, Colours.VALUE),
        tinted_cell(f"∂{root}/∂·", x + 54, y + HEADING, 65, Colours.GRADIENT),
    ]
    subtitle = "".join(name_span(piece, 16, "normal") for piece in scene.subtitle)
    parts = [
        _title(scene),
        line_of(subtitle, MARGIN, 55, class_="subtitle"),
        *key,
        *(
            text(sentence, x + 134, y + 13 + 16 * i, 12.5, colour, **start)
            for i, (colour, sentence) in enumerate(scene.legend)
        ),
    ]
    lines = len(scene.legend)
    if scene.hint:
        hidden = {"class_": "hint", "display": "none", **start}
        parts.append(text(scene.hint, x + 134, y + 13 + 16 * lines, 12.5, palette.INK, **hidden))
        lines += 1
    height = y + 16 * max(3, lines) + 16
    return "".join(parts), max(title_width, legend_width), height


def _title(scene: Scene) -> str:
    return text(scene.title, MARGIN, 32, 20, palette.INK, font_weight="bold", text_anchor="start")


def _title_and_prose(scene: Scene, room: float) -> tuple[str, float, float]:
    room = min(max(room, NARROWEST), WIDEST)
    shapes, width, y = _title(scene), text_width(scene.title, 21), 32.0
    for paragraph in scene.prose:
        y += LEADING / 3
        for line in measure.wrapped(paragraph, PROSE_SIZE, room):
            y += LEADING
            shapes += text(line, MARGIN, y, PROSE_SIZE, palette.INK, text_anchor="start")
            width = max(width, text_width(line, PROSE_SIZE))
    return shapes, width, y + (LEADING if scene.boxes else 0)
