"""The process in which a student's file runs.

Its arguments are the file and the Options, as JSON. It answers with lines of JSON, each a kind
and its content: any number of "stage" and "remark", and then a "report" or a "problem".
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

from ... import Value, check_engine
from . import loading
from .outcome import CannotCheck, Options, numbered
from .report import Report
from .searching import find_engine

Send = Callable[[str, Any], None]


def main() -> NoReturn:
    path, options = Path(sys.argv[1]), Options(**json.loads(sys.argv[2]))
    sys.argv = [str(path)]
    sys.dont_write_bytecode = True  # leave no __pycache__ among the submissions
    send = _take_standard_output()
    try:
        send("report", asdict(_checked(path, options, send)))
    except CannotCheck as error:
        send("problem", str(error))
    os._exit(0)  # without waiting for threads that the file started


def _take_standard_output() -> Send:
    """Keep it for the answers. Whatever the student's code prints is thrown away."""
    answers = os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

    def send(kind: str, content: Any) -> None:
        answers.write(json.dumps([kind, content], default=float) + "\n")
        answers.flush()

    return send


def _checked(path: Path, options: Options, send: Send) -> Report:
    module = loading.empty_module(path)
    doing = ""

    def begin(stage: str) -> None:
        nonlocal doing
        doing = f"The check stopped in {numbered(stage)}. "
        send("stage", stage)

    try:
        send("stage", "")
        with _time_limit(options.seconds):
            for failure in loading.run(path, module):
                send("remark", failure)
        send("stage", "")
        with _time_limit(options.seconds):
            engine, others = find_engine(module, path, options)
            for remark in _about_the_choice(engine, others):
                send("remark", remark)
            return check_engine(
                engine,
                data=options.data,
                grad=options.grad,
                backward=options.backward,
                methods=options.methods,
                on_stage=begin,
            )
    except CannotCheck:
        raise
    except BaseException as error:
        if isinstance(error, TypeError | ValueError) and not doing:  # check_engine's refusals
            raise CannotCheck(str(error)) from None
        raise CannotCheck(doing + loading.described(error, path)) from None


def _about_the_choice(engine: type, others: list[str]) -> Iterator[str]:
    if others:
        yield f"{engine.__name__} was checked, and not {' or '.join(others)}. Choose with --class."
    if issubclass(engine, Value):
        yield f"{engine.__name__} inherits its operations from micrograd_course.Value."


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt as Ctrl-C does, to learn the line. If that is ignored, the parent ends it all."""

    def stop(*_: object) -> NoReturn:
        raise loading.OutOfTime

    signal.signal(signal.SIGINT, stop)
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


if __name__ == "__main__":
    main()
