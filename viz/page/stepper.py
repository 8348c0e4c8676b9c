"""The step-through page. Each number and formula is worked out here; the page reveals them."""

import heapq
import html
import json
import os
from collections.abc import Iterator
from functools import cached_property
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from micrograd_course.engine import Value
from micrograd_course.record import Record, passed
from micrograd_course.teach.explanation import Explanation
from micrograd_course.teach.routes import SHOWN, how_many, route_counts
from micrograd_course.text.styles import HTML

from .. import files
from ..scene import edge_key


class Page:
    """One self-contained HTML page, which needs no network or server."""

    def __init__(self, title: str, svg: str, record: Record) -> None:
        self._title, self._svg, self._record = title, svg, record

    @cached_property
    def html(self) -> str:
        index = {node: i for i, node in enumerate(self._record.nodes)}
        data = {"steps": list(_steps(self._record, index)), **_routes(self._record, index)}
        page, style, script = (
            resources.files("viz.page").joinpath(f"stepper.{suffix}").read_text(encoding="utf-8")
            for suffix in ("html", "css", "js")
        )
        return Template(page).substitute(
            title=html.escape(self._title),
            style=style,
            svg=self._svg,
            data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace(
                "<", "\\u003c"
            ),
            script=script,
        )

    def save(self, path: str | os.PathLike[str]) -> Path:
        if Path(path).suffix.lower() != ".html":
            raise ValueError(f"A step-through page is saved as .html, which {path} is not.")
        files.write(Path(path), self.html.encode())
        return Path(path)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{html.escape(self._title)}" sandbox="allow-scripts" '
            f'style="width:100%;height:640px;border:0" srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return f'<Page "{self._title}": .save("steps.html") writes it>'


def _steps(record: Record, index: dict[Value, int]) -> Iterator[dict[str, Any]]:
    """Forward, a step for each operation. Backward, a step for each edge."""
    explanation = Explanation(record)
    yield {"phase": "Start", "line": "Only the inputs and the parameters are known.", "edges": []}
    for node in record.nodes:
        if node.op:
            yield {
                "phase": "Forward",
                "node": index[node],
                "line": " = ".join(explanation.forward(node, HTML).sides),
                "edges": [edge_key(index[node], i) for i in range(len(node.inputs))],
            }
    for node in reversed(record.nodes):
        line = " = ".join(explanation.backward(node, HTML).sides)
        step = {"phase": "Backward", "node": index[node]}
        uses, so_far = record.uses[node], 0.0
        if not uses:
            yield step | {"line": line, "edges": [], "gradient": HTML.number(record.gradient[node])}
        for k, (user, position) in enumerate(uses, 1):
            share = passed(record.gradient[user], user.slopes[position])
            so_far += share
            note = (
                f"Use {k} of {len(uses)}: {HTML.name(record.name[user])} passes back "
                f"{HTML.number(share)}, which makes {HTML.number(so_far)}"
                f"{' so far' if k < len(uses) else ' in all'}."
            )
            yield step | {
                "line": line if k == 1 else "",  # the later uses keep the line before
                "edges": [edge_key(index[user], position)],
                "gradient": HTML.number(so_far),
                "note": note if len(uses) > 1 else "",
            }


def _routes(record: Record, index: dict[Value, int]) -> dict[str, Any]:
    """Each node's strongest routes to the root.

    A route is its first edge and the number of the route that it then follows, so the table
    grows with the graph and not with the length of the routes.
    """
    name, root = record.name, record.root
    table: list[dict[str, Any]] = [{"product": "1"}]
    best = {root: [(1.0, 0)]}  # (product, place in the table)
    summaries: dict[int, dict[str, Any]] = {}
    for node, count in route_counts(record):
        ways = [
            (passed(product, user.slopes[position]), user, position, onward)
            for user, position in record.uses[node]
            for product, onward in best[user]
        ]
        for product, user, position, onward in heapq.nlargest(SHOWN, ways, lambda w: abs(w[0])):
            best.setdefault(node, []).append((product, len(table)))
            table.append(
                {
                    "edge": edge_key(index[user], position),
                    "name": HTML.derivative(name[user], name[node]),
                    "factor": HTML.factor(user.slopes[position]),
                    "product": HTML.number(product),
                    "onward": onward,
                }
            )
        gradient = (
            f"{HTML.derivative(name[root], name[node])} = {HTML.number(record.gradient[node])}"
        )
        more = count - len(best[node])
        summaries[index[node]] = {
            "title": f"{gradient}, the sum over {how_many(count)} route{'s' * (count != 1)}",
            "routes": [place for _, place in best[node]],
            "more": f"… and {how_many(more)} more, none of them larger" if more else "",
        }
    return {"routes": table, "nodes": summaries}
