"""A progress bar that appears only once a job proves long."""

import math
import sys
import time
from collections.abc import Callable
from typing import Any

QUIET_SECONDS = 1.0


class Progress:
    def __init__(self, total: int, unit: str, is_wanted: bool = True) -> None:
        self._total, self._unit = total, unit
        self._appears = time.monotonic() + QUIET_SECONDS if is_wanted and sys.stderr else math.inf
        self._bar: Any = None

    def show(self, done: int, remark: Callable[[], str] = str) -> None:
        if self._bar is not None:
            if self._bar.update(done - self._bar.n):
                self._bar.set_postfix_str(remark(), refresh=False)
        elif time.monotonic() >= self._appears:
            from tqdm import tqdm  # not before: a short job would take longer to import it

            self._bar = tqdm(total=self._total, initial=done, unit=self._unit)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
