"""Recovery on a graph: the truth beside an estimate, and each fit's progress."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.catalogue.card import Card
from sparsecore.experiments.recovery import Recovery
from sparsecore.experiments.tuning import Method
from sparsecore.groups import Groups
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import AMBER, FAINT, GREY, Panels, Spec, literal
from sparsecore.plots.graph_layout import node_positions
from sparsecore.plots.labels import label_curves, note
from sparsecore.plots.traces import compact, line, scatter, segments, stroke

# The width and the opacity of an edge whose probability lies in each range.
_EDGE_STYLES = {(0.1, 0.5): (1.0, 0.45), (0.5, 0.9): (2.5, 0.7), (0.9, 1.0): (4.5, 1.0)}
_NODE_HOVER = (
    "%{text}<br>true β %{customdata[0]:.2f}, estimate %{customdata[1]:.2f}<br>P(on) %{customdata[2]:.2f}<extra></extra>"
)


@dataclass(frozen=True, eq=False)
class Drawing:
    """A graph with its nodes placed."""

    groups: Groups
    edges: Indices
    points: Floats
    names: tuple[str, ...]
    hover_names: Floats

    @classmethod
    def of(cls, graph: nx.Graph) -> Drawing:
        groups = Groups.from_graph(graph)
        edges = np.array(groups.members)
        given = [data.get("pos") for data in graph.nodes.values()]
        points = node_positions(len(graph), edges) if None in given else np.array(given)
        return cls(groups, edges, points, tuple(map(str, graph)), np.array([literal(node) for node in graph]))

    def lines(self, which: Mask | Indices, name: str, colour: str, width: float, **more: object) -> Spec:
        return stroke(segments(self.points[self.edges[which]]), colour, width, name, **more)

    def nodes(self, which: Mask, name: str, details: Floats, marker: Spec, **more: object) -> Spec:
        """``details`` has a row per node: its true β, its estimate and its P(on)."""
        x, y = self.points[which].T
        about = {"text": self.hover_names[which], "customdata": compact(details[which]), "hovertemplate": _NODE_HOVER}
        return scatter(x, y, marker, name=name, **about, **more)


def truth_and_recovery(drawing: Drawing, picked: Indices, result: Recovery, title: str, colour: str) -> Figure:
    """Marker area grows with |β|: the true one on the left and for a miss, the estimate otherwise."""
    hidden = {"visible": False}
    panels = Panels(["<b>Truth</b>", f"<b>Recovered</b> by {title}"], hidden, hidden, height=430, opening=1)
    scale = float(np.clip(11 / np.sqrt(len(drawing.points)), 0.3, 1.2))
    details = np.column_stack([result.truth, result.coef, result.inclusion])
    on = result.truth != 0

    def nodes(which: Mask, name: str, values: Floats, fill: str, symbol: str = "circle") -> Spec:
        size = compact(3 + scale * (3 + 8 * np.sqrt(np.minimum(np.abs(values[which]), 4))))
        marker = {"size": size, "color": fill, "symbol": symbol, "opacity": 1}
        return drawing.nodes(which, name, details, marker | {"line": {"width": 0.7, "color": "white"}})

    everything = np.ones(len(drawing.edges), dtype=bool)
    faintness = float(np.clip(600 / len(everything), 0.35, 1))
    for index, quiet in enumerate([~on, ~on & ~result.found]):
        panels.add(index, drawing.lines(everything, "", FAINT, 0.7, showlegend=False, opacity=faintness))
        panels.add(index, drawing.nodes(quiet, "", details, {"size": 2 + 3 * scale, "color": FAINT}, showlegend=False))
    panels.add(0, drawing.lines(picked, "active edge", GREY, 1 + 2.5 * scale))
    panels.add(0, nodes(on, "truly on", result.truth, GREY))
    if (probability := result.group_inclusion) is not None:
        for (low, high), (width, opacity) in _EDGE_STYLES.items():
            band, name = (probability > low) & (probability <= high), "likely edge"
            panels.add(
                1, drawing.lines(band, name, colour, width * max(scale, 0.5), opacity=opacity, showlegend=high == 1)
            )
    panels.add(1, nodes(on & result.found, "found", result.coef, colour))
    panels.add(1, nodes(result.false_alarms, "false alarm", result.coef, "#9467BD", "triangle-up"))
    panels.add(1, nodes(result.missed, "missed", result.truth, "#D62728" if colour == AMBER else AMBER, "x"))
    if result.missed.any():
        worst = int(np.abs(result.truth * result.missed).argmax())
        (x, y), (middle, level) = drawing.points[worst], np.median(drawing.points, axis=0)
        text = f"the largest miss, β = {result.truth[worst]:.1f}"
        note(panels, 1, x, y, text, 24 if x < middle else -24, 30 if y < level else -30)
    columns = {"node": drawing.names, "truth": result.truth, "estimate": result.coef, "P(on)": result.inclusion}
    return panels.figure(lambda: pd.DataFrame(columns | {"found": result.found}))


def iterations(results: Mapping[Method, Recovery], floor: float) -> Figure:
    longest = max([5, *(len(result.errors) for result in results.values())])
    x_axis = {"title": "iteration", "type": "log", "range": [0, np.log10(longest) + 0.02]}
    x_axis["tickvals"] = [1, 2, 5, 10, 20, 50, 100, 200]
    panels = Panels([""], x_axis, {"title": "relative error", "rangemode": "tozero"}, height=300)
    for method, result in results.items():
        if isinstance(method, Card):
            panels.add(0, line(np.arange(len(result.errors)) + 1, result.errors, method.title, method.colour))
        else:
            panels.add(0, line([1, longest], [result.error] * 2, method.title, method.colour, "dash"))
    panels.add(0, line([1, longest], [floor] * 2, "support known", GREY, "dot"))
    label_curves(panels, 0)
    return panels.figure()
