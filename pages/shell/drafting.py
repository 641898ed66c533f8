"""Compute the drafts that follow a drag, from a link alone. Run as a program, this is one of the app's workers.

A worker reads a request from each line of its input, and writes a line of figures. An empty first line says that it is
ready. It ends when its input does.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson
from threadpoolctl import threadpool_limits

from pages.shell.pins import Pins
from pages.shell.replay import OpenedLink
from sparsecore.arrays import Callback
from sparsecore.plots.frame import enlarged
from sparsecore.views.course import TOPICS
from sparsecore.views.host import Cache, Host, NothingToShow


class _RecentResults(Cache):
    def __init__(self, size: int) -> None:
        self._size = size

    def __setitem__(self, key: object, result: Any) -> None:
        super().__setitem__(key, result)
        if len(self) > self._size:
            self.popitem(last=False)


class _DragHost(Host):
    """Gives up on work that is too slow to follow a hand. Visitors share it, as it holds only what links give."""

    deadline = 0.0

    def cache(self, name: str, size: int) -> Cache:
        return self._caches.setdefault(name, _RecentResults(size))

    def progress(self, share: float = 0, label: str = "") -> None:
        if time.monotonic() > self.deadline:
            raise NothingToShow

    def ticker(self, label: str) -> Callback:
        return self.progress

    def preview(self, draw: Callable[[], Any], alt: str, after: float = 0.7) -> None:
        self.progress()

    def take_turn(self) -> None:
        raise NothingToShow


_host = _DragHost()


def drafts(route: str, query: str, charts: list[str], patience: float = 60) -> dict[str, Any]:
    """Figures by key. Each of ``charts`` is a section's name and a key, with a colon between."""
    wanted: dict[str, set[str]] = {}
    for section, _, key in (each.partition(":") for each in charts):
        wanted.setdefault(section, set()).add(key)
    _host.dragged, _host.deadline = set().union(*wanted.values()), time.monotonic() + patience
    page = OpenedLink.of(route, query, _host)
    pins, found = Pins.of(route, query, _host), {}
    for section, keys in wanted.items():
        for key, chart in page.charts(section, keys).items():
            is_beside = key in page.state.homes and key not in page.state.main
            figure = chart.figure if is_beside else pins.applied(chart, section, _host)[0].figure
            found[key] = (
                enlarged(figure) if "present=true" in query.split("&") and not is_beside else figure
            ).described()
    return found


def _serve() -> None:
    # Nothing that a library prints may be taken for an answer.
    answers, _ = os.fdopen(os.dup(1), "wb"), os.dup2(2, 1)
    for topic in (each for each in TOPICS if each.follows_drag):
        OpenedLink.of(topic.route, "", Host())  # its imports would hold up the first drag
    threadpool_limits(1)
    answers.write(b"\n")
    answers.flush()
    for request in sys.stdin.buffer:
        found = {}
        with suppress(NothingToShow, ValueError):  # the page says why, once the hand lets go
            found = drafts(*orjson.loads(request))
        answers.write((orjson.dumps(found) if found else b"") + b"\n")
        answers.flush()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
