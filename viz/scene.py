"""A scene: the boxes, arrows and bands of a picture. A view fills it in; svg.py draws it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from micrograd_course.nested import Array
from micrograd_course.text.notation import Part

Point = tuple[float, float]
NO_NODE = -1  # in the row of a plain number


class Frame(NamedTuple):
    """A rectangle. As everywhere in a picture, y points down."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def around(cls, centre: Point, size: Point) -> "Frame":
        (x, y), (width, height) = centre, size
        return cls(x - width / 2, y - height / 2, width, height)

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


@dataclass
class Row:
    """A value beside its gradient."""

    node: int  # its place in the graph's order, by which a page finds it; or else NO_NODE
    value: float
    gradient: float | None
    label: str = ""
    room: float = 0.0  # the least width of each cell, so that a column of rows lines up


class Kind(StrEnum):
    """What a box stands for. The SVG has these as class names."""

    NODE = "node"
    PARAMETER = "parameter"
    CONSTANT = "constant"
    INACTIVE = "inactive"  # a unit whose slope is 0 for this input


@dataclass
class Share:
    """One class of a cross-entropy. Its p is worked out inside that operation, and is no node."""

    logit: Row
    p: float
    target: Row
    is_gradient: bool  # whether p - y is the whole of the logit's gradient


class Verdict(StrEnum):
    """On a number from a student's engine. The SVG has these as class names."""

    RIGHT = "agrees"
    WRONG = "wrong"
    FIRST_WRONG = "first-wrong"
    UNKNOWN = "unknown"  # the engine did not get this far, or does not keep the number


@dataclass
class Comparison:
    """A student's number beside the right one, both as they are to be written."""

    label: str
    theirs: str
    right: str
    verdict: Verdict

    @property
    def sign(self) -> str:
        if self.verdict is Verdict.UNKNOWN:
            return ""
        return "=" if self.verdict is Verdict.RIGHT else "≠"


@dataclass(eq=False)
class Grids:
    """A matrix of values beside the matrix of their gradients."""

    values: Array
    gradients: Array | None  # plain numbers have none
    rules: list[list[Part]] = field(default_factory=list)  # how its gradient is passed back
    size: Point = (0.0, 0.0)  # the room that all this takes


@dataclass(eq=False)
class Box:
    name: str
    operation: list[Part]
    rows: list[Row]
    kind: Kind = Kind.NODE
    compact: bool = False  # the name stands beside the numbers, not above them
    room: float = 0.0  # the least width of that name
    tip: str = ""  # shown on hover
    column: int = 0
    band: int = 0
    unseen: list[int] = field(default_factory=list)  # other nodes that it stands for
    shares: list[Share] = field(default_factory=list)  # a table above its rows
    ordered: bool = False  # its arrows arrive, from the top, in the order of Scene.arrows
    output: int | None = None  # the node h, if this is a unit with an activation
    comparisons: list[Comparison] = field(default_factory=list)  # in place of rows
    grids: Grids | None = None  # in place of rows
    x: float = 0.0  # of the centre
    y: float = 0.0

    @property
    def nodes(self) -> list[int]:
        """All that it stands for, seen or not."""
        return [*self.unseen, *(row.node for row in self.rows if row.node != NO_NODE)]

    @property
    def is_flagged(self) -> bool:
        return any(line.verdict is Verdict.FIRST_WRONG for line in self.comparisons)


@dataclass(eq=False)
class Arrow:
    source: Box
    target: Box
    edges: list[str] = field(default_factory=list)  # the graph's edges that it stands for
    slope: float | None = None  # the local derivative to write on it
    weight: Row | None = None  # or the weight
    dead: bool = False  # no gradient flows along it
    thickness: float = 1.5
    tip: str = ""
    curve: list[Point] = field(default_factory=list)  # a start, then three points for each Bézier
    label_at: Point | None = None


@dataclass
class Scene:
    title: str
    subtitle: list[str]  # in pieces, each of which is written as a label is
    root: str  # the label of what the gradients are gradients of
    boxes: list[Box]
    arrows: list[Arrow]
    legend: list[tuple[str, str]]  # (colour, sentence)
    bands: dict[int, str] = field(default_factory=dict)  # titles, by Box.band
    notes: list[tuple[Point, str]] = field(default_factory=list)  # labels that stand alone
    hint: str = ""  # ends the legend, but only on a screen
    prose: list[str] = field(default_factory=list)  # paragraphs, in place of subtitle and legend

    @property
    def description(self) -> str:
        """For a reader who cannot see the picture."""
        return f"{self.title}. {' '.join(self.prose)}" if self.prose else self.title


class Placement(NamedTuple):
    """What a layout finds."""

    centre: dict[Box | Arrow, Point]  # of each box, and of each arrow's label
    to_label: dict[Arrow, list[Point]]  # each arrow's curve, as far as its label


def bend(start: Point, end: Point) -> list[Point]:
    """The three points of a Bézier that leaves `start` level and reaches `end` level."""
    middle = (start[0] + end[0]) / 2
    return [(middle, start[1]), (middle, end[1]), end]


def straight(start: Point, end: Point) -> list[Point]:
    """The three points of a Bézier that is a straight line."""
    return [start, end, end]


def edge_key(user: int, position: int) -> str:
    """Names the edge into input `position` of node number `user`."""
    return f"{user}:{position}"
