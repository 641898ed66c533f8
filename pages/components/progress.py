"""Long work: keep its results, and report often enough that a new control value can stop it."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import streamlit as st

Item = TypeVar("Item")


def now_and_then(items: Iterable[Item], seconds: float = 0.25) -> Iterator[Item]:
    """Some of the items, at most one per interval, and always the last."""
    shown_at, waiting = time.monotonic(), []
    for item in items:
        waiting = [item]
        if time.monotonic() - shown_at > seconds:
            yield waiting.pop()
            shown_at = time.monotonic()
    yield from waiting


def ticker(place: Any, label: str) -> Callable[[], None]:
    """A function for long work to call often. Streamlit can stop a run only while it draws something."""
    started = shown_at = time.monotonic()

    def tick() -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > 0.25:
            shown_at = time.monotonic()
            place.caption(f"{label}… {shown_at - started:.0f} s")

    return tick


def counted(items: Sequence[Item], place: Any, noun: str) -> Iterator[tuple[Item, Callable[[], None]]]:
    """Each item with a tick that moves a progress bar."""
    shown_at, done = time.monotonic(), 0

    def tick() -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > 0.25:
            shown_at = time.monotonic()
            place.progress(done / len(items), f"{noun} {done + 1} of {len(items)}. Changing any control stops it.")

    for item in items:
        yield item, tick
        done += 1


class Kept:
    """This visitor's most recent results. ``st.cache_data`` cannot hold work that draws as it goes."""

    def __init__(self, name: str, size: int) -> None:
        self._results: OrderedDict[object, Any] = st.session_state.setdefault(f"kept:{name}", OrderedDict())
        self._size = size

    def __contains__(self, key: object) -> bool:
        return key in self._results

    def __getitem__(self, key: object) -> Any:
        self._results.move_to_end(key)
        return self._results[key]

    def get(self, key: object, compute: Callable[..., Item], *arguments: Any, **options: Any) -> Item:
        if key not in self:
            self[key] = compute(*arguments, **options)
        return self[key]

    def __setitem__(self, key: object, result: Any) -> None:
        self._results[key] = result
        while len(self._results) > self._size:
            self._results.popitem(last=False)
