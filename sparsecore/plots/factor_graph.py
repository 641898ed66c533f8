"""A prior's factor graph on a structure, in the style of the paper's Figures 1 to 6."""

from collections import defaultdict

import numpy as np
import pandas as pd

from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import Structure
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import GREY, Panels, Spec, literal
from sparsecore.plots.traces import line, stroke

Point = tuple[float, float]


class _Sketch:
    def __init__(self) -> None:
        self.marks: dict[str, list[tuple[Point, str, str]]] = defaultdict(list)
        self.links: list[Point] = []
        self.names: dict[Point, str] = {}
        self.rows: list[tuple[int, str, str]] = []

    def node(self, kind: str, point: Point, symbol: str, name: str) -> Point:
        self.marks[kind].append(
            (point, f"{symbol}<sub>{literal(name if len(name) <= 3 else '')}</sub>", f"{symbol} of {literal(name)}")
        )
        self.names[point] = f"{symbol} of {name}"
        return point

    def factor(self, point: Point, meaning: str, *ends: Point) -> None:
        self.marks["factor"].append((point, "", meaning))
        for end in ends:
            self.links += [point, end, (np.nan, np.nan)]
            self.rows.append((len(self.marks["factor"]), meaning, self.names[end]))


def factor_graph(card: Card, structure: Structure, height: int = 300) -> Figure:
    """Circles are unknowns and squares are factors: coefficients at the bottom, then variances, then groups."""
    wiring, sketch, labels = card.prior.wiring, _Sketch(), structure.labels
    incidence = structure.matching.incidence
    members, size = list(incidence.members), structure.size
    # Groups keep their order along the row but are spread evenly, so that none hides another.
    across = (np.argsort(np.argsort([group.mean() for group in members])) + 0.5) * size / len(members) - 0.5
    parents, smallest = incidence.hierarchy if "tree" in wiring else (np.full(len(members), -1), None)
    if "tree" in wiring:
        across = np.array([group.mean() for group in members])
    level = np.zeros(len(members))
    for g in np.argsort(incidence.members.sizes):
        if parents[g] >= 0:
            level[parents[g]] = max(level[parents[g]], level[g] + 1)

    beta = [sketch.node("coefficient", (i, 0), "β", labels[i]) for i in range(size)]
    base = 2.4 if "tied" in wiring else 4.6
    has_groups = {"cover", "count", "tied"} & {*wiring}
    names = [name.removeprefix("g") if name[1:].isdigit() else name for name in structure.group_names if has_groups]
    u = [sketch.node("group", (across[g], base + 1.8 * level[g]), "u", name) for g, name in enumerate(names)]
    z = [] if "tied" in wiring else [sketch.node("variable", (i, 2), "z", labels[i]) for i in range(size)]
    for i in range(size):
        sketch.factor((i, 1), "the prior of β given its scale", beta[i], z[i] if z else u[incidence.memberships[i][0]])
        if "cover" in wiring:
            above = incidence.memberships[i] if smallest is None else [smallest[i]]
            sketch.factor((i, 3), "z given its groups", z[i], *(u[g] for g in above))
        elif z and ("count" not in wiring or hasattr(card.prior, "p_on")):
            sketch.factor((i - 0.3 if wiring else i, 2.9), "the prior on z", z[i])
    for g, point in enumerate(u):
        if parents[g] >= 0:
            x, y = (np.array(point) + u[parents[g]]) / 2
            sketch.factor((x, y), "on only if the group around it is", point, u[parents[g]])
        else:
            sketch.factor((point[0], point[1] + 1), "the prior on u", point)
        if "count" in wiring:
            sketch.factor((across[g], 3.7), "u combines its members' z", point, *(z[i] for i in members[g]))
    for g, group in enumerate(members if {"field", "cap"} & {*wiring} else ()):
        if len(group) > 1:
            meaning = "a cap on the members that are on" if "cap" in wiring else "a penalty on each pair that differs"
            sketch.factor((across[g] + 0.25 if u else across[g], 3.75), meaning, *(z[i] for i in group))
    return _drawn(sketch, card.colour, size, height)


def _drawn(sketch: _Sketch, colour: str, size: int, height: int) -> Figure:
    hidden = {"visible": False, "fixedrange": True}
    panels = Panels([""], {**hidden, "range": [-0.7, size - 0.3]}, hidden, height=height)
    panels.add(0, stroke(np.array(sketch.links), GREY, 1))
    diameter = float(np.clip(620 / max(size, len(sketch.marks["group"])), 6, 30))
    fills = {"coefficient": "#E8EAED", "variable": "#FFFFFF", "group": "#FFFFFF"}
    for kind, marks in sketch.marks.items():
        if not marks:
            continue
        points, texts, hovers = zip(*marks, strict=True)
        x, y = np.array(points).T
        if kind == "factor":
            marker = {"symbol": "square", "size": diameter / 3 + 1, "color": GREY}
        else:
            outline = {"color": colour if kind == "group" else GREY, "width": 3 if kind == "group" else 1.5}
            marker = {"size": diameter, "color": fills[kind], "line": outline}
        text: Spec = {"text": texts, "textfont": {"color": "#222222", "size": diameter * 0.46}}
        mode = "markers+text" if diameter > 18 else "markers"
        panels.add(0, line(x, y, "", GREY, mode=mode, marker=marker, hovertext=hovers, hoverinfo="text", **text))
    return panels.figure(lambda: pd.DataFrame(sketch.rows, columns=["factor", "meaning", "joins"]), showlegend=False)
