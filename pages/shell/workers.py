"""The app's other processes: those that compute drafts, and the one that compiles the sampler before it is needed."""

import asyncio
import os
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import orjson
import psutil

from pages.shell import room
from pages.shell.replay import ROOT

PATIENCE = 0.5 if room.IS_SHARED else 1.0  # seconds, after which a draft gives up at its next step
_GRACE = 4.0  # and after this many more, its process is ended
_N_WORKERS = min(os.cpu_count() or 1, 4 if room.IS_SHARED else 2)
_COMPILE = "import sparsecore as sc; sc.SparseRegressor(method='gibbs').fit([[0.0], [1.0], [2.0]], [0.0, 1.0, 3.0])"


def _started(arguments: list[str], niceness: int, **streams: Any) -> "subprocess.Popen[bytes]":
    """At a low priority, so that it takes only the time that pages leave over."""
    process = subprocess.Popen([sys.executable, *arguments], cwd=ROOT, **streams)
    with suppress(psutil.Error):
        psutil.Process(process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", niceness))
    return process


class _Worker:
    def __init__(self) -> None:
        self.process = _started(["-m", "pages.shell.drafting"], 5, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._is_ready = False

    def answer(self, request: bytes) -> bytes:
        """One line. It lacks its end if the process has ended."""
        assert self.process.stdin
        assert self.process.stdout
        self._is_ready = self._is_ready or bool(self.process.stdout.readline())
        limit = threading.Timer(PATIENCE + _GRACE, self.process.kill)
        limit.start()
        try:
            self.process.stdin.write(request + b"\n")
            self.process.stdin.flush()
            return self.process.stdout.readline()
        except OSError:
            return b""
        finally:
            limit.cancel()

    def end(self) -> None:
        self.process.kill()
        self.process.communicate()


class Workers:
    """Only the server's event loop uses this, so it needs no lock."""

    def __init__(self) -> None:
        self._all: list[_Worker] = []
        self._idle: list[_Worker] = []

    def start(self) -> None:
        while len(self._all) < _N_WORKERS:
            self._all.append(worker := _Worker())
            self._idle.insert(0, worker)

    def stop(self) -> None:
        while self._all:
            self._all.pop().end()
        self._idle.clear()

    def draft(self, route: str, query: str, charts: list[str]) -> "asyncio.Task[bytes] | None":
        """Its figures as JSON, or nothing if there are none. None if every worker is busy."""
        self.start()
        request = orjson.dumps([route, query, charts, PATIENCE])
        return asyncio.create_task(self._ask(self._idle.pop(), request)) if self._idle else None

    async def _ask(self, worker: _Worker, request: bytes) -> bytes:
        if (line := await asyncio.to_thread(worker.answer, request)).endswith(b"\n"):
            self._idle.append(worker)
            return line[:-1]
        if worker in self._all:
            self._all.remove(worker)
            worker.end()
        return b""


workers = Workers()


@asynccontextmanager
async def running(app: object) -> AsyncIterator[None]:
    """For as long as the server does."""
    workers.start()
    compiler = _started(["-c", _COMPILE], 19, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    threading.Thread(target=compiler.wait, daemon=True).start()
    try:
        yield
    finally:
        compiler.kill()
        workers.stop()
