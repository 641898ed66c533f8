"""Run independent jobs here or on a cluster, and note each result so that an interrupted run can be taken up."""

import hashlib
import json
import os
import sqlite3
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from operator import call
from pathlib import Path
from typing import Any

import psutil
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

import sparsecore

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "networkx", "pywavelets", "joblib", "cobyqa")
JOURNAL = "progress.sqlite"
_PATIENCE = 10  # seconds, for a cluster to answer

# A job is a function with its arguments bound, and returns what JSON can hold. Its key names all that it depends on.
Jobs = Mapping[tuple[Any, ...], Callable[[], Any]]
# Runs functions of no arguments, and yields their results in any order.
Work = Callable[[list[Callable[[], Any]]], Iterable[Any]]
# Takes results as they come, a label, how many are done already and the total.
Track = Callable[[Iterable[Any], str, int, int], Iterable[Any]]


def versions() -> dict[str, str]:
    return {"sparsecore": sparsecore.__version__} | {name: version(name) for name in LIBRARIES}


@cache
def code_digest() -> str:
    """Results that other code computed are never mixed in."""
    sources = sorted(Path(sparsecore.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + repr(versions()).encode()).hexdigest()[:16]


def in_processes(n_jobs: int) -> Work:
    # A worker that has grown is replaced between two jobs, which loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    options = {"return_as": "generator_unordered", "initializer": _end_with, "initargs": (os.getpid(),)}
    return lambda calls: Parallel(n_jobs, batch_size=1, **options)(map(delayed(call), calls))


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so each watches for that itself."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class Runner:
    """Gives each job's result by its key, from the folder's journal if it is there, or else by doing the work."""

    folder: Path
    work: Work = lambda calls: map(call, calls)
    track: Track = lambda results, *_: results

    def __call__(self, label: str, jobs: Jobs) -> dict[tuple[Any, ...], Any]:
        names = {key: json.dumps([code_digest(), label, *key]) for key in jobs}
        path = self.folder / JOURNAL
        try:
            with closing(sqlite3.connect(path, isolation_level=None)) as journal:
                journal.execute("CREATE TABLE IF NOT EXISTS done (name TEXT PRIMARY KEY, result TEXT)")
                done = dict(journal.execute("SELECT name, result FROM done"))
                left = [key for key in jobs if names[key] not in done]
                results = self.work([partial(_run, names[key], jobs[key]) for key in left])
                for name, result in self.track(results, label, len(jobs) - len(left), len(jobs)):
                    journal.execute("REPLACE INTO done VALUES (?, ?)", (name, result))
                    done[name] = result
        except sqlite3.DatabaseError as error:
            raise ValueError(f"Cannot keep progress in {path} ({error}); delete it, or choose another --out.") from None
        return {key: json.loads(done[names[key]]) for key in jobs}


def _run(name: str, job: Callable[[], Any]) -> tuple[str, str]:
    # Sums depend on how BLAS splits them among threads. The limit stays, as a worker's other jobs rely on it too.
    threadpool_limits(1)
    return name, json.dumps(job())


@contextmanager
def on_cluster(address: str) -> Iterator[Work]:
    """Send the work to a Dask scheduler."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise ValueError("--scheduler needs Dask; install sparsecore with its extra, as 'sparsecore[dask]'.") from None
    try:
        client = Client(address, timeout=_PATIENCE)
    except (OSError, ValueError):
        raise ValueError(f"No Dask scheduler answers at {address}.") from None
    with client:
        try:
            # A task wakes a cluster that starts its workers on demand.
            client.submit(int).result(timeout=None if client.nthreads() else _PATIENCE)
        except TimeoutError:
            raise ValueError(f"The Dask scheduler at {address} has no workers; start some.") from None
        yield lambda calls: (future.result() for future in as_completed(client.map(call, calls, pure=False)))
