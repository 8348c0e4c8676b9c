import numpy as np

import viz
from micrograd_course import Value

from ..reading import boxes, having


def test_a_weight_used_in_hundreds_of_terms_is_laid_out_without_overlaps():
    w = Value(2, label="w")
    svg = viz.draw(sum(w * i for i in range(300)), "operations", timeout=0.001).svg
    frames = [box[0].attrib for box in having(svg, "node") + having(svg, "pill")]
    x, y, width, height = (
        np.array([float(f[k]) for f in frames]) for k in ("x", "y", "width", "height")
    )
    reaches = (x[:, None] < x + width) & (y[:, None] < y + height)
    assert (reaches & reaches.T).sum() == len(frames)  # each overlaps only itself
    assert boxes(svg)["w"] == (2, sum(range(300)))
