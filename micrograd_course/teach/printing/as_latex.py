"""A handout as a document for pdflatex, which needs only the packages that every TeX has."""

from ...text import paper
from ...text.document import as_latex
from ...text.paper import PAPER
from .diagram import Diagram
from .diagram_latex import diagram_latex
from .handout import Givens, Handout, Part, Section


def latex_of(handout: Handout) -> str:
    paragraphs = [rf"{{\Large\bfseries {PAPER.prose(handout.title)}\par}}", _student(handout)]
    first, *others = handout.sections()
    paragraphs += _section(first)
    for section in others:
        paragraphs += [r"\newpage", *_section(section)]
    return paper.whole_document(paper.fragment(filter(None, paragraphs)))


def _student(handout: Handout) -> str:
    """Who the handout is for. A blank one has a line to write on, for what is not known."""
    entries = []
    for label, known, room in [("Name", handout.name, "7cm"), ("ID", handout.student, "4cm")]:
        if known:
            entries.append(f"{label}: {PAPER.prose(known)}")
        elif not handout.is_solved:
            entries.append(rf"{label}: \rule{{0pt}}{{2em}}\rule[-2pt]{{{room}}}{{0.4pt}}")
    return r" \qquad ".join(entries)


def _section(section: Section) -> list[str]:
    title = rf"\medskip{{\large\bfseries {PAPER.prose(section.title)}\par}}\nopagebreak"
    return [title if section.title else "", *map(_part, section.parts)]


def _part(part: Part) -> str:
    if isinstance(part, Diagram):
        return diagram_latex(part)
    if isinstance(part, Givens):
        equations = [" = ".join(PAPER.sides(equation)) for equation in part.equations]
        return "\\hspace{2em}\n".join(rf"$\fitted{{{each}}}$" for each in equations)
    return as_latex(part)
