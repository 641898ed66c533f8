"""Lay a pinned figure faintly under the present one."""

from dataclasses import replace

import numpy as np

from sparsecore.plots.figure import Figure, Spec
from sparsecore.plots.frame import GREY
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
    return replace(figure, data=[*figure.data, *pinned_traces, entry], layout=figure.layout | {"scattermode": "group"})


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
