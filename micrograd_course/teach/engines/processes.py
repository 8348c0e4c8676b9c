"""Check each file in a process of its own, which may hang or die without harm to this one."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from ...text.notation import printable
from .outcome import Options, Outcome, numbered
from .report import Bug, Node, Report, Stage

STARTING_SECONDS = 60.0  # for Python itself to start, on a busy machine
GRACE_SECONDS = 1.0  # for a child to say by itself where its time ran out
_GLANCE_SECONDS = 0.1  # how soon Ctrl-C is noticed


def check_files(paths: Sequence[Path], options: Options) -> Generator[Outcome, None, None]:
    """The outcomes in the files' order, with a process for each core."""
    given_up = threading.Event()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        try:
            yield from pool.map(lambda path: check_file(path, options, given_up=given_up), paths)
        finally:
            given_up.set()


def check_file(
    path: Path,
    options: Options,
    on_stage: Callable[[str], None] | None = None,
    given_up: threading.Event | None = None,
) -> Outcome:
    outcome = Outcome(_all_printable(str(path)))
    if path.is_dir():
        outcome.problem = "This folder holds no .py or .ipynb file."
        return outcome
    try:
        path.open("rb").close()
    except OSError as error:
        outcome.problem = f"The file cannot be read: {error.strerror}."
        return outcome

    doing = "while the file was being run"
    stopped = ""  # goes before a problem, once the stages have begun
    child = _start(path.resolve(), options)
    try:
        for kind, content in _answers(child, options.seconds, given_up or threading.Event()):
            match kind:
                case "remark":
                    outcome.remarks.append(content)
                case "stage":
                    doing = f"in {numbered(content)}"
                    stopped = f"The check stopped {doing}. "
                    if on_stage:
                        on_stage(content)
                case "passed":
                    outcome.passed = [Stage(name) for name in content]
                case "report":
                    outcome.report = _report(content)
                case "probe":
                    doing = f"while trying {content}"
                    stopped = f"The check stopped {doing}. "
                case "note":
                    _tell(outcome, content)
                case "done":
                    return outcome
                case "problem":
                    _tell(outcome, stopped + content)
                    return outcome
        _tell(outcome, f"Python ended {doing}. Does the code call os._exit, or fill the memory?")
    except TimeoutError:
        _tell(outcome, f"Time ran out {doing}. Is there a loop without end?")
    finally:
        _kill(child)
    return outcome


def _tell(outcome: Outcome, sentence: str) -> None:
    """Once the stages are over, whatever happens is only a note in their report."""
    if outcome.report is None:
        outcome.problem = sentence
    else:
        outcome.report.notes.append(sentence)


def _start(path: Path, options: Options) -> subprocess.Popen[bytes]:
    this_copy = str(Path(__file__).resolve().parents[3])
    settings = {
        "PYTHONPATH": os.pathsep.join(filter(None, [this_copy, os.environ.get("PYTHONPATH")])),
        "PYTHONIOENCODING": "utf-8",
        "MPLBACKEND": "Agg",  # so that plt.show() opens no window to wait at
        "OPENBLAS_NUM_THREADS": "1",  # the cores are for the other files
    }
    # With -P, a student's random.py does not stand in for Python's while this package loads.
    python = [sys.executable, "-P", "-m", f"{__package__}.child"]
    return subprocess.Popen(
        [*python, str(path), json.dumps(asdict(options))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        cwd=path.parent,
        env=os.environ | settings,
        start_new_session=True,  # so that what it starts can be ended with it
    )


def _answers(
    child: subprocess.Popen[bytes], seconds: float, given_up: threading.Event
) -> Iterator[tuple[str, Any]]:
    """What the child says, until it ends. Too long a silence is a TimeoutError."""
    lines: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read, args=(child.stdout, lines), daemon=True).start()
    deadline = time.monotonic() + STARTING_SECONDS
    while not given_up.is_set():
        try:
            line = lines.get(timeout=_GLANCE_SECONDS)
        except Empty:
            if time.monotonic() > deadline:
                raise TimeoutError from None
            continue
        if not line.endswith(b"\n"):
            return  # the child has ended, perhaps in the middle of a line
        kind, content = json.loads(line)
        yield kind, _all_printable(content)
        deadline = time.monotonic() + seconds + GRACE_SECONDS


def _read(pipe: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _kill(child: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # it has ended already
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()


def _all_printable(content: Any) -> Any:
    """Spell out the characters that would steer a terminal, or that no file can hold."""
    if isinstance(content, dict):
        return {key: _all_printable(value) for key, value in content.items()}
    if isinstance(content, list):
        return [_all_printable(item) for item in content]
    if isinstance(content, str):
        return "\n".join(printable(line, longest=len(line)) for line in content.split("\n"))
    return content


def _report(fields: dict[str, Any]) -> Report:
    """Undo `asdict` and JSON, which made dicts of the classes and lists of the tuples."""
    bugs = []
    for bug in fields["bugs"]:
        nodes = tuple(Node(**node | {"inputs": tuple(node["inputs"])}) for node in bug["nodes"])
        bugs.append(Bug(**bug | {"nodes": nodes}))
    fields["bugs"] = bugs
    return Report(**fields)
