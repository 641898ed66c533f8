"""Draws from each prior on a structure, and the sizes of their supports."""

from collections.abc import Mapping
from math import ceil

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import Structure
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import (
    FAINT,
    GREY,
    Panels,
    Spec,
    stacked,
    tinted,
)
from sparsecore.plots.labels import note
from sparsecore.plots.structure import HIDDEN, outlines, positions, prior_bars
from sparsecore.plots.traces import compact, line, segments, stroke


def draws(structure: Structure, shades: Mapping[Card, Floats], notes: Mapping[Card, str]) -> Figure:
    """A panel per prior. ``shades`` has a row per draw, from 0 for off to 1 for on."""
    points, columns = positions(structure), min(len(shades), 4)
    rows = ceil(len(shades) / columns)
    height, row_gap = 40 + 290 * rows, 0.15 / rows
    titles = [f"<b>{card.title}</b>{notes[card]}" for card in shades]
    opening = next((index for index, card in enumerate(shades) if card.takes_groups), 0)
    panels = Panels(
        titles,
        HIDDEN,
        HIDDEN,
        height=height,
        columns=columns,
        shared=False,
        gap=0.035,
        row_gap=row_gap,
        aspect=1.7,
        opening=opening,
    )
    for index, (card, values) in enumerate(shades.items()):
        scale = [[0, tinted(GREY, 0.15)], [1, tinted(card.colour, 1)]]
        cells = {"type": "heatmap", "colorscale": scale, "zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip"}
        if structure.columns:
            panels.add(index, cells | {"z": compact(_tiled(values[:6], structure.columns)), "xgap": 1, "ygap": 1})
            continue
        if points is None:
            panels.add(index, cells | {"z": compact(values), "y0": -len(values) + 0.8, "xgap": 1, "ygap": 4})
            x, lane = np.vstack(outlines(structure, None)).T
            panels.add(index, line(x, 0.3 + lane * min(0.4, 3 / np.nanmax(lane)), "", GREY, hoverinfo="skip"))
            if index == opening and values.any():
                row, column = np.argwhere(values == values.max())[-1]
                side = -30 if column > structure.size / 2 else 30
                note(panels, index, column, row - len(values) + 0.8, "on, in one draw", side, -34 if row > 5 else 34)
            continue
        unit = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
        tiles = np.array([unit + 1.4 * np.array(divmod(tile, 3)) for tile in range(6)])
        panels.add(index, stroke(segments(tiles[:, np.array(structure.groups.members)].reshape(-1, 2, 2)), FAINT, 1))
        marker = {"color": compact(values[:6].ravel()), "colorscale": scale, "cmin": 0, "cmax": 1}
        marker["size"] = float(np.clip(60 / np.sqrt(structure.size), 4, 11))
        x, y = tiles.reshape(-1, 2).T
        panels.add(index, line(x, y, "", GREY, mode="markers", marker=marker, hoverinfo="skip"))

    def table(values: Floats) -> Spec:
        shown = values if points is None else values[:6]
        draw = np.repeat(np.arange(len(shown)) + 1, structure.size)
        return {"draw": draw, "variable": structure.labels * len(shown), "shade, from off to on": shown.ravel()}

    return panels.figure(
        lambda: stacked("prior", {card.title: table(each) for card, each in shades.items()}), showlegend=False
    )


def _tiled(draws: Floats, columns: int) -> Floats:
    """Six draws as grids, two across and three down, with a blank line between them."""
    rows = ceil(draws.shape[1] / columns)
    grids = np.pad(draws, ((0, 0), (0, rows * columns - draws.shape[1])), constant_values=np.nan)
    framed = np.pad(grids.reshape(3, 2, rows, columns), ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    return framed.transpose(0, 2, 1, 3).reshape(3 * (rows + 1), -1)[-2::-1, :-1]


def support_sizes(distributions: Mapping[Card, Floats], expected: float) -> Figure:
    panels = Panels([""], {"title": "variables that are on"}, {"title": "prior probability"}, height=280)
    for card, each in distributions.items():
        panels.add(0, prior_bars(card, each))
    tallest = max(each.max() for each in distributions.values())
    panels.add(0, line([expected] * 2, [0, tallest], "", GREY, "dot", hoverinfo="skip", showlegend=False))
    return panels.figure()
