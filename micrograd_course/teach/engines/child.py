"""The process in which a student's file runs.

Its arguments are the file and the Options, as JSON. It answers with lines of JSON, each a kind
and its content:

    "clock"     the time limit starts afresh
    "remark"    a sentence about the file
    "stage"     the stage that starts now
    "passed"    that stage is over, and these have passed so far
    "report"    the Report, once the stages are over
    "probe"     what is tried now, in search of a limit
    "note"      a limit that was found, to add to the Report
    "done"      the end
    "problem"   or the end: why the check stopped
"""

import _thread
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

from ...engine import Value
from . import loading
from .examination import Examination
from .outcome import CannotCheck, Options
from .report import Stage
from .searching import find_engine
from .subject import NotAnEngine

Send = Callable[[str, Any], None]


def main() -> NoReturn:
    path, options = Path(sys.argv[1]), Options(**json.loads(sys.argv[2]))
    sys.argv = [str(path)]
    sys.dont_write_bytecode = True  # leave no __pycache__ among the submissions
    send = _take_standard_output()
    try:
        _check(path, options, send)
        send("done", None)
    except (CannotCheck, NotAnEngine) as error:
        send("problem", str(error))
    except BaseException as error:
        send("problem", loading.described(error, path))
    os._exit(0)  # without waiting for threads that the file started


def _take_standard_output() -> Send:
    """Keep it for the answers. Whatever the student's code prints is thrown away."""
    answers = os.fdopen(os.dup(1), "w")  # 1 is standard output, and 2 is standard error
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

    def send(kind: str, content: Any) -> None:
        answers.write(json.dumps([kind, content], default=float) + "\n")
        answers.flush()

    return send


def _check(path: Path, options: Options, send: Send) -> None:
    module = loading.empty_module(path)
    with _time_limit(options.seconds, send):
        for failure in loading.run(path, module):
            send("remark", failure)
    with _time_limit(options.seconds, send):
        engine, others = find_engine(module, path, options)
        for remark in _about_the_choice(engine, others):
            send("remark", remark)
        _examine(engine, options, send)


def _examine(engine: type, options: Options, send: Send) -> None:
    """As `check_engine`, with news after each step, since the next one may never end."""
    examination = Examination(engine, options.data, options.grad, options.backward, options.methods)
    for stage in Stage:
        send("stage", stage)
        examination.examine(stage)
        send("passed", examination.passed_so_far())
    send("report", asdict(examination.report()))
    for probe in examination.probes():
        send("probe", probe.tries)
        if note := examination.note_from(probe):
            send("note", note)


def _about_the_choice(engine: type, others: list[str]) -> Iterator[str]:
    if others:
        yield f"{engine.__name__} was checked, and not {' or '.join(others)}. Choose with --class."
    if issubclass(engine, Value):
        yield f"{engine.__name__} inherits its operations from micrograd_course.Value."


@contextmanager
def _time_limit(seconds: float, send: Send) -> Iterator[None]:
    """Interrupt as Ctrl-C does, to learn the line. If that is ignored, the parent ends it all."""

    def stop(*_: object) -> NoReturn:
        raise loading.OutOfTime

    send("clock", None)
    signal.signal(signal.SIGINT, stop)
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


if __name__ == "__main__":
    main()
