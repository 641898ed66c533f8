"""A noisy signal, the tree of its wavelet coefficients, and its estimate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import AMBER, BLUE, FAINT, Panels
from sparsecore.plots.traces import band, heatmap, line


def signal_and_tree(noisy: Floats, truth: Floats | None, estimate: Floats, std: Floats, on: Sequence[Floats]) -> Figure:
    """``on`` has P(on) of the coefficient over each sample, for each level from the coarsest."""
    titles = [
        "<b>The signal</b>",
        "<b>Its tree</b>: each coefficient lies over its two children",
        "<b>The estimate</b>",
    ]
    x_axis, at = {"range": [0.5, len(noisy) + 0.5]}, np.arange(len(noisy)) + 1
    panels = Panels(titles, x_axis, {"title": "value"}, height=500, columns=1, shared=False, row_gap=0.1)
    panels.colour_bar("P(on)", "Viridis", 0, 1, len=0.3, tickvals=[0, 0.5, 1])
    panels.reserve_margins(64, 90, 80)
    panels.axes(0, x_axis | {"showticklabels": False})
    panels.axes(
        1, x_axis | {"matches": "x", "showticklabels": False}, {"title": "level", "dtick": 2, "showgrid": False}
    )
    panels.axes(2, x_axis | {"matches": "x", "title": "sample"}, {"title": "value", "matches": "y"})
    panels.add(0, line(at, noisy, "noisy", FAINT, line={"color": "#8A8F98", "width": 1}))
    levels = np.arange(len(on), 0, -1)
    panels.add(1, heatmap(np.array(on), x0=1, y=levels, ygap=2, hovertemplate="level %{y}: %{z:.2f}<extra></extra>"))
    panels.add(2, band(at, np.nan_to_num(estimate, nan=float(np.nanmean(estimate))), np.nan_to_num(1.96 * std), BLUE))
    if truth is not None:
        panels.add(2, line(at, truth, "truth", AMBER, line={"color": AMBER, "width": 1.2}))
    panels.add(2, line(at, estimate, "estimate, with its 95% band", BLUE, line={"color": BLUE, "width": 1.5}))

    def table() -> pd.DataFrame:
        columns = {"sample": at, "noisy": noisy, **({} if truth is None else {"truth": truth}), "estimate": estimate}
        columns |= {"lower": estimate - 1.96 * std, "upper": estimate + 1.96 * std}
        return pd.DataFrame(columns | {f"P(on) at level {level}": each for level, each in zip(levels, on, strict=True)})

    return panels.figure(table)
