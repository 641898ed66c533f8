"""Maps of recovery error, on one colour scale from perfect to no better than guessing zero."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from sparsecore.arrays import Floats
from sparsecore.experiments.maps import ErrorMap
from sparsecore.experiments.problems import Signal
from sparsecore.figures.frame import Panels, Spec, compact


def _axis(title: str, labels: Sequence[str]) -> Spec:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(labels), "range": [-0.5, len(labels) - 0.5]}
    return {"title": title, "showgrid": False, **ticks}


def _cells(errors: Floats, *, numbered: bool) -> Spec:
    trace = {"type": "heatmap", "z": compact(errors), "coloraxis": "coloraxis"}
    return trace | {"hovertemplate": "error %{z:.3f}<extra></extra>", "texttemplate": "%{z:.2f}" * numbered}


def _colour_bar(panels: Panels) -> None:
    panels.colour_bar("relative error", "Viridis_r", 0, 1, tickvals=[0, 0.5, 1], ticktext=["0", "0.5", "≥ 1"])


def over_hyperparameters(result: ErrorMap) -> go.Figure:
    axes = (
        _axis(f"{each.label.lower()}, {each.symbol}", [f"{value:.2g}" for value in values])
        for each, values in zip(result.parameters, result.values, strict=True)
    )
    panels = Panels([""], *axes, height=380)
    _colour_bar(panels)
    panels.add(0, _cells(result.errors, numbered=True))
    for name, point, symbol in ("learned", result.learned, "star"), ("implied by the truth", result.implied, "diamond"):
        x, y = (
            np.interp(np.log(at), np.log(values), range(len(values)))
            for at, values in zip(point, result.values, strict=True)
        )
        marker = {"symbol": symbol, "size": 17, "color": "white", "line": {"width": 1.5, "color": "#222222"}}
        hover = f"{name}: {point[0]:.3g}, {point[1]:.3g}<extra></extra>"
        panels.add(
            0,
            {
                "type": "scatter",
                "mode": "markers",
                "x": [x],
                "y": [y],
                "name": name,
                "marker": marker,
                "hovertemplate": hover,
            },
        )
    return panels.figure(showlegend=True)


def over_problems(grid: Sequence[Sequence[Signal]], errors: Mapping[str, Floats]) -> go.Figure:
    columns = min(len(errors), 3)
    panels = Panels(
        [f"<b>{name}</b>" for name in errors],
        _axis("measurements, n", [str(each.n_rows) for each in grid[0]]),
        _axis("active groups", [str(row[0].n_active) for row in grid]),
        height=330 * -(-len(errors) // columns), columns=columns, row_gap=0.16,
    )  # fmt: skip
    _colour_bar(panels)
    for index, each in enumerate(errors.values()):
        panels.add(index, _cells(each, numbered=columns < 3))
    return panels.figure()
