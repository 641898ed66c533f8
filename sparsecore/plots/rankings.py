"""What a fit found in a user's table."""

from typing import Any

import numpy as np
import pandas as pd

from sparsecore.experiments.own_data import Model, group_scores, leading
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import FAINT, GREY, Panels, Spec, labelled, literal, shortened, stacked
from sparsecore.plots.labels import note
from sparsecore.plots.traces import bars, compact, line

_SHOWN = 12


def score_axis(model: Model) -> Spec:
    if model.prior_.is_binary:
        return {"title": "probability of being on", "range": [-0.03, 1.03]}
    return {"title": "typical standardised coefficient", "rangemode": "tozero"}


def rankings(model: Model, colour: str, fdr: float | None = None) -> Figure:
    """With a false discovery rate, the groups that it does not select are grey."""
    is_binary, scores = model.prior_.is_binary, group_scores(model)
    titles = ["<b>Groups</b>", "<b>Variables</b>, with their probabilities" if is_binary else "<b>Variables</b>"]
    panels, groups = Panels(titles, {}, {}, height=370, shared=False, gap=0.22), leading(scores, _SHOWN)
    inclusion = model.inclusion_.round(2) if is_binary else np.zeros_like(model.coef_)
    variables = np.lexsort((-np.abs(model.coef_) / np.maximum(model.coef_std_, 1e-300), -inclusion))[:_SHOWN]
    group_names = [shortened(model.groups_.names[g]) for g in groups]
    features = model.summary().index
    columns = [shortened(features[i]) + (f" ({inclusion[i]:.2f})" if is_binary else "") for i in variables]
    across = (score_axis(model), {"title": "standardised effect, with its 95% interval", "zeroline": True})
    for index, names in enumerate([group_names, columns]):
        panels.axes(
            index, across[index], labelled(names) | {"range": [max(len(names), 7) - 0.5, -0.5], "showgrid": False}
        )
    hover = "%{x:.3f}<extra></extra>"
    is_selected = np.isin(groups, model.discoveries(fdr, "groups") if is_binary and fdr is not None else groups)
    for members, ink in (is_selected, colour), (~is_selected, FAINT):
        look = {"orientation": "h", "width": 0.7, "hovertemplate": hover}
        panels.add(0, bars(compact(scores[groups[members]]), np.flatnonzero(members), ink, **look))
    if is_selected.any() and not is_selected.all():
        first_out = int(is_selected.argmin())
        note(
            panels,
            0,
            scores[groups[first_out]],
            first_out,
            "not likely<br>enough",
            16 if scores[groups[first_out]] < 0.7 else -16,
        )
    # In their own units, the effects of columns with large numbers would all look like zero.
    scale = model._scale
    ends = np.column_stack([(model.coef_interval() * scale[:, None])[variables], np.full(len(variables), np.nan)])
    rank = np.arange(len(variables))
    panels.add(1, line(ends.ravel(), rank.repeat(3), "", colour, hoverinfo="x"))
    panels.add(
        1, line((model.coef_ * scale)[variables], rank, "", colour, mode="markers", marker={"size": 9}, hoverinfo="x")
    )

    def table() -> pd.DataFrame:
        shown = {"groups": groups, "variables": variables}
        return stacked(
            "of", {of: model.summary(of).iloc[at].rename_axis("name").reset_index() for of, at in shown.items()}
        ).assign(**{"standardised effect": [*np.full(len(groups), np.nan), *(model.coef_ * scale)[variables]]})

    return panels.figure(table, showlegend=False, barmode="overlay")


def agreement(ep: Model, sampled: Model, method: str, colour: str) -> Figure:
    across, up = (
        dict[str, Any]({"title": f"probability by {by}", "range": [-0.03, 1.03]})
        for by in (method, "expectation propagation")
    )
    panels = Panels([""], across, up, height=320)
    names = {"hovertext": [literal(name) for name in ep.groups_.names], "hoverinfo": "text+x+y"}
    panels.add(0, line([0, 1], [0, 1], "", GREY, "dot", hoverinfo="skip"))
    dots = line(sampled.group_inclusion_, ep.group_inclusion_, "", colour, mode="markers", marker={"size": 9})
    panels.add(0, dots | names)
    columns = {"group": ep.groups_.names, across["title"]: sampled.group_inclusion_, up["title"]: ep.group_inclusion_}
    return panels.figure(lambda: pd.DataFrame(columns), showlegend=False)
