"""Group weights as they are learned, beside the truth where there is one."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.experiments.many_tasks import PAIR_VARIANCES, TRUE_WEIGHTS
from sparsecore.experiments.patch_tasks import as_pyramid
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import AMBER, FAINT, GREY, Panels, Spec, labelled, literal, stacked
from sparsecore.plots.labels import note
from sparsecore.plots.traces import bars, compact, heatmap, line, segments, stroke

LEARNED = "#0072B2"
_DROPPED = 300.0
_MOST_BARS = 20


def variances(names: Sequence[str], history: Floats, truth: Floats) -> Figure:
    """``history`` is (iterations, groups). The bars are its last row."""
    y_axis = {"title": "signal variance", "range": [0, 1.1 * max(truth.max(), history[-1].max())]}
    panels = Panels(["<b>Each group</b>", "<b>On the way</b>"], {"title": "iteration"}, y_axis, height=330)
    panels.layout["xaxis"] |= {"domain": [0, 0.62], "type": "category", "dtick": 1, "tickangle": -60}
    panels.layout["xaxis"]["title"] = {"text": "group", "standoff": 4, "font": {"size": 13}}
    panels.layout["xaxis2"] |= {"domain": [0.66, 1], "matches": None}
    for name, heights, colour in ("Truth", truth, AMBER), ("Learned", history[-1], LEARNED):
        panels.add(0, bars([literal(each) for each in names], compact(heights), colour, name=name))
    for name, path, true in zip(names, history.T, truth, strict=True):
        label, colour = ("a true group", AMBER) if true else ("any other", FAINT)
        is_first = label not in [each.get("name") for each in panels.traces]
        style: Spec = {"legendgroup": label, "showlegend": is_first, "hovertemplate": f"{literal(name)}: %{{y:.3g}}"}
        panels.add(1, line(1 + np.arange(len(path)), path, label, colour, **style))

    leader = int(history[-1].argmax())
    if history[-1].any():
        text = "found: a true group" if truth[leader] else "found, but not a true group"
        note(panels, 0, leader + 0.2, history[-1, leader], text, 30 if leader < len(names) / 2 else -50, -24)

    def table() -> pd.DataFrame:
        steps = {"iteration": np.repeat(1 + np.arange(len(history)), len(names)), "group": [*names] * len(history)}
        return pd.DataFrame(steps | {"signal variance": history.ravel(), "truth": np.tile(truth, len(history))})

    return panels.figure(table)


def ranked(names: Sequence[str], signal_var: Floats) -> Figure:
    top = [each for each in np.argsort(-signal_var)[:_MOST_BARS] if signal_var[each]]
    labels = [literal(names[each] if len(names[each]) < 50 else f"{names[each][:48]}…") for each in top]
    y_axis = {"autorange": "reversed", **labelled(labels)}
    panels = Panels([""], {"title": "signal variance"}, y_axis, height=130 + 24 * len(top))
    style = {"orientation": "h", "name": "Learned", "text": labels, "textposition": "none"}
    panels.add(0, bars(compact(signal_var[top]), list(range(len(top))), LEARNED, **style))
    return panels.figure(
        lambda: pd.DataFrame({"group": [names[each] for each in top], "signal variance": signal_var[top]})
    )


def errors(by_model: Mapping[str, tuple[float, float]], measure: str) -> Figure:
    """Each error with the half-width of its interval."""
    means, half_widths = np.array(list(by_model.values())).T
    panels = Panels([""], {"title": measure}, {"autorange": "reversed"}, height=90 + 32 * len(means))
    whiskers = {"array": compact(half_widths), "color": LEARNED, "visible": bool(half_widths.any())}
    points = {"mode": "markers+text", "text": [f"{each:.1f}" for each in means], "textposition": "top center"}
    marker = {"size": 10, "color": LEARNED}
    trace = {"type": "scatter", "x": compact(means), "y": list(by_model), "error_x": whiskers, "marker": marker}
    panels.add(0, trace | points | {"name": measure, "cliponaxis": False})
    columns = {"model": list(by_model), measure.partition(",")[0]: means}
    columns |= {"lower": means - half_widths, "upper": means + half_widths} if half_widths.any() else {}
    return panels.figure(lambda: pd.DataFrame(columns))


def single_weights(learned: Floats, unregularised: Floats | None) -> Figure:
    axis = {"type": "log", "dtick": 1}
    y_axis = axis | {"title": "learned f", "range": [-2, np.log10(2 * _DROPPED)]}
    y_axis |= {"tickvals": [0.01, 0.1, 1, 10, _DROPPED], "ticktext": ["0.01", "0.1", "1", "10", "dropped"]}
    panels = Panels([""], axis | {"title": "true f (further right is a weaker signal)"}, y_axis, height=420)
    panels.add(0, line(TRUE_WEIGHTS, TRUE_WEIGHTS, "Truth", AMBER, "dash"))
    for name, weights, colour in ("β = 0", unregularised, GREY), ("Learned", learned, LEARNED):
        if weights is not None:
            panels.add(0, line(TRUE_WEIGHTS, np.minimum(weights, _DROPPED), name, colour, mode="lines+markers"))
    columns = {"true f": TRUE_WEIGHTS, "learned f": learned}
    columns |= {} if unregularised is None else {"learned f at β = 0": unregularised}
    return panels.figure(lambda: pd.DataFrame(columns))


def pair_shares(shares: Mapping[str, Floats]) -> Figure:
    labels = [f"{each:.2g}" for each in PAIR_VARIANCES]
    x_axis = {"title": "true variance of the singletons", "type": "category", "showgrid": False}
    panels = Panels(list(shares), x_axis, x_axis | {"title": "true variance of the pair"}, height=400)
    panels.colour_bar("the pair's share", "RdBu", 0, 1, tickformat=".0%")
    for index, (name, share) in enumerate(shares.items()):
        text = [["" if np.isnan(each) else f"{each:.0%}" for each in row] for row in share]
        cells = heatmap(share, x=labels, y=labels, name=name, text=text, texttemplate="%{text}", hoverongaps=False)
        panels.add(index, cells)
    return panels.figure()


def wavelet_tree(maps: Mapping[str, Floats]) -> Figure:
    """Variances of the 1,024 coefficients, each at its place in the tree."""
    axis = {"showticklabels": False, "showgrid": False, "constrain": "domain", "range": [-0.5, 31.5]}
    y_axis = axis | {"range": [31.5, -0.5], "scaleanchor": "x", "title": "coarse → fine, from the top left"}
    panels = Panels(list(maps), axis, y_axis, height=320)
    ticks = {"tickvals": [0, 2, 4, 6], "ticktext": ["≤ 1", "10²", "10⁴", "10⁶"]}
    panels.colour_bar("variance", "Viridis", 0, 6, **ticks)
    cuts = segments(np.array([[(half, 0), (half, 2 * half)] for half in 2 ** np.arange(5)])) - 0.5
    for index, (name, values) in enumerate(maps.items()):
        panels.add(index, heatmap(np.log10(np.maximum(as_pyramid(values), 1)), name=f"{name}, log10"))
        panels.add(index, stroke(np.concatenate([cuts, cuts[:, ::-1]]), "white", 1))
    row, column = np.indices((32, 32)).reshape(2, -1)
    cells = {name: {"row": row, "column": column, "variance": as_pyramid(each).ravel()} for name, each in maps.items()}
    return panels.figure(lambda: stacked("panel", cells), showlegend=False)
