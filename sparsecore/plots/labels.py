"""Words on a figure: the name of each curve where it runs, and a note that points to the thing to see."""

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.plots.frame import GREY, Panels, Spec

# As shares of a panel of middling size.
_LETTER, _LINE = 0.017, 0.085
_ALONG, _PLACES = np.linspace(0, 1, 61), np.linspace(0.05, 0.95, 19)


def _at(panels: Panels, index: int, x: float, y: float) -> Spec:
    return {"x": float(x), "y": float(y), "xref": f"x{panels.number(index)}", "yref": f"y{panels.number(index)}"}


def label(panels: Panels, index: int, x: float, y: float, text: str, colour: str | None = None, **look: object) -> None:
    """On a log axis, a place is given by its log to base 10."""
    font = {"size": 13} | ({"color": colour} if colour else {})
    style = {"name": "label", "text": text, "showarrow": False, "font": font}
    panels.layout["annotations"].append(_at(panels, index, x, y) | style | look)


def note(panels: Panels, index: int, x: float, y: float, text: str, right: int = 0, up: int = 0) -> None:
    """The text stands so many pixels to the right of the point and above it, with a line to it if that is any."""
    side = "left" if right > 0 else "right" if right < 0 else "center"
    arrow = {
        "showarrow": bool(right or up),
        "ax": right,
        "ay": -up,
        "arrowcolor": GREY,
        "arrowwidth": 1.5,
        "arrowhead": 0,
    }
    style = {"name": "note", "text": text, "xanchor": side, "font": {"size": 13}, "borderpad": 2}
    panels.layout["annotations"].append(_at(panels, index, x, y) | style | arrow)


def _scaled(axis: Spec, values: list[Floats]) -> tuple[list[Floats], float, float]:
    """The values as shares of the axis, with its start and its length."""
    if axis.get("type") == "log":
        values = [np.log10(np.maximum(each, 1e-30)) for each in values]
    seen = np.concatenate([*values, [0] * (axis.get("rangemode") == "tozero")])
    low, high = axis.get("range") or (np.nanmin(seen), np.nanmax(seen))
    return [(each - low) / (high - low or 1) for each in values], low, high - low


def label_curves(panels: Panels, index: int) -> None:
    """Name each curve of a panel just above or below itself, where that covers least, and take it out of the legend."""
    number = panels.number(index)
    curves = [
        each
        for each in panels.traces
        if each["xaxis"] == f"x{number}" and each.get("name") and each.get("mode") == "lines" and "fill" not in each
        if np.isfinite(each["y"]).sum() > 1
    ]
    if not curves:
        return
    (xs, left, wide), (ys, bottom, tall) = (
        _scaled(panels.layout[f"{letter}axis{number}"], [each[letter] for each in curves]) for letter in "xy"
    )
    heights = np.array([np.interp(_ALONG, x, y, np.nan, np.nan) for x, y in zip(xs, ys, strict=True)])
    taken: list[tuple[float, float, float]] = []
    for curve, own in zip(curves, heights, strict=True):
        half = min(_LETTER * len(curve["name"]) / 2, 0.45)
        places = np.clip(_PLACES, half, 1 - half)
        is_under = np.abs(_ALONG - places[:, None]) <= half
        highest = np.fmax.reduce(np.where(is_under, own, np.nan), axis=1)
        lowest = np.fmin.reduce(np.where(is_under, own, np.nan), axis=1)
        middles = np.array([highest + _LINE / 2, lowest - _LINE / 2])  # (side, place)
        is_near = np.abs(heights - middles[..., None, None]) < 0.45 * _LINE
        cost = 4 * (is_near & is_under[:, None]).any(axis=3).sum(axis=2) + 6 * (highest - lowest) - 0.3 * places
        cost += 20 * (np.abs(middles - 0.5) > 0.5) + np.array([[0], [0.2]])
        for x, y, other_half in taken:
            cost += 10 * ((np.abs(places - x) < 1.5 * (half + other_half)) & (np.abs(middles - y) < _LINE))
        side, place = divmod(int(np.nan_to_num(cost, nan=99).argmin()), len(places))
        if not 0 <= middles[side, place] <= 1:
            continue
        taken.append((places[place], middles[side, place], half))
        # In a narrow panel the words take more of the width, so those near an edge grow away from it.
        inset, anchor = (half, "right") if places[place] + half > 0.85 else (0, "center")
        x, y = left + wide * (places[place] + inset), bottom + tall * (lowest if side else highest)[place]
        anchors = {"xanchor": anchor, "yanchor": "top" if side else "bottom"}
        label(panels, index, x, y, f"<b>{curve['name']}</b>", curve["line"]["color"], **anchors)
        curve["showlegend"] = False
