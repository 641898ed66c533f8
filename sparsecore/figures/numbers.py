"""The numbers that a figure draws, as one long table."""

import base64
import html
import io
import re
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sparsecore.io import read_image

COLUMNS = ["frame", "panel", "series", "x", "y", "z", "y_is"]


def table_of(figure: go.Figure) -> pd.DataFrame:
    """A row per point, cell or pixel. A picture gives its grey level as shown, or a series per colour."""
    titles = {
        each.xref.split()[0]: each.text for each in figure.layout.annotations if str(each.xref).endswith("domain")
    }
    parts = []
    for frame in figure.frames or [figure]:
        for trace in frame.data:
            if trace.visible is not False and (points := _points(trace)) is not None:
                about = {"frame": getattr(frame, "name", None), "panel": _text(titles.get(trace.xaxis or "x"))}
                about["y_is"] = _text(figure.layout[(trace.yaxis or "y").replace("y", "yaxis")].title.text)
                name = _text(trace.name or getattr(trace, "legendgroup", None)) or ""
                parts.append(points.assign(**about, series=name + points.get("series", "")))
    table = pd.concat(parts, ignore_index=True).reindex(columns=COLUMNS).replace("", None)
    return table.dropna(subset=["x", "y"], how="all").dropna(axis=1, how="all")


def _text(markup: Any) -> Any:
    return html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<br>", " "))) if isinstance(markup, str) else markup


def _axis(trace: Any, name: str, length: int) -> Any:
    if (given := getattr(trace, name, None)) is not None:
        return [_text(each) for each in given]
    return (trace[f"{name}0"] or 0) + (trace[f"d{name}"] or 1) * np.arange(length)


def _points(trace: Any) -> pd.DataFrame | None:
    if trace.type in ("heatmap", "contour", "image"):
        picture = trace.type == "image"
        z = read_image(io.BytesIO(base64.b64decode(trace.source.partition(",")[2]))) if picture else np.asarray(trace.z)
        colours = ["red", "green", "blue"] if z.ndim == 3 and z.shape[2] == 3 else [""]
        axes = [_axis(trace, "y", z.shape[0])[: z.shape[0]], _axis(trace, "x", z.shape[1])[: z.shape[1]], colours]
        return pd.MultiIndex.from_product(axes, names=["y", "x", "series"]).to_frame(index=False).assign(z=z.ravel())
    if trace.x is None and trace.y is None:
        return None
    points = pd.DataFrame({name: [_text(each) for each in trace[name]] for name in "xy" if trace[name] is not None})
    if getattr(trace, "fill", None) == "toself":
        # A band is drawn out along its lower edge and back along its upper one.
        return points.assign(series=np.where(points.index < len(points) / 2, " (lower)", " (upper)"))
    if "y" in points and str(trace.name).endswith("interval"):
        return points.assign(series=np.resize([" (lower)", " (upper)", ""], len(points))).dropna(subset="y")
    if getattr(trace, "base", None) is not None:
        points["x"] += trace.base
    # An error bar's half-width, or the number that a marker stands for.
    for extra in (getattr(getattr(trace, name, None), "array", None) for name in ("error_x", "error_y")):
        if extra is not None:
            return points.assign(z=extra)
    data: Any = getattr(trace, "customdata", None)
    return points.assign(z=[_text(each) for each in data]) if np.ndim(data) == 1 else points
