"""Read a picture back out of its SVG."""

import re
from xml.etree import ElementTree


def having(root, kind):
    root = ElementTree.fromstring(root) if isinstance(root, str) else root
    return [element for element in root.iter() if kind in element.get("class", "").split()]


def words(element):
    return "".join(element.itertext()).replace("\u200b", "")


def numbers(root, kind):
    return [float(words(e).strip("×()").replace("−", "-")) for e in having(root, kind)]


def boxes(svg):
    """Each box's name with its (value, gradient)."""
    return {
        words(having(box, "name")[0]): (numbers(box, "value")[-1], numbers(box, "gradient")[-1])
        for box in having(svg, "node")
    }


def tagged(element, tag):
    return element.findall(f".//{{*}}{tag}")


def frame(element):
    """The left, top, right and bottom of a box, an edge's label or a band."""
    rect = tagged(element, "rect")[0]
    x, y, width, height = (float(rect.get(k)) for k in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def points(path):
    coordinates = [float(x) for x in re.findall(r"-?[0-9.]+", path)]
    return list(zip(coordinates[::2], coordinates[1::2]))
