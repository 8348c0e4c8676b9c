"""A handout as one web page, with its style and its script inside it."""

import hashlib
from functools import cache
from html import escape
from importlib import resources
from string import Template

from ...text.document import Code, Heading
from ...text.equations import Equation, Question
from ...text.mathml import MATHML
from .diagram import Diagram
from .diagram_html import diagram_html
from .fields import answer_fields, field
from .handout import Givens, Handout, Part, Section


def html_of(handout: Handout, stamp: str) -> str:
    sections = "\n".join(map(_section, handout.sections()))
    # All of a browser's local files may share one store, so each page keeps to its own key.
    identity = ascii([handout.title, handout.student, sections])
    return Template(_file("sheet.html")).substitute(
        title=escape(handout.title),
        key=hashlib.sha256(identity.encode()).hexdigest()[:16],
        style=_file("sheet.css"),
        student=_student(handout),
        sections=sections,
        fitting=_file("fitting.js"),
        saving="" if handout.is_solved else _saving(stamp),
    )


@cache
def _file(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _saving(stamp: str) -> str:
    script = _file("table.js") + _file("sheet.js")
    return Template(_file("saving.html")).substitute(script=script, stamp=escape(stamp))


def _student(handout: Handout) -> str:
    entries = []
    if handout.name:
        entries.append(f"<span>Name: <bdi>{escape(handout.name)}</bdi></span>")
    elif not handout.student and not handout.is_solved:
        entries.append(f'<span class="on-paper">Name: {"_" * 40}</span>')
    if handout.student:
        entries.append(f'<span>ID: <bdi id="student">{escape(handout.student)}</bdi></span>')
    elif not handout.is_solved:
        entries.append(f"<label>ID: {field('id', 'Your student ID')}</label>")
    return "\n".join(entries)


def _section(section: Section) -> str:
    title = f"<h2>{escape(section.title)}</h2>" if section.title else ""
    parts = [_part(part, section) for part in section.parts]
    return "\n".join(["<section>", title, *parts, "</section>"])


def _part(part: Part, section: Section) -> str:
    if isinstance(part, Heading):
        tag = "h3" if section.title else "h2"
        return f'<{tag} class="step">{escape(part.words)}</{tag}>'
    if isinstance(part, str):
        return f"<p>{escape(part)}</p>"
    if isinstance(part, Diagram):
        return diagram_html(part, section.prefix)
    if isinstance(part, Givens):
        equations = "".join(_equation(each, section.prefix) for each in part.equations)
        return f'<div class="givens">{equations}</div>'
    if isinstance(part, Code):
        return f"<pre>{escape(part.source)}</pre>"
    return _equation(part, section.prefix)


def _equation(equation: Equation, prefix: str) -> str:
    if isinstance(equation, Question):
        stated = MATHML.pieces(Equation(equation.sides[:-1]))
        pieces = [*map(_math, stated), _math("<mo>=</mo>") + answer_fields(equation, prefix)]
    else:
        pieces = [*map(_math, MATHML.pieces(equation))]
    written = "".join(f'<span class="piece">{piece}</span>' for piece in pieces)
    remark = f"<small>{escape(equation.remark)}</small>" if equation.remark else ""
    return f'<div class="equation">{written}{remark}</div>'


def _math(elements: str) -> str:
    return f'<math displaystyle="true">{elements}</math>'
