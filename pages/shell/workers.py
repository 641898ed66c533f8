"""The app's other processes: the workers, and the one that compiles the sampler before it is needed."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any

import psutil

from pages.shell import room
from pages.shell.replay import ROOT
from pages.shell.store import store
from sparsecore.views.parts import Section

PATIENCE = 0.5 if room.IS_SHARED else 1.0  # seconds, after which a draft gives up at its next step
_GRACE = 4.0  # and after this many more, its process is ended
_N_CORES = os.cpu_count() or 1
N_WORKERS = min(_N_CORES, 4 if room.IS_SHARED else 2)
_MOST_SECTIONS = 4 * N_WORKERS  # under way or waiting; any more are computed by the server itself
# glibc would hand back a draft's arrays to the system and fetch them again, which can take longer than filling them.
_KEEP_FREED_MEMORY = {"MALLOC_TOP_PAD_": str(2**25), "MALLOC_MMAP_THRESHOLD_": str(2**23)}
_COMPILE = "import sparsecore as sc; sc.SparseRegressor(method='gibbs').fit([[0.0], [1.0], [2.0]], [0.0, 1.0, 3.0])"


def _started(arguments: list[str], niceness: int, **streams: Any) -> "subprocess.Popen[bytes]":
    """At a low priority, so that it takes only the time that pages leave over."""
    process = subprocess.Popen([sys.executable, *arguments], cwd=ROOT, env=_KEEP_FREED_MEMORY | os.environ, **streams)
    with suppress(psutil.Error):
        psutil.Process(process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", niceness))
    return process


class _Worker:
    def __init__(self) -> None:
        self.process = _started(["-m", "pages.shell.worker_process"], 5, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._is_ready = False

    def answer(self, request: bytes, patience: float) -> bytes | None:
        """None if the process has ended."""
        assert self.process.stdin
        assert self.process.stdout
        self._is_ready = self._is_ready or bool(self.process.stdout.readline())
        limit = threading.Timer(patience + _GRACE, self.process.kill)
        limit.start()
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return None
        finally:
            limit.cancel()

    def end(self) -> None:
        self.process.kill()
        self.process.communicate()


class Workers:
    """Each answer goes into the store under its key, and whoever asks for it meanwhile waits for the same work."""

    def __init__(self) -> None:
        self._all: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._coming: dict[Hashable, Future[bytes]] = {}
        self._threads, self._lock = ThreadPoolExecutor(N_WORKERS), threading.RLock()

    def start(self, most: int = N_WORKERS) -> None:
        with self._lock:
            while len(self._all) < min(most, N_WORKERS):
                self._all.append(worker := _Worker())
                self._idle.insert(0, worker)

    def stop(self) -> None:
        with self._lock:
            while self._all:
                self._all.pop().end()
            self._idle.clear()

    def draft(self, key: Hashable, route: str, query: str, charts: list[str]) -> Future[bytes] | None:
        """Its figures as JSON, or nothing if there are none. None if every worker is busy."""
        return self._submit(key, N_WORKERS, PATIENCE, "draft", route, query, charts)

    def warm_up(self, route: str, query: str, charts: list[str]) -> None:
        """A worker's first draft of a page loads its code and data, so each draws one before any hand moves."""
        for each in range(N_WORKERS):
            self.draft(("warm-up", each), route, query, charts)

    def section(self, key: Hashable, section: Section, settings: Any) -> Future[bytes] | None:
        """Its parts, packed, or nothing if it is slow or fails. None if too many are waiting."""
        return self._submit(key, _MOST_SECTIONS, 2 * PATIENCE, "section", section, settings)

    def _submit(self, key: Hashable, most: int, patience: float, *job: Any) -> Future[bytes] | None:
        with self._lock:
            if key not in self._coming and len(self._coming) < most:
                self._coming[key] = self._threads.submit(self._ask, key, pickle.dumps((patience, *job)), patience)
            return self._coming.get(key)

    def _ask(self, key: Hashable, request: bytes, patience: float) -> bytes:
        try:
            if answer := self._answer(request, patience):
                store.put(key, answer)
            return answer
        finally:
            with self._lock:
                del self._coming[key]

    def _answer(self, request: bytes, patience: float) -> bytes:
        with self._lock:
            self.start()
            # The worker that was used last has the results that a page's next section builds on.
            worker = self._idle.pop()
        answer = worker.answer(request, patience)
        with self._lock:
            if worker in self._all and answer is None:
                self._all.remove(worker)
                worker.end()
            elif worker in self._all:
                self._idle.append(worker)
        return answer or b""


workers = Workers()


@asynccontextmanager
async def running(app: object) -> AsyncIterator[None]:
    """For as long as the server does."""
    # A lone visitor's first page needs two cores, for the server and the browser. Workers without a core come after it.
    workers.start(N_WORKERS if room.IS_SHARED else _N_CORES - 2)
    compiler = _started(["-c", _COMPILE], 19, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    threading.Thread(target=compiler.wait, daemon=True).start()
    try:
        yield
    finally:
        compiler.kill()
        workers.stop()
