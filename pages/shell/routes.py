"""What the browser fetches beside Streamlit: the scripts, and the drafts that follow a drag.

A draft is computed from a link alone, so it is kept for whoever asks next. A request that would have to wait for a
worker is turned away.
"""

import asyncio
import gzip
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from operator import itemgetter
from urllib.parse import parse_qsl, urlencode

import streamlit as st
from plotly.offline import get_plotlyjs
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from pages.shell.components import joined
from pages.shell.store import store
from pages.shell.workers import workers
from sparsecore.views.course import TOPICS

LONGEST_LINK, MOST_CHARTS = 20_000, 8
_NOT_DRAWN = ("lesson", "step", "answers")
_APP_SCRIPTS = (
    "history.js", "plotting.js", "panels.js", "marks.js", "draft.js", "player.js", "chart.js", "slider.js", "grips.js",
    "pictures.js", "drag.js", "terms.js", "fit.js", "app.js",
)  # fmt: skip


def _draft_asked_for(request: Request) -> tuple[str, str, list[str]] | None:
    """Its route, link and charts, or None if no page offers it."""
    asked = request.query_params
    route, query, charts = asked.get("route"), asked.get("link", ""), asked.getlist("chart")
    is_offered = any(each.route == route and each.follows_drag for each in TOPICS)
    if route is None or not is_offered or len(query) > LONGEST_LINK or not 0 < len(charts) <= MOST_CHARTS:
        return None
    # Students at one step of a lesson differ only in their answers, and in the order of their settings.
    settings = sorted((each for each in parse_qsl(query, True) if each[0] not in _NOT_DRAWN), key=itemgetter(0))
    return route, urlencode(settings), sorted(charts)


def _warm_up(request: Request) -> Response:
    workers.start()
    if draft := _draft_asked_for(request):
        workers.warm_up(*draft)
    return Response(status_code=204)


async def _frame(request: Request) -> Response:
    if not (draft := _draft_asked_for(request)):
        return Response("There is no such draft.", 400)
    route, query, charts = draft
    key = route, query, *charts
    if (found := store.get(key)) is None:
        if not (coming := workers.draft(key, route, query, charts)):
            return Response(status_code=503)
        found = await asyncio.shield(asyncio.wrap_future(coming))
    # Compressing a draft would take longer than sending it. And without uvloop, as on Windows, Streamlit's socket keeps
    # Nagle's algorithm on, which holds each answer on a reused connection for 40 ms or more.
    headers = {"Cache-Control": "no-store", "Content-Encoding": "identity", "Connection": "close"}
    return Response(found, 200, headers, "application/json") if found else Response(status_code=204)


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
        Route("/warm-up", _warm_up, methods=["POST"]),
        Route("/app.js", partial(_script, partial(joined, *_APP_SCRIPTS))),
        Route("/plotly.js", partial(_script, get_plotlyjs)),
    ]
    guard = Middleware(TrustedHostMiddleware, allowed_hosts=hosts or None, www_redirect=False)
    return Mount(f"/{base}/live" if base else "/live", routes=routes, middleware=[guard])
