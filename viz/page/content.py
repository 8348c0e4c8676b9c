"""What the page is given: the graph, its numbers, and a form for each kind of operation in it.

Numbers lie in slots: one for each node in the record's order, and then one for each constant.
"""

from micrograd_course import ops
from micrograd_course.engine import Value
from micrograd_course.loss_rules import LOSSES
from micrograd_course.record import Record
from micrograd_course.roles import Role
from micrograd_course.teach import routes
from micrograd_course.teach.explanation import Explanation
from micrograd_course.teach.strongest import SHOWN
from micrograd_course.text import notation, wording
from micrograd_course.text.mathml import MATHML
from micrograd_course.text.precedence import SYNTAX, Binding, label_binding
from micrograd_course.text.styles import SIGNS, TEXT

from ..views.targets import target_label
from . import listings
from .plain import Json, placeholder, plain_formula, plain_number
from .steps import steps_of


def page_content(record: Record) -> Json:
    """The data that the scripts read."""
    content = _Content(record)
    slot = content.slot
    return {
        "operations": content.operations,
        "forms": content.forms,
        "values": [plain_number(x) for x in content.values],
        "names": content.names,
        "targets": content.targets,
        "parameters": [slot[node] for node in _parameters(record)],
        "steps": [[step.phase, slot.get(step.node), step.use] for step in steps_of(record)],
        "whyReplay": content.why_replay,
        "functions": listings.functions(),
        "descent": listings.descent(),
        "notation": _notation(),
    }


class _Content:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.slot: dict[Value | None, int] = {node: i for i, node in enumerate(record.nodes)}
        self.values = [record.value[node] for node in record.nodes]
        self.names = {i: _name(record.name[node]) for i, node in enumerate(record.nodes)}
        self.targets: list[int] = []  # the slots of the constants that a reader may change
        self.forms: list[Json] = []
        self.why_replay = ""
        self._places: dict[tuple[ops.Op, str], int] = {}  # in `forms`
        self._losses = sum(node.op in LOSSES for node in record.nodes)
        self.operations = {self.slot[n]: self._operation(n) for n in record.nodes if n.op}

    def _operation(self, node: Value) -> Json:
        form = self._form(node)
        operation = {
            "form": form,
            "inputs": [self._input(node, position) for position in range(len(node.inputs))],
            "slopes": [plain_number(slope) for slope in node.slopes],
        }
        if not self.forms[form]["rules"]:  # only Python can tell how many digits this line needs
            operation["line"] = MATHML.sides(Explanation(self.record).forward(node))
        return operation

    def _input(self, node: Value, position: int) -> int:
        """The slot of one input. A constant is given a new one."""
        x = node.inputs[position]
        if isinstance(x, Value):
            return self.slot[x]
        slot = len(self.values)
        self.values.append(x)
        outputs = len(node.inputs) // 2  # a loss takes these, and then as many targets
        if node.op in LOSSES and position >= outputs:
            label = target_label(position - outputs + 1, outputs)
            of_which = f" in {self.record.name[node]}" if self._losses > 1 else ""
            self.names[slot] = _name(f"target {label}{of_which}")
            self.targets.append(slot)
        return slot

    def _form(self, node: Value) -> int:
        """Nodes share a form if they agree in operation, count of inputs and fixed numbers."""
        op = node.op
        assert op
        looks_at_constants = op is ops.POWER or not op.built_in
        fixed = [x if looks_at_constants and isinstance(x, float) else None for x in node.inputs]
        key = (op, repr(fixed))
        if key not in self._places:
            self._places[key] = len(self.forms)
            self.forms.append(_formulas(op, len(fixed)) | {"rules": self._rules(op, fixed)})
        return self._places[key]

    def _rules(self, op: ops.Op, fixed: list[float | None]) -> Json | None:
        try:
            return listings.rules_of(op, fixed)
        except listings.CannotExport as reason:
            self.why_replay = f"The operation {notation.printable(op.name)} {reason}."
            return None


def _formulas(op: ops.Op, count: int) -> Json:
    *inputs, y = map(placeholder, range(count + 1))
    slopes = [wording.slope_formula(op, position, inputs, y) for position in range(count)]
    return {
        "name": op.name,
        "builtIn": op.built_in,
        "formula": plain_formula(wording.formula(op, inputs)),
        "slopes": [slope and plain_formula(slope) for slope in slopes],
    }


def _name(label: str) -> tuple[str, str, int]:
    """Its markup, its text and how tightly it binds, as Graph.name in graph.js reads them."""
    return MATHML.name(label), TEXT.name(label), label_binding(label)


def _parameters(record: Record) -> list[Value]:
    """What gradient descent moves at first: a network's parameters, or else all but the inputs."""
    leaves = [node for node in record.nodes if not node.op and node.role != Role.INPUT]
    return [leaf for leaf in leaves if leaf.role == Role.PARAMETER] or leaves


def _notation() -> Json:
    """The conventions of printed formulas, so that the page follows the same ones."""
    return {
        "bindings": {binding.name: binding for binding in Binding},
        "syntax": {operator: syntax._asdict() for operator, syntax in SYNTAX.items()},
        "signs": {operator: signs._asdict() for operator, signs in SIGNS.items()},
        "terms": {
            "most": notation.MOST_TERMS,
            "first": notation.FIRST_TERMS,
            "last": notation.LAST_TERMS,
        },
        "routesShown": SHOWN,
        "oneEdge": routes.ONE_EDGE,
    }
