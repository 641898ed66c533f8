"""HTML for exhibits and the pages that hold them."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from markdown_it import MarkdownIt
from plotly.offline import get_plotlyjs

from pages.shell.components import joined
from sparsecore.views.parts import Chart, Table

GENERATOR = '<meta name="generator" content="sparsecore">'
_SHORTEST_SHARED = 120  # bytes
# An image would be a request to another host.
_markdown = MarkdownIt("commonmark", {"html": False}).disable("image")


def from_markdown(text: str) -> str:
    return _markdown.render(text)


def scripts() -> str:
    ours = joined("plotting.js", "player.js", "chart.js", "site.js")
    return f"{get_plotlyjs()}\n;(() => {{\n{ours}\n}})();\n"


def _described(part: Chart | Table) -> dict[str, Any]:
    if isinstance(part, Chart):
        return {
            "key": part.key,
            "alt": part.alt,
            "figure": part.figure.described(),
            "html": from_markdown(part.caption),
        }
    cells = part.frame if part.is_data else part.frame.map(_markdown.renderInline)
    return {"key": part.key, "html": cells.to_html(escape=part.is_data, border=0) + from_markdown(part.caption)}


def _packed(value: Any, pool: dict[bytes, int]) -> Any:
    if isinstance(value, dict):
        value = {key: _packed(each, pool) for key, each in value.items()}
    elif isinstance(value, list):
        value = [_packed(each, pool) for each in value]
    text = orjson.dumps(value)
    return {"$": pool.setdefault(text, len(pool))} if len(text) >= _SHORTEST_SHARED else value


def exhibit(sliders: Sequence[Mapping[str, Any]], frames: Mapping[tuple[int, ...], Sequence[Chart | Table]]) -> str:
    """Each slider has a ``label``, ``values`` and a ``start``. A frame goes by the positions of the sliders."""
    pool: dict[bytes, int] = {}
    packed = {",".join(map(str, at)): _packed([*map(_described, parts)], pool) for at, parts in frames.items()}
    data = orjson.dumps({"sliders": sliders, "frames": packed, "pool": [*map(orjson.Fragment, pool)]}).decode()
    inert = data.replace("<", "\\u003c")
    return f'<div><script class="exhibit" type="application/json">{inert}</script></div>'


def page(title: str, body: str, script: str = '<script src="sparsecore.js"></script>') -> bytes:
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8">{GENERATOR}'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{html.escape(title)}</title><style>{joined('live.css', 'site.css')}</style>"
        f"<body>{body}{script}</body></html>\n"
    ).encode()


def single_figure(chart: Chart) -> bytes:
    """One file that holds the figure and all that it needs."""
    return page(chart.alt, exhibit([], {(): [chart]}), f"<script>{scripts()}</script>")
