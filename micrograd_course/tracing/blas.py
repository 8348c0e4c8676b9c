"""Keep NumPy's matrix products on one thread while a pass runs.

A BLAS library splits a large product among threads that then wait for each other by spinning. If
other programs keep the cores busy, each product waits a whole time slice for its slowest thread.
At these sizes, more threads gain little even on an idle machine.
"""

import functools
import threading
from typing import Any

THREADED_FROM = 1 << 18  # multiplications in one product; OpenBLAS splits no smaller one


class _OneThread:
    """The setting is the whole process's, so the last pass to end is the one that restores it."""

    def __init__(self) -> None:
        self._lock, self._passes = threading.Lock(), 0
        self._earlier: list[int] = []

    @functools.cached_property
    def _libraries(self) -> list[Any]:
        from threadpoolctl import ThreadpoolController  # only now: small models never need it

        return list(ThreadpoolController().select(user_api="blas").lib_controllers)

    def __enter__(self) -> None:
        with self._lock:
            if not self._passes:
                self._earlier = [library.num_threads for library in self._libraries]
                for library in self._libraries:
                    library.set_num_threads(1)
            self._passes += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._passes -= 1
            if not self._passes:
                for library, threads in zip(self._libraries, self._earlier):
                    library.set_num_threads(threads)


ONE_THREAD = _OneThread()
