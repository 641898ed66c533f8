"""One number over the plane of two hyperparameters, with landmarks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import Panels, Spec, labelled
from sparsecore.plots.labels import note
from sparsecore.plots.traces import heatmap, scatter

_BANDS = 20


class PlaneAxis(NamedTuple):
    """``name`` heads its column in the figure's table. With no ``ticks``, the values are evenly spaced and labelled."""

    name: str
    title: str
    values: Floats
    ticks: Sequence[float] = ()

    def drawn_at(self, value: ArrayLike) -> Floats:
        """A value that lies beyond the map is drawn at its edge."""
        within = np.clip(value, *self.values[[0, -1]])
        return within if self.ticks else np.interp(np.log(within), np.log(self.values), range(len(self.values)))

    def noted_at(self, value: float) -> float:
        return float(np.log10(self.drawn_at(value)) if self.ticks else self.drawn_at(value))

    def layout(self) -> Spec:
        scale = {"type": "log", "tickvals": self.ticks} if self.ticks else labelled([f"{at:.2g}" for at in self.values])
        return {"title": self.title, "range": [self.noted_at(0), self.noted_at(np.inf)], "showgrid": False, **scale}


class Plane:
    """``values`` has a row for each value of ``up``."""

    def __init__(self, heading: str, measure: str, values: Floats, across: PlaneAxis, up: PlaneAxis) -> None:
        self.panels, self._axes = Panels([heading], across.layout(), up.layout(), height=420), (across, up)
        cells = heatmap(values, x=across.drawn_at(across.values), y=up.drawn_at(up.values), hoverinfo="z")
        lines = {"width": 0.5, "color": "rgba(0, 0, 0, 0.3)"}
        self.panels.add(0, cells | {"type": "contour", "line": lines, "zhoverformat": ".2f"})
        x, y = np.meshgrid(across.values, up.values)
        self.columns = {up.name: y.ravel(), across.name: x.ravel(), measure: values.ravel()}

    def colour_bar(self, title: str, scale: str, low: float, high: float, **bar: Any) -> None:
        # A bar in bands has no room for a tick at its ends, and would put its own ticks at odd values.
        step, digits = (high - low) / _BANDS, 1 - int(np.floor(np.log10(high - low) - 0.3))
        ticks = np.unique(np.linspace(low + 2 * step, high - 2 * step, 5).round(digits - 1)).tolist()
        self.panels.colour_bar(
            title, scale, low, high, **bar | {"tickvals": ticks, "ticktext": [f"{at + 0:g}" for at in ticks]}
        )
        self.panels.traces[0]["contours"] = {"start": low + step, "end": high - step / 2, "size": step}

    def name(self, x: float, y: float, text: str, right: int = 0, up: int = 0) -> None:
        note(self.panels, 0, self._axes[0].noted_at(x), self._axes[1].noted_at(y), text, right, up)

    def landmark(self, x: float, y: float, name: str, symbol: str, right: int = 24, up: int = 0) -> None:
        """It shows against any colour."""
        across, up_to = self._axes[0].drawn_at([x]), self._axes[1].drawn_at([y])
        marker = {"symbol": symbol, "size": 13, "color": "white", "line": {"width": 1.5, "color": "#222222"}}
        self.panels.add(0, scatter(across, up_to, marker, name=name, hoverinfo="name", cliponaxis=False))
        self.name(x, y, name, right, up)

    def figure(self) -> Figure:
        # Only Plotly draws contours on log axes, and ``meta`` keeps a draft from being painted.
        return self.panels.figure(
            lambda: pd.DataFrame(self.columns), showlegend=False, dragmode=False, meta={"log": True}
        )
