"""For each cause, its kind, what is wrong in a sentence, and a hint that gives no code."""

from enum import Enum


class Cause(Enum):
    """In a sentence, {} is the operation as the student writes it."""

    CRASH = (
        "crash",
        "{} raises an error.",
        "Run these lines in a new file that imports your class, or in a new cell, and read the "
        "last lines of the traceback.",
    )
    NO_NODE = (
        "crash",
        "{} does not give back a node.",
        "What does the method hand to its caller, on every route through it?",
    )
    UNKNOWN_NAME = (
        "crash",
        "{} uses a name that is not defined.",
        "Look for a slip of the keyboard, or for something that the file never imports.",
    )
    ENDLESS = (
        "crash",
        "{} calls itself without end.",
        "Which method does Python call for the expression inside it, with those operands?",
    )
    ENDLESS_BACKWARD = (
        "crash",
        "The backward pass calls itself without end.",
        "Which method does it call on each node: that node's own rule, or the whole pass again? "
        "Does every call get closer to the leaves?",
    )
    CHANGES_INPUT = (
        "value",
        "{} changes the number of its input.",
        "Other expressions may still use that input. Which node should hold the result?",
    )
    VALUE = (
        "value",
        "{} computes the wrong number.",
        "Work this one out by hand, and then follow your formula with the same numbers.",
    )
    REFLECTED = (
        "reflected",
        "{} is wrong when the plain number comes first.",
        "Python then calls the method of the right-hand operand. Which side is `self` on, and "
        "does the side matter for this operation?",
    )
    SLOPE = (
        "slope",
        "{} has the right value, but a wrong local derivative.",
        "Nudge the input by 0.001, and see how far the result moves. Does your rule read the "
        "number that it should: this input, the other one, or the result?",
    )
    NO_SLOPE = (
        "slope",
        "{} passes no gradient to an input that affects its result.",
        "Does the result record this input, and does its backward rule reach it? Whose gradient "
        "does the rule multiply by?",
    )
    NODE_FOR_SLOPE = (
        "slope",
        "{} passes back a node, where a gradient should be a plain number.",
        "Print the type of each factor in the rule. Which is a whole node, and not the number "
        "that it holds?",
    )
    DEAD_END = (
        "order",
        "{} passes a gradient to its inputs, but none gets further back than that.",
        "How does the backward pass learn which nodes came before the result? And is this "
        "operation's rule kept on the right node?",
    )
    UPSTREAM = (
        "upstream",
        "{} is right as the last operation, but wrong when another comes after it.",
        "The chain rule has two factors. At the last node, one of them happens to be 1.",
    )
    OVERWRITES = (
        "accumulate",
        "{} keeps only one use of a node that is used twice.",
        "By the time the second use passes its share back, what is in the node's gradient already?",
    )
    COUNTED_ONCE = (
        "accumulate",
        "{} counts a node once when it is both operands.",
        "How does a node store its inputs, and what does that do with one that is there twice?",
    )
    NO_SEED = (
        "seed",
        "The backward pass does not start from the right gradient at the last node.",
        "How much does L change when L changes?",
    )
    SEEDS_EVERY_NODE = (
        "seed",
        "The backward pass starts again from 1 at nodes other than the last.",
        "For which node alone is the gradient known from the start? How often does the line that "
        "sets it run, and what had the other nodes been sent by then?",
    )
    NOT_FROM_ZERO = (
        "seed",
        "A new node has a gradient before anything has been passed back to it.",
        "A gradient is a sum over the node's uses. What is a sum of no terms?",
    )
    NOTHING_PASSED = (
        "slope",
        "No operation passes any gradient to its inputs.",
        "Does each operation keep a rule for its local derivatives, and does backward use it?",
    )
    STOPS_SHORT = (
        "order",
        "The backward pass does not get all the way to the leaves.",
        "Print each node as it is visited. Is it visited at all, and has it a gradient by then?",
    )
    ORDER = (
        "order",
        "A node with several routes to L passes its gradient on too early, or more than once.",
        "Print each node as it is visited. Which nodes must be finished before a shared one "
        "has its one turn?",
    )
    LEFTOVERS = (
        "order",
        "The first backward pass is right, but a second graph on the same leaves is not.",
        "Every step of training builds a new graph. Print the nodes that each pass visits. What is "
        "left from the call before: in a default argument, a global, the class or a node?",
    )
    IDENTITY = (
        "identity",
        "Two different nodes that hold the same number are taken for one.",
        "How do `in` and a set decide that they have seen a node before?",
    )
    UNHASHABLE = (
        "identity",
        "A node cannot be put in a set.",
        "What does Python do to a class that defines ==? Should two nodes ever count as equal?",
    )

    def __init__(self, kind: str, sentence: str, hint: str) -> None:
        self.kind, self.sentence, self.hint = kind, sentence, hint
