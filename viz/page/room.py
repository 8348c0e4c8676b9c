"""Room for numbers that change. A cell drawn to fit 1 has to hold -0.84 after a step."""

from dataclasses import replace

from ..measure import NUMBER_SIZE, text_width
from ..scene import Row, Scene

ROOM = text_width("−0.88", NUMBER_SIZE) + 2  # and no more, so that the picture fits a projector


def with_room_for_numbers(scene: Scene) -> Scene:
    """A copy with wider cells, which has yet to be laid out."""
    boxes = {box: replace(box, rows=[_widened(row) for row in box.rows]) for box in scene.boxes}
    arrows = []
    for arrow in scene.arrows:
        copy = replace(arrow, source=boxes[arrow.source], target=boxes[arrow.target])
        if arrow.weight:
            copy.weight = _widened(arrow.weight)
        arrows.append(copy)
    return replace(scene, boxes=list(boxes.values()), arrows=arrows, notes=[])


def _widened(row: Row) -> Row:
    return replace(row, room=max(row.room, ROOM))
