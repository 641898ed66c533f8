"""A visitor's recent results, within a bound on their size. ``st.cache_data`` cannot hold work that draws."""

import gc
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from pages.components.room import IS_SHARED

Item = TypeVar("Item")
# For results that the page no longer shows.
SPARE_BYTES = (4 if IS_SHARED else 500) * 2**20
_COLLECT_EVERY = 30  # seconds
_last_collected = time.monotonic()


@dataclass
class _Store:
    results: dict[str, OrderedDict[object, Any]] = field(default_factory=dict)
    sizes: OrderedDict[tuple[str, object], int] = field(default_factory=OrderedDict)
    in_use: set[tuple[str, object]] = field(default_factory=set)


def _store() -> _Store:
    return st.session_state.setdefault("kept", _Store())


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
    store = _store()
    store.in_use = set()
    try:
        yield
    finally:
        spare = {entry: size for entry, size in store.sizes.items() if entry not in store.in_use}
        excess = sum(spare.values()) - SPARE_BYTES
        for (name, key), size in spare.items():
            if excess <= 0:
                break
            del store.results[name][key], store.sizes[name, key]
            excess -= size
        _collect_now_and_then()


def _collect_now_and_then() -> None:
    """A closed tab's session is a cycle that Python is slow to free, and collecting after every run costs too much."""
    global _last_collected
    if time.monotonic() - _last_collected > _COLLECT_EVERY:
        _last_collected = time.monotonic()
        # The delay lets this run's charts leave first.
        threading.Timer(1, gc.collect).start()


class Kept:
    """At most ``size`` results under one name."""

    def __init__(self, name: str, size: int) -> None:
        self._name, self._size, self._store = name, size, _store()
        self._results = self._store.results.setdefault(name, OrderedDict())

    def __contains__(self, key: object) -> bool:
        return key in self._results

    def __getitem__(self, key: object) -> Any:
        self._results.move_to_end(key)
        self._store.sizes.move_to_end((self._name, key))
        self._store.in_use.add((self._name, key))
        return self._results[key]

    def get(self, key: object, compute: Callable[..., Item], *arguments: Any, **options: Any) -> Item:
        if key not in self:
            self[key] = compute(*arguments, **options)
        return self[key]

    def __setitem__(self, key: object, result: Any) -> None:
        self._results[key], self._store.sizes[self._name, key] = result, size_of(result)
        self._store.in_use.add((self._name, key))
        while len(self._results) > self._size:
            del self._store.sizes[self._name, self._results.popitem(last=False)[0]]
