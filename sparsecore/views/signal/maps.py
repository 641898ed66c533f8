"""Maps of recovery error, on one colour scale from perfect to no better than guessing zero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import Panels, Spec, labelled
from sparsecore.plots.traces import heatmap, landmark
from sparsecore.priors.base import Parameter


@dataclass(frozen=True, eq=False)
class MapAxis:
    """The values that a hyperparameter takes on a map, and the two that are marked."""

    parameter: Parameter
    values: Floats
    learned: float
    implied: float

    def layout(self) -> Spec:
        return _axis(f"{self.parameter.label.lower()}, {self.parameter.symbol}", [f"{at:.2g}" for at in self.values])

    def position(self, value: float) -> float:
        return np.interp(np.log(value), np.log(self.values), range(len(self.values))).item()


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """``errors`` has a row per value of ``up``, and ``learned_error`` is that of the learned setting."""

    errors: Floats
    across: MapAxis
    up: MapAxis
    learned_error: float


def _axis(title: str, labels: Sequence[str]) -> Spec:
    return {"title": title, "showgrid": False, "range": [-0.5, len(labels) - 0.5], **labelled(labels)}


def _cells(errors: Floats, *, numbered: bool) -> Spec:
    return heatmap(errors, hovertemplate="error %{z:.3f}<extra></extra>", texttemplate="%{z:.2f}" if numbered else "")


def _colour_bar(panels: Panels) -> None:
    panels.colour_bar("relative error", "Viridis_r", 0, 1, tickvals=[0, 0.5, 1], ticktext=["0", "0.5", "≥ 1"])


def over_hyperparameters(result: ErrorMap) -> Figure:
    across, up = result.across, result.up
    panels = Panels([""], across.layout(), up.layout(), height=380)
    _colour_bar(panels)
    panels.add(0, _cells(result.errors, numbered=True))

    def mark(name: str, x: float, y: float, symbol: str) -> Spec:
        return landmark(across.position(x), up.position(y), name, symbol, f"{name}: {x:.3g}, {y:.3g}")

    panels.add(0, mark("learned", across.learned, up.learned, "star"))
    panels.add(0, mark("implied by the truth", across.implied, up.implied, "diamond"))
    x, y = np.meshgrid(across.values, up.values)
    cells = {across.parameter.label: x.ravel(), up.parameter.label: y.ravel(), "relative error": result.errors.ravel()}
    return panels.figure(lambda: pd.DataFrame(cells), showlegend=True)


def over_problems(n_rows: Sequence[int], n_active: Sequence[int], errors: Mapping[str, Floats]) -> Figure:
    titles, columns = [f"<b>{name}</b>" for name in errors], min(len(errors), 3)
    across = _axis("measurements, n", [str(each) for each in n_rows])
    up = _axis("active groups", [str(each) for each in n_active])
    panels = Panels(
        titles, across, up, height=330 * ceil(len(errors) / columns), columns=columns, row_gap=0.16, aspect=1
    )
    _colour_bar(panels)
    for index, each in enumerate(errors.values()):
        panels.add(index, _cells(each, numbered=columns < 3))
    return panels.figure()
