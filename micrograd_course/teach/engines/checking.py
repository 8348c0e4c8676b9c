"""check_engine: go through the course's stages with a student's class, and report root causes."""

from collections.abc import Mapping

from .report import Report, Stage


def check_engine(
    cls: type,
    *,
    data: str | None = None,
    grad: str = "grad",
    backward: str = "backward",
    methods: Mapping[str, str] | None = None,
) -> Report:
    """Run small expressions on `cls` and on our Value, and name each bug once, where it lies.

    `data`, `grad` and `backward` are the class's own names for those; `methods` has its names for
    ours, as in {"log": "ln"}.

    >>> from micrograd_course import Value
    >>> check_engine(Value).bugs
    []
    """
    # Imported here, so that `import micrograd_course` does not load the whole checker.
    from .examination import Examination

    examination = Examination(cls, data, grad, backward, methods)
    for stage in Stage:
        examination.examine(stage)
    report = examination.report()
    for probe in examination.probes():
        if note := examination.note_from(probe):
            report.notes.append(note)
    return report
