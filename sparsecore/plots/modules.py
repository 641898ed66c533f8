"""What `discover` found: the modules, the leading sets, and the fit to the scores."""

import math

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import norm, zscore

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.discovery.likelihoods import alternative_density
from sparsecore.discovery.modules import MOST_IN_A_MODULE
from sparsecore.discovery.result import Discovery
from sparsecore.discovery.samples import Samples
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import AMBER, BLUE, FAINT, GREY, Panels, Spec, labelled, literal, shortened, tinted
from sparsecore.plots.graph_layout import node_positions
from sparsecore.plots.labels import label_curves, note
from sparsecore.plots.traces import bars, compact, heatmap, line, scatter, segments, stroke

MOST_SETS, _MOST_GENES = 12, 25
_UP, _DOWN = "#D55E00", BLUE
_HIDDEN = {"visible": False}
_ACROSS, _NAME_LENGTH = 5, 11  # so many names of this length fit across a phone


def _on_a_lattice(n_nodes: int, edges: Indices) -> Floats:
    """Near to the graph's own layout, with a place for each node whose name cannot touch another's."""
    rows = max(3, math.ceil(1.6 * n_nodes / _ACROSS))
    places = np.array([(x + y % 2 / 2, y) for y in range(rows) for x in range(_ACROSS - y % 2)])
    # A wobble keeps an edge from running through the nodes between its ends.
    places += [0.06, 0.14] * np.sin(np.outer(np.arange(len(places)) ** 2, [1.7, 2.4]))
    points = node_positions(n_nodes, edges, aspect=1)
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    return places[linear_sum_assignment(cdist(points, places / places.max(axis=0), "sqeuclidean"))[1]]


def one_module(found: Discovery, fdr: float, number: int = 1, truth: Mask | None = None) -> Figure:
    """With no modules, it has the likeliest selected nodes. With the truth, false ones are crossed."""
    modules, selected = found.modules(fdr), found.discoveries(fdr)
    shown = (selected[np.isin(selected, modules[number - 1].members)] if modules else selected)[:MOST_IN_A_MODULE]
    place = {node: at for at, node in enumerate(shown.tolist())}
    pairs = (group for group in found.groups or () if len(group) == 2)
    edges = np.array(
        [(place[one], place[other]) for one, other in pairs if one in place and other in place], int
    ).reshape(-1, 2)
    points = _on_a_lattice(len(shown), edges) if len(shown) else np.zeros((0, 2))
    up = {"range": [-0.5, points[:, 1].max(initial=0) + 0.8]}
    panels = Panels([""], _HIDDEN | {"range": [-0.5, _ACROSS - 0.5]}, _HIDDEN | up, height=420)
    panels.add(0, stroke(segments(points[edges]), FAINT, 1.5, showlegend=False))
    effect, is_false = found.effect[shown], np.zeros(len(shown), bool) if truth is None else ~truth[shown]
    kinds = {"up" if found._has_signs else "selected": (effect >= 0, _UP), "down": (effect < 0, _DOWN)}
    for name, (members, colour) in kinds.items():
        nodes, (x, y) = shown[members], points[members].T
        sizes = 7 + 2.5 * np.minimum(np.abs(found.scores[nodes]), 5)
        about: Spec = {
            "text": [shortened(found.names[i], _NAME_LENGTH) for i in nodes],
            "textposition": "top center",
            "textfont": {"size": 11},
            "hovertext": [
                f"{literal(found.names[i])}: score {found.scores[i]:.1f}, P(on) {found.inclusion[i]:.2f}" for i in nodes
            ],
        }
        marker = {"color": colour, "size": compact(sizes), "opacity": 1}
        panels.add(
            0, scatter(x, y, marker, name=name, mode="markers+text", hoverinfo="text", cliponaxis=False, **about)
        )
    if is_false.any():
        x, y = points[is_false].T
        cross = {"symbol": "x-thin", "size": 15, "line": {"width": 2, "color": GREY}}
        panels.add(0, scatter(x, y, cross, name="truly off", hoverinfo="skip"))
    return panels.figure(lambda: found.summary().iloc[shown].reset_index(), showlegend=True, meta={"refits": True})


def across_samples(found: Discovery, samples: Samples, group: int) -> Figure:
    """A set's genes with the largest scores, each in its own standard deviations, in order of class."""
    genes = np.array(found.groups.members[group] if found.groups else (), int)
    genes = genes[samples.tested[genes]]
    genes = genes[np.argsort(-np.abs(found.scores[genes]), kind="stable")[:_MOST_GENES]]
    genes = genes[np.argsort(-found.scores[genes], kind="stable")]
    values = zscore(samples.values.to_numpy()[:, genes])
    order = np.argsort(samples.in_second, kind="stable")
    names, n_first = [found.names[i] for i in genes], int(np.sum(~samples.in_second))
    classes = [shortened(each, 16) for each in samples.classes]
    middles = [(n_first - 1) / 2, (n_first + len(order) - 1) / 2]
    across = {"title": "samples", "tickvals": middles, "ticktext": classes, "showgrid": False}
    down = labelled([shortened(each, 14) for each in names]) | {"range": [len(names) - 0.5, -0.5], "showgrid": False}
    panels = Panels([""], across, down, height=150 + 14 * len(names))
    panels.add(0, heatmap(values[order].T, hoverinfo="z"))
    panels.add(0, stroke(np.array([[n_first - 0.5, -0.5], [n_first - 0.5, len(names) - 0.5]]), "#222222", 3))
    panels.colour_bar("from its mean,<br>in sd", "RdBu_r", -2.5, 2.5)
    table = pd.DataFrame(values, columns=names).assign(**{"class": np.take(samples.classes, samples.in_second)})
    return panels.figure(lambda: table.iloc[order], showlegend=False, meta={"refits": True})


def leading_sets(table: pd.DataFrame) -> Indices:
    """Those that either method puts first, so that what one of them passes over is in view."""
    by_test, likely = (
        np.argsort(table["p_value"].to_numpy(), kind="stable"),
        np.argsort(-table["inclusion"].to_numpy(), kind="stable"),
    )
    likely = likely[table["inclusion"].to_numpy()[likely] > 0.1][: MOST_SETS - 3]
    shown = np.array(list(dict.fromkeys([*likely, *by_test[:MOST_SETS]]))[:MOST_SETS])
    return shown[np.argsort(-table["inclusion"].to_numpy()[shown].round(2), kind="stable")]


def ranked_sets(found: Discovery, fdr: float, truth: Mask | None = None) -> Figure:
    table = found.summary("groups")
    shown = leading_sets(table)
    names = [shortened(table.index[g], 30) + (" ★" if truth is not None and truth[g] else "") for g in shown]
    y_axis = labelled(names) | {"range": [len(names) - 0.5, -0.5], "showgrid": False}
    titles = ["<b>Given all the other sets</b>", "<b>Each set by itself</b>"]
    panels = Panels(
        titles, {"title": "probability of being on", "range": [0, 1.02]}, y_axis, height=380, shared=False, gap=0.05
    )
    panels.axes(1, {"title": "over-representation, −log₁₀ p", "range": None}, y_axis | {"showticklabels": False})
    rows, is_selected = np.arange(len(shown)), np.isin(shown, found.discoveries(fdr, "groups"))
    inclusion, surprise = (
        table["inclusion"].to_numpy()[shown],
        -np.log10(table["p_value"].to_numpy()[shown].clip(1e-300)),
    )
    for name, members, colour in ("selected", is_selected, BLUE), ("not selected", ~is_selected, FAINT):
        panels.add(0, bars(compact(inclusion[members]), rows[members], colour, name=name, orientation="h", width=0.7))
    if "with_stand_ins" in table and (extra := table["with_stand_ins"].to_numpy()[shown] - inclusion).max() > 0.02:
        look = {
            "name": "a close rival is on instead",
            "orientation": "h",
            "width": 0.7,
            "base": compact(inclusion),
        }
        panels.add(0, bars(compact(extra), rows, tinted(BLUE, 0.4), **look))
    if (is_explained := (inclusion < 0.1) & (surprise > 3)).any() and is_selected.any():
        note(panels, 0, 0.02, int(is_explained.argmax()), "Significant by itself,<br>but explained away", 30, -14)
    panels.add(1, bars(compact(surprise), rows, GREY, orientation="h", width=0.7, showlegend=False))
    return panels.figure(
        lambda: table.iloc[shown].reset_index(), barmode="overlay", showlegend=True, meta={"refits": True}
    )


def score_fit(found: Discovery) -> Figure:
    """The scores' histogram under the fitted densities, on a log scale, where the tails show."""
    z, (mean, sd), is_folded = found.scores[~np.isnan(found.scores)], found.null, not found._has_signs
    reach = float(np.clip(np.quantile(np.abs(z - mean), 0.998), 4 * sd, 12 * sd))
    counts, edges = np.histogram(z, 50, (0 if is_folded else mean - reach, mean + reach))
    at, scale = np.linspace(edges[0], edges[-1], 200), len(z) * (edges[1] - edges[0]) / sd
    share_on = float(found.inclusion[~np.isnan(found.scores)].mean())

    def expected(standard: Floats) -> Floats:
        return scale * np.array(
            [(1 - share_on) * norm.pdf(standard), share_on * alternative_density(standard, found.weights)]
        )

    off, on = expected((at - mean) / sd) + (expected(-at / sd) if is_folded else 0)
    x_axis = {"title": "size of the z-score with the same p-value" if is_folded else "z-score"}
    y_axis = {
        "title": "nodes",
        "type": "log",
        "range": [-0.4, np.log10(max(counts.max(), off.max())) + 0.2],
        "dtick": 1,
    }
    panels = Panels([""], x_axis, y_axis, height=300)
    panels.add(0, bars(compact((edges[1:] + edges[:-1]) / 2), compact(counts), FAINT, name="scores"))
    panels.add(0, line(at, off, "off", GREY, "dash"), line(at, on, "on", AMBER), line(at, off + on, "both", BLUE))
    label_curves(panels, 0)
    return panels.figure(bargap=0.05)


def overview(
    found: Discovery, fdr: float, module: int = 1, on: Mask | None = None, groups_on: Mask | None = None
) -> Figure:
    """Sets are ranked; anything else is drawn."""
    return ranked_sets(found, fdr, groups_on) if found._has_sets else one_module(found, fdr, module, on)
