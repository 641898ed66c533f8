"""Scores over many runs. A table has a row per run, with its setting, method and score."""

from math import ceil

import pandas as pd

from sparsecore.experiments.tuning import LEARNED_SET_COVER, METHODS
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import GREY, Panels, literal
from sparsecore.plots.labels import note
from sparsecore.plots.traces import band, compact, line


def colour_of(method: str) -> str:
    return next(
        (each.colour for each in (*METHODS.values(), LEARNED_SET_COVER) if method in (each.short, each.title)), GREY
    )


def distributions(scores: pd.DataFrame, measure: str) -> Figure:
    """A box per method, in a panel per setting. The dashed line in a box is its mean."""
    settings = dict(list(scores.groupby("setting", sort=False)))
    columns = len(settings) if len(settings) < 4 else ceil(len(settings) / 2)
    height = ceil(len(settings) / columns) * (100 + 30 * scores["method"].nunique())
    titles = [f"<b>{literal(name)}</b>" if len(settings) > 1 else "" for name in settings]
    x_axis, y_axis = {"title": measure}, {"autorange": "reversed", "dtick": 1}
    panels = Panels(titles, x_axis, y_axis, height=height, columns=columns, shared=False, gap=0.04, row_gap=0.24)
    for index, runs in enumerate(settings.values()):
        panels.axes(index, y={"showticklabels": index % columns == 0})
        for method, each in runs.groupby("method", sort=False):
            style = {"marker": {"color": colour_of(method), "size": 4}, "boxmean": True, "orientation": "h"}
            panels.add(index, {"type": "box", "x": compact(each["score"]), "name": literal(method), **style})
    means = next(iter(settings.values())).groupby("method", sort=False)["score"].mean()
    if len(means) > 1 and "error" in measure:
        note(panels, 0, means.min(), int(means.argmin()) + 0.3, "lowest mean", 30, -10)
    runs = scores.rename(columns={"score": measure}).reset_index(drop=True)
    return panels.figure(lambda: runs if len(settings) > 1 else runs.drop(columns="setting"), showlegend=False)


def curves(scores: pd.DataFrame, measure: str) -> Figure:
    """The mean against the number of measurements, within two standard errors. A second setting is dashed."""
    y_axis = {"title": measure, "type": "log", "tickvals": [0.01, 0.02, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1]}
    panels = Panels([""], {"title": "measurements, n"}, y_axis, height=400)
    settings = scores["setting"].unique().tolist()
    for (method, setting), runs in scores.groupby(["method", "setting"], sort=False):
        by_size, colour = runs.groupby("n")["score"], colour_of(method)
        mean, error = by_size.mean(), by_size.sem().fillna(0)
        name = literal(f"{method}, {setting}" if len(settings) > 1 else method)
        dash = "dash" if settings.index(setting) else "solid"
        shade = band(mean.index, mean.to_numpy(), (2 * error).clip(upper=0.7 * mean).to_numpy(), colour)
        panels.add(0, shade | {"legendgroup": name}, line(mean.index, mean, name, colour, dash, legendgroup=name))
    summary = {f"mean {measure}": "mean", "standard error": "sem"}
    by_point = scores.groupby(["method", "setting", "n"], sort=False)["score"]
    return panels.figure(lambda: by_point.agg(**summary).reset_index())
