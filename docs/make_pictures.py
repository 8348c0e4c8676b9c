"""Redraw the manual's pictures: python docs/make_pictures.py"""

from pathlib import Path

import viz
from micrograd_course import lecture, losses, nn

PICTURES = {
    "worked-example.svg": viz.draw(lecture.worked_example().loss),
    "matrices.svg": viz.draw(lecture.worked_example().loss, "matrices"),
    "neurons.svg": viz.draw(
        losses.cross_entropy(nn.MLP(2, [3, 3, 2], seed=3)([1, -2]), 1), "neurons"
    ),
}

if __name__ == "__main__":
    for name, picture in PICTURES.items():
        print("Wrote", picture.save(Path(__file__).parent / name))
