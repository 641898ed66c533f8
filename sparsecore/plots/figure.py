"""A figure as plotly.js reads it.

Plotly's own ``Figure`` checks and copies every property, which takes longer than most pages compute. So figures are
plain descriptions, with no named colour scale and no ``line_width`` shorthand, until someone asks for that class.
"""

from __future__ import annotations

import base64
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

Spec = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Figure:
    """``frames`` are figures to step through, by label. This one is then the one to open on.

    ``tabulate`` gives the data, where the traces do not: where they are a drawing, or their places stand for names.
    ``grid`` describes the panels, so that the browser can rearrange them or show one at a time.
    """

    data: list[Spec]
    layout: Spec
    frames: Mapping[str, Figure] = field(default_factory=dict)
    tabulate: Callable[[], pd.DataFrame] | None = None
    grid: Spec | None = None

    def described(self) -> Spec:
        """Ready for JSON, with arrays of floats as base 64."""
        described = {"data": _for_json(self.data), "layout": _for_json(self.layout), "grid": self.grid}
        if self.frames:
            described["frames"] = [{"label": label, **each.described()} for label, each in self.frames.items()]
            described["opening"] = [each.data is self.data for each in self.frames.values()].index(True)
        return described

    def to_plotly(self) -> go.Figure:
        frames = [go.Frame(data=each.data, layout=each.layout, name=label) for label, each in self.frames.items()]
        return go.Figure(self.data, self.layout, frames)


def _for_json(value: Any) -> Any:
    if type(value) in (str, int, float, bool):
        return value
    if isinstance(value, dict):
        return {key: _for_json(each) for key, each in value.items() if each is not None}
    if isinstance(value, list | tuple):
        return [_for_json(each) for each in value]
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if value.dtype.kind != "f" or value.ndim == 0 or value.size == 0:
        return value.tolist()
    typed = {"dtype": f"f{value.itemsize}", "bdata": base64.b64encode(value.tobytes()).decode()}
    return typed | ({"shape": ", ".join(map(str, value.shape))} if value.ndim > 1 else {})


def animated(figures: Mapping[int, Figure], symbol: str, *, opens_at_end: bool = False) -> Figure:
    """Frames for the steps of a process. They all take the last one's axes, so that only the data move."""
    last = list(figures.values())[-1]
    axes = {name: _spanning(name, last) for name in last.layout if name[1:5] == "axis"}
    frames = {f"{symbol} = {step}": replace(each, layout=each.layout | axes) for step, each in figures.items()}
    return replace(list(frames.values())[-1 if opens_at_end else 0], frames=frames)


def _spanning(name: str, figure: Figure) -> Spec:
    """The axis, with a range that holds the figure's numbers if it had none."""
    axis, letter = figure.layout[name], name[0]
    drawn = [each[letter] for each in figure.data if each.get(f"{letter}axis") == name.replace("axis", "")]
    if axis.get("range") or axis.get("matches") or axis.get("type") == "category" or not drawn:
        return axis
    values = np.concatenate(drawn).astype(float)
    values = np.log10(values[values > 0]) if axis.get("type") == "log" else np.append(values, 0)
    low, high = np.nanmin(values), np.nanmax(values)
    return axis | {"range": [low - 0.03 * (high - low), high + 0.05 * (high - low)]}
