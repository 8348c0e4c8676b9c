import re

import numpy as np
import pytest

from micrograd_course import Worksheet, exercise, grads, lecture, nn
from micrograd_course.teach.rounding import rounded

from ..matrix_backprop import backprop, random_problem

NAMES = ["z1", "h1", "y_hat", "L", "dy_hat", "dW2", "db2", "dh1", "dz1", "dW1", "db1"]
SLIPS = {  # how by_hand goes wrong: the line at fault, and what check should call it
    "mask": ("dz1", "ReLU mask forgotten"),
    "relu": ("dz1", "ReLU applied to the gradient"),
    "two": ("dy_hat", "factor 2 lost"),
    "sign": ("dy_hat", "sign flipped"),
    "W": ("z1", "W transposed"),
    "outer": ("dW1", "outer product transposed"),
    "bias1": ("z1", "bias dropped"),
    "bias2": ("y_hat", "bias dropped"),
    "z forward": ("y_hat", "z used for h"),
    "z backward": ("dW2", "z used for h"),
}


def by_hand(sheet, slip=None):
    W1, b1, (w2,), (b2,) = sheet.model.state_dict().values()
    x, y = np.array(sheet.x), sheet.y
    z1 = (W1.T if slip == "W" else W1) @ x + (0 if slip == "bias1" else b1)
    h1 = np.maximum(z1, 0)
    y_hat = w2 @ (z1 if slip == "z forward" else h1) + (0 if slip == "bias2" else b2)
    dy = {"two": 1, "sign": -2}.get(slip, 2) * (y_hat - y)
    dh1 = dy * w2
    dz1 = {"mask": dh1, "relu": np.maximum(dh1, 0)}.get(slip, dh1 * (z1 > 0))
    dW1 = np.outer(x, dz1) if slip == "outer" else np.outer(dz1, x)
    dW2 = dy * (z1 if slip == "z backward" else h1)
    return dict(zip(NAMES, [z1, h1, y_hat, (y_hat - y) ** 2, dy, dW2, dy, dh1, dz1, dW1, dz1]))


@pytest.fixture
def sheet():
    return Worksheet(lecture.worked_example().model, x=[1, 2], y=1)


def test_the_lectures_answers(sheet):
    expected = [
        [-1, 3],
        [0, 3],
        -3,
        16,
        -8,
        [[0, -24]],
        [-8],
        [-8, 8],
        [0, 8],
        [[0, 0], [8, 16]],
        [0, 8],
    ]
    assert [(k, np.array(v).tolist()) for k, v in sheet.answers.items()] == [*zip(NAMES, expected)]
    assert not grads(sheet.model.parameters()).any()


def test_the_blank_sheet_holds_no_answer(sheet):
    for written in (str, Worksheet.markdown, Worksheet.latex):
        assert "-24" in written(sheet) and "-24" not in written(sheet.blank())


@pytest.mark.parametrize("loss", ["squared_error", "cross_entropy"])
@pytest.mark.parametrize("seed", range(25))
def test_any_network_matches_matrix_backprop_and_marks_itself(seed, loss):
    layers, activations, x, y = random_problem(seed, loss)
    sheet = Worksheet(nn.MLP.from_arrays(layers, activations), x, y, loss)
    value, gradients, _ = backprop(layers, activations, x, y, loss)
    answers = sheet.answers
    assert answers["L"] == pytest.approx(value) and "Backward pass" in str(sheet)
    for i, (dW, db) in enumerate(gradients, 1):
        assert answers[f"dW{i}"] == pytest.approx(dW) and answers[f"db{i}"] == pytest.approx(db)
    numbers = sheet._problem.numbers
    for line in sheet._lines:  # the rules that carry a student's numbers agree with the engine
        assert line.rule(numbers) == pytest.approx(numbers[line.name], abs=1e-12)
    for digits in (2, 3, 4):
        assert sheet.check({name: rounded(np.array(a), digits) for name, a in answers.items()})
    assert sheet.check(answers | {"L": answers["L"] * 1.02 + 0.03}).errors == ["L"]


@pytest.mark.parametrize("slip", SLIPS)
def test_each_slip_is_one_named_error_in_every_exercise(slip):
    line, name = SLIPS[slip]
    for seed in range(40):
        sheet = exercise(seed)
        marks = sheet.check(by_hand(sheet, slip))
        assert (marks.errors, marks.slips) == ([line], {line: name})


def test_a_slip_in_a_skipped_line_counts_once(sheet):
    marks = sheet.check({"dW1": [[-8, -16], [8, 16]], "db1": [-8, 8]})
    assert (marks.errors, marks.slips) == (["dW1"], {"dW1": "ReLU mask forgotten in dz1"})


def test_two_mistakes_are_two_errors_and_being_one_off_is_a_mistake(sheet):
    assert sheet.check(by_hand(sheet, "mask") | {"L": 17}).errors == ["L", "dz1"]
    big = Worksheet(sheet.model, x=[10, 20], y=1)
    assert big.check({"L": 962}).errors == ["L"] and big.check({"L": 961})


def test_a_student_who_rounds_at_every_line_makes_no_error():
    model = nn.MLP.from_arrays([([[0.37]], [0.11]), ([[9.3]], [0.2])], "sigmoid")
    hand = {"z1": 0.74, "h1": 0.68, "y_hat": 6.52, "L": 30.47, "dy_hat": 11.04, "dh1": 102.67}
    assert Worksheet(model, 1.7, 1).check(hand).errors == []


def test_columns_flat_lists_and_missing_lines_are_tolerated(sheet):
    marks = sheet.check({"z1": [[-1], [3]], "dW2": [[0], [-24]], "dW1": [0, 0, 8, 16], "L": None})
    assert marks.errors == [] and len(marks.missing) == 8
    assert "shape (3,)" in str(sheet.check({"z1": [1, 2, 3]}))


def test_bad_input_is_named(sheet):
    with pytest.raises(ValueError, match=r"no line 'dW3'\. Its lines are z1, h1, y_hat"):
        sheet.check({"dW3": 0})
    with pytest.raises(ValueError, match="dW1 is answered twice"):
        sheet.check({"dW1": 0, "dw1": 0})
    with pytest.raises(ValueError, match="notation is one of lecture, delta, rows"):
        Worksheet(sheet.model, [1, 2], 1, notation="columns")
    with pytest.raises(ValueError, match="takes 2 inputs but got 3"):
        Worksheet(sheet.model, [1, 2, 3], 1)
    with pytest.raises(ValueError, match="squared_error or"):
        Worksheet(sheet.model, [1, 2], 1, loss="hinge")


def test_marks_are_true_unless_a_line_is_wrong(sheet):
    attempts = [by_hand(sheet), {"L": 16}, {"L": 17}, by_hand(sheet, "mask")]
    assert [bool(sheet.check(answers)) for answers in attempts] == [True, True, False, False]


def test_the_printed_marks_give_each_lines_verdict(sheet):
    marks = sheet.check({"y_hat": -3, "dy_hat": -4, "db2": -4})
    given = {name: v for name, v in marks.verdicts.items() if name not in marks.missing}
    assert given == {"y_hat": "right", "dy_hat": "wrong", "db2": "follows"}
    heading, right, wrong, follows, missing = str(marks).splitlines()
    assert re.findall(r"\d+", heading) == ["1", "3"]
    assert "right" in right and "factor 2 lost" in wrong and "follows" in follows
    assert missing.endswith("z1, h1, L, dW2, dh1, dz1, dW1, db1")


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        (0.7, True),
        (0.66, True),
        (0.67, True),
        (0.667, True),
        (0.6, False),
        (0.68, False),
        (1, False),
    ],
)
def test_an_answer_is_judged_by_the_digits_that_it_gives(answer, right):
    sheet = Worksheet(nn.MLP.from_arrays([([[2 / 3]], [0])]), x=1, y=0)
    assert bool(sheet.check({"y_hat": answer})) is right


@pytest.fixture
def square():
    """Its matrices differ from their transposes."""
    layers = [([[1, 2], [3, 4]], [1, -20]), ([[5, 6], [7, 8]], [-29, -45])]
    return Worksheet(nn.MLP.from_arrays(layers), x=[1, 2], y=[0, -1])


def matrices(latex):
    found = re.findall(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}", latex)
    return [[[float(x) for x in row.split("&")] for row in cells.split(r"\\")] for cells in found]


def test_the_gradient_goes_back_through_w_transposed(square):
    (line,) = [x for x in square.latex().splitlines() if [[-18], [-20]] in matrices(x)[2:]]
    assert matrices(line) == [[[5, 7], [6, 8]], [[2], [-4]], [[-18], [-20]]]
    assert re.search(r"W.*\\top", line)
    assert re.search(r"W\S*ᵀ.*\[5 +7\]", str(square))


def test_each_printed_product_of_matrices_is_true(square):
    products = [x for x in square.latex().splitlines() if re.search(r"bmatrix\}+\s*\\cdot", x)]
    products = [matrices(line) for line in products if len(matrices(line)) > 2]
    assert len(products) == 5  # two weighted sums, two outer products and the way back
    for A, B, *bias, result in products:
        assert (np.array(A) @ B + np.sum(bias, axis=0)).tolist() == result


def test_forgetting_to_transpose_on_the_way_back_is_named(square):
    marks = square.check({"dy_hat": [2, -4], "dh1": [5 * 2 - 6 * 4, 7 * 2 - 8 * 4]})
    assert marks.slips == {"dh1": "W transposed"}


def test_a_large_matrix_shows_its_first_and_last_entries():
    model = nn.MLP.from_arrays([([range(101, 113)], [0])])
    given = next(line for line in str(Worksheet(model, [0] * 12, 0)).splitlines() if "101" in line)
    assert re.findall(r"1\d\d|…", given) == ["101", "102", "103", "104", "…", "111", "112"]


def test_the_backward_pass_starts_after_the_loss(sheet):
    _, forward, backward = (
        re.findall(r"\((\w+)\)$", part, re.MULTILINE) for part in str(sheet.blank()).split("\n\n")
    )
    assert (forward, backward) == (NAMES[:4], NAMES[4:])


def test_the_blank_sheet_states_all_that_is_given(square):
    given = matrices(square.blank().latex().split("Forward pass")[0])
    weights = [[[1, 2], [3, 4]], [[1], [-20]], [[5, 6], [7, 8]], [[-29], [-45]]]
    assert sorted(given) == sorted([*weights, [[1], [2]], [[0], [-1]]])


@pytest.mark.parametrize(("activation", "written"), [("tanh", "tanh"), ("sigmoid", "σ")])
def test_the_activation_is_named_on_the_way_forward_and_back(activation, written):
    text = str(Worksheet(nn.MLP(1, [1, 1], activation, seed=0), 1, 0).blank())
    assert [line.split()[-1] for line in text.splitlines() if written in line] == ["(h1)", "(dz1)"]


def test_each_line_of_a_deep_network_has_its_own_symbol():
    sheet = Worksheet(nn.MLP(1, [1, 1, 1], seed=0), 1, 0)
    symbols = [line.split()[0] for line in str(sheet.blank()).splitlines() if "___" in line]
    assert len(set(symbols)) == len(sheet.answers)


def test_z_used_for_h_is_named_in_a_layer_with_a_bias(square):
    marks = square.check({"y_hat": [5 * 6 - 6 * 9 - 29, 7 * 6 - 8 * 9 - 45]})
    assert marks.slips == {"y_hat": "z used for h"}


@pytest.mark.parametrize(("exact", "answer"), [(123.4, 123), (12.34, 12.3)])
def test_three_digits_are_always_enough(exact, answer):
    sheet = Worksheet(nn.MLP.from_arrays([([[exact]], [0])]), x=1, y=exact - 0.5)
    assert sheet.check({"y_hat": answer, "L": 0.25}).errors == []


def test_answers_are_a_dict_and_a_seed_is_a_whole_number(sheet):
    with pytest.raises(TypeError, match="needs a dict"):
        sheet.check([16])
    with pytest.raises(TypeError, match="whole number"):
        exercise(1.5)


def test_a_sheet_starts_with_its_title_and_needs_an_mlp(sheet):
    assert "2-2-1" in str(sheet).splitlines()[0]
    assert str(Worksheet(sheet.model, [1, 2], 1, title="Week 3")).startswith("Week 3\n")
    with pytest.raises(TypeError, match="MLP but got Layer"):
        Worksheet(sheet.model.layers[0], [1, 2], 1)


def test_a_number_between_the_key_and_what_follows_from_a_slip_is_wrong(sheet):
    # The key has ŷ = -3 and L = 16. From ŷ = 11, L = 100 follows.
    assert sheet.check({"y_hat": 11, "L": 100}).errors == ["y_hat"]
    assert sheet.check({"y_hat": 11, "L": 50}).errors == ["y_hat", "L"]


def leaky(z):
    return z if z > 0 else z * 0.1


def with_a_bump(z):
    return z**2 if 0.3 <= z.data < 2.5 else z


@pytest.mark.parametrize(
    ("activation", "definition", "use"),
    [
        ("step", "step(z) = [z ≥ 0]", "h = step(z⁽¹⁾)"),
        (lambda z: z * z.sigmoid(), "a₁(z) = z · sigmoid(z)    in layer 1", "h = a₁(z⁽¹⁾)"),
        (leaky, "a₁(z) = z · 0.1    in layer 1, where z ≤ 0", "a₁′("),
        (leaky, "a₁(z) = z    in layer 1, where z > 0", "a₁′("),
        (with_a_bump, "a₁(z) = z²    in layer 1, where 0.3 ≤ z < 2.5", "a₁′("),
        (lambda z: (z + 2).log(), "a₁(z) = log(z + 2)    in layer 1\n", "a₁′("),
        (lambda z: z * z.data, "own activation in layer 1: it has no short formula", "a₁′("),
    ],
)
def test_an_activation_that_the_lecture_lacks_is_defined(activation, definition, use):
    model = nn.MLP.from_arrays([([[1], [-1]], [0, 0]), ([1, 1], 0)], activation)
    given, work = str(Worksheet(model, 1, 0).blank()).split("Forward pass")
    assert definition in given and use in work


@pytest.mark.parametrize("activation", [leaky, with_a_bump])
def test_a_blank_sheet_does_not_tell_which_branch_a_unit_takes(activation):
    model = nn.MLP.from_arrays([([[1], [-1]], [0, 3]), ([1, 1], 0)], activation)
    sheets = [str(Worksheet(model, x, 0).blank()) for x in (-4.5, 0.5, 1.5, 4.5)]
    assert len({sheet.partition("a₁(z)")[2] for sheet in sheets}) == 1


def test_units_with_different_activations_each_get_their_definition():
    model = nn.MLP(1, [3, 1], abs, seed=0)
    model.layers[0].neurons[1].activation = "tanh"
    text = str(Worksheet(model, 1, 0).blank())
    assert "abs(z)    in layer 1, for units 1, 3" in text
    assert "tanh(z)    in layer 1, for unit 2" in text


def test_a_function_is_not_taken_for_the_activation_whose_name_it_has():
    def relu(z):
        return abs(z)

    text = str(Worksheet(nn.MLP(1, [1, 1], relu, seed=0), 1, 0))
    assert "a₁(z) = abs(z)" in text and "ReLU" not in text


@pytest.mark.parametrize("change", [lambda y: y + 1, lambda y: 2 * y + 3, lambda y: [y, y]])
def test_a_subclass_that_computes_something_else_is_refused(sheet, change):
    class Changed(nn.MLP):
        def __call__(self, x):
            return change(super().__call__(x))

    model = Changed(2, [2, 1])
    model.load_state_dict(sheet.model.state_dict())  # ŷ = -3, which 2y + 3 leaves as it is
    with pytest.raises(ValueError, match="this Changed computes something else"):
        Worksheet(model, [1, 2], 1)


def test_a_subclass_that_computes_the_same_gets_its_sheet(sheet):
    class Same(nn.MLP):
        def __call__(self, x):
            return super().__call__(x)

    model = Same(2, [2, 1])
    model.load_state_dict(sheet.model.state_dict())
    assert str(Worksheet(model, [1, 2], 1)) == str(sheet)


def test_tied_weights_are_refused(sheet):
    first, second = sheet.model.layers[0].neurons
    second.w = first.w
    with pytest.raises(ValueError, match="uses some in several"):
        Worksheet(sheet.model, [1, 2], 1)


def test_a_blank_sheet_gives_typed_numbers_in_full():
    assert "x = 1000.25" in str(Worksheet(nn.MLP.from_arrays([([[1]], [0])]), 1000.25, 0).blank())
