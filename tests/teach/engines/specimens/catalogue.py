"""Every quirk that a specimen can have, and the styles that it can be written in."""

from itertools import combinations
from typing import NamedTuple

STYLES = ("closures", "slopes", "functions", "tape")
WALKED = ("closures", "slopes", "functions")  # a tape needs no search of the graph
DIRECT = ("functions", "tape")  # the others build -, / and negation from +, * and **


class Quirk(NamedTuple):
    kind: str  # empty if it is no bug
    operation: str
    rewrites: str  # the lines of the engine, by name: two quirks cannot rewrite the same one
    styles: tuple = STYLES


QUIRKS = {
    "breadth first": Quirk("order", "", "walk visited", WALKED),
    "breadth first, visited once": Quirk("order", "", "walk", WALKED),
    "recursion along every path": Quirk("order", "", "walk visited", WALKED),
    "depth-first preorder": Quirk("order", "", "walk", WALKED),
    "order not reversed": Quirk("order", "", "walk"),
    "= everywhere": Quirk("accumulate", "", "add+ add* addtanh addexp add** twice+ twice*"),
    "= in +": Quirk("accumulate", "+", "add+ twice+"),
    "= in *": Quirk("accumulate", "*", "add* twice*"),
    "= in tanh": Quirk("accumulate", "tanh", "addtanh"),
    "= in exp": Quirk("accumulate", "exp", "addexp"),
    "= in **": Quirk("accumulate", "**", "add**"),
    "a + a counted once": Quirk("accumulate", "+", "twice+"),
    "a * a counted once": Quirk("accumulate", "*", "twice*"),
    "a repeated input counted once": Quirk("accumulate", "", "twice+ twice*"),
    "no upstream in +": Quirk("upstream", "+", "upstream+"),
    "no upstream in *": Quirk("upstream", "*", "upstream*"),
    "no upstream in tanh": Quirk("upstream", "tanh", "upstreamtanh"),
    "no upstream in **": Quirk("upstream", "**", "upstream**"),
    "slopes of * swapped": Quirk("slope", "*", "slope*"),
    "power not lowered": Quirk("slope", "**", "slope**"),
    "power not brought down": Quirk("slope", "**", "slope**"),
    "exponent gets no gradient": Quirk("slope", "**", "exponent"),
    "tanh's slope not squared": Quirk("slope", "tanh", "slopetanh"),
    "tanh's slope from its input": Quirk("slope", "tanh", "slopetanh"),
    "abs's slope from its output": Quirk("slope", "abs", "slopeabs"),
    "relu's slope from its output": Quirk("slope", "relu", "sloperelu"),
    "exp's slope is its input": Quirk("slope", "exp", "slopeexp"),
    "log's slope from its output": Quirk("slope", "log", "slopelog"),
    "sigmoid's slope from its input": Quirk("slope", "sigmoid", "slopesigmoid"),
    "no minus in the slope of -": Quirk("slope", "-", "slope-", DIRECT),
    "no minus in the slope of /": Quirk("slope", "/", "slope/", DIRECT),
    "no minus in the slope of neg": Quirk("slope", "neg", "slopeneg", DIRECT),
    "tanh without the 2": Quirk("value", "tanh", "tanh"),
    "sigmoid without the minus": Quirk("value", "sigmoid", "sigmoid"),
    "log to base 10": Quirk("value", "log", "log"),
    "relu takes the minimum": Quirk("value", "relu", "relu"),
    "/ rounds down": Quirk("value", "/", "/", DIRECT),
    "- adds": Quirk("value", "-", "-"),
    "1 - a as a - 1": Quirk("reflected", "-", "r-"),
    "2 / a as a / 2": Quirk("reflected", "/", "r/"),
    "2 ** a as a ** 2": Quirk("reflected", "**", "r**"),
    "equal by value": Quirk("identity", "", "visited", WALKED),
    "root's grad not set": Quirk("seed", "", "seed"),
    "every node's grad set to 1": Quirk("seed", "", "seed"),
    "grad starts at 1": Quirk("seed", "", "start zeroing"),
    "no return in tanh": Quirk("crash", "tanh", "tanh"),
    "no return in *": Quirk("crash", "*", "*"),
    "no import for exp": Quirk("crash", "exp", "exp"),
    "__rpow__ recurses for ever": Quirk("crash", "**", "r**"),
    "__radd__ recurses for ever": Quirk("crash", "+", "r+"),
    "_backward called, not stored, in *": Quirk("crash", "*", "rule*", ("closures",)),
    "_backward stored on the input of +": Quirk("order", "+", "rule+", ("closures",)),
    "tanh does not record its input": Quirk("order", "tanh", "ruletanh", ("closures",)),
    "* forgets its second input": Quirk("slope", "*", "slope*"),
    "* sends both shares to its first input": Quirk("slope", "*", "slope*"),
    "slope of * is a node": Quirk("slope", "*", "slope*"),
    "slope of tanh is a node": Quirk("slope", "tanh", "slopetanh"),
    "1 - t**2 * upstream in tanh": Quirk("upstream", "tanh", "upstreamtanh"),
    "own gradient for upstream in exp": Quirk("slope", "exp", "upstreamexp"),
    "neg changes its input": Quirk("value", "neg", "neg slopeneg"),
    "only the root's rule runs": Quirk("order", "", "walk"),
    "order kept between passes": Quirk("order", "", "walk again"),
    "recursion that passes shares": Quirk(
        "", "", "walk visited seed zeroing again keep", ("slopes",)
    ),
    "rules run when their users are done": Quirk("", "", "walk visited", WALKED),
    "slope 1 at a kink": Quirk("", "", "sloperelu slopeabs"),
    "slope 0.5 at a kink": Quirk("", "", "sloperelu slopeabs"),
    "backward zeroes first": Quirk("", "", "zeroing"),
    "second backward raises": Quirk("", "", "again"),
    "inner gradients not kept": Quirk("", "", "keep"),
    "grad starts as None": Quirk("", "", "start"),
    "every gradient is a node": Quirk("", "", "seed"),
    "float32": Quirk("", "", "number"),
    "tanh overflows": Quirk("", "", "tanh"),
    "recursive sort": Quirk("", "", "walk", WALKED),
    "tape cleared by backward": Quirk("", "", "again", ("tape",)),
    "Value exponent refused": Quirk("", "", "exponent r**"),
    "plain numbers refused": Quirk("", "", "r+ r- r/ r**"),
    "no reflected operators": Quirk("", "", "r+ r- r/ r**"),
    "no activations": Quirk("", "", ""),
    "only + and *": Quirk("", "", "r+ r- r/ r** exponent"),
}
MISTAKES = {name: (quirk.kind, quirk.operation) for name, quirk in QUIRKS.items() if quirk.kind}
VALID = tuple(name for name in QUIRKS if name not in MISTAKES)

CHAIN_RULE = ("accumulate", "upstream")  # mistakes in a line that passing shares does not have
ACTIVATIONS = ("abs", "tanh", "relu", "exp", "log", "sigmoid")
ABSENT = {"no activations": ACTIVATIONS, "only + and *": (*ACTIVATIONS, "-", "/", "**", "neg")}


def applies(style, *quirks):
    """Whether one engine in this style can have all of these quirks."""
    chosen = [QUIRKS[name] for name in quirks]
    absent = {operation for name in quirks for operation in ABSENT.get(name, ())}
    if any(style not in quirk.styles or quirk.operation in absent for quirk in chosen):
        return False
    if "recursion that passes shares" in quirks and any(q.kind in CHAIN_RULE for q in chosen):
        return False
    lines = [set(quirk.rewrites.split()) for quirk in chosen]
    return not any(first & second for first, second in combinations(lines, 2))
