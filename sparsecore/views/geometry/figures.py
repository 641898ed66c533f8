"""Priors and posteriors in the plane of two coefficients, and unit balls in three."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from skimage.measure import find_contours

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure, Spec
from sparsecore.plots.frame import FAINT, GREY, Panels, stacked, tinted
from sparsecore.plots.traces import line, scatter, segments, stroke
from sparsecore.views.geometry.posteriors import BETA, STEP, Masses, PairPosterior

REACH = 4.0
_AXIS = {"range": [-REACH, REACH], "zeroline": True, "showgrid": False, "fixedrange": True, "constrain": "domain"}
_TURN = np.linspace(0, 2 * np.pi, 49)
_DATA = "#E0443E"
_DASHED = {"color": _DATA, "width": 1.5, "dash": "4px,3px"}
_SEEN = slice(36, -36, 2)  # of the cells: every other one, to just past the edge of the panel
_GAP = np.full((1, 2), np.nan)


def outlines(cells: Floats, levels: Floats) -> Floats:
    """One path for all the contours. The border closes those that leave the grid."""
    logs = np.pad(np.log(np.maximum(cells[_SEEN, _SEEN], 1e-300)), 1, constant_values=-700)
    loops = [each for level in np.log(np.maximum(levels, 1e-290)) for each in find_contours(logs, level)]
    paths = [BETA[_SEEN][0] + 2 * STEP * (each - 1) for each in loops]
    return np.vstack([_GAP, *(part for each in paths for part in (each, _GAP))])


def _level_holding(cells: Floats, share: float) -> Floats:
    """The density above which this share of the mass lies."""
    ordered = np.sort(cells[::2, ::2], axis=None)[::-1]
    return ordered[[np.searchsorted(np.cumsum(ordered), share * ordered.sum())]]


def _on_axes(masses: Masses, colour: str) -> list[Spec]:
    """A bar over the middle 90% of each axis's mass, and a dot at the origin. Their widths show the probabilities."""
    traces = []
    for along, order in (masses.first_only, 1), (masses.second_only, -1):
        if along.sum() > 0.005:
            ends = np.interp([0.05, 0.95], np.cumsum(along) / along.sum(), BETA + STEP / 2)
            traces.append(stroke(np.outer(ends, [1, 0][::order]), colour, 1 + 11 * along.sum(), "on an axis"))
    if masses.origin > 0.005:
        marker = {"color": colour, "size": 4 + 20 * masses.origin**0.5}
        traces.append(scatter([0], [0], marker, name="at the origin", hoverinfo="skip"))
    return [each | {"showlegend": False} for each in traces]


def planes(posteriors: Mapping[str, PairPosterior], colours: Mapping[str, str]) -> Figure:
    """A column for each prior: it and the likelihood above, and the posterior below."""
    below = [
        f"{each.on_axes:.0%} on the axes" if each.prior.has_spike else "none on the axes"
        for each in posteriors.values()
    ]
    titles = [*(f"<b>{name}</b>" for name in posteriors), *below]
    panels = Panels(
        titles,
        _AXIS,
        _AXIS | {"scaleanchor": "x"},
        height=490,
        columns=len(below),
        shared=False,
        gap=0.03,
        row_gap=0.13,
    )
    panels.reserve_margins(56, 10, 76)
    for index, (name, posterior) in enumerate(posteriors.items()):
        colour, prior, under = colours[name], posterior.prior.masses, index + len(below)
        for panel, label in (index, "Prior: β₂"), (under, "Posterior: β₂"):
            up = {
                "title": None if index else label,
                "showticklabels": not index,
                "scaleanchor": f"x{panels.number(panel)}",
            }
            panels.axes(panel, _AXIS | {"title": "β₁" if panel == under else None}, _AXIS | up)
        legend: Spec = {"showlegend": not index}
        # Each contour passes through a set point of the diagonal, so that priors differ only in shape.
        levels = prior.plane.diagonal()[len(BETA) // 2 + np.array([10, 20, 34, 50])]
        panels.add(
            index,
            stroke(outlines(prior.plane, levels), colour, 1.5, "prior", showlegend=False),
            *_on_axes(prior, colour),
        )
        circle = np.linalg.cholesky(posterior.covariance) @ [np.cos(_TURN), np.sin(_TURN)]
        ellipses = np.vstack([posterior.point + circle.T, _GAP, posterior.point + 2 * circle.T])
        across, up = ellipses.T
        panels.add(index, line(across, up, "likelihood, 1 and 2 σ", _DATA, hoverinfo="skip", line=_DASHED, **legend))

        cells = posterior.masses.plane
        shade = {"fill": "toself", "fillcolor": tinted(colour, 0.04 + 0.3 * cells.sum()), "showlegend": False}
        for share in 0.9, 0.5:
            panels.add(
                under, stroke(outlines(cells, _level_holding(cells, share)), colour, 0, f"{share:.0%} region", **shade)
            )
        panels.add(under, *_on_axes(posterior.masses, colour))
        marks: dict[str, tuple[Any, str, str]] = {
            "least squares": (posterior.point, "circle", _DATA),
            "mode": (posterior.mode, "x", "#222222"),
        }
        for label, (at, symbol, ink) in (marks | {"mean": (posterior.mean, "triangle-up", "#FFFFFF")}).items():
            marker = {"symbol": symbol, "color": ink, "size": 9, "line": {"width": 1, "color": GREY}}
            panels.add(under, scatter([at[0]], [at[1]], marker, name=label, **legend))
    return panels.figure(
        lambda: stacked("prior", {name: _summary(each) for name, each in posteriors.items()}), dragmode=False
    )


def _summary(posterior: PairPosterior) -> dict[str, Any]:
    masses = posterior.masses
    is_zero = masses.origin + np.array([masses.second_only.sum(), masses.first_only.sum()])
    points = {"least squares": posterior.point, "mean": posterior.mean, "mode": posterior.mode}
    return {"coefficient": ["β₁", "β₂"], **points, "P(zero)": is_zero}


def unit_balls(norms: Mapping[str, Callable[[Floats], Floats]], degrees: float) -> Figure:
    """Seen from a little above, with the far side left out. The sections through the axes are in colour."""
    hidden = {"visible": False, "range": [-1.35, 1.35], "fixedrange": True, "constrain": "domain"}
    panels = Panels([f"<b>{name}</b>" for name in norms], hidden, hidden, height=270, shared=False, gap=0.01)
    turn, tilt = np.radians([degrees, 20])
    eye = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    right = np.array([-np.sin(turn), np.cos(turn), 0])
    screen = np.column_stack([right, np.cross(eye, right)])
    around = np.append(np.linspace(0, 2 * np.pi, 97), np.nan)
    cos, sin = np.cos(around), np.sin(around)
    meridians = [[cos * np.cos(at), cos * np.sin(at), sin] for at in np.radians(range(0, 180, 15))]
    parallels = [[cos * np.cos(at), sin * np.cos(at), 0 * cos + np.sin(at)] for at in np.radians(range(-75, 90, 15))]
    sections = np.hstack([meridians[0], meridians[6], parallels[5]])
    for index, norm in enumerate(norms.values()):
        panels.axes(index, y=hidden | {"scaleanchor": f"x{panels.number(index)}"})
        for directions, colour, width in (np.hstack([*meridians, *parallels]), FAINT, 1), (sections, "#1F7FCB", 2):
            points = directions / norm(directions)
            # A point is in sight if a step towards the eye leaves the ball.
            is_seen = norm(points + 1e-4 * eye[:, None]) > 1
            panels.add(index, stroke(np.where(is_seen[:, None], points.T @ screen, np.nan), colour, width))
        tips = np.eye(3) / norm(np.eye(3))
        panels.add(index, stroke(segments(np.stack([tips, 1.15 * np.eye(3)], axis=1) @ screen), GREY, 1))
        names: Spec = {"mode": "text", "text": ["β₁", "β₂", "β₃"], "hoverinfo": "skip", "cliponaxis": False}
        panels.add(index, line(1.27 * screen[:, 0], 1.27 * screen[:, 1], "", GREY, **names))

    def table() -> pd.DataFrame:
        directions = pd.DataFrame(np.hstack([*meridians, *parallels]).T, columns=["β₁", "β₂", "β₃"]).dropna()
        return stacked(
            "norm", {name: directions.div(norm(directions.to_numpy().T), axis=0) for name, norm in norms.items()}
        )

    return panels.figure(table, showlegend=False, dragmode=False)
