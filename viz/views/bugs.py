"""The view of a bug in a student's engine: the failing graph, with their numbers beside ours."""

from micrograd_course.teach.engines.report import Bug, Node, Report
from micrograd_course.teach.engines.trials import is_close
from micrograd_course.text.notation import DIGITS, counted, number, printable

from ..scene import Arrow, Box, Comparison, Scene, Verdict

ABSENT = "none"
MOST_DIGITS = 7
LONGEST_SENTENCE = 400


def report_scene(report: Report) -> Scene:
    """The first bug, since the others may be easier to see once that is mended."""
    engine = printable(report.engine)
    if not report.bugs:
        prose = ["There is no failing graph to draw."]
        if set(report.missing) - set(report.optional):
            prose.append("Some operations are not written yet: print the report to see which.")
        return _scene(f"{engine}: no bug", prose, [], [])
    scene = bug_scene(report.bugs[0])
    if len(report.bugs) > 1:
        scene.prose.append(
            f"{engine} has {counted(len(report.bugs), 'bug')}. "
            "For the next, use viz.draw(report.bugs[1])."
        )
    return scene


def bug_scene(bug: Bug) -> Scene:
    boxes = [_box(node, i == bug.first_wrong) for i, node in enumerate(bug.nodes)]
    arrows = [Arrow(boxes[i], box) for node, box in zip(bug.nodes, boxes) for i in node.inputs]
    got = bug.got if isinstance(bug.got, str) else _written(bug.got, MOST_DIGITS)
    outcome = f"Expected {bug.asked} = {_written(bug.expected, MOST_DIGITS)}, but got {got}."
    prose = [bug.sentence, outcome]
    return _scene(f"Bug: {printable(bug.title)}", prose, boxes, arrows)


def _scene(title: str, prose: list[str], boxes: list[Box], arrows: list[Arrow]) -> Scene:
    prose = [printable(sentence, LONGEST_SENTENCE) for sentence in prose]
    return Scene(title, [], "L", boxes, arrows, [], prose=prose)


def _box(node: Node, is_first_wrong: bool) -> Box:
    lines = [_compare("value", node.their_value, node.value)]
    if node.gradient is not None:
        lines.append(_compare("grad", node.their_gradient, node.gradient))
    if is_first_wrong:  # a wrong value spoils the gradients, so it comes first
        culprit = lines[-1] if lines[0].verdict is Verdict.RIGHT else lines[0]
        culprit.verdict = Verdict.FIRST_WRONG
    formula = [("", printable(node.formula))] if node.formula else []
    return Box(node.name, formula, [], comparisons=lines)


def _compare(label: str, theirs: float | None, right: float) -> Comparison:
    if theirs is None:
        return Comparison(label, ABSENT, _written(right), Verdict.UNKNOWN)
    if is_close(theirs, right):
        return Comparison(label, _written(right), _written(right), Verdict.RIGHT)
    look_alike = _written(theirs) == _written(right)
    digits = MOST_DIGITS if look_alike else DIGITS
    return Comparison(label, _written(theirs, digits), _written(right, digits), Verdict.WRONG)


def _written(x: float, digits: int = DIGITS) -> str:
    return number(x, digits).replace("-", "−")
