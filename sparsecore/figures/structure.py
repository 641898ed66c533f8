"""A group structure, draws on it, and probabilities over it."""

from collections.abc import Collection, Mapping, Sequence
from math import ceil

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.experiments.structures import Structure
from sparsecore.figures.figure import Figure
from sparsecore.figures.frame import (
    AMBER,
    DASHES,
    FAINT,
    GREY,
    Panels,
    Spec,
    literal,
    named_ticks,
    shortened,
    stacked,
    tinted,
)
from sparsecore.figures.graph_layout import node_positions
from sparsecore.figures.traces import bars, compact, line, scatter, segments, stroke
from sparsecore.priors.base import Card

_HIDDEN = {"visible": False, "fixedrange": True}


def positions(structure: Structure) -> Floats | None:
    """Places in the plane for a grid or a graph; None where a row of variables shows the groups best."""
    index = np.arange(structure.size)
    if structure.columns:
        return np.column_stack([index % structure.columns, -(index // structure.columns)]).astype(float)
    return node_positions(structure.size, np.array(structure.groups.members)) if structure.is_graph else None


def _outlines(structure: Structure, points: Floats | None) -> list[Floats]:
    """A path for each group: bars above a row of variables, or a loop through its members in the plane."""
    paths, lanes = {}, np.full(len(structure.groups), -1)
    for g in sorted(range(len(lanes)), key=lambda each: min(structure.groups[each])):
        group = np.sort(structure.groups[g])
        if points is None:
            lane = int(np.argmax(lanes < group[0]))
            lanes[lane] = group[-1]
            path = np.array([(i + side, lane + 1) for i in group for side in (-0.5, 0.5, np.nan)])
            path[0, 0], path[-2, 0] = group[0] - 0.3, group[-1] + 0.3
        else:
            offsets = points[group] - points[group].mean(axis=0)
            inset = 0.12 if len(group) > 2 else 0
            loop = (points[group] - inset * offsets)[np.argsort(np.arctan2(*offsets.T))]
            path = np.vstack([loop, loop[:1]])
        paths[g] = path
    return [paths[g] for g in range(len(paths))]


def picture(
    structure: Structure, selected: Collection[int], marked: Collection[int] = (), colour: str = GREY
) -> Figure:
    """The variables, with the selected ones filled, and the groups, with the marked ones in colour."""
    points = positions(structure)
    paths = _outlines(structure, points)
    lanes = int(max(np.nanmax(path[:, 1]) for path in paths)) if points is None else 0
    longest = max(map(len, structure.labels))
    diameter = 24.0 if points is not None else float(np.clip(760 / structure.size, 7, 28))
    is_inside = longest <= 3 and diameter > 15
    has_ticks = points is None and not is_inside
    ticks = named_ticks(structure.labels, 60) if has_ticks else {}
    y_axis = _HIDDEN | ({"range": [-0.9, lanes + 0.7]} if points is None else {})
    under = 7 * min(longest, 22) if ticks.get("tickangle") else 0
    panels = Panels([""], _HIDDEN, y_axis, height=min(70 + 32 * lanes, 420) + under if points is None else 300)
    if has_ticks:
        panels.axes(0, {"visible": True, "showgrid": False, **ticks})
    for g, (name, path) in enumerate(zip(structure.group_names, paths, strict=False)):
        ink = colour if g in marked else GREY
        if points is None:
            panels.add(0, stroke(path, tinted(ink, 0.55), 18))
        else:
            inside = tinted(ink, 0.3 if g in marked else 0.1)
            panels.add(0, stroke(path, tinted(ink, 0.8), 5 if g in marked else 1.5, fill="toself", fillcolor=inside))
        is_named_by_its_ends = name != structure.groups.names[g]
        if len(paths) <= 30 and not is_named_by_its_ends:
            middle = path[:2].mean(axis=0) + np.array([0.1, 0]) if points is None else path[:-1].mean(axis=0)
            label = {"text": literal(name), "showarrow": False, "font": {"size": 13, "weight": 600}}
            if points is None and len(name) > 4:
                middle, label = path[0], label | {"xanchor": "left"}
            panels.layout["annotations"].append({"x": middle[0], "y": middle[1], **label})

    x, y = (np.arange(structure.size), np.zeros(structure.size)) if points is None else points.T
    fill = [AMBER if i in selected else "#FFFFFF" for i in range(structure.size)]
    marker = {
        "size": diameter if longest <= 3 else min(diameter, 16),
        "color": fill,
        "line": {"color": GREY, "width": 1.5},
    }
    variables = scatter(x, y, marker, mode="markers" if has_ticks else "markers+text", hoverinfo="text")
    variables |= {"text": [literal(label) for label in structure.labels], "customdata": list(range(structure.size))}
    inside_marker: Spec = {"textfont": {"color": "#222222", "size": 12}}
    panels.add(0, variables | (inside_marker if is_inside else {"textposition": "bottom center", "cliponaxis": False}))

    def table() -> pd.DataFrame:
        named = zip(structure.group_names, structure.matching.groups, strict=True)
        rows = [
            (name, structure.labels[i], i in selected, g in marked)
            for g, (name, group) in enumerate(named)
            for i in group
        ]
        return pd.DataFrame(rows, columns=["group", "variable", "variable is filled", "group is coloured"])

    return panels.figure(table, showlegend=False, dragmode=False)


def draws(structure: Structure, shades: Mapping[Card, Floats], notes: Mapping[Card, str]) -> Figure:
    """A panel per prior. ``shades`` has a row per draw, from 0 for off to 1 for on."""
    points, columns = positions(structure), min(len(shades), 4)
    rows = ceil(len(shades) / columns)
    height, row_gap = 40 + 290 * rows, 0.15 / rows
    titles = [f"<b>{card.short}</b>{notes[card]}" for card in shades]
    panels = Panels(titles, _HIDDEN, _HIDDEN, height=height, columns=columns, shared=False, gap=0.035, row_gap=row_gap)
    for index, (card, values) in enumerate(shades.items()):
        scale = [[0, tinted(GREY, 0.15)], [1, tinted(card.colour, 1)]]
        cells = {"type": "heatmap", "colorscale": scale, "zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip"}
        if structure.columns:
            panels.add(index, cells | {"z": compact(_tiled(values[:6], structure.columns)), "xgap": 1, "ygap": 1})
            continue
        if points is None:
            panels.add(index, cells | {"z": compact(values), "y0": -len(values) + 0.8, "xgap": 1, "ygap": 4})
            x, lane = np.vstack(_outlines(structure, None)).T
            panels.add(index, line(x, 0.3 + lane * min(0.4, 3 / np.nanmax(lane)), "", GREY, hoverinfo="skip"))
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
        lambda: stacked("prior", {card.short: table(each) for card, each in shades.items()}), showlegend=False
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
        panels.add(0, _bars(card, each))
    tallest = max(each.max() for each in distributions.values())
    panels.add(0, line([expected] * 2, [0, tallest], "", GREY, "dot", hoverinfo="skip", showlegend=False))
    return panels.figure()


def _bars(card: Card, heights: Floats, names: Sequence[str] = (), **more: object) -> Spec:
    style: Spec = {"name": card.short, "legendgroup": card.key, "offsetgroup": card.key, "hovertemplate": "%{y:.3f}"}
    style |= {"hovertext": list(map(literal, names)), "hovertemplate": "%{hovertext}: %{y:.3f}"} if names else {}
    return bars(compact(np.arange(len(heights))), compact(heights), card.colour, **style, **more)


def probabilities(structure: Structure, groups: Mapping[Card, Floats], variables: Mapping[Card, Floats]) -> Figure:
    """P(on) under each prior. A prior that takes no groups has an empty array for them."""
    titles = ["<b>P(group on | y)</b>", "<b>P(variable on | y)</b>"]
    named = {"group": structure.group_names, "variable": structure.labels}
    ticks = [named_ticks(names, 50) for names in named.values()]
    height = 270 + max((6 * max(map(len, each["ticktext"])) for each in ticks if each["tickangle"]), default=0)
    panels = Panels(titles, {}, {"range": [0, 1], "title": "probability"}, height=height, shared=False, gap=0.09)
    for index, title in enumerate(named):
        panels.axes(index, {"title": title, **ticks[index]})
    for card in variables:
        if len(groups[card]):
            panels.add(0, _bars(card, groups[card], structure.group_names, showlegend=False))
        panels.add(1, _bars(card, variables[card], structure.labels))

    def table(card: Card) -> pd.DataFrame:
        chances = zip(named.items(), (groups[card], variables[card]), strict=True)
        return stacked("of", {of: {"name": names, "P(on | y)": each} for (of, names), each in chances if len(each)})

    return panels.figure(lambda: stacked("prior", {card.short: table(card) for card in variables}), showlegend=True)


def competition(
    y: Floats, now: float, variable: str, groups: Mapping[str, int], curves: Mapping[Card, Floats]
) -> Figure:
    """A panel for each named group: its probability as one observation moves. Each curve is (y, group)."""
    x_axis = {"title": f"observation of variable {literal(variable)}"}
    y_axis = {"title": "P(group on | y)", "range": [0, 1.02]}
    panels = Panels([shortened(title, 60) for title in groups], x_axis, y_axis, height=290, gap=0.05)
    for index, group in enumerate(groups.values()):
        for dash, (card, along) in zip(DASHES * 5, curves.items(), strict=False):
            curve = line(y, along[:, group], card.short, card.colour, dash, legendgroup=card.key, showlegend=not index)
            panels.add(index, curve)
        panels.add(index, line([now, now], [0, 1], "", FAINT, hoverinfo="skip", showlegend=False))
    return panels.figure()
