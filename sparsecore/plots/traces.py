"""The traces that figures are made of, as plain dictionaries in the form that plotly.js reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats
from sparsecore.plots.frame import Spec, tinted


def compact(values: ArrayLike) -> Floats:
    """Single precision travels to the browser as binary, at half the size."""
    return np.asarray(values, dtype=np.float32)


def scatter(x: ArrayLike, y: ArrayLike, marker: Spec, **more: Any) -> Spec:
    return {"type": "scatter", "mode": "markers", "x": compact(x), "y": compact(y), "marker": marker, **more}


def line(x: ArrayLike, y: ArrayLike, name: str, colour: str, dash: str = "solid", **more: Any) -> Spec:
    style = {"color": colour, "dash": dash, "width": 2.5}
    return {"type": "scatter", "mode": "lines", "x": compact(x), "y": compact(y), "name": name, "line": style, **more}


def stroke(path: Floats, colour: str, width: float, name: str = "", **more: Any) -> Spec:
    """A line that is only drawing, so it has no hover text. ``path`` has a row (x, y) per point."""
    return line(path[:, 0], path[:, 1], name, colour, hoverinfo="skip", line={"color": colour, "width": width}, **more)


def segments(ends: Floats) -> Floats:
    """One path for many straight pieces, given as (piece, end, coordinate). Plotly lifts its pen at a NaN."""
    return np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)


def band(x: ArrayLike, middle: Floats, half_width: Floats, colour: str) -> Spec:
    there_and_back = np.concatenate([middle - half_width, (middle + half_width)[::-1]])
    trace = line(np.concatenate([x, np.flip(x)]), there_and_back, "", colour, hoverinfo="skip", showlegend=False)
    return trace | {"fill": "toself", "fillcolor": tinted(colour, 0.25), "line": {"width": 0}}


def bars(x: Floats | Sequence[Any], y: Floats | Sequence[Any], colour: str, **more: Any) -> Spec:
    return {"type": "bar", "x": x, "y": y, "marker": {"color": colour}, **more}


def heatmap(z: ArrayLike, **more: Any) -> Spec:
    """Cells coloured by the figure's colour bar."""
    return {"type": "heatmap", "z": compact(z), "coloraxis": "coloraxis", **more}
