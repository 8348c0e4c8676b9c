import pickle

import numpy as np
import pytest

from micrograd_course import Worksheet, grads, losses, nn, optim, values
from micrograd_course.teach.rounding import rounded

MAZUR = [([[0.15, 0.2], [0.25, 0.3]], [0.35, 0.35]), ([[0.4, 0.45], [0.5, 0.55]], [0.6, 0.6])]


def test_mazurs_example_to_its_updated_weights():
    """Matt Mazur, A Step by Step Backpropagation Example (2015)."""
    model = nn.MLP.from_arrays(MAZUR, "sigmoid", "sigmoid")
    sheet = Worksheet(model, [0.05, 0.1], [0.01, 0.99], losses.half_squared_error, lr=0.5)
    published = {
        "h1": [0.593269992, 0.596884378],
        "y_hat": [0.75136507, 0.772928465],
        "L": 0.298371109,
        "W1_new": [[0.149780716, 0.19956143], [0.24975114, 0.29950229]],
        "W2_new": [[0.35891648, 0.408666186], [0.511301270, 0.561370121]],
    }
    for name, numbers in published.items():
        assert sheet.answers[name] == pytest.approx(np.array(numbers), abs=1e-8)
    assert sheet.check(published) and values(model.layers[0].weight).tolist() == MAZUR[0][0]


@pytest.mark.parametrize("notation", ["lecture", "delta", "rows"])
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(
    ("loss", "output", "y"),
    [
        ("squared_error", None, [1, -1]),
        ("half_squared_error", "sigmoid", [0, 1]),
        ("cross_entropy", None, 1),
        ("binary_cross_entropy", None, [1, 0.25]),
        ("binary_cross_entropy", "sigmoid", [1, 0]),
    ],
)
def test_every_convention_agrees_with_a_step_of_training(loss, output, y, bias, notation):
    model, x = nn.MLP(4, [3, 2], "tanh", output, seed=1, bias=bias), [0.5, -1, 2, 1]
    sheet = Worksheet(model, x, y, loss, lr=0.3, notation=notation)
    answers, turn = sheet.answers, np.transpose if notation == "rows" else np.asarray
    options = (
        {"from_logits": False} if (loss, output) == ("binary_cross_entropy", "sigmoid") else {}
    )
    before = getattr(losses, loss)(model(x), y, **options)
    before.backward()
    assert answers["dW1"] == pytest.approx(turn(grads(model.layers[0].weight)))
    optim.SGD(model.parameters(), lr=0.3).step()
    after = getattr(losses, loss)(model(x), y, **options)
    assert answers["W2_new"] == pytest.approx(turn(values(model.layers[1].weight)))
    assert (answers["L"], answers["L_new"]) == pytest.approx((before.data, after.data))
    assert ("db1" in answers, "b2_new" in answers) == (bias, bias)

    numbers = sheet._problem.numbers
    for line, worked in zip(sheet._lines, sheet._problem.worked(sheet._lines), strict=True):
        assert line.rule(numbers) == pytest.approx(numbers[line.name])
        if line.put_in:  # a working that did not give the result would have been left out
            assert len(worked.sides) == 4, line.name
    hand = {name: rounded(np.array(answer), 3) for name, answer in answers.items()}
    assert pickle.loads(pickle.dumps(sheet)).check(hand).score == 1


def blank_lines(**options):
    sheet = Worksheet(nn.MLP(2, [3, 1], seed=0), [1, 2], 1, **options).blank()
    return {line.split()[-1]: line for line in str(sheet).splitlines() if "___" in line}


def test_row_vectors_mirror_every_product():
    lines = blank_lines(notation="rows")
    assert "= x W⁽¹⁾ + b⁽¹⁾ = [____  ____  ____]" in lines["(z1)"]
    assert "= xᵀ · ∂L/∂z⁽¹⁾" in lines["(dW1)"] and "= ∂L/∂ŷ · (W⁽²⁾)ᵀ" in lines["(dh1)"]


def test_delta_is_the_gradient_to_z_and_may_name_its_line():
    assert "= δ⁽¹⁾ · xᵀ" in blank_lines(notation="delta")["(dW1)"]
    sheet = Worksheet(nn.MLP(2, [3, 1], seed=0), [1, 2], 1, notation="delta")
    for name in ("delta1", "δ⁽¹⁾"):
        assert sheet.check({name: sheet.answers["dz1"]}).verdicts["dz1"] == "right"


def test_a_sigmoid_output_that_is_sure_of_the_wrong_class_keeps_its_gradient():
    model = nn.MLP.from_arrays([([[40]], None)], output_activation="sigmoid")
    sheet = Worksheet(model, 1, 0, "binary_cross_entropy")
    assert (sheet.answers["L"], sheet.answers["dz1"]) == pytest.approx((40, 1))
    assert sheet.check(sheet.answers).score == 1 and "db1" not in sheet.answers


def test_a_sheet_without_formulas_still_states_the_problem():
    text = str(Worksheet(nn.MLP(2, [2, 1], "tanh", seed=0), [1, 2], 1).blank(formulas=False))
    assert "Layer 1 has the activation tanh." in text and "Layer 2 has no activation." in text
    assert [line.split()[-1] for line in text.splitlines() if line.count("=") > 1] == ["(L)"]


def test_a_blank_sheet_leaves_no_given_out():
    sheet = Worksheet(nn.MLP.from_arrays([([range(101, 113)], [0])]), [0] * 12, 0).blank()
    assert all(str(number) in str(sheet) for number in range(101, 113))


@pytest.mark.parametrize(("lr", "error"), [(-1, "lr must be"), (1e300, "L_new is not finite")])
def test_a_learning_rate_that_makes_no_sheet_is_refused(lr, error):
    with pytest.raises(ValueError, match=error):
        Worksheet(nn.MLP.from_arrays([([[1]], [0])]), 2, 0, lr=lr)


def test_a_blank_sheet_gives_enough_of_a_long_number_to_work_from():
    sheet = Worksheet(nn.MLP.from_arrays([([[1 / 3]], [-0.33])]), 1, 0).blank()
    assert "0.33333333" in str(sheet) and sheet.check({"y_hat": "0.003333"})
