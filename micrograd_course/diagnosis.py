"""diagnose: why isn't it learning?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from . import losses
from .engine import Value
from .module import Module
from .survey import Survey
from .symptoms import Finding, findings_in
from .text.document import Block, Code, Document, Heading
from .text.notation import counted, number, printable


@dataclass(frozen=True)
class Group:
    """Parameters that have one name in state_dict. Both sizes are root mean squares."""

    name: str
    count: int
    weight: float
    gradient: float


@dataclass(frozen=True, repr=False)
class Diagnosis(Document):
    """What `diagnose` returns."""

    groups: list[Group]
    findings: list[Finding]
    rows: int  # that were looked at
    rows_in_all: int
    strays: int = 0  # Values that the loss uses on several rows, and that the model does not hold

    def blocks(self) -> Iterator[Block]:
        sample = f"{self.rows:,} of " if self.rows < self.rows_in_all else ""
        yield Heading(f"Sizes, on {sample}{counted(self.rows_in_all, 'row')}")
        table = [("parameters", "count", "weights", "gradients")]
        for each in self.groups:
            sizes = number(each.weight, 2), number(each.gradient, 2)
            table.append((printable(each.name), f"{each.count:,}", *sizes))
        width = max(len(row[0]) for row in table)
        yield Code("\n".join(f"{a:<{width}} {b:>9} {c:>9} {d:>11}" for a, b, c, d in table))
        if self.strays:
            yield (
                f"The loss also uses {counted(self.strays, 'Value')} that the model does not hold. "
                "To train and save such a Value, keep it in an attribute."
            )
        yield Heading(counted(len(self.findings), "finding") if self.findings else "No finding")
        for finding in self.findings:
            yield f"{finding.kind}: {finding.evidence}"
            yield f"Usual cure: {finding.cure}"


def diagnose(
    model: Module, X: Any, Y: Any, loss: Callable[[Any, Any], Value] = losses.squared_error
) -> Diagnosis:
    """The size of each group's weights and gradients, and the usual faults that they show.

    It takes the same data and loss as `fit`, and changes nothing in the model.

    >>> from micrograd_course import datasets, nn
    >>> deep = nn.MLP(2, [8] * 8 + [1], "sigmoid", seed=0)
    >>> [finding.kind for finding in diagnose(deep, *datasets.moons(20)).findings]
    ['vanishing']
    """
    if not isinstance(model, Module):
        raise TypeError(
            f"diagnose needs an nn.Module but got {type(model).__name__}. Write a subclass that "
            "keeps the weights in an attribute, and runs the model in __call__."
        )
    if not callable(loss):
        raise TypeError(f"loss is a function such as losses.cross_entropy, not {loss!r}.")
    survey = Survey(model, X, Y, loss)
    groups = [
        Group(name, cells.size, survey.weight(name), survey.gradient(name))
        for name, cells in survey.groups.items()
    ]
    return Diagnosis(
        groups, findings_in(survey), survey.rows, survey.rows_in_all, len(survey.strays)
    )
