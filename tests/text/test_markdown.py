"""Markdown's mathematics has to get past Markdown itself, which GitHub reads first."""

import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from micrograd_course import Value, Worksheet, define_op, exercise, explain, lecture, nn, paths

from ..conftest import HOSTILE_LABELS
from .test_labels import TYPED_LABELS


def rendered(markdown):
    """The tags and the text, from a parser that knows nothing of mathematics."""
    tags, text = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    parser.feed(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))
    return tags, "".join(text)


def squares(labels):
    return sum(Value(-1e-9, label=label) ** 2 for label in labels)


def documents():
    net, x = lecture.worked_example(), Value(3, label="x_1")
    wide = Worksheet(nn.MLP(12, [3, 2], "sigmoid", seed=0), range(12), 1, "cross_entropy")
    labels = [*TYPED_LABELS, "learning_rate", "_a_", "x1*w1 + x2*w2", "a", "a", "loss_{old}"]
    graphs = [explain(net.loss), explain(squares(labels)), paths(x * x * x, x)]
    return [*graphs, wide, exercise(1), exercise(1).solution()]


@pytest.mark.parametrize("document", documents(), ids=lambda document: type(document).__name__)
def test_markdown_spoils_nothing_in_the_mathematics(document):
    markdown = document.markdown()
    tags, text = rendered(markdown)
    mathematics = re.findall(r"\$.*?\$", markdown)
    assert tags == {"h3", "p"} and len(mathematics) > 5
    new_row, unescaped = r"\\\ ", r"\\ "  # both start a row
    assert re.findall(r"\$.*?\$", text) == [m.replace(new_row, unescaped) for m in mathematics]


def test_a_matrix_keeps_its_rows():
    markdown = Worksheet(lecture.worked_example().model, [1, 2], 1).markdown()
    assert r"{1} & {-1} \\ {1} & {1}" in rendered(markdown)[1]


def test_a_square_is_mathematics_which_pandoc_passes_on():
    line = r"$\displaystyle {L}$ $\displaystyle {}= {a}^{2}$ $\displaystyle {}= 3^{2}$"
    assert line in explain(Value(3, label="a") ** 2).markdown()


@pytest.mark.parametrize("label", [*HOSTILE_LABELS, "# a%", "1. x%", "www.example.com"])
def test_a_label_stays_text(label):
    markdown = explain(define_op("<i>_%", abs, lambda x: 1)(squares([label]))).markdown()
    tags, text = rendered(markdown)
    assert tags <= {"h3", "p", "span"} and "<i>_%(" in text
    if label.isascii():  # the line is then no mathematics, which Jupyter finds before it parses
        assert f"({label})^2 = (-1e-9)^2 = 1e-18" in text
        assert "$" not in markdown.split("\n\n")[1]
    else:
        assert r"\text{中文 é }{\alpha}" in text
