"""A denoised signal over its data, and under it the tree of its wavelet coefficients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure, Spec
from sparsecore.plots.frame import AMBER, BLUE, GREY, Panels, literal, shades, tinted
from sparsecore.plots.labels import note
from sparsecore.plots.traces import band, heatmap, line


def signal_and_tree(
    times: pd.Series, noisy: Floats, truth: Floats | None, estimate: Floats, std: Floats, on: Sequence[Floats]
) -> Figure:
    """``on`` has P(on) of the coefficient over each sample, for each level from the coarsest.

    ``times`` holds numbers or dates. They keep their full precision, which a clock's seconds need.
    """
    is_dated = times.dtype.kind == "M"
    at = times.to_numpy("datetime64[ms]").astype(float) if is_dated else times.to_numpy(float)
    x_axis: Spec = {"type": "date" if is_dated else "linear", "range": [at.min(), at.max()]}
    panels = Panels(["", ""], x_axis, {"title": "value"}, height=440, columns=1, shared=False)
    panels.colour_bar("chance of on", shades(BLUE), 0, 1, len=0.28, y=0, yanchor="bottom", tickvals=[0, 1])
    panels.reserve_margins(56, 60, 72)
    panels.axes(0, x_axis | {"showticklabels": False}, {"title": "value", "domain": [0.25, 1]})
    tree_axis = {"title": "tree", "showticklabels": False, "showgrid": False, "domain": [0, 0.22]}
    panels.axes(1, x_axis | {"matches": "x", "title": literal(times.name)}, tree_axis)

    def curve(values: Floats, name: str, colour: str, width: float) -> Spec:
        return line([], values, name, colour, line={"color": colour, "width": width}) | {"x": at}

    panels.add(0, curve(noisy, "data", tinted(GREY, 0.55), 1))
    shade = band(at, np.nan_to_num(estimate, nan=float(np.nanmean(estimate))), np.nan_to_num(1.96 * std), BLUE)
    panels.add(0, shade | {"x": np.concatenate([at, at[::-1]])})
    if truth is not None:
        panels.add(0, curve(truth, "truth", AMBER, 1.5))
    panels.add(0, curve(estimate, "estimate, with its 95% band", BLUE, 2))
    levels = np.arange(len(on), 0, -1)
    panels.add(1, heatmap(np.array(on), x=at, y=levels, ygap=1, hovertemplate="level %{y}: %{z:.2f}<extra></extra>"))
    if (depth := np.sum(on, axis=0)).max() > np.median(depth) + 1:
        deepest = int(depth.argmax())
        side = 30 if at[deepest] < at.mean() else -30
        note(panels, 1, at[deepest], 2.5, "a sharp change keeps<br>fine details on", side, 4)

    def table() -> pd.DataFrame:
        columns = {str(times.name): times.to_numpy(), "noisy": noisy, **({} if truth is None else {"truth": truth})}
        columns |= {"estimate": estimate, "lower": estimate - 1.96 * std, "upper": estimate + 1.96 * std}
        return pd.DataFrame(columns | {f"P(on) at level {level}": each for level, each in zip(levels, on, strict=True)})

    return panels.figure(table)
