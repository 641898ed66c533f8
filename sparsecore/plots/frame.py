"""What all figures share: colours that belong to no prior, and panels in a grid."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import ceil
from typing import Any

import pandas as pd
from plotly.colors import get_colorscale, hex_to_rgb

from sparsecore.plots.figure import Figure, Spec

# Mid-tones, which read on a light and on a dark page.
GREY = "#8A8F98"
FAINT = "rgba(138, 143, 152, 0.35)"
AMBER, BLUE = "#E69F00", "#1F7FCB"
_named_scale = cache(get_colorscale)  # it searches all of Plotly's scales
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def literal(text: object) -> str:
    """Plotly reads text as HTML; this keeps a user's text as it was written."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def labelled(labels: Sequence[str]) -> Spec:
    """The ticks of an axis that has a label at each of 0, 1, 2, …"""
    return {"tickvals": list(range(len(labels))), "ticktext": list(labels)}


def shortened(name: str, length: int = 22) -> str:
    return literal(name if len(name) <= length else name[: length - 1] + "…")


def named_ticks(names: Sequence[str], room: int) -> Spec:
    """Ticks along an x axis that has room for about this many characters, turned and thinned until none overprints."""
    shown = [shortened(name) for name in names]
    if len(names) * (1 + max(map(len, shown))) <= room:
        return labelled(shown) | {"tickangle": 0}
    is_numbered = all(name.isdecimal() for name in names)
    step = 5 * ceil(len(names) * 0.8 / room) if is_numbered else ceil(len(names) * 1.4 / room)
    places = list(range(step - 1 if is_numbered else 0, len(names), step))
    turned = {"tickangle": 0} if is_numbered else {"tickangle": -90, "tickfont": {"size": 11}}
    return {"tickvals": places, "ticktext": [shown[at] for at in places], **turned}


def stacked(heading: str, tables: Mapping[str, Any]) -> pd.DataFrame:
    """One table from several, with their names in a first column."""
    frames = {name: pd.DataFrame(each) for name, each in tables.items()}
    return pd.concat(frames, names=[heading]).reset_index(heading).reset_index(drop=True)


def tinted(colour: str, opacity: float) -> str:
    red, green, blue = hex_to_rgb(colour)
    return f"rgba({red}, {green}, {blue}, {opacity})"


def enlarged(figure: Figure) -> Figure:
    """With type that reads from the back of a room."""
    layout: Spec = dict(figure.layout, font={"size": 16})
    layout["annotations"] = [each | {"font": each.get("font", {}) | {"size": 16}} for each in layout["annotations"]]
    layout |= {name: axis | {"tickfont": {"size": 14}} for name, axis in layout.items() if name[1:5] == "axis"}
    if (margin := layout["margin"]).get("autoexpand") is False:
        layout["margin"] = margin | {"l": 1.15 * margin["l"], "r": 1.15 * margin["r"], "b": 1.1 * margin["b"]}
    return replace(figure, layout=layout, frames={label: enlarged(each) for label, each in figure.frames.items()})


def shades(colour: str) -> list[list[Any]]:
    """The colour scale of a probability, which runs from the page's background to a prior's colour."""
    return [[0, tinted(colour, 0.06)], [1, tinted(colour, 1)]]


def _axis(spec: Spec) -> Spec:
    axis = {"zeroline": False, "automargin": True, "tickfont": {"size": 12}, **spec}
    return axis | {"title": {"text": spec.get("title"), "standoff": 6, "font": {"size": 13}}}


class Panels:
    """A grid of titled panels. Much quicker than ``make_subplots``, which matters on every slider move.

    ``x`` and ``y`` describe every panel's axes, and ``shared`` ties their ranges together. The gaps are shares of the
    whole width and height. Given the ``aspect`` that suits a panel, the browser chooses the columns and the gaps.
    A phone shows one panel at a time, and starts with ``opening``.
    """

    def __init__(
        self,
        titles: Sequence[str],
        x: Spec,
        y: Spec,
        *,
        height: int,
        columns: int | None = None,
        shared: bool = True,
        gap: float = 0.025,
        row_gap: float = 0.08,
        aspect: float | None = None,
        opening: int = 0,
    ) -> None:
        title_lines = max(title.count("<br>") + 1 if title else 0 for title in titles)
        self.traces: list[Spec] = []
        self.layout: Spec = {
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 10 + 22 * title_lines, "b": 10, "pad": 2},
            "font": {"size": 14},
            "hovermode": "closest",
            "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0},
            "annotations": [],
        }
        columns = columns or len(titles)
        self.grid: Spec = {"titles": list(titles), "shared": shared, "aspect": aspect, "opening": opening}
        self.grid["is_stack"] = columns == 1
        rows = ceil(len(titles) / columns)
        width, tall = (1 - gap * (columns - 1)) / columns, (1 - row_gap * (rows - 1)) / rows
        for index, title in enumerate(titles):
            row, column = divmod(index, columns)
            left, top, number = column * (width + gap), 1 - row * (tall + row_gap), self.number(index)
            across = {**_axis(x), "domain": [left, min(left + width, 1)], "anchor": f"y{number}"}
            up = {**_axis(y), "domain": [max(top - tall, 0), top], "anchor": f"x{number}"}
            if shared and index:
                across["matches"], up["matches"] = "x", "y"
                up.pop("scaleanchor", None)
            if shared and column:
                up |= {"title": None, "showticklabels": False}
            self.layout |= {f"xaxis{number}": across, f"yaxis{number}": up}
            if title:
                place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0.5, "y": 1}
                look = {"name": "title", "showarrow": False, "yanchor": "bottom"}
                self.layout["annotations"].append({**place, "text": title, **look})

    @staticmethod
    def number(index: int) -> str:
        return str(index + 1) if index else ""

    def add(self, index: int, *traces: Spec) -> None:
        number = self.number(index)
        self.traces += [{**trace, "xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in traces]

    def axes(self, index: int, x: Spec | None = None, y: Spec | None = None) -> None:
        self.layout[f"xaxis{self.number(index)}"] |= _axis(x) if x else {}
        self.layout[f"yaxis{self.number(index)}"] |= _axis(y) if y else {}

    def colour_bar(self, title: str, scale: str | list[list[Any]], low: float, high: float, **bar: Any) -> None:
        bar = {
            "title": {"text": title, "side": "right", "font": {"size": 13}},
            "thickness": 12,
            "outlinewidth": 0,
            **bar,
        }
        stops = _named_scale(scale) if isinstance(scale, str) else scale
        self.layout["coloraxis"] = {"colorscale": stops, "cmin": low, "cmax": high, "colorbar": bar}

    def fix_margins(self, left: int, right: int, bottom: int) -> None:
        """Plotly draws everything again whenever it widens a margin itself, which a heavy chart cannot afford."""
        self.reserve_margins(left, right, bottom)
        self.layout["margin"]["autoexpand"] = False

    def reserve_margins(self, left: int, right: int, bottom: int) -> None:
        """Spares that second drawing on a wide screen, and still lets a legend wrap on a narrow one."""
        self.layout["margin"] |= {"l": left, "r": right, "b": bottom}

    def figure(self, tabulate: Callable[[], pd.DataFrame] | None = None, **layout: Any) -> Figure:
        return Figure(self.traces, self.layout | layout, tabulate=tabulate, grid=self.grid)
