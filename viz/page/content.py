"""What the page says: a line for each step, and the strongest routes from each node."""

import re
from collections.abc import Iterator
from typing import Any

from micrograd_course.engine import Value
from micrograd_course.record import Record, passed
from micrograd_course.teach import routes
from micrograd_course.teach.explanation import Explanation
from micrograd_course.teach.node_formulas import NodeFormulas
from micrograd_course.teach.strongest import SHOWN, Link, Strongest, strongest_routes
from micrograd_course.text.mathml import MATHML
from micrograd_course.text.notation import typeset_number

from ..scene import edge_key

_PIECE_STARTS = re.compile("(?=<mfrac>|<mo>[·+=])")


def page_content(record: Record) -> dict[str, Any]:
    """The data that stepper.js reads."""
    content = _Content(record)
    steps = [content.start(), *content.forward_steps(), *content.backward_steps()]
    nodes = content.routes_by_node()
    return {"steps": steps, "nodes": nodes, "links": content.links, "pieces": [*content.pieces]}


class _Content:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.index = {node: i for i, node in enumerate(record.nodes)}
        self.explanation, self.formulas = Explanation(record), NodeFormulas(record)
        self.pieces: dict[str, int] = {}
        # A route is its first edge and the place of the route that it then follows, so this table
        # grows with the graph and not with the length of the routes.
        self.links: list[dict[str, Any]] = []
        self._place: dict[Link | None, int] = {}

    def packed(self, markup: str) -> list[int]:
        """Markup as places in `pieces`. MathML is long, and the same factors come up many times."""
        pieces = self.pieces
        return [pieces.setdefault(piece, len(pieces)) for piece in _PIECE_STARTS.split(markup)]

    def start(self) -> dict[str, Any]:
        line = self.packed("Only the inputs and the parameters are known.")
        return {"phase": "Start", "line": line, "edges": []}

    def forward_steps(self) -> Iterator[dict[str, Any]]:
        """A step for each operation."""
        for node, i in self.index.items():
            if node.op:
                line = self.packed(MATHML.equation(self.explanation.forward(node)))
                edges = [edge_key(i, position) for position in range(len(node.inputs))]
                yield {"phase": "Forward", "node": i, "line": line, "edges": edges}

    def backward_steps(self) -> Iterator[dict[str, Any]]:
        """A step for each edge."""
        record = self.record
        for node in reversed(record.nodes):
            line = self.packed(MATHML.equation(self.explanation.backward(node)))
            uses, so_far = record.uses[node], 0.0
            if not uses:
                yield self._backward_step(node, [], record.gradient[node]) | {"line": line}
            for k, (user, position) in enumerate(uses, 1):
                share = passed(record.gradient[user], user.slopes[position])
                so_far += share
                step = self._backward_step(node, [edge_key(self.index[user], position)], so_far)
                if k == 1:  # the later uses keep this line
                    step["line"] = line
                if len(uses) > 1:
                    step["note"] = self._note(k, len(uses), user, share, so_far)
                yield step

    def _backward_step(self, node: Value, edges: list[str], so_far: float) -> dict[str, Any]:
        gradient = typeset_number(so_far)
        return {"phase": "Backward", "node": self.index[node], "edges": edges, "gradient": gradient}

    def _note(self, k: int, uses: int, user: Value, share: float, so_far: float) -> list[int]:
        name = f"<math>{MATHML.name(self.record.name[user])}</math>"
        ending = "so far" if k < uses else "in all"
        sums = (
            f" passes back {typeset_number(share)}, which makes {typeset_number(so_far)} {ending}."
        )
        return [*self.packed(f"Use {k} of {uses}: "), *self.packed(name), *self.packed(sums)]

    def routes_by_node(self) -> dict[int, dict[str, Any]]:
        strongest = dict(strongest_routes(self.record, self.index))
        summaries = {}
        for node, count in routes.route_counts(self.record):
            summaries[self.index[node]] = {
                "title": self.packed(self._title(node, count, strongest[node])),
                "working": self.packed(self._working(count, strongest[node])),
                "routes": [self._add_link(link) for link in strongest[node].links],
            }
        return summaries

    def _title(self, node: Value, count: int, strongest: Strongest) -> str:
        gradient, total = self.formulas.gradient(node), self.record.gradient[node]
        equation = MATHML.equation(routes.total_equation(gradient, count, strongest, total))
        return f"{equation}, the sum over {routes.how_many_routes(count)}"

    def _working(self, count: int, strongest: Strongest) -> str:
        links = [link for link in strongest.links if link.edge]
        equations = [routes.route_equation(self.formulas, link) for link in links]
        lines = [MATHML.equation(equation) for equation in equations]
        if count > SHOWN:
            lines.append(routes.the_rest(count, typeset_number(strongest.rest)))
        if any(map(routes.names_an_edge, equations)):
            lines.append(routes.ONE_EDGE)
        return "".join(f"<p>{line}</p>" for line in lines)

    def _add_link(self, link: Link) -> int | None:
        """Its place in `links`. The root's own route has no edge, and so no place."""
        if link.edge is None:
            return None
        user, position = link.edge
        edge = edge_key(self.index[user], position)
        self._place[link] = len(self.links)
        self.links.append({"edge": edge, "onward": self._place.get(link.onward)})
        return self._place[link]
