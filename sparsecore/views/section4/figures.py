"""One observation, split into its estimate and the share that is removed."""

import numpy as np
import pandas as pd

from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import FAINT, Panels
from sparsecore.plots.labels import label
from sparsecore.plots.traces import stroke


def one_observation(y: float, removed: float, colour: str) -> Figure:
    hidden, estimate = {"visible": False, "fixedrange": True}, y - removed
    panels = Panels([""], hidden | {"range": [0, y]}, hidden | {"range": [-2.6, 1.8]}, height=76)
    panels.layout["margin"] = {"l": 2, "r": 2, "t": 0, "b": 0}
    for start, end, ink in (0, estimate, colour), (estimate, y, FAINT):
        panels.add(0, stroke(np.array([[start, 0], [end, 0]]), ink, 14))
    label(panels, 0, y / 2, 0.4, f"an observation, <b>y</b> = {y:g}", yanchor="bottom")
    label(
        panels,
        0,
        0,
        -0.4,
        f"estimate of the true<br>value <b>β</b>: {estimate:.2f}",
        xanchor="left",
        yanchor="top",
        align="left",
    )
    label(
        panels,
        0,
        y,
        -0.4,
        f"share removed<br><b>κ</b> = {removed / y:.2f}",
        xanchor="right",
        yanchor="top",
        align="right",
    )
    row = {"observation": y, "estimate": estimate, "share removed": removed / y}
    return panels.figure(lambda: pd.DataFrame([row]), showlegend=False, dragmode=False)
