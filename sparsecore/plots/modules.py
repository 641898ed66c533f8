"""What `discover` found: the modules, the leading sets, and the fit to the scores."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.discovery.likelihoods import alternative_density
from sparsecore.discovery.result import Discovery
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import AMBER, BLUE, FAINT, GREY, Panels, Spec, labelled, literal, shortened
from sparsecore.plots.graph_layout import node_positions
from sparsecore.plots.labels import label_curves, note
from sparsecore.plots.traces import bars, compact, line, scatter, segments, stroke

MOST_NODES, MOST_SETS = 70, 12
_UP, _DOWN = "#D55E00", BLUE
_HIDDEN = {"visible": False}


def is_graph(found: Discovery) -> bool:
    return found.groups is not None and all(len(group) <= 2 for group in found.groups)


def modules(found: Discovery, fdr: float, truth: Mask | None = None) -> Figure:
    """The likeliest selected nodes and the edges among them. With the truth, false ones are crossed."""
    shown = found.discoveries(fdr)[:MOST_NODES]
    place = {node: at for at, node in enumerate(shown.tolist())}
    pairs = (group for group in found.groups or () if len(group) == 2)
    edges = np.array(
        [(place[one], place[other]) for one, other in pairs if one in place and other in place], int
    ).reshape(-1, 2)
    points = node_positions(len(shown), edges, aspect=2.6) if len(shown) else np.zeros((0, 2))
    panels = Panels([""], _HIDDEN, _HIDDEN, height=400)
    panels.reserve_margins(30, 30, 56)
    panels.add(0, stroke(segments(points[edges]), FAINT, 1.5, showlegend=False))
    effect, is_false = found.effect[shown], np.zeros(len(shown), bool) if truth is None else ~truth[shown]
    kinds = {"up" if found.kind == "z" else "selected": (effect >= 0, _UP), "down": (effect < 0, _DOWN)}
    for name, (members, colour) in kinds.items():
        marker = {"color": colour, "size": compact(5 + 11 * found.inclusion[shown[members]]), "opacity": 1}
        names = [found.names[i] for i in shown[members]]
        about: Spec = {
            "text": [shortened(each, 14) for each in names],
            "textposition": "top center",
            "textfont": {"size": 11},
        }
        about["hovertext"] = [f"{literal(found.names[i])}: P(on) {found.inclusion[i]:.2f}" for i in shown[members]]
        x, y = points[members].T
        panels.add(
            0, scatter(x, y, marker, name=name, mode="markers+text", hoverinfo="text", cliponaxis=False, **about)
        )
    if len(edges):
        weakest = min(np.unique(edges).tolist(), key=lambda at: abs(found.scores[shown[at]]))
        (x, y), (middle, level) = points[weakest], points.mean(axis=0)
        text = f"The weakest score here, {found.scores[shown[weakest]]:.1f},<br>has its neighbours' support"
        note(panels, 0, x, y, text, 18 if x < middle else -18, -34 if y > level else 44)
    if is_false.any():
        x, y = points[is_false].T
        cross = {"symbol": "x-thin", "size": 13, "line": {"width": 2, "color": GREY}}
        panels.add(0, scatter(x, y, cross, name="truly off", hoverinfo="skip"))
    return panels.figure(lambda: found.summary().iloc[shown].reset_index(), showlegend=True, meta={"refits": True})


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
    if (is_explained := (inclusion < 0.1) & (surprise > 3)).any() and is_selected.any():
        note(panels, 0, 0.02, int(is_explained.argmax()), "Significant by itself,<br>but explained away", 30, -14)
    panels.add(1, bars(compact(surprise), rows, GREY, orientation="h", width=0.7, showlegend=False))
    return panels.figure(
        lambda: table.iloc[shown].reset_index(), barmode="overlay", showlegend=True, meta={"refits": True}
    )


def score_fit(found: Discovery) -> Figure:
    """The scores' histogram under the fitted densities, on a log scale, where the tails show."""
    z, (mean, sd), is_folded = found.scores[~np.isnan(found.scores)], found.null, found.kind == "p"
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


def overview(found: Discovery, fdr: float, on: Mask | None = None, groups_on: Mask | None = None) -> Figure:
    """Sets are ranked; anything else is drawn."""
    return modules(found, fdr, on) if found.groups is None or is_graph(found) else ranked_sets(found, fdr, groups_on)
