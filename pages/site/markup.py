"""HTML for exhibits and the pages that hold them."""

import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import orjson
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from plotly.offline import get_plotlyjs

from pages.shell.components import joined
from pages.shell.terms import glossed
from sparsecore.views.parts import Chart, Table, Text
from sparsecore.views.wording import FORMULA

GENERATOR = '<meta name="generator" content="sparsecore">'
_SHORTEST_SHARED = 120  # bytes
_ASSETS = Path(__file__).parents[2] / "assets"


def _formula(state: StateInline, is_silent: bool) -> bool:
    """A rule of Markdown: LaTeX between dollar signs becomes MathML, which a browser draws by itself."""
    if not (found := re.compile(FORMULA).match(state.src, state.pos)):
        return False
    if not is_silent:
        state.push("html_inline", "", 0).content = mathml(found["display"] or found["inline"], bool(found["display"]))
    state.pos = found.end()
    return True


def mathml(latex: str, is_block: bool) -> str:
    """The text of a formula stays text. One that cannot be converted is shown as it was written."""
    try:
        formula = convert_to_element(latex, display="block" if is_block else "inline")
    except Exception:  # the converter has an error class for each kind of slip, with no common base
        return f"<code>{html.escape(latex)}</code>"
    for part in formula.iter():
        part.text = part.text and html.unescape(part.text)
        part.attrib.pop("href", None)
    return ElementTree.tostring(formula, encoding="unicode", method="html")


# An image would be a request to another host.
_markdown = MarkdownIt("commonmark", {"html": False}).disable("image")
_markdown.inline.ruler.after("escape", "formula", _formula)


def from_markdown(text: str) -> str:
    return _markdown.render(glossed(text, set()))


def inline(text: str) -> str:
    return _markdown.renderInline(text)


def logo() -> str:
    return (_ASSETS / "logo.svg").read_text("utf-8")


def scripts() -> str:
    ours = joined("plotting.js", "panels.js", "player.js", "chart.js", "terms.js", "site.js")
    return f"{get_plotlyjs()}\n;(() => {{\n{ours}\n}})();\n"


def _described(part: Chart | Table | Text) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"key": part.style, "answer": from_markdown(part.body), "is_warning": part.style == "warning"}
    if isinstance(part, Chart):
        words = {"answer": from_markdown(part.answer), "html": from_markdown(part.caption)}
        return {"key": part.key, "alt": part.alt, "figure": part.figure.described(), **words}
    cells = part.frame if part.is_data else part.frame.map(_markdown.renderInline)
    return {"key": part.key, "html": cells.to_html(escape=part.is_data, border=0) + from_markdown(part.caption)}


def _packed(value: Any, pool: dict[bytes, int]) -> Any:
    if isinstance(value, dict):
        value = {key: _packed(each, pool) for key, each in value.items()}
    elif isinstance(value, list):
        value = [_packed(each, pool) for each in value]
    text = orjson.dumps(value)
    return {"$": pool.setdefault(text, len(pool))} if len(text) >= _SHORTEST_SHARED else value


def exhibit(
    sliders: Sequence[Mapping[str, Any]], frames: Mapping[tuple[int, ...], Sequence[Chart | Table | Text]]
) -> str:
    """Each slider has a ``label``, ``values`` and the place where it will ``start``. A frame goes by their places."""
    pool: dict[bytes, int] = {}
    packed = {",".join(map(str, at)): _packed([*map(_described, parts)], pool) for at, parts in frames.items()}
    data = orjson.dumps({"sliders": sliders, "frames": packed, "pool": [*map(orjson.Fragment, pool)]}).decode()
    inert = data.replace("<", "\\u003c")
    return f'<div class="shown"><script class="exhibit" type="application/json">{inert}</script></div>'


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
