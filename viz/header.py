"""The top of a picture: its title, its subtitle and its legend."""

from micrograd_course.text.styles import TEXT

from . import measure, palette
from .markup import Colours, line_of, name_span, tag, text, tinted_cell
from .measure import HEADING, INSET, ROW, text_width
from .scene import Scene

MARGIN = 18  # around the whole picture
PROSE_SIZE, LEADING = 15, 20
NARROWEST, WIDEST = 350, 450  # a paragraph's lines, which fit a phone even if the graph scrolls
KEY_WIDTH = 122  # of the sample box, which stands to the left of the legend's sentences
INDENT, LEGEND_SIZE, LEGEND_LEADING = KEY_WIDTH + 12, 12.5, 16  # of those sentences
FARTHEST = 1600  # in a long picture, the legend ends here and not at the far end


def header_of(scene: Scene, room: float) -> tuple[str, float, float]:
    """The title and the legend, side by side if they fit; and their width and height."""
    if scene.prose:
        return _title_and_prose(scene, room)
    subtitle_width = sum(measure.label_width(piece, 16) for piece in scene.subtitle)
    title_width = max(_title_width(scene), subtitle_width)
    sentences = [*(sentence for _, sentence in scene.legend), scene.hint]
    legend_width = INDENT + max(text_width(sentence, LEGEND_SIZE) for sentence in sentences)
    side_by_side = title_width + 24 + legend_width
    if side_by_side <= room:
        right = MARGIN + min(room, max(FARTHEST, side_by_side))
        x, y = right - legend_width, 12.0
    else:
        x, y = MARGIN, 68.0
    subtitle = "".join(name_span(piece, 16, "normal") for piece in scene.subtitle)
    legend = _legend(scene, x + INDENT, y + 13)
    parts = [_title(scene), line_of(subtitle, MARGIN, 55, class_="subtitle")]
    parts += [_key(scene, x, y), *legend]
    height = y + LEGEND_LEADING * max(3, len(legend)) + 16
    return "".join(parts), max(title_width, legend_width), height


def _key(scene: Scene, x: float, y: float) -> str:
    """A sample box, which says what each of its two cells holds."""
    root = TEXT.name(scene.root) if measure.label_width(scene.root) < 16 else "out"
    size = {"width": KEY_WIDTH, "height": HEADING + ROW}
    shapes = tag("rect", x=x, y=y, **size, rx=7, fill="white", stroke=palette.LINE)
    shapes += text("node", x + KEY_WIDTH / 2, y + 18, 13, palette.INK)
    shapes += tinted_cell("value", x + INSET, y + HEADING, 48, Colours.VALUE)
    return shapes + tinted_cell(f"∂{root}/∂·", x + 54, y + HEADING, 65, Colours.GRADIENT)


def _legend(scene: Scene, x: float, y: float) -> list[str]:
    """A line for each sentence. The hint is hidden until the style sheet for screens shows it."""
    lines = []
    for colour, sentence in scene.legend:
        lines.append(text(sentence, x, y, LEGEND_SIZE, colour, text_anchor="start"))
        y += LEGEND_LEADING
    if scene.hint:
        hidden = {"class_": "hint", "display": "none", "text_anchor": "start"}
        lines.append(text(scene.hint, x, y, LEGEND_SIZE, palette.INK, **hidden))
    return lines


def _title_width(scene: Scene) -> float:
    return text_width(scene.title, 21)  # a size up, as it is bold


def _title(scene: Scene) -> str:
    return text(scene.title, MARGIN, 32, 20, palette.INK, font_weight="bold", text_anchor="start")


def _title_and_prose(scene: Scene, room: float) -> tuple[str, float, float]:
    room = min(max(room, NARROWEST), WIDEST)
    shapes, width, y = _title(scene), _title_width(scene), 32.0
    for paragraph in scene.prose:
        y += LEADING / 3
        for line in measure.wrapped(paragraph, PROSE_SIZE, room):
            y += LEADING
            shapes += text(line, MARGIN, y, PROSE_SIZE, palette.INK, text_anchor="start")
            width = max(width, text_width(line, PROSE_SIZE))
    return shapes, width, y + (LEADING if scene.boxes else 0)
