"""A group structure, and bars over its groups or variables."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import Structure
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import (
    AMBER,
    GREY,
    Panels,
    Spec,
    literal,
    named_ticks,
    shortened,
    tinted,
)
from sparsecore.plots.graph_layout import node_positions
from sparsecore.plots.traces import bars, compact, scatter, stroke

HIDDEN = {"visible": False, "fixedrange": True}


def positions(structure: Structure) -> Floats | None:
    """Places in the plane for a grid or a graph; None where a row of variables shows the groups best."""
    index = np.arange(structure.size)
    if structure.columns:
        return np.column_stack([index % structure.columns, -(index // structure.columns)]).astype(float)
    return node_positions(structure.size, np.array(structure.groups.members)) if structure.is_graph else None


def outlines(structure: Structure, points: Floats | None) -> list[Floats]:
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
    structure: Structure,
    selected: Collection[int],
    marked: Collection[int] = (),
    colour: str = GREY,
    *,
    is_small: bool = False,
) -> Figure:
    """The variables, with the selected ones filled, and the groups, with the marked ones in colour.

    A small picture stands beside the controls, and where the variables are many it names only the selected ones.
    """
    points = positions(structure)
    paths = outlines(structure, points)
    lanes = int(max(np.nanmax(path[:, 1]) for path in paths)) if points is None else 0
    longest = max(map(len, structure.labels))
    in_row = float(np.clip((240 if is_small else 760) / structure.size, 4 if is_small else 7, 28))
    diameter = in_row if points is None else 17.0 if is_small else 24.0
    is_inside = longest <= 3 and diameter > 15
    has_ticks = points is None and not is_inside
    ticks = named_ticks(structure.labels, 60) if has_ticks else {}
    if has_ticks and is_small:
        few = sorted(selected)[:4]
        ticks = {
            "tickvals": few,
            "ticktext": [shortened(structure.labels[i], 8) for i in few],
            "tickfont": {"size": 11},
        }
    y_axis = HIDDEN | ({"range": [-0.7, lanes + 0.5]} if points is None else {})
    under = 7 * min(longest, 22) if ticks.get("tickangle") else 0
    height = min(70 + 32 * lanes, 420) + under if points is None else 300
    if is_small:
        height = min(30 + 21 * lanes + 26 * has_ticks, 170) if points is None else 170
    panels = Panels([""], HIDDEN, y_axis, height=height)
    panels.grid["in_a_row"] = structure.size if points is None else None
    panels.layout["margin"] |= {"l": 4, "r": 4, "t": 0, "b": 0} if is_small else {}
    if has_ticks:
        panels.axes(0, {"visible": True, "showgrid": False, **ticks})
    for g, (name, path) in enumerate(zip(structure.group_names, paths, strict=False)):
        ink = colour if g in marked else GREY
        if points is None:
            panels.add(0, stroke(path, tinted(ink, 0.4), min(16, 110 / lanes) if is_small else 18))
        else:
            inside = tinted(ink, 0.3 if g in marked else 0.1)
            panels.add(0, stroke(path, tinted(ink, 0.8), 5 if g in marked else 1.5, fill="toself", fillcolor=inside))
        is_named_by_its_ends = name != structure.groups.names[g]
        if len(paths) <= (6 if is_small else 30) and not is_named_by_its_ends:
            middle = path[:2].mean(axis=0) + np.array([0.1, 0]) if points is None else path[:-1].mean(axis=0)
            label = {
                "text": shortened(name, 24 if is_small else 60),
                "showarrow": False,
                "font": {"size": 12, "weight": 600},
            }
            if points is None and len(name) > 4:
                is_late = path[0, 0] > structure.size / 2
                middle, label = path[-2 if is_late else 0], label | {"xanchor": "right" if is_late else "left"}
            panels.layout["annotations"].append({"x": middle[0], "y": middle[1], **label})

    x, y = (np.arange(structure.size), np.zeros(structure.size)) if points is None else points.T
    fill = [AMBER if i in selected else "#FFFFFF" for i in range(structure.size)]
    marker = {
        "size": diameter if longest <= 3 else min(diameter, 16),
        "color": fill,
        "line": {"color": GREY, "width": 1.5 if diameter > 6 else 0.5},
    }
    variables = scatter(
        x, y, marker, mode="markers" if has_ticks or (is_small and not is_inside) else "markers+text", hoverinfo="text"
    )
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


def prior_bars(card: Card, heights: Floats, names: Sequence[str] = (), **more: object) -> Spec:
    style: Spec = {"name": card.title, "legendgroup": card.key, "offsetgroup": card.key, "hovertemplate": "%{y:.3f}"}
    style |= {"hovertext": list(map(literal, names)), "hovertemplate": "%{hovertext}: %{y:.3f}"} if names else {}
    return bars(compact(np.arange(len(heights))), compact(heights), card.colour, **style, **more)
