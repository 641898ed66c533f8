"""Long work: report often enough that a new control value can stop it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from pages.components import room

Item = TypeVar("Item")


def every(seconds: float = 0.25) -> Callable[[], bool]:
    """A function that says whether it is time to draw again."""
    last = time.monotonic()

    def is_due() -> bool:
        nonlocal last
        room.give_way()
        if due := time.monotonic() - last > seconds:
            last = time.monotonic()
        return due

    return is_due


def now_and_then(items: Iterable[Item]) -> Iterator[Item]:
    """Some of the items, and always the last."""
    is_due, waiting = every(0.7), []
    for item in items:
        waiting = [item]
        if is_due():
            yield waiting.pop()
    yield from waiting


def ticker(place: Any, label: str) -> Callable[[], None]:
    """A function for long work to call often. Streamlit can stop a run only while it draws something."""
    started, is_due = time.monotonic(), every()

    def tick() -> None:
        if is_due():
            place.caption(f"{label}… {time.monotonic() - started:.0f} s")

    return tick


def counted(items: Sequence[Item], place: Any, noun: str) -> Iterator[tuple[Item, Callable[[], None]]]:
    """Each item with a tick that moves a progress bar."""
    is_due, done = every(), 0

    def tick() -> None:
        if is_due():
            place.progress(done / len(items), f"{noun} {done + 1} of {len(items)}. Changing any control stops it.")

    for item in items:
        yield item, tick
        done += 1
