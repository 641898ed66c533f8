"""Lay a pinned figure faintly under the present one, or put the two on one colour scale."""

import html
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.plots.figure import Figure, Spec
from sparsecore.plots.frame import GREY, stacked
from sparsecore.plots.numbers import table_of
from sparsecore.plots.traces import line

PIN_DASHES = ("dot", "longdashdot", "dashdot")
_PIN_SYMBOLS = ("circle-open", "diamond-open", "square-open")


def can_overlay(figure: Figure, pinned: Figure) -> bool:
    """Curves and bars on the same axes can share a chart. Contours, images and drawings would hide each other."""

    def axes(each: Figure) -> list[object]:
        found = [spec for name, spec in each.layout.items() if name[1:5] == "axis"]
        return [(spec.get("title"), spec.get("ticktext")) if spec.get("visible", True) else object() for spec in found]

    is_flat = all(trace["type"] in ("scatter", "bar") for each in (figure, pinned) for trace in each.data)
    return is_flat and not (figure.frames or pinned.frames) and axes(figure) == axes(pinned)


def overlaid(figure: Figure, pinned: Figure, number: int, label: str) -> Figure:
    """``number`` counts the pins from 0. A trace that has not moved is not drawn twice."""
    group = {"legendgroup": f"pin {number}", "opacity": 0.55}
    moved = [each for each in pinned.data if "fill" not in each and not any(_same(each, now) for now in figure.data)]
    pinned_traces = [
        _faint(each, number) | group | {"showlegend": False, "name": f"{each.get('name')}, {label}"} for each in moved
    ]
    entry = line([np.nan], [np.nan], label, GREY, PIN_DASHES[number], showlegend=True, **group)
    axes = {
        name: _spanning_both(axis, pinned.layout[name]) for name, axis in figure.layout.items() if name[1:5] == "axis"
    }

    def table() -> pd.DataFrame:
        now = table_of(figure)
        now = now if "settings" in now else stacked("settings", {"now": now})
        return pd.concat([now, stacked("settings", {html.unescape(label): table_of(pinned)})], ignore_index=True)

    layout = figure.layout | axes | {"scattermode": "group", "showlegend": True}
    return replace(figure, data=[*figure.data, *pinned_traces, entry], layout=layout, tabulate=table)


def _spanning_both(axis: Spec, other: Spec) -> Spec:
    if not (axis.get("range") and other.get("range")):
        return axis
    ends = [*axis["range"], *other["range"]]
    return axis | {"range": [min(ends), max(ends)][:: 1 if ends[0] < ends[1] else -1]}


def on_one_scale(figures: Sequence[Figure]) -> list[Figure]:
    """The figures with a colour scale, and contour levels, that span those of them all."""
    scales: list[Any] = [each.layout.get("coloraxis") for each in figures]
    if not all(each and each["colorscale"] == scales[0]["colorscale"] for each in scales):
        return list(figures)
    low, high = min(each["cmin"] for each in scales), max(each["cmax"] for each in scales)
    if all((each["cmin"], each["cmax"]) == (low, high) for each in scales):
        return list(figures)
    step = max((trace["contours"]["size"] for each in figures for trace in each.data if "contours" in trace), default=0)
    levels = {"contours": {"start": low, "end": high, "size": step}}
    bar = {key: value for key, value in scales[0]["colorbar"].items() if key not in ("tickvals", "ticktext")}
    scale = {"coloraxis": scales[0] | {"cmin": low, "cmax": high, "colorbar": bar}}
    return [
        replace(
            each,
            data=[trace | levels if "contours" in trace else trace for trace in each.data],
            layout=each.layout | scale,
        )
        for each in figures
    ]


def _same(one: Spec, other: Spec) -> bool:
    keys = ("xaxis", "x", "y")
    return all(np.asarray(one.get(key)).tobytes() == np.asarray(other.get(key)).tobytes() for key in keys)


def _faint(trace: Spec, number: int) -> Spec:
    if trace["type"] == "bar":
        place: Spec = {key: trace[key] for key in ("x", "y", "xaxis", "yaxis", "offsetgroup") if key in trace}
        marker = {"color": trace["marker"]["color"], "symbol": _PIN_SYMBOLS[number], "size": 9, "line": {"width": 2}}
        return {"type": "scatter", "mode": "markers", "marker": marker, "cliponaxis": False, **place}
    marker = trace.get("marker", {}) | {"symbol": _PIN_SYMBOLS[number]}
    return trace | {"line": trace.get("line", {}) | {"dash": PIN_DASHES[number], "width": 2}, "marker": marker}
