"""The picture as it stands at one step: what is known so far, with that step's part in view."""

import copy
import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from micrograd_course.record import Record
from micrograd_course.text.notation import typeset_number

from .. import palette
from ..export import size_of
from ..scene import Frame, Point, edge_key
from .steps import Phase, Step

LEAST_SCALE, MOST_SCALE = 0.85, 1.6
BEYOND = 150  # how far outside the view a text may start and still reach into it


class Still:
    """Nodes and edges go by the text that marks them in the SVG, such as "7" and "7:0"."""

    def __init__(self, svg: str, record: Record) -> None:
        self._record, self._size = record, size_of(svg)
        without_namespace = re.sub(r' xmlns="[^"]*"', "", svg, count=1)  # for plain tag names
        self._root = ElementTree.fromstring(without_namespace)
        self.font = self._root.attrib["font-family"]
        self._index = {node: str(i) for i, node in enumerate(record.nodes)}
        self._computed = {self._index[node] for node in record.nodes if not node.op}
        self._gradients: dict[str, float] = {}  # as far as they have been added up
        self._walked: dict[Phase, set[str]] = {phase: set() for phase in Phase}  # edges
        self._node, self._edges = "", set[str]()  # of the latest step

    def advance(self, step: Step) -> None:
        record, node = self._record, step.node
        if node is None:
            return
        self._node, self._edges = self._index[node], set()
        if step.phase is Phase.FORWARD:
            self._computed.add(self._node)
            self._edges = {edge_key(int(self._node), i) for i in range(len(node.inputs))}
        else:
            so_far = self._gradients.get(self._node, 0.0)
            self._gradients[self._node] = so_far + step.share(record)
            if step.use is not None:
                user, position = record.uses[node][step.use]
                self._edges = {edge_key(int(self._index[user]), position)}
        self._walked[step.phase] |= self._edges

    def svg(self, width: float, height: float, colour: str) -> str:
        root = copy.deepcopy(self._root)
        for group in root.iter("g"):
            self._hide_what_is_unknown(group)
            if self._is_active(group):
                _light(group, colour)
        for subtitle in _having(root, "subtitle"):  # it gives the result away
            subtitle.clear()
        view = self._view(root, width, height)
        _drop_text_outside(root, view)
        root.attrib |= {"width": str(width), "height": str(height)}
        root.set("viewBox", " ".join(map(str, view)))
        return ElementTree.tostring(root, encoding="unicode")

    def _is_active(self, group: Element) -> bool:
        has_node = self._node in _listed(group, "data-nodes")
        return has_node or not self._edges.isdisjoint(_listed(group, "data-edges"))

    def _is_yet_to_walk(self, group: Element, phase: Phase) -> bool:
        edges = _listed(group, "data-edges")
        return bool(edges) and self._walked[phase].isdisjoint(edges)

    def _hide_what_is_unknown(self, group: Element) -> None:
        self._write_numbers(group)
        if self._is_yet_to_walk(group, Phase.FORWARD):
            _blank(group, "slope")
        if self._is_yet_to_walk(group, Phase.BACKWARD):  # it may yet prove to carry gradient
            _as_if_alive(group)
        if not self._computed.issuperset(_listed(group, "data-output")):
            _as_if_on(group)
        if not self._computed.issuperset(_listed(group, "data-logits")):
            _blank(group, "probability")

    def _write_numbers(self, group: Element) -> None:
        """Each gradient as far as it has been added up, and nothing for an unknown number."""
        is_box = "data-edges" not in group.attrib
        for before, text in pairwise(group):
            node, classes = text.get("data-node"), _listed(text, "class")
            if "gradient" in classes and node in self._gradients:
                text.text = typeset_number(self._gradients[node])
            elif "gradient" in classes or ("value" in classes and node not in self._computed):
                text.text = ""
                if is_box and before.tag == "rect":  # the cell's tint would tell a 0 from the rest
                    before.set("fill", palette.BAND)

    def _view(self, root: Element, width: float, height: float) -> Frame:
        """The whole picture if that is legible, and otherwise the part around the step."""
        whole_width, whole_height = self._size
        fitting = min(width / whole_width, height / whole_height)
        scale = min(max(fitting, LEAST_SCALE), MOST_SCALE)
        width, height = width / scale, height / scale
        x, y = self._centre(root)
        return Frame(_start(x, width, whole_width), _start(y, height, whole_height), width, height)

    def _centre(self, root: Element) -> Point:
        shift_x, shift_y = _shift(root)
        for group in root.iter("g"):
            frame = group.find("rect")
            if self._node in _listed(group, "data-nodes") and frame is not None:
                x, y, width, height = (
                    float(frame.attrib[k]) for k in ("x", "y", "width", "height")
                )
                return shift_x + x + width / 2, shift_y + y + height / 2
        return 0.0, 0.0


def _start(centre: float, shown: float, whole: float) -> float:
    """Where the view starts along one axis: around the centre, but not beyond the picture."""
    if shown >= whole:
        return (whole - shown) / 2
    return min(max(centre - shown / 2, 0), whole - shown)


def _listed(element: Element, attribute: str) -> list[str]:
    return element.get(attribute, "").split()


def _having(root: Element, name: str) -> Iterator[Element]:
    return (each for each in root.iter() if name in _listed(each, "class"))


def _blank(group: Element, name: str) -> None:
    for text in _having(group, name):
        text.text = ""


def _drawing(root: Element) -> Element:
    return next(group for group in root.findall("g") if "transform" in group.attrib)


def _shift(root: Element) -> Point:
    x, y = re.findall(r"-?[\d.]+", _drawing(root).attrib["transform"])
    return float(x), float(y)


def _as_if_alive(group: Element) -> None:
    if "dead" in _listed(group, "class"):
        line = group.find("path")
        assert line is not None
        line.set("stroke", palette.FORWARD)
        line.attrib.pop("stroke-dasharray", None)
        for head in group.findall("polygon"):
            head.set("fill", palette.FORWARD)
    for slope in _having(group, "slope"):
        slope.set("fill", palette.BACKWARD)
        for frame in group.findall("rect"):
            frame.set("stroke", palette.BACKWARD)


def _as_if_on(unit: Element) -> None:
    _blank(unit, "off")
    for frame in unit.findall("rect"):
        frame.attrib.pop("stroke-dasharray", None)


def _light(group: Element, colour: str) -> None:
    outline = next((each for each in group if each.tag in ("rect", "path")), None)
    if outline is not None:
        outline.attrib |= {"stroke": colour, "stroke-width": "3.5", "stroke-opacity": "1"}
    for head in group.findall("polygon"):
        head.set("fill", colour)


def _drop_text_outside(root: Element, view: Frame) -> None:
    """Setting text is much of the converter's time, even where it is out of sight."""
    shift_x, shift_y = _shift(root)
    for group in list(_drawing(root).iter("g")):
        for text in group.findall("text"):
            x, y = shift_x + float(text.get("x", 0)), shift_y + float(text.get("y", 0))
            is_near_across = view.left - BEYOND < x < view.right + BEYOND
            is_near_down = view.top - BEYOND < y < view.bottom + BEYOND
            if not (is_near_across and is_near_down):
                group.remove(text)
