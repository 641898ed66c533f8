"""The numbers behind a figure, as a tidy table whose columns are named as its axes are."""

import base64
import html
import io
import re
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.io import read_image
from sparsecore.plots.figure import Figure, Spec
from sparsecore.plots.frame import stacked


def table_of(figure: Figure) -> pd.DataFrame:
    """A row per point, cell or pixel. A trace with neither a name nor hover text is only a guide, and is left out."""
    if figure.frames:
        heading = next(iter(figure.frames)).partition(" = ")[0]
        tables = {label.partition(" = ")[2]: table_of(each) for label, each in figure.frames.items()}
        return stacked(f"at {heading}", tables)
    if figure.tabulate:
        return figure.tabulate()
    titles = {
        each["xref"].split()[0]: each["text"] for each in figure.layout["annotations"] if each.get("name") == "title"
    }
    parts, margins = [], None
    for trace in figure.data:
        if trace.get("fill") == "toself":
            # A band goes out along its lower edge and back along its upper one, and the next curve lies in it.
            lower, upper = np.split(trace["y"], 2)
            margins = {"lower": lower, "upper": upper[::-1]}
        elif trace.get("name") or trace["type"] != "scatter":
            about = {"panel": _text(titles.get(trace["xaxis"], "")), "series": _text(trace.get("name", ""))}
            parts.append(pd.DataFrame(about | _points(trace, figure.layout) | (margins or {})))
            margins = None
    table = pd.concat(parts, ignore_index=True)
    numbers = table.columns.drop(["panel", "series"])
    return table.dropna(subset=numbers, how="all").replace("", None).dropna(axis=1, how="all").reset_index(drop=True)


def _text(markup: Any) -> Any:
    if not isinstance(markup, str):
        return markup
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<br>", " "))).split())


def _along(trace: Spec, layout: Spec, letter: str, length: int) -> tuple[str, Any]:
    """An axis's name, and the trace's values on it. Where ticks stand for names, those are the values."""
    own, first = (layout[each.replace(letter, f"{letter}axis")] for each in (trace[f"{letter}axis"], letter))
    title = (own.get("title") or first.get("title") or {}).get("text")
    values = trace.get(letter)
    if values is None:
        values = trace.get(f"{letter}0", 0) + trace.get(f"d{letter}", 1) * np.arange(length)
    if "ticktext" in own and list(own["tickvals"]) == list(range(len(own["ticktext"]))):
        values = [own["ticktext"][int(each)] for each in values]
    return _text(title) or {"x": "column", "y": "row"}[letter], [_text(each) for each in values]


def _points(trace: Spec, layout: Spec) -> dict[str, Any]:
    """A trace that draws a symbol has the values that it stands for in ``meta``, with their places under "at"."""
    if isinstance(meta := trace.get("meta"), dict):
        return {_along(trace, layout, "x", 0)[0] if name == "at" else name: values for name, values in meta.items()}
    if trace["type"] in ("scatter", "bar"):
        return dict(_along(trace, layout, letter, 0) for letter in "xy")
    if trace["type"] == "image":
        levels, (black, white) = (
            read_image(io.BytesIO(base64.b64decode(trace["source"].partition(",")[2]))),
            trace["meta"],
        )
        z, names = black + (white - black) / 255 * levels, ["red", "green", "blue"] if levels.ndim == 3 else ["grey"]
    else:
        z, names = trace["z"], [_text(layout["coloraxis"]["colorbar"]["title"]["text"])]
    (up, rows), (across, columns) = _along(trace, layout, "y", len(z)), _along(trace, layout, "x", z.shape[1])
    places = {across: np.tile(columns[: z.shape[1]], len(z)), up: np.repeat(rows[: len(z)], z.shape[1])}
    return places | dict(zip(names, z.reshape(-1, len(names)).T, strict=True))
