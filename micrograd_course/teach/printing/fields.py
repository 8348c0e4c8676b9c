"""The text fields in which a student types an answer, one for each entry."""

import math
from html import escape

from ...text.equations import Question
from ...text.formulas import Matrix

# A phone's keypad for numbers may have no minus sign, so a field asks for the whole keyboard.
_PLAIN_TYPING = 'type="text" autocomplete="off" autocapitalize="off" spellcheck="false"'


def column_name(prefix: str, line: str) -> str:
    """What the table of answers calls a line.

    >>> column_name("p1", "z1"), column_name("", "z1")
    ('p1_z1', 'z1')
    """
    return f"{prefix}_{line}" if prefix else line


def field(name: str, spoken: str) -> str:
    """Fields of one name hold the same text. A screen reader says `spoken`."""
    return f'<input {_PLAIN_TYPING} name="{escape(name)}" aria-label="{escape(spoken)}">'


def copy_of_field(prefix: str, line: str) -> str:
    """A second field for a one-number answer, to stand in the graph."""
    return field(f"{column_name(prefix, line)}:0", f"{prefix} {line}, in the graph".strip())


def answer_fields(question: Question, prefix: str) -> str:
    """The fields for one answer, laid out as its matrix."""
    column = column_name(prefix, question.name)
    spoken = f"{prefix} {question.name}".strip()
    places = _places(question.shape)
    fields = "".join(field(f"{column}:{i}", spoken + place) for i, place in enumerate(places))
    row_length = math.prod(question.shape[1:])  # in the table, where a vector is always a column
    shown_across = len(places) if _is_one_row(question) else row_length
    return (
        f'<span class="{"answer matrix" if len(places) > 1 else "answer"}" '
        f'data-column="{escape(column)}" data-row-length="{row_length}" '
        f'style="--across: {shown_across}">{fields}</span>'
    )


def _places(shape: tuple[int, ...]) -> list[str]:
    """What a screen reader adds to an answer's name, for each of its entries."""
    if math.prod(shape) == 1:
        return [""]
    if len(shape) == 1:
        return [f", entry {i + 1}" for i in range(shape[0])]
    rows, columns = shape
    return [f", row {i + 1}, column {j + 1}" for i in range(rows) for j in range(columns)]


def _is_one_row(question: Question) -> bool:
    gap = question.sides[-1]
    return isinstance(gap, Matrix) and len(gap.rows) == 1
