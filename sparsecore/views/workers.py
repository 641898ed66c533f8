"""Run a view's jobs side by side. It pays where they are compiled loops, which let go of Python's lock."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

from sparsecore.arrays import Callback

Key = TypeVar("Key")
Result = TypeVar("Result")
_TICK_EVERY = 0.05  # seconds


class Workers:
    """Only the thread that made this may call the host's tick, so it does that while it waits.

    The jobs call ``tick`` instead. They pause while the host's tick is busy, and stop once it has raised.
    """

    def __init__(self, tick: Callback) -> None:
        self._hosts_tick, self._owner = tick, threading.get_ident()
        self._pause, self._is_stopped = threading.Lock(), False

    def tick(self) -> None:
        if threading.get_ident() == self._owner:
            self._hosts_tick()
            return
        with self._pause:
            if self._is_stopped:
                raise CancelledError

    def run(self, jobs: Mapping[Key, Callable[[], Result]], at_once: int = 4) -> dict[Key, Result]:
        """Each job's result. The first error, of a job or of the host, ends them all and is raised here."""
        self._is_stopped = False
        with ThreadPoolExecutor(at_once) as pool:
            futures = {key: pool.submit(job) for key, job in jobs.items()}
            try:
                while True:
                    done, pending = wait(futures.values(), _TICK_EVERY, FIRST_EXCEPTION)
                    for each in done:
                        each.result()
                    if not pending:
                        return {key: each.result() for key, each in futures.items()}
                    with self._pause:
                        self._hosts_tick()
            finally:
                self._is_stopped = True
                pool.shutdown(cancel_futures=True)
