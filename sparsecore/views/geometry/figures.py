"""Priors and posteriors in the plane of two coefficients, and unit balls in three."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from skimage.measure import find_contours

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure, Spec
from sparsecore.plots.frame import FAINT, GREY, Panels, stacked, tinted
from sparsecore.plots.labels import note
from sparsecore.plots.traces import line, scatter, segments, stroke
from sparsecore.views.geometry.posteriors import BETA, STEP, Masses, PairPosterior

REACH = 4.2
_AXIS: Spec = {"zeroline": True, "zerolinecolor": GREY, "showgrid": False, "fixedrange": True, "dtick": 1}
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


def _span(point: float) -> list[float]:
    """Enough of an axis to hold zero and the point, and no more, so that the marks stand apart."""
    return [max(min(point - 1.2, -0.9), -REACH), min(max(point + 1.2, 0.9), REACH)]


def planes(posteriors: Mapping[str, PairPosterior], colours: Mapping[str, str]) -> Figure:
    """A panel for each prior: its contours, the likelihood's, and the posterior with its mean and mode."""
    titles = [
        f"<b>{name}</b>" + (f": {each.on_axes:.0%} is on the axes" if each.prior.has_spike else "")
        for name, each in posteriors.items()
    ]
    across, up = map(_span, next(iter(posteriors.values())).point)
    aspect = float(np.ptp(across) / np.ptp(up))
    zeros = [index for index, each in enumerate(posteriors.values()) if each.makes_zero.any()]
    x_axis, y_axis = _AXIS | {"title": "β₁", "range": across}, _AXIS | {"title": "β₂", "range": up, "scaleanchor": "x"}
    panels = Panels(titles, x_axis, y_axis, height=490, aspect=aspect, opening=zeros[0] if zeros else 0)
    panels.reserve_margins(46, 10, 72)
    for index, (name, posterior) in enumerate(posteriors.items()):
        colour, prior, legend = colours[name], posterior.prior.masses, dict[str, Any](showlegend=not index)
        # Each contour passes through a set point of the diagonal, so that priors differ only in shape.
        levels = prior.plane.diagonal()[len(BETA) // 2 + np.array([10, 20, 34, 50])]
        panels.add(index, stroke(outlines(prior.plane, levels), tinted(colour, 0.6), 1.2, "prior", **legend))
        circle = np.linalg.cholesky(posterior.covariance) @ [np.cos(_TURN), np.sin(_TURN)]
        x, y = (posterior.point + circle.T).T
        panels.add(index, line(x, y, "data, ± 1 σ", _DATA, hoverinfo="skip", line=_DASHED, **legend))

        cells = posterior.masses.plane
        shade = {"fill": "toself", "fillcolor": tinted(colour, 0.04 + 0.2 * cells.sum())}
        for share, shown in (0.9, not index), (0.5, False):
            region = outlines(cells, _level_holding(cells, share))
            panels.add(index, stroke(region, colour, 0, "posterior", showlegend=shown, **shade))
        panels.add(index, *_on_axes(posterior.masses, colour))
        marks: dict[str, tuple[Any, str, str, int]] = {
            "least squares": (posterior.point, "circle", _DATA, 9),
            "mode": (posterior.mode, "x", "#222222", 14),
            "mean": (posterior.mean, "triangle-up", "#FFFFFF", 11),
        }
        for mark, (at, symbol, ink, size) in marks.items():
            marker = {"symbol": symbol, "color": ink, "size": size, "line": {"width": 1.2, "color": GREY}}
            panels.add(index, scatter([at[0]], [at[1]], marker, name=mark, **legend))
        if posterior.makes_zero.any():
            which = " and ".join(np.array(["β₁", "β₂"])[posterior.makes_zero])
            side = -1 if posterior.mode[0] > np.mean(across) else 1
            note(
                panels,
                index,
                posterior.mode[0],
                posterior.mode[1],
                f"mode: {which} exactly 0",
                26 * side,
                -30 if up[1] > -up[0] else 30,
            )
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
