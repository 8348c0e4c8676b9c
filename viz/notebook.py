"""Show a picture in a notebook, whether that is trusted, untrusted or exported.

No one output survives all three. An untrusted notebook shows no SVG, but keeps an <img> in HTML.
A sanitised export shows SVG, but prints HTML's tags as text. So a picture is two outputs, an SVG
and a spare <img>, and each hides where the other shows.
"""

import base64
import sys
from html import escape
from typing import Any

from .export import resized, size_of
from .scene import Frame

LEAST_SCALE = 0.8  # a picture that would have to shrink further scrolls
CELL_WIDTH = 900  # pixels, roughly, in a notebook on a laptop

# A class that an export's own style sheet hides. Its sanitiser drops the inline style that would
# undo that, while a notebook's keeps it.
_NOT_IN_EXPORTS = 'class="micrograd-output jp-FileSize-hidden" style="display:block"'
# Only a trusted notebook keeps a <style>, so these rules apply only there.
_WHEN_TRUSTED = (
    "<style>.micrograd-output:has(> style) > .micrograd-spare,"
    ".micrograd-output:has(> style) + .micrograd-spare,"
    ".jp-OutputArea-child:has(+ * .micrograd-output > iframe){display:none}</style>"
)
WAKE = (
    "To step through this picture, run its cell, or trust the notebook (File ▸ Trust Notebook). "
    'Outside a notebook, use .save("steps.html").'
)


def image(svg: str, title: str) -> str:
    """HTML that a notebook's sanitiser leaves alone."""
    width, _ = size_of(svg)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    limits = f"width:100%;max-width:{width}px;min-width:{round(LEAST_SCALE * width)}px"
    tag = f'<img alt="{escape(title)}" style="{limits}" src="{source}">'
    return f'<div style="overflow-x:auto">{tag}</div>'


def show(svg: str, title: str, frame: str = "") -> None:
    """`frame` is the live page, which takes the picture's place in a trusted notebook."""
    from IPython import display

    spare = f'<div class="micrograd-spare">{image(svg, title)}</div>'
    html = f"<div {_NOT_IN_EXPORTS}>{_WHEN_TRUSTED}{frame}{spare}</div>"
    if frame:
        html += f'<div class="micrograd-spare">{escape(WAKE)}</div>'
    width, height = size_of(svg)
    scrolls = LEAST_SCALE * width > CELL_WIDTH
    if scrolls:
        svg = resized(svg, LEAST_SCALE * width, LEAST_SCALE * height, Frame(0, 0, width, height))
    publish: Any = display.publish_display_data
    publish({"image/svg+xml": svg, "text/plain": title}, {"image/svg+xml": {"unconfined": scrolls}})
    publish({"text/html": html})


def is_notebook() -> bool:
    """As against IPython in a terminal, which shows only text."""
    ipython = sys.modules.get("IPython")  # if nothing has imported it, it is not running
    shell = ipython.get_ipython() if ipython else None
    return shell is not None and "text/html" in shell.display_formatter.active_types
