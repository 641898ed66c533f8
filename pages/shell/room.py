"""Share one machine fairly: under ``--share``, heavy runs take turns and give way to quick ones."""

import gc
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st
from threadpoolctl import threadpool_limits

from sparsecore.views.host import NothingToShow

IS_SHARED = bool(os.environ.get("SPARSECORE_SHARED"))
MOST_MEGAPIXELS, MOST_SECONDS = 6, 180
# A run is heavy after this much computing, or after this long, as the sampler computes in other threads.
_HEAVY_WORK, _HEAVY_WAIT = 2.0, 12.0
# Threads that fight over Python's lock all finish late, so runs queue for a seat, which lapses if they are slow.
_SEATS, _LONGEST_SITTING = 1, 1.0
# A full room leaves little time over, so a heavy run that took a fixed share of it would make the queue grow.
# It is owed only a short spell after each long pause.
_LONGEST_PAUSE, _SPELL = 5.0, 0.25

_door, _turn, _own = threading.Lock(), threading.Lock(), threading.local()
_quick: dict[int, float] = {}  # when each thread's run began


@dataclass
class _Run:
    began: float = field(default_factory=time.monotonic)
    work_began: float = field(default_factory=time.thread_time)
    has_turn: bool = False
    owed_until: float = 0.0


def start() -> None:
    """Each visitor has a thread already, which BLAS would multiply. A lone user's browser needs cores too."""
    threadpool_limits(1 if IS_SHARED else max(1, (os.cpu_count() or 1) // 2))
    # Once glibc has freed a block this large it reuses memory for smaller ones, where it would map each array afresh.
    bytes(16 * 2**20)
    # Walking the libraries' objects in every full collection would stall all visitors for part of a second.
    gc.freeze()
    # A run makes many thousands of objects that die with it. At the usual 700, they bring on a full collection every
    # twenty runs, which takes a tenth of a full room's time.
    gc.set_threshold(20_000)


def _n_seated() -> int:
    return sum(time.monotonic() - began < _LONGEST_SITTING for began in _quick.copy().values())


@contextmanager
def visit() -> Iterator[None]:
    with _door:
        while IS_SHARED and _n_seated() >= _SEATS:
            time.sleep(0.003)
        run = _own.run = _Run()
        _quick[threading.get_ident()] = run.began
    try:
        yield
    finally:
        _own.run = None
        _quick.pop(threading.get_ident(), None)
        if run.has_turn:
            _turn.release()


@contextmanager
def aside() -> Iterator[None]:
    """Leave the seat to others while another process does the work."""
    was_seated = _quick.pop(threading.get_ident(), None)
    try:
        yield
    finally:
        if was_seated:
            _quick[threading.get_ident()] = time.monotonic()


def take_turn() -> None:
    """Wait until no other heavy run is going. Call it before work that needs much memory."""
    run: _Run | None = getattr(_own, "run", None)
    if not (IS_SHARED and run) or run.has_turn:
        return
    _quick.pop(threading.get_ident(), None)
    status = None
    while not _turn.acquire(timeout=0.5):
        # Drawing is also what lets a changed control, or a closed tab, end the wait.
        status = status or st.empty()
        status.info("Someone else's long job is running; this one is next in line.")
    run.has_turn, run.began = True, time.monotonic()
    if status:
        status.empty()


def give_way() -> None:
    """Long work calls this at every step."""
    run: _Run | None = getattr(_own, "run", None)
    if not (IS_SHARED and run):
        return
    elapsed = time.monotonic() - run.began
    if not run.has_turn:
        if time.thread_time() - run.work_began > _HEAVY_WORK or elapsed > _HEAVY_WAIT:
            take_turn()
    elif elapsed > MOST_SECONDS:
        st.error(f"A shared app stops a job after {MOST_SECONDS // 60} minutes. Run this one on your own machine.")
        raise NothingToShow
    elif time.monotonic() > run.owed_until:
        until = time.monotonic() + _LONGEST_PAUSE
        while _quick or _door.locked():
            if time.monotonic() > until:
                run.owed_until = until + _SPELL
                break
            time.sleep(0.02)
