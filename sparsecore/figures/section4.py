"""Figures 7 to 9 of the set cover paper, one panel per prior."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from sparsecore.arrays import Floats
from sparsecore.experiments.section4 import KAPPA, Profiles, Surfaces, nearest
from sparsecore.figures.frame import Panels, Spec, compact, line
from sparsecore.priors.base import Card

K1, K2, K3 = (f"κ<sub>{number}</sub>" for number in (1, 2, 3))
PICKABLE = np.arange(1, 20) / 20
_UNIT = {"range": [0, 1], "tickvals": [0, 0.5, 1], "showgrid": False, "fixedrange": True}
_LOG_DENSITY_RANGE = (-3.0, 3.0)


def _square_panels(titles: list[str]) -> Panels:
    return Panels(titles, {**_UNIT, "title": K1}, {**_UNIT, "title": K2}, height=280)


def _contour(values: Floats, low: float, high: float, step: float, name: str) -> Spec:
    return {
        "type": "contour",
        "x": compact(KAPPA),
        "y": compact(KAPPA),
        "z": compact(values.T),
        "coloraxis": "coloraxis",
        "contours": {"start": low, "end": high, "size": step},
        "line": {"width": 0.5, "color": "rgba(0, 0, 0, 0.35)"},
        "hovertemplate": f"{K1} %{{x:.2f}}, {K2} %{{y:.2f}}<br>{name} %{{z:.3f}}<extra></extra>",
    }


def _round_step(span: float, levels: int) -> float:
    """The smallest of 1, 2 or 5 × 10^k that divides the span into no more than ``levels``."""
    steps = np.outer(10.0 ** np.arange(-4, 2), [1, 2, 5]).ravel()
    return float(steps[np.searchsorted(steps, span / levels)])


def explain_away(results: Mapping[Card, Surfaces], picked: tuple[float, float], *, difference: bool) -> go.Figure:
    shown = {card: each.difference if difference else each.explain_away for card, each in results.items()}
    everything = np.array(list(shown.values()))
    panels = _square_panels([f"<b>{card.short}</b>" for card in shown])
    if difference:
        reach = max(np.abs(everything).max(), 0.005)
        step = _round_step(reach, 8)
        # Zero lies mid-band, so a panel with no effect is one flat colour.
        high = (np.ceil(reach / step - 0.5) + 0.5) * step
        low, name = -high, f"change from {K1} = ½"
    else:
        step = _round_step(max(np.ptp(everything), 0.01), 20)
        low, high = np.floor(everything.min() / step) * step, np.ceil(everything.max() / step) * step
        name = f"E[{K3} | {K1}, {K2}]"
    panels.colour_bar(name, "RdBu_r" if difference else "Viridis", low, high)

    first, second = (each.ravel() for each in np.meshgrid(PICKABLE, PICKABLE))
    rows, columns = ([nearest(each) for each in axis] for axis in (first, second))
    for index, values in enumerate(shown.values()):
        contour = _contour(values, low, high, step, name)
        # Plotly reports clicks on markers only, so unseen ones cover the contour.
        clickable = {
            "type": "scatter",
            "mode": "markers",
            "x": compact(first),
            "y": compact(second),
            "customdata": compact(values[rows, columns]),
            "marker": {"size": 14, "color": "rgba(0, 0, 0, 0)"},
            "hovertemplate": contour.pop("hovertemplate").replace("%{z", "%{customdata"),
        }
        ink = "#222222" if difference else "#FFFFFF"
        marker = line([0, 1, np.nan, picked[0]], [picked[1]] * 4, "", ink, "dot", hoverinfo="skip")
        marker |= {
            "mode": "lines+markers",
            "marker": {"size": [0, 0, 0, 11], "opacity": 1, "line": {"width": 1.5, "color": "#222222"}},
        }
        marker["line"]["width"] = 1.5
        panels.add(
            index,
            contour | {"hoverinfo": "skip"},
            clickable,
            marker | {"unselected": {"marker": {"opacity": 1}}},
        )
    return panels.figure(showlegend=False, clickmode="event+select", dragmode=False)


def slices(
    results: Mapping[Card, Surfaces], densities: Mapping[Card, Floats], picked: tuple[float, float]
) -> go.Figure:
    titles = [
        f"Along the dotted line, {K2} = {picked[1]:g}",
        f"At the dot, {K1} = {picked[0]:g} and {K2} = {picked[1]:g}",
    ]
    panels = Panels(titles, {"range": [0, 1]}, {}, height=290, shared=False, gap=0.1)
    means = np.array([result.explain_away[:, nearest(picked[1])] for result in results.values()])
    panels.axes(
        0,
        {"title": K1},
        {"title": f"E[{K3} | {K1}, {K2}]", "range": [means.min() - 0.02, means.max() + 0.02]},
    )
    # The density may have poles at both ends, which would flatten everything between.
    tallest = max(density[nearest(0.05) : nearest(0.95) + 1].max() for density in densities.values())
    panels.axes(1, {"title": K3}, {"title": f"density of {K3}", "range": [0, 1.25 * tallest]})
    for card, result in results.items():
        style = {"name": card.short, "colour": card.colour, "dash": "solid" if card.takes_groups else "dash"}
        panels.add(0, line(KAPPA, result.explain_away[:, nearest(picked[1])], legendgroup=card.key, **style))
        panels.add(1, line(KAPPA, densities[card], legendgroup=card.key, showlegend=False, **style))
    return panels.figure()


def joint_density(results: Mapping[Card, Surfaces]) -> go.Figure:
    panels = _square_panels(
        [f"<b>{card.short}</b>{' (improper)' if each.windowed else ''}" for card, each in results.items()]
    )
    low, high = _LOG_DENSITY_RANGE
    panels.colour_bar(
        "log density",
        "Magma",
        low,
        high,
        tickvals=[low, 0, high],
        ticktext=[f"≤ {low:g}", "0", f"≥ {high:g}"],
    )
    for index, result in enumerate(results.values()):
        panels.add(index, _contour(result.log_density, low, high, 0.5, "log density"))
    return panels.figure()


def profiles(results: Mapping[Card, Profiles]) -> go.Figure:
    """The independent prior is drawn in every panel, as the reference."""
    structured = {card: each for card, each in results.items() if card.takes_groups}
    y_axis = {"title": "shrinkage  y − E[β | y]", "rangemode": "tozero"}
    panels = Panels(
        [f"<b>{card.short}</b>" for card in structured],
        {"title": "observation y"},
        y_axis,
        height=320,
        gap=0.04,
    )
    kinds = {"variable 1 (in one group)": "solid", "variable 2 (in both)": "dash"}
    for index, (card, result) in enumerate(structured.items()):
        for other in results.keys() - structured.keys():
            reference = results[other]
            panels.add(
                index,
                line(
                    reference.y,
                    reference.shrinkage[0],
                    "independent prior",
                    other.colour,
                    "dot",
                    legendgroup="independent",
                    showlegend=not index,
                ),
            )
        for curve, (name, dash) in zip(result.shrinkage, kinds.items(), strict=True):
            panels.add(index, line(result.y, curve, name, card.colour, dash, legendgroup=name, showlegend=not index))
    return panels.figure()
