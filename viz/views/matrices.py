"""The matrix view: a box for each step of a plan, and for each array that the steps read."""

import re
from collections import Counter

import numpy as np

from micrograd_course.text import wording
from micrograd_course.text.equations import Equation
from micrograd_course.text.formulas import Derivative, Formula, Name, Number
from micrograd_course.text.notation import Part, counted, label_parts, typeset_number
from micrograd_course.text.precedence import Binding
from micrograd_course.text.styles import Style
from micrograd_course.tracing.batch import BatchLoss
from micrograd_course.tracing.matrices import Matrix, has_many_operands
from micrograd_course.tracing.matrix_view import MatrixView
from micrograd_course.tracing.plan import Entrywise
from micrograd_course.tracing.sums import Node
from micrograd_course.tracing.worked import Worked, worked_batch

from .. import palette
from ..limits import check_boxes, rows_within_limit
from ..matrix_box import grids_size, is_heat_map
from ..scene import Arrow, Box, Grids, Kind, Scene
from .operations import FORWARD, PARAMETER

MOST_WITH_RULES = 20  # boxes; a larger picture leaves out the formulas of the backward pass
PART = r"\[part \d+\]"  # after a name
LEGEND = [
    FORWARD,
    (palette.BACKWARD, "Backward: each gradient has the shape of its matrix."),
    (palette.MUTED, PARAMETER),
]
HEAT = (palette.MUTED, "Heat maps: green and red are above 0, gold and blue below.")


class _InPicture(Style):
    """Plain text, but with any number as an exponent, and no brackets around head.weight."""

    def binding(self, formula: Formula) -> Binding:
        is_word = isinstance(formula, Name) and re.fullmatch(
            rf"[\w.{{}}]+({PART})?|\[.*\]", formula.label
        )
        return Binding.ATOM if is_word else super().binding(formula)

    def power(self, base: Formula, exponent: Formula) -> str:
        if isinstance(exponent, Number):
            return f"{self.operand(base, Binding.ATOM)}^{{{typeset_number(exponent.value)}}}"
        return super().power(base, exponent)

    def variable(self, label: str) -> str:
        return self.name(label) if " " not in re.sub(PART, "", label) else super().variable(label)


def matrices_scene(worked: Worked, label: object) -> Scene:
    """`label` is that of the loss."""
    return _scene(worked, str(label or "").strip() or "L", "")


def batch_scene(batch_loss: BatchLoss) -> Scene:
    """The rows of its latest call, with the parameters as they are now."""
    plan, rows, total = batch_loss.latest()
    count = min(rows.count, rows_within_limit(plan))
    remark = f", the mean over {counted(count, 'row')}"
    if count < total:
        remark += f" of the {total:,}"
    if len(plan.data) > len(rows.arrays):
        remark += ", without dropout"
    return _scene(worked_batch(plan, rows, count), "L", remark)


def _scene(worked: Worked, root: str, remark: str) -> Scene:
    check_boxes(len(worked.plan.steps))  # first, as there is a box for each
    formulas = MatrixView(worked.plan, root, worked.is_batch)
    matrices = formulas.matrices
    check_boxes(len(matrices.all))
    uses = Counter(source for matrix in matrices.all for source in matrix.sources)
    shared = [matrix.name for matrix, count in uses.items() if count > 1]
    box_of, arrows = dict[Matrix, Box](), list[Arrow]()
    for matrix in matrices.all:
        grids = _grids(matrix, worked)
        kind = Kind.PARAMETER if matrix.is_parameter else Kind.NODE
        box = box_of[matrix] = Box(matrix.name, [], [], kind, grids=grids)
        if isinstance(matrix.step, Entrywise) and has_many_operands(matrix.step):
            box.operation = [("", f"{wording.symbol(matrix.step.op)}(…)")]
        elif matrix.step:
            box.operation = _typeset(formulas.forward(matrix.step).sides[1])
            if len(matrices.all) <= MOST_WITH_RULES and matrix.nodes[0].trains:
                grids.rules = _rules(list(formulas.backward(matrix.step)), shared)
        arrows += [Arrow(box_of[source], box) for source in matrix.sources]
    boxes = list(box_of.values())
    if worked.is_batch:
        mean = Grids(np.array([[worked.loss]]), np.ones((1, 1)))
        boxes.append(Box(root, [("", "mean("), *label_parts(boxes[-1].name), ("", ")")], []))
        boxes[-1].grids = mean
        arrows.append(Arrow(boxes[-2], boxes[-1]))
    every_grids = [box.grids for box in boxes if box.grids]
    for grids in every_grids:
        grids.size = grids_size(grids)
    subtitle = [root, f" = {typeset_number(worked.loss)}", remark]
    legend = [*LEGEND, HEAT] if any(map(is_heat_map, every_grids)) else LEGEND
    return Scene("Backpropagation in matrices", subtitle, root, boxes, arrows, legend)


def _grids(matrix: Matrix, worked: Worked) -> Grids:
    """A batch's rows stand side by side, as columns."""
    rows = len(worked.values) if matrix.nodes[0].per_row else 1

    def table(numbers: list[dict[Node, float]], is_value: bool) -> np.ndarray:
        def number(known: dict[Node, float], node: Node) -> float:
            if node.constant is None:
                return known.get(node, 0.0)
            return node.constant if is_value else 0.0

        each = [[number(known, node) for node in matrix.nodes] for known in numbers[:rows]]
        return np.hstack([np.reshape(row, (-1, matrix.columns)) for row in each])

    is_plain = all(node.constant is not None for node in matrix.nodes)
    return Grids(table(worked.values, True), None if is_plain else table(worked.gradients, False))


def _rules(equations: list[Equation], shared: list[str]) -> list[list[Part]]:
    """With += where a rule gives only one use's share of a gradient."""
    rules, gradients = [], [equation.sides[0] for equation in equations]
    for gradient, formula in (equation.sides for equation in equations):
        assert isinstance(gradient, Derivative)
        names = re.split(rf"{PART}|[\[\];] ?", gradient.to)
        is_share = gradients.count(gradient) > 1 or any(name in names for name in [*shared, "…"])
        rules.append([*_typeset(gradient), ("", " += " if is_share else " = "), *_typeset(formula)])
    return rules


def _typeset(formula: Formula) -> list[Part]:
    parts: list[Part] = []
    for word in _InPicture().write(formula).replace("ᵀ", "^{T}").split(" "):
        parts += [("", " "), *label_parts(re.sub(r"^(\(*)-", r"\1−", word))]
    return parts[1:]
