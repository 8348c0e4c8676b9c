"""The checker on one engine in the lecture videos' style, with a line or two of it rewritten."""

import math
import pickle

import pytest

from micrograd_course import Value, check_engine, ops

SOURCE = """
class Node:
    def __init__(self, data, inputs=()):
        self.data, self.grad, self.back = data, 0.0, lambda: None
        self.inputs = dict.fromkeys(inputs)
    def __add__(self, other):
        other = other if isinstance(other, Node) else Node(other)
        out = Node(self.data + other.data, (self, other))
        def back():
            self.grad += out.grad
            other.grad += out.grad
        out.back = back  # of +
        return out
    def __mul__(self, other):
        other = other if isinstance(other, Node) else Node(other)
        out = Node(self.data * other.data, (self, other))
        def back():
            self.grad += other.data * out.grad
            other.grad += self.data * out.grad
        out.back = back  # of *
        return out
    def __pow__(self, p):
        out = Node(self.data ** p, (self,))
        def back():
            self.grad += p * self.data ** (p - 1) * out.grad
        out.back = back
        return out
    def exp(self):
        out = Node(math.exp(self.data), (self,))
        def back():
            self.grad += out.data * out.grad
        out.back = back
        return out
    def ReLU(self): return self * 1 if self.data > 0 else Node(0.0)
    def tanh(self):
        e = (self * 2).exp()
        return (e - 1) / (e + 1)
    def __neg__(self): return self * -1
    def __sub__(self, other): return self + (-other)
    def __truediv__(self, other): return self * other ** -1
    def __rsub__(self, other): return -self + other
    def __rtruediv__(self, other): return self ** -1 * other
    __radd__, __rmul__ = __add__, __mul__
    def backward(self):
        order = []
        def visit(node):
            if node not in order:
                for x in node.inputs:
                    visit(x)
                order.append(node)
        visit(self)
        self.grad = 1.0
        for node in reversed(order):
            node.back()
"""
EQUAL = "def __eq__(self, other): return self.data == other.data\n    def backward"


def engine(*rewrites):
    source = SOURCE
    for old, new in rewrites:
        assert old in source
        source = source.replace(old, new)
    names = {"math": math}
    exec(source, names)
    return names["Node"]


def bugs(*rewrites):
    return [bug.title for bug in check_engine(engine(*rewrites)).bugs]


def test_our_own_value_passes_every_stage_and_lacks_nothing():
    report = check_engine(Value)
    assert report and (report.missing, report.notes) == ([], [])
    assert list(report.stages.values()) == ["passed"] * 7


def test_a_right_engine_has_only_notes_and_optional_operations_to_write():
    report = check_engine(engine())
    assert report and set(report.stages.values()) == {"passed"}
    assert report.missing == report.optional and "sigmoid" in report.missing
    assert ["overflows" in note for note in report.notes] == [True, False]


@pytest.mark.parametrize(
    ("old", "new", "title"),
    [
        ("out.back = back  # of *", "out.back = back()", "crash in *"),
        ("out.back = back  # of *", "", "slope in *"),
        ("self.data + other.data", "self.data + other", "crash in +"),
        ("self.data + other.data, (self, other)", "self.data + other.data", "order in +"),
        (
            "self.grad += out.data * out.grad",
            "self.grad = out.data * out.grad",
            "accumulate in exp",
        ),
        ("self.grad += out.data * out.grad", "self.grad += out.data * out.grd", "crash in exp"),
        ("other.grad += self.data * out.grad", "other.grad += self.data", "upstream in *"),
        ("p * self.data ** (p - 1)", "p * out.data / self.data", "crash in **"),
        ("(e - 1) / (e + 1)", "(e + 1) / (e - 1)", "value in tanh"),
        ("return self * -1", "self.data *= -1; return self", "value in neg"),
        ("return self * -1", "return Node(-self.data)", "slope in neg"),
        ("return -self + other", "return other - self", "crash in -"),
        ("return -self + other", "return self - other", "reflected in -"),
        ("Node(math.exp(self.data), (self,))", "Node(math.exp(self.data), (self))", "crash in exp"),
        ("if node not in order:", "if True:", "order"),
        ("reversed(order)", "order", "order"),
        ("backward(self):\n        order = []", "backward(self, order=[]):", "order"),
        ("reversed(order)", "reversed(ordr)", "crash"),
        ("self.grad = 1.0", "self.grad = self.data", "seed"),
        ("self.grad = 1.0", "self.grad = 0.0", "seed"),
        ("self.grad = 1.0", "", "seed"),
        ("def backward", EQUAL, "identity"),
        ("def backward", f"def __hash__(self): return hash(self.data)\n    {EQUAL}", "identity"),
    ],
)
def test_one_mistake_is_one_bug_though_other_operations_are_built_on_it(old, new, title):
    assert bugs((old, new)) == [title]


def test_bugs_behind_a_missing_seed_are_found_too():
    assert bugs(("self.grad = 1.0", ""), ("(p - 1)", "p")) == ["seed", "slope in **"]


def test_a_wrong_order_is_found_before_accumulation_is_written():
    breadth_first = """order = [self]
        for n in order: order += [x for x in n.inputs if x not in order]
        order.reverse()"""
    assert bugs(("+=", "=")) == ["accumulate"]
    assert bugs(("+=", "="), ("visit(self)", breadth_first)) == ["order", "accumulate"]


def test_a_bugs_code_prints_what_the_report_says_that_it_got(capsys):
    cls = engine(("self.grad += out.data * out.grad", "self.grad += out.data"))
    (bug,) = check_engine(cls).bugs
    exec(bug.code, {"Node": cls})
    assert float(capsys.readouterr().out) == bug.got == pytest.approx(math.exp(0.5))
    assert bug.expected == pytest.approx(1.25 * math.exp(0.5))
    assert (
        bug.nodes[bug.first_wrong].name == "a"
        and "    L.backward()" in check_engine(cls).markdown()
    )


@pytest.mark.parametrize(
    ("old", "new", "missing", "stage"),
    [
        ("def __neg__", "def unused", "a - b (__sub__)", "forward arithmetic"),
        ("__radd__, __rmul__", "__radd__, _", "2 * a (__rmul__)", "reflected operators"),
        ("def exp", "def unused", "tanh", "activations"),
        ("order = []", "return", "backward", "local derivatives"),
        (
            "self.grad += out.data * out.grad",
            "raise NotImplementedError",
            "the slope of exp",
            "activations",
        ),
        (
            "other = other if isinstance(other, Node) else Node(other)",
            "",
            "a + 2 (__add__)",
            "forward arithmetic",
        ),
    ],
)
def test_what_is_not_written_is_missing_and_no_bug(old, new, missing, stage):
    report = check_engine(engine((old, new)))
    assert report and missing in report.missing and report.stages[stage] == "not finished"


def test_other_spellings_are_named_by_arguments():
    cls = engine(
        ("data", "x"),
        ("grad", "dx"),
        ("backward", "run"),
        ("exp(self)", "e(self)"),
        (".exp()", ".e()"),
    )
    with pytest.raises(TypeError, match='data="x"'):
        check_engine(cls)
    with pytest.raises(TypeError, match='grad="'):
        check_engine(cls, data="x", backward="run")
    report = check_engine(cls, data="x", grad="dx", backward="run", methods={"exp": "e"})
    assert set(report.stages.values()) == {"passed"}


def test_the_class_is_left_as_it_was_and_its_prints_are_not_shown(capsys):
    cls = engine(("order = []", "order = []; print('visiting')"))
    before = dict(vars(cls))
    check_engine(cls)
    assert dict(vars(cls)) == before and capsys.readouterr().out == ""


def test_each_function_of_the_table_that_a_class_has_is_checked():
    for op in (ops.SIN, ops.COS, ops.SQRT, ops.LOG1P, ops.LOG, ops.SIGMOID):
        cls = engine(("def tanh", f"def {op.name}(self): return self * 7\n    def tanh"))
        assert [bug.title for bug in check_engine(cls).bugs] == [f"value in {op.name}"]


@pytest.mark.parametrize("thing", [Value(1), dict])
def test_what_is_no_engine_is_refused(thing):
    with pytest.raises(TypeError, match=r"the class itself|should make a leaf"):
        check_engine(thing)


def test_a_gradient_that_cannot_be_reset_from_outside_is_no_bug():
    read_only = "grad = property(lambda self: self.dx)\n    def backward"
    assert bugs(("grad", "dx"), ("def backward", read_only)) == []


@pytest.mark.parametrize("seed", ["self.grad = 1.0", "self.grad += 1.0"])
@pytest.mark.parametrize("inputs", ["self.inputs", "[x for x in self.inputs if x.inputs]"])
def test_a_recursion_that_seeds_every_node_is_one_bug(seed, inputs):
    recursion = f"{seed}; self.back(); [x.backward() for x in {inputs}]; return"
    assert bugs(("order = []", recursion)) == ["seed"]


def test_slopes_of_1_are_not_taken_for_seeds():
    ones = [("other.data * out.grad", "out.grad"), ("self.data * out.grad", "out.grad")]
    assert bugs(*ones) == ["slope in *"]
    assert "seed" not in bugs(*ones, ("+=", "="))


@pytest.mark.parametrize(
    "reflected",
    [
        "__radd__, __rmul__ = __add__, __mul__",
        "__radd__ = __add__",
        "",
        "def __radd__(self, other): raise NotImplementedError",
    ],
)
def test_a_node_for_a_slope_is_one_bug_whether_or_not_it_can_be_added_to_a_number(reflected):
    forgets_data = ("other.data * out.grad", "other * out.grad")
    report = check_engine(
        engine(forgets_data, ("__radd__, __rmul__ = __add__, __mul__", reflected))
    )
    (bug,) = report.bugs
    assert bug.title == "slope in *" and "plain number" in bug.sentence


NOT_WRAPPED = ("other = other if isinstance(other, Node) else Node(other)", "")
NEG_FROM_RMUL = ("return self * -1", "return -1 * self")
REFLECTED = "__radd__, __rmul__ = __add__, __mul__"
STUBS = "def __radd__(self, other): raise NotImplementedError\n    __rmul__ = __radd__"


@pytest.mark.parametrize(
    ("rewrites", "name", "words"),
    [
        ([NOT_WRAPPED], "a + 2 (__add__)", "plain number, with AttributeError in Node.__add__"),
        ([NOT_WRAPPED], "-a (__neg__)", "uses a * 2 (__mul__), which does not work yet"),
        ([NEG_FROM_RMUL, (REFLECTED, "")], "-a (__neg__)", "(__rmul__), which is not written"),
        ([NEG_FROM_RMUL, (REFLECTED, STUBS)], "-a (__neg__)", "(__rmul__), which is not written"),
        ([("def exp", "def unused")], "tanh", "uses exp, which is not written"),
        (
            [("self.grad += out.data * out.grad", "raise NotImplementedError")],
            "the slope of tanh",
            "needs the slope of exp",
        ),
        ([("grad = 1.0", "grad = Node(1.0)"), (REFLECTED, STUBS)], "backward", "calls __r"),
    ],
)
def test_a_method_that_is_written_is_told_why_it_does_not_work_yet(rewrites, name, words):
    report = check_engine(engine(*rewrites))
    not_written, written = report.text().split("Written, but not working yet")
    assert words in written and name not in not_written
    assert report and name in report.missing and words in report.reasons[name]


def test_a_report_that_was_pickled_without_reasons_still_prints():
    report = check_engine(engine())
    text = report.text()
    del report.reasons
    assert pickle.loads(pickle.dumps(report)).text() == text


def test_a_backward_pass_under_another_name_is_pointed_to_the_option():
    notes = " ".join(check_engine(engine(("backward", "backprop"))).notes)
    assert "--backward backprop" in notes and 'backward="backprop"' in notes
    assert "--backward NAME" in " ".join(check_engine(engine(("backward", "go"))).notes)
    assert "--backward" not in check_engine(engine(("order = []", "return"))).text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return self * -1", "self.data *= -1; return self"),
        ("return -self + other", "self.data *= -1; return self + other"),
    ],
)
def test_an_operation_that_changes_its_input_is_told_so(old, new):
    (bug,) = check_engine(engine((old, new))).bugs
    assert "changes the number of its input" in bug.sentence and bug.asked == "a.data"


def test_an_endless_backward_pass_gets_no_hint_about_operands():
    (bug,) = check_engine(engine(("node.back()", "node.backward()"))).bugs
    assert bug.title == "crash" and "operands" not in bug.hint and "each node" in bug.hint
