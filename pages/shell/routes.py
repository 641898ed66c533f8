"""What the browser fetches beside Streamlit: the scripts, and the drafts that follow a drag.

A draft is computed from a link alone. One is computed at a time, and a request that would have to wait is turned away.
"""

import gzip
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from typing import Any

import orjson
import streamlit as st
from plotly.offline import get_plotlyjs
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from pages.shell import room
from pages.shell.components import joined
from pages.shell.pins import Pins
from pages.shell.replay import OpenedLink
from sparsecore.arrays import Callback
from sparsecore.plots.frame import enlarged
from sparsecore.views.course import TOPICS
from sparsecore.views.host import Cache, Host, NothingToShow

LONGEST_LINK, MOST_CHARTS = 20_000, 8
_PATIENCE = 0.3 if room.IS_SHARED else 1.0  # seconds
_APP_SCRIPTS = (
    "history.js", "plotting.js", "panels.js", "marks.js", "draft.js", "player.js", "chart.js", "slider.js", "grips.js",
    "drag.js", "terms.js", "fit.js", "app.js",
)  # fmt: skip


class _RecentResults(Cache):
    def __init__(self, size: int) -> None:
        self._size = size

    def __setitem__(self, key: object, result: Any) -> None:
        super().__setitem__(key, result)
        if len(self) > self._size:
            self.popitem(last=False)


class _DragHost(Host):
    """Gives up on work that is too slow to follow a hand. Visitors share it, as it holds only what links give."""

    began = 0.0

    def cache(self, name: str, size: int) -> Cache:
        return self._caches.setdefault(name, _RecentResults(size))

    def progress(self, share: float = 0, label: str = "") -> None:
        # A lone visitor's run means that the hand has let go.
        if time.monotonic() > self.began + _PATIENCE or (not room.IS_SHARED and room.has_run_since(self.began)):
            raise NothingToShow

    def ticker(self, label: str) -> Callback:
        return self.progress

    def preview(self, draw: Callable[[], Any], alt: str, after: float = 0.7) -> None:
        self.progress()

    def take_turn(self) -> None:
        raise NothingToShow


_host, _computing = _DragHost(), threading.Lock()


def drafts(route: str, query: str, charts: list[str]) -> dict[str, Any]:
    """Figures by key. Each of ``charts`` is a section's name and a key, with a colon between."""
    wanted: dict[str, set[str]] = {}
    for section, _, key in (each.partition(":") for each in charts):
        wanted.setdefault(section, set()).add(key)
    _host.dragged, _host.began = set().union(*wanted.values()), time.monotonic()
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


async def _frame(request: Request) -> Response:
    """In a full room most requests are turned away, which needs no thread."""
    asked = request.query_params
    route, query, charts = asked.get("route"), asked.get("link", ""), asked.getlist("chart")
    is_offered = any(each.route == route and each.follows_drag for each in TOPICS)
    if route is None or not is_offered or len(query) > LONGEST_LINK or not 0 < len(charts) <= MOST_CHARTS:
        return Response("There is no such draft.", 400)
    if room.is_busy() or not _computing.acquire(blocking=False):
        return Response(status_code=503)
    try:
        found = await run_in_threadpool(drafts, route, query, charts)
    except (NothingToShow, ValueError):
        found = {}  # the page says why, once the hand lets go
    finally:
        _computing.release()
    # Compressing a draft would take longer than sending it. And Streamlit's socket keeps Nagle's algorithm on, which
    # holds each answer on a reused connection for 40 ms.
    headers = {"Cache-Control": "no-store", "Content-Encoding": "identity", "Connection": "close"}
    return Response(orjson.dumps(found), 200, headers, "application/json") if found else Response(status_code=204)


@cache
def _packed(read: Callable[[], str]) -> tuple[bytes, str]:
    content = read().encode()
    return gzip.compress(content, 4), f'"{sha256(content).hexdigest()[:16]}"'


def _script(read: Callable[[], str], request: Request) -> Response:
    content, tag = _packed(read)
    headers = {"ETag": tag, "Cache-Control": "no-cache"}
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304, headers=headers)
    return Response(content, 200, headers | {"Content-Encoding": "gzip"}, "text/javascript")


def live_routes() -> Mount:
    """Under the app's base path, and for its host names only."""
    base, hosts = st.get_option("server.baseUrlPath").strip("/"), st.get_option("server.allowedHosts")
    routes = [
        Route("/frame", _frame),
        Route("/app.js", partial(_script, partial(joined, *_APP_SCRIPTS))),
        Route("/plotly.js", partial(_script, get_plotlyjs)),
    ]
    guard = Middleware(TrustedHostMiddleware, allowed_hosts=hosts or None, www_redirect=False)
    return Mount(f"/{base}/live" if base else "/live", routes=routes, middleware=[guard])
