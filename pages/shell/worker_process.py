"""Run as a program, this is one of the app's workers. It computes drafts from a link, and sections from their settings.

It reads pickled requests from the server that started it, and answers each with pickled bytes. An empty first line says
that it is ready. It ends when its input does.
"""

import math
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson
from threadpoolctl import threadpool_limits

from pages.shell import packing
from pages.shell.pins import Pins
from pages.shell.replay import OpenedLink
from sparsecore.arrays import Callback
from sparsecore.plots.frame import enlarged
from sparsecore.views.course import TOPICS
from sparsecore.views.host import Cache, Host, NothingToShow
from sparsecore.views.parts import Section


class _RecentResults(Cache):
    def __init__(self, size: int) -> None:
        self._size = size

    def __setitem__(self, key: object, result: Any) -> None:
        super().__setitem__(key, result)
        if len(self) > self._size:
            self.popitem(last=False)


class _HastyHost(Host):
    """Gives up on work that is too slow to wait for unseen. Visitors share it, as it holds only what links give."""

    deadline = math.inf

    def cache(self, name: str, size: int) -> Cache:
        return self._caches.setdefault(name, _RecentResults(size))

    def progress(self, share: float = 0, label: str = "") -> None:
        if time.monotonic() > self.deadline:
            raise NothingToShow

    def ticker(self, label: str) -> Callback:
        return self.progress

    def preview(self, draw: Callable[[], Any], alt: str, after: float = 0.7) -> None:
        if not (after or self.dragged):  # the page itself would show a picture at once
            raise NothingToShow
        self.progress()

    def take_turn(self) -> None:
        raise NothingToShow


_host = _HastyHost()


def drafts(route: str, query: str, charts: list[str]) -> dict[str, Any]:
    """Figures by key. Each of ``charts`` is a section's name and a key, with a colon between."""
    wanted: dict[str, set[str]] = {}
    for section, _, key in (each.partition(":") for each in charts):
        wanted.setdefault(section, set()).add(key)
    _host.dragged = set().union(*wanted.values())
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


def _draft(route: str, query: str, charts: list[str]) -> bytes:
    return orjson.dumps(found) if (found := drafts(route, query, charts)) else b""


def _section(section: Section, settings: Any) -> bytes:
    _host.dragged = ()
    return packing.packed([*packing.listed(section(settings, _host))])


def _serve() -> None:
    # Nothing that a library prints may be taken for an answer.
    answers, _ = os.fdopen(os.dup(1), "wb"), os.dup2(2, 1)
    for topic in (each for each in TOPICS if each.follows_drag):
        OpenedLink.of(topic.route, "", Host())  # its imports would hold up the first drag
    threadpool_limits(1)
    answers.write(b"\n")
    answers.flush()
    while True:
        patience, job, *arguments = pickle.load(sys.stdin.buffer)
        _host.deadline, found = time.monotonic() + patience, b""
        with suppress(NothingToShow, ValueError):  # the page says why, when it computes this itself
            found = (_draft if job == "draft" else _section)(*arguments)
        pickle.dump(found, answers)
        answers.flush()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError, EOFError):
        _serve()
