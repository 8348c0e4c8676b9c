"""Read a picture back out of its SVG."""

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
