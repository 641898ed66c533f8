"""What a fit found in a user's table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.experiments.own_data import Model, group_scores, leading
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import DASHES, GREY, Panels, Spec, labelled, literal, shortened, stacked
from sparsecore.plots.traces import bars, compact, line

_SHOWN = 12
_GROUP_COLOURS = ("#1F7FCB", "#D55E00", "#009E73", "#CC79A7", "#E69F00")


def _score_axis(model: Model) -> Spec:
    if model.prior_.is_binary:
        return {"title": "P(group on)", "range": [-0.03, 1.03]}
    return {"title": "typical standardised coefficient", "rangemode": "tozero"}


def rankings(model: Model, colour: str) -> Figure:
    is_binary, scores = model.prior_.is_binary, group_scores(model)
    titles = ["<b>Groups</b>", "<b>Variables</b>, with P(on)" if is_binary else "<b>Variables</b>"]
    panels, groups = Panels(titles, {}, {}, height=370, shared=False, gap=0.22), leading(scores, _SHOWN)
    inclusion = model.inclusion_.round(2) if is_binary else np.zeros_like(model.coef_)
    variables = np.lexsort((-np.abs(model.coef_) / np.maximum(model.coef_std_, 1e-300), -inclusion))[:_SHOWN]
    group_names = [shortened(model.groups_.names[g]) for g in groups]
    features = model.summary().index
    columns = [shortened(features[i]) + (f" ({inclusion[i]:.2f})" if is_binary else "") for i in variables]
    across = (_score_axis(model), {"title": "effect of one unit, with its 95% interval", "zeroline": True})
    for index, names in enumerate([group_names, columns]):
        panels.axes(index, across[index], labelled(names) | {"range": [len(names) - 0.5, -0.5], "showgrid": False})
    hover = "%{x:.3f}<extra></extra>"
    panels.add(0, bars(compact(scores[groups]), np.arange(len(groups)), colour, orientation="h", hovertemplate=hover))
    ends = np.column_stack([model.coef_interval()[variables], np.full(len(variables), np.nan)])
    rank = np.arange(len(variables))
    panels.add(1, line(ends.ravel(), rank.repeat(3), "", colour, hoverinfo="x"))
    panels.add(1, line(model.coef_[variables], rank, "", colour, mode="markers", marker={"size": 9}, hoverinfo="x"))

    def table() -> pd.DataFrame:
        shown = {"groups": groups, "variables": variables}
        return stacked(
            "of", {of: model.summary(of).iloc[at].rename_axis("name").reset_index() for of, at in shown.items()}
        )

    return panels.figure(table, showlegend=False)


def sensitivity(model: Model, label: str, values: Floats, refits: Sequence[Model]) -> Figure:
    ticks = {"tickvals": values, "ticktext": [f"{each:.2g}" for each in values]}
    panels = Panels([""], {"title": label, "type": "log", **ticks}, _score_axis(model), height=320)
    curves = {}
    marker = {"size": 9, "symbol": ["circle" if each.converged_ else "x" for each in refits]}
    for group, colour, dash in zip(leading(group_scores(model), 5), _GROUP_COLOURS, DASHES, strict=False):
        heights, name = [group_scores(each)[group] for each in refits], shortened(model.groups_.names[group])
        panels.add(0, line(values, heights, name, colour, dash, mode="lines+markers", marker=marker))
        curves[model.groups_.names[group]] = {label: values, _score_axis(model)["title"]: heights}
    return panels.figure(lambda: stacked("group", curves))


def agreement(ep: Model, sampled: Model, colour: str) -> Figure:
    across, up = (
        dict[str, Any]({"title": f"P(group on) by {by}", "range": [-0.03, 1.03]}) for by in ("the sampler", "EP")
    )
    panels = Panels([""], across, up, height=320)
    names = {"hovertext": [literal(name) for name in ep.groups_.names], "hoverinfo": "text+x+y"}
    panels.add(0, line([0, 1], [0, 1], "", GREY, "dot", hoverinfo="skip"))
    dots = line(sampled.group_inclusion_, ep.group_inclusion_, "", colour, mode="markers", marker={"size": 9})
    panels.add(0, dots | names)
    columns = {"group": ep.groups_.names, across["title"]: sampled.group_inclusion_, up["title"]: ep.group_inclusion_}
    return panels.figure(lambda: pd.DataFrame(columns), showlegend=False)
