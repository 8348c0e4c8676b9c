"""The picture as it stands at one step: what is known so far, with that step's part in view."""

import copy
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from micrograd_course.record import Record, passed
from micrograd_course.text.notation import typeset_number

from .. import palette
from ..export import size_of
from ..scene import Point, edge_key
from .steps import Phase, Step

LEAST_SCALE, MOST_SCALE = 0.75, 1.6
BEYOND = 150  # how far outside the view a text may start and still reach into it


class Still:
    def __init__(self, svg: str, record: Record) -> None:
        self._record, self._size = record, size_of(svg)
        self._root = ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", svg, count=1))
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
        elif step.use is None:
            self._gradients[self._node] = record.gradient[node]
        else:
            user, position = record.uses[node][step.use]
            share = passed(record.gradient[user], user.slopes[position])
            self._gradients[self._node] = self._gradients.get(self._node, 0.0) + share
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
        nodes, edges = (group.get(name, "").split() for name in ("data-nodes", "data-edges"))
        return self._node in nodes or not self._edges.isdisjoint(edges)

    def _hide_what_is_unknown(self, group: Element) -> None:
        edges = group.get("data-edges", "").split()
        is_ahead = {phase: bool(edges) and self._walked[phase].isdisjoint(edges) for phase in Phase}
        for before, text in zip([group, *group], group):
            node, classes = text.get("data-node"), text.get("class", "").split()
            if "gradient" in classes and node in self._gradients:
                text.text = typeset_number(self._gradients[node])
            elif "gradient" in classes or ("value" in classes and node not in self._computed):
                text.text = ""
                if before.tag == "rect" and not edges:  # its tint would tell a 0 from the rest
                    before.set("fill", palette.BAND)
            elif "slope" in classes and is_ahead[Phase.FORWARD]:
                text.text = ""
        if is_ahead[Phase.BACKWARD]:  # whether gradient will flow here is not known yet
            _as_if_alive(group)
        if group.get("data-output", "0") not in self._computed and "data-output" in group.attrib:
            for off in _having(group, "off"):
                off.text = ""
            group[group[0].tag == "title"].attrib.pop("stroke-dasharray", None)
        if not self._computed.issuperset(group.get("data-logits", "").split()):
            for text in _having(group, "probability"):
                text.text = ""

    def _view(self, root: Element, width: float, height: float) -> tuple[float, ...]:
        """The whole picture if that is legible, and otherwise the part around the step."""
        whole_width, whole_height = self._size
        scale = min(max(min(width / whole_width, height / whole_height), LEAST_SCALE), MOST_SCALE)
        x, y = self._centre(root)
        size = (width / scale, height / scale)
        corner = [
            min(max(centre - shown / 2, 0), whole - shown) if shown < whole else (whole - shown) / 2
            for centre, shown, whole in zip((x, y), size, self._size)
        ]
        return (*corner, *size)

    def _centre(self, root: Element) -> Point:
        shift_x, shift_y = _shift(root)
        for group in root.iter("g"):
            frame = group.find("rect")
            if self._node in group.get("data-nodes", "").split() and frame is not None:
                x, y, width, height = (
                    float(frame.attrib[k]) for k in ("x", "y", "width", "height")
                )
                return shift_x + x + width / 2, shift_y + y + height / 2
        return 0.0, 0.0


def _having(root: Element, name: str) -> Iterator[Element]:
    return (each for each in root.iter() if name in each.get("class", "").split())


def _drawing(root: Element) -> Element:
    return next(group for group in root.findall("g") if "transform" in group.attrib)


def _shift(root: Element) -> Point:
    x, y = re.findall(r"-?[\d.]+", _drawing(root).attrib["transform"])
    return float(x), float(y)


def _as_if_alive(group: Element) -> None:
    if "dead" in group.get("class", "").split():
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


def _light(group: Element, colour: str) -> None:
    outline = next((each for each in group if each.tag in ("rect", "path")), None)
    if outline is not None:
        outline.attrib |= {"stroke": colour, "stroke-width": "3.5", "stroke-opacity": "1"}
    for head in group.findall("polygon"):
        head.set("fill", colour)


def _drop_text_outside(root: Element, view: tuple[float, ...]) -> None:
    """Setting text is nearly all of the converter's time."""
    (shift_x, shift_y), (left, top, width, height) = _shift(root), view
    for group in list(_drawing(root).iter("g")):
        for text in group.findall("text"):
            x, y = shift_x + float(text.get("x", 0)) - left, shift_y + float(text.get("y", 0)) - top
            if not (-BEYOND < x < width + BEYOND and -BEYOND < y < height + BEYOND):
                group.remove(text)
