"""A group structure, draws on it, and probabilities over it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from sparsecore.arrays import Floats
from sparsecore.experiments.structures import Structure
from sparsecore.experiments.supports import Beliefs
from sparsecore.figures.frame import AMBER, DASHES, FAINT, GREY, Panels, Spec, compact, line, literal, tinted
from sparsecore.figures.graph_layout import node_positions
from sparsecore.priors.base import Card

_HIDDEN = {"visible": False, "fixedrange": True}


def positions(structure: Structure) -> Floats | None:
    """Places in the plane for a grid or a graph; None where a row of variables shows the groups best."""
    index = np.arange(structure.size)
    if structure.columns:
        return np.column_stack([index % structure.columns, -(index // structure.columns)]).astype(float)
    members = structure.groups.members
    if all(len(group) == 2 for group in members) and any(abs(one - other) > 1 for one, other in members):
        return node_positions(structure.size, np.array(members))
    return None


def _outlines(structure: Structure, points: Floats | None) -> list[Floats]:
    """A path for each group: bars above a row of variables, or a loop through its members in the plane."""
    paths, lanes = [], np.full(len(structure.groups), -1)
    for g in sorted(range(len(lanes)), key=lambda each: min(structure.groups[each])):
        group = np.sort(structure.groups[g])
        if points is None:
            lane = int(np.argmax(lanes < group[0]))
            lanes[lane] = group[-1]
            path = np.array([(i + side, lane + 1) for i in group for side in (-0.5, 0.5, np.nan)])
            path[0, 0], path[-2, 0] = group[0] - 0.3, group[-1] + 0.3
        else:
            offsets = points[group] - points[group].mean(axis=0)
            loop = (points[group] - 0.12 * offsets * (len(group) > 2))[np.argsort(np.arctan2(*offsets.T))]
            path = np.vstack([loop, loop[:1]])
        paths.append((g, path))
    return [path for _, path in sorted(paths, key=lambda each: each[0])]


def picture(
    structure: Structure, selected: Collection[int], marked: Collection[int] = (), colour: str = GREY
) -> go.Figure:
    """The variables, with the selected ones filled, and the groups, with the marked ones in colour."""
    points = positions(structure)
    paths = _outlines(structure, points)
    lanes = int(max(np.nanmax(path[:, 1]) for path in paths)) if points is None else 0
    y_axis = _HIDDEN | ({"range": [-0.9, lanes + 0.7]} if points is None else {})
    panels = Panels([""], _HIDDEN, y_axis, height=min(70 + 32 * lanes, 420) if points is None else 300)
    for g, (name, path) in enumerate(zip(structure.groups.names, paths, strict=True)):
        ink = colour if g in marked else GREY
        trace = line(path[:, 0], path[:, 1], "", ink, hoverinfo="skip")
        if points is None:
            panels.add(0, trace | {"line": {"color": tinted(ink, 0.55), "width": 18}})
        else:
            trace |= {"line": {"color": tinted(ink, 0.8), "width": 5 if g in marked else 1.5}}
            panels.add(0, trace | {"fill": "toself", "fillcolor": tinted(ink, 0.3 if g in marked else 0.1)})
        if len(paths) <= 30 and (points is None or len(path) > 3 or g in marked):
            middle = path[:2].mean(axis=0) + np.array([0.1, 0]) if points is None else path[:-1].mean(axis=0)
            panels.layout["annotations"].append(
                {
                    "x": middle[0],
                    "y": middle[1],
                    "text": literal(name),
                    "showarrow": False,
                    "font": {"size": 13, "weight": 600},
                }
            )

    x, y = (np.arange(structure.size), np.zeros(structure.size)) if points is None else points.T
    short = max(map(len, structure.labels)) <= 3
    diameter = 24.0 if points is not None else float(np.clip(760 / structure.size, 7, 28))
    if diameter <= 15:
        every_fifth = list(range(4, structure.size, 5))
        ticks = {"tickvals": every_fifth, "ticktext": [literal(structure.labels[i]) for i in every_fifth]}
        panels.axes(0, {"visible": True, "showgrid": False, **ticks})
    fill = [AMBER if i in selected else "#FFFFFF" for i in range(structure.size)]
    text = (
        {"textfont": {"color": "#222222", "size": 12}}
        if short
        else {"textposition": "bottom center", "cliponaxis": False}
    )
    variables = {
        "type": "scatter",
        "mode": "markers+text" if diameter > 15 else "markers",
        "x": compact(x),
        "y": compact(y),
        "text": [literal(label) for label in structure.labels],
        "customdata": list(range(structure.size)),
        "marker": {"size": diameter if short else 16, "color": fill, "line": {"color": GREY, "width": 1.5}},
        "hoverinfo": "text",
    }
    panels.add(0, variables | text)
    return panels.figure(showlegend=False, clickmode="event+select", dragmode=False)


def draws(structure: Structure, shades: Mapping[Card, Floats], notes: Mapping[Card, str]) -> go.Figure:
    """A panel per prior. ``shades`` has a row per draw, from 0 for off to 1 for on."""
    points, columns = positions(structure), min(len(shades), 4)
    rows = -(-len(shades) // columns)
    titles = [f"<b>{card.short}</b>{notes[card]}" for card in shades]
    panels = Panels(
        titles, _HIDDEN, _HIDDEN, height=40 + 290 * rows, columns=columns, shared=False, gap=0.035, row_gap=0.15 / rows
    )
    for index, (card, values) in enumerate(shades.items()):
        scale = [[0, tinted(GREY, 0.15)], [1, tinted(card.colour, 1)]]
        cells = {"type": "heatmap", "colorscale": scale, "zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip"}
        if structure.columns:
            panels.add(index, cells | {"z": compact(_tiled(values[:6], structure.columns)), "xgap": 1, "ygap": 1})
            continue
        if points is None:
            panels.add(index, cells | {"z": compact(values), "y0": -len(values) + 0.8, "xgap": 1, "ygap": 4})
            bars = np.vstack(_outlines(structure, None))
            panels.add(
                index,
                line(bars[:, 0], 0.3 + bars[:, 1] * min(0.4, 3 / np.nanmax(bars[:, 1])), "", GREY, hoverinfo="skip"),
            )
            continue
        unit = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
        tiles = np.array([unit + 1.4 * np.array(divmod(tile, 3)) for tile in range(6)])
        ends = tiles[:, np.array(structure.groups.members)].reshape(-1, 2, 2)
        path = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)
        panels.add(
            index, line(path[:, 0], path[:, 1], "", GREY, hoverinfo="skip") | {"line": {"color": FAINT, "width": 1}}
        )
        marker = {"color": compact(values[:6].ravel()), "colorscale": scale, "cmin": 0, "cmax": 1}
        marker["size"] = float(np.clip(60 / np.sqrt(structure.size), 4, 11))
        panels.add(
            index,
            line(
                tiles[..., 0].ravel(), tiles[..., 1].ravel(), "", GREY, mode="markers", marker=marker, hoverinfo="skip"
            ),
        )
    return panels.figure(showlegend=False)


def _tiled(draws: Floats, columns: int) -> Floats:
    """Six draws as grids, two across and three down, with a blank line between them."""
    rows = -(-draws.shape[1] // columns)
    grids = np.pad(draws, ((0, 0), (0, rows * columns - draws.shape[1])), constant_values=np.nan)
    framed = np.pad(grids.reshape(3, 2, rows, columns), ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    return framed.transpose(0, 2, 1, 3).reshape(3 * (rows + 1), -1)[-2::-1, :-1]


def support_sizes(distributions: Mapping[Card, Floats], expected: float) -> go.Figure:
    panels = Panels([""], {"title": "variables that are on"}, {"title": "prior probability"}, height=280)
    for card, each in distributions.items():
        panels.add(0, _bars(card, np.arange(len(each)), each))
    panels.layout["shapes"].append(
        {
            "type": "line",
            "x0": expected,
            "x1": expected,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"color": GREY, "dash": "dot"},
        }
    )
    return panels.figure()


def _bars(card: Card, x: Floats, heights: Floats, **more: object) -> Spec:
    style = {"name": card.short, "marker": {"color": card.colour}, "legendgroup": card.key, "offsetgroup": card.key}
    return {"type": "bar", "x": compact(x), "y": compact(heights), "hovertemplate": "%{y:.3f}", **style, **more}


def probabilities(structure: Structure, results: Mapping[Card, Beliefs]) -> go.Figure:
    titles = ["<b>P(group on | y)</b>", "<b>P(variable on | y)</b>"]
    panels = Panels(
        titles,
        {},
        {"range": [0, 1], "title": "probability"},
        height=270 + 70 * (max(map(len, structure.labels)) > 3),
        shared=False,
        gap=0.09,
    )
    for index, (title, names) in enumerate([("group", structure.group_names), ("variable", structure.labels)]):
        ticks = {"tickvals": list(range(len(names))), "ticktext": [literal(name) for name in names]}
        panels.axes(index, {"title": title, **ticks})
    for card, each in results.items():
        if len(each.groups):
            panels.add(0, _bars(card, np.arange(len(each.groups)), each.groups, showlegend=False))
        panels.add(1, _bars(card, np.arange(structure.size), each.variables))
    return panels.figure(showlegend=True)


def competition(
    y: Floats, now: float, variable: str, groups: Mapping[str, int], curves: Mapping[Card, Sequence[Beliefs]]
) -> go.Figure:
    """A panel for each named group: its probability as one observation moves."""
    x_axis, y_axis = (
        {"title": f"observation of variable {literal(variable)}"},
        {"title": "P(group on | y)", "range": [0, 1.02]},
    )
    panels = Panels([literal(title) for title in groups], x_axis, y_axis, height=290, gap=0.05)
    for index, group in enumerate(groups.values()):
        for dash, (card, along) in zip(DASHES * 5, curves.items(), strict=False):
            heights = [each.groups[group] for each in along]
            panels.add(
                index, line(y, heights, card.short, card.colour, dash, legendgroup=card.key, showlegend=not index)
            )
        panels.add(index, line([now, now], [0, 1], "", FAINT, hoverinfo="skip", showlegend=False))
    return panels.figure()
