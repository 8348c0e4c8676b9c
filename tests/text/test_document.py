"""The layout that every printed document shares."""

import re

from micrograd_course import Value, Worksheet, dot, explain, lecture


def test_a_long_equation_continues_at_an_equals_sign():
    leaves = [Value(1001 + i, label=f"input{i}") for i in range(6)]
    forward = str(explain(dot(leaves, [1] * 6))).split("\n\n")[1].splitlines()[1:]
    assert len(forward) > 1 and max(map(len, forward)) <= 100
    assert {line.index("=") for line in forward} == {forward[0].index("=")}
    assert forward[-1].endswith("= 6021")


def test_a_matrixs_rows_stand_under_one_another():
    lines = str(Worksheet(lecture.worked_example().model, [1, 2], 1)).splitlines()
    (last,) = [i for i, line in enumerate(lines) if line.endswith("16]")]
    above, below = lines[last - 1 : last + 1]
    assert (above.rindex("["), len(above)) == (below.rindex("["), len(below))


def test_every_format_has_the_headings_and_the_remarks():
    x = Value(3)
    document = explain(x * x)
    for text in (str(document), document.markdown(), document.latex()):
        assert re.findall("Given|Forward|Backward|used 2 times", text) == [
            "Given",
            "Forward",
            "Backward",
            "used 2 times",
        ]
    assert (repr(document), document._repr_markdown_()) == (str(document), document.markdown())


def test_latex_is_a_fragment_unless_a_whole_document_is_asked_for():
    document = explain(Value(3))
    assert "documentclass" not in document.latex()
    assert document.latex(standalone=True).startswith(r"\documentclass")
    assert document.latex() in document.latex(standalone=True)


def test_a_notebook_gets_matrices_as_mathematics():
    markdown = Worksheet(lecture.worked_example().model, [1, 2], 1).markdown()
    with_matrices = [line for line in markdown.splitlines() if "bmatrix" in line]
    assert with_matrices and all(line[0] == line[-1] == "$" for line in with_matrices)
