"""A visitor's recent results, within a bound on their size. ``st.cache_data`` cannot hold work that draws."""

import gc
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pages.shell.room import IS_SHARED
from pages.shell.surface import link_reader, st
from sparsecore.views.host import Cache

# For results that the page no longer shows.
SPARE_BYTES = (4 if IS_SHARED else 500) * 2**20
_COLLECT_EVERY = 30  # seconds
_last_collected = time.monotonic()


@dataclass
class _Uses:
    """Each result goes by its cache's name and its key."""

    sizes: OrderedDict[tuple[str, object], int] = field(default_factory=OrderedDict)
    this_run: set[tuple[str, object]] = field(default_factory=set)


class _VisitorCache(Cache):
    """At most ``size`` results, the least recently used first. ``uses`` lists those of all the visitor's caches."""

    def __init__(self, name: str, size: int, uses: _Uses) -> None:
        self._name, self._size, self._uses = name, size, uses

    def __getitem__(self, key: object) -> Any:
        self.move_to_end(key)
        self._uses.sizes.move_to_end((self._name, key))
        self._uses.this_run.add((self._name, key))
        return super().__getitem__(key)

    def __setitem__(self, key: object, result: Any) -> None:
        super().__setitem__(key, result)
        self._uses.sizes[self._name, key] = size_of(result)
        self._uses.this_run.add((self._name, key))
        while len(self) > self._size:
            del self[next(iter(self))]

    def __delitem__(self, key: object) -> None:
        super().__delitem__(key)
        del self._uses.sizes[self._name, key]


def _uses() -> _Uses:
    return st.session_state.setdefault("cache_uses", _Uses())


def _caches() -> dict[str, Cache]:
    return st.session_state.setdefault("caches", {})


def cache(name: str, size: int) -> Cache:
    return reader.host.cache(name, size) if (reader := link_reader()) else visitor_cache(name, size)


def visitor_cache(name: str, size: int) -> Cache:
    return _caches().setdefault(name, _VisitorCache(name, size, _uses()))


def size_of(value: Any, depth: int = 4) -> int:
    """Roughly, in bytes: the arrays near the top of a result are nearly all of it."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame):
        return 8 * value.size
    inside = value.values() if isinstance(value, Mapping) else getattr(value, "__dict__", {}).values()
    parts = list(value if isinstance(value, list | tuple) else inside) if depth else []
    sample = parts[:40]
    return sys.getsizeof(value) + sum(size_of(each, depth - 1) for each in sample) * len(parts) // max(len(sample), 1)


@contextmanager
def release() -> Iterator[None]:
    """After a run, forget the oldest results that it did not use, until the rest fit."""
    uses, caches = _uses(), _caches()
    uses.this_run = set()
    try:
        yield
    finally:
        spare = {entry: size for entry, size in uses.sizes.items() if entry not in uses.this_run}
        excess = sum(spare.values()) - SPARE_BYTES
        for (name, key), size in spare.items():
            if excess <= 0:
                break
            del caches[name][key]
            excess -= size
        _collect_now_and_then()


def _collect_now_and_then() -> None:
    """A closed tab's session is a cycle that Python is slow to free, and collecting after every run costs too much."""
    global _last_collected
    if time.monotonic() - _last_collected > _COLLECT_EVERY:
        _last_collected = time.monotonic()
        # The delay lets this run's charts leave first.
        threading.Timer(1, gc.collect).start()
