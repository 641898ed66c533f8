"""A signal along its index, with estimates of it."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.catalogue.card import Card
from sparsecore.experiments.problems import Problem
from sparsecore.experiments.recovery import Recovery
from sparsecore.experiments.sequential import FIRST, LAST, Stage
from sparsecore.experiments.tuning import Method
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import BLUE, FAINT, GREY, Panels, Spec, literal, shades, stacked, tinted
from sparsecore.plots.labels import label_curves, note
from sparsecore.plots.traces import bars, compact, heatmap, line, scatter

_VARIABLE, _BETA = {"title": "variable"}, {"title": "coefficient β"}
_CHANCE = {"title": "probability of being on", "range": [0, 1.05]}
_MOST_LABELS = 30


def _bars(heights: Floats, name: str, colour: str, **more: object) -> Spec:
    return bars(np.arange(len(heights)) + 1, compact(heights), colour, name=name, **more)


def _estimate(fit: Recovery, colour: str, *, in_legend: bool, intervals: bool = True) -> list[Spec]:
    index = np.arange(len(fit.coef)) + 1
    traces = [_bars(fit.truth, "truth", FAINT, showlegend=in_legend)]
    if intervals and fit.coef_std is not None:
        ends = np.vstack([fit.interval, np.full(len(index), np.nan)]).T.ravel()
        whiskers = line(np.repeat(index, 3), ends, "95% interval", tinted(colour, 0.55), hoverinfo="skip")
        traces.append(whiskers | {"showlegend": in_legend})
    dots = {"mode": "markers", "marker": {"color": colour, "size": 5}, "showlegend": in_legend}
    return [*traces, line(index, fit.coef, "estimate", colour) | dots]


def _table(fit: Recovery) -> pd.DataFrame:
    table = pd.DataFrame({"variable": np.arange(len(fit.coef)) + 1, "truth": fit.truth, "estimate": fit.coef})
    return table if fit.coef_std is None else table.assign(lower=fit.interval[0], upper=fit.interval[1])


def _tables(fits: Mapping[Any, Recovery]) -> Callable[[], pd.DataFrame]:
    return lambda: stacked("method", {method.title: _table(fit) for method, fit in fits.items()})


def _coefficient_axis(truth: Floats) -> Spec:
    return _BETA | {"range": [truth.min() - 1, truth.max() + 1]}


def _note_worst(panels: Panels, index: int, fit: Recovery) -> None:
    at = int(np.abs(fit.coef - fit.truth).argmax())
    text = "a false find" if not fit.truth[at] else "the largest miss"
    note(
        panels,
        index,
        at + 1,
        fit.coef[at],
        text,
        40 if at < len(fit.coef) / 2 else -40,
        26 if fit.coef[at] > 0 else -26,
    )


def with_and_without(problem: Problem, fits: Mapping[Card, Recovery]) -> Figure:
    titles = [f"<b>{'With' if card.takes_groups else 'Without'} groups</b>: {card.title.lower()}" for card in fits]
    y_axis = _coefficient_axis(problem.coef)
    panels = Panels(titles, _VARIABLE, y_axis, height=340, opening=1)
    floor = y_axis["range"][0] + 0.35
    for panel, (card, fit) in enumerate(fits.items()):
        truth, estimate = _estimate(fit, card.colour, in_legend=not panel, intervals=False)
        panels.add(panel, truth, estimate | {"name": f"estimate by {card.title.lower()}", "showlegend": True})
        if card.takes_groups:
            ends = [end for group in problem.groups for end in (min(group) + 1, max(group) + 1, np.nan)]
            heights = np.repeat(floor - 0.14 * (np.arange(len(problem.groups)) % 2), 3)
            panels.add(panel, line(ends, heights, "", GREY, hoverinfo="skip", showlegend=False))
            note(panels, panel, 0.7 * len(problem.coef), floor, "the groups that<br>it is given", up=44)
        else:
            _note_worst(panels, panel, fit)
    return panels.figure(_tables(fits), bargap=0.1)


def estimates(fits: Mapping[Method, Recovery]) -> Figure:
    columns = len(fits) if len(fits) < 4 else 2 if len(fits) == 4 else 3
    n_rows = ceil(len(fits) / columns)
    titles = [f"<b>{method.title}</b>, error {fit.error:.3f}" for method, fit in fits.items()]
    y_axis = _coefficient_axis(np.concatenate([each for fit in fits.values() for each in (fit.truth, fit.coef)]))
    panels = Panels(
        titles, _VARIABLE, y_axis, height=70 + 240 * n_rows, columns=columns, row_gap=0.36 / n_rows, aspect=1.2
    )
    for index, (method, fit) in enumerate(fits.items()):
        panels.add(index, *_estimate(fit, method.colour, in_legend=not index))
    errors = [fit.error for fit in fits.values()]
    _note_worst(panels, int(np.argmax(errors)), max(fits.values(), key=lambda fit: fit.error))
    return panels.figure(_tables(fits), bargap=0.1)


def probabilities(rows: Mapping[str, Floats], labels: Sequence[str], noun: str) -> Figure:
    """A strip per method, and a cell per variable or group."""
    positions, names = np.arange(len(labels)) + 1, [literal(each).removeprefix("group ") for each in labels]
    ticks = {"tickvals": positions, "ticktext": names, "tickangle": -45} if len(labels) <= _MOST_LABELS else {}
    y_axis = {"autorange": "reversed", "showgrid": False, "dtick": 1}
    panels = Panels([""], {"title": noun, "showgrid": False, **ticks}, y_axis, height=90 + 28 * len(rows))
    panels.colour_bar("chance of on", shades(BLUE), 0, 1, tickvals=[0, 0.5, 1])
    hover = f"%{{y}}, {noun} %{{text}}: %{{z:.2f}}<extra></extra>"
    cells = heatmap(list(rows.values()), x=positions, y=list(rows), text=[names] * len(rows), hovertemplate=hover)
    panels.add(0, cells | {"ygap": 3})
    return panels.figure(
        lambda: stacked("method", {name: {noun: labels, "P(on)": 1.0 * each} for name, each in rows.items()})
    )


def one_iteration(problem: Problem, card: Card, fit: Recovery, group_chances: Floats) -> Figure:
    titles = [f"<b>Estimate</b>, error {fit.error:.3f}", "<b>Variables</b>", "<b>Groups</b>"]
    panels = Panels(titles, _VARIABLE, _CHANCE, height=320, shared=False, gap=0.07)
    panels.axes(0, y=_coefficient_axis(problem.coef))
    panels.axes(2, {"title": "group"})
    panels.add(0, *_estimate(fit, card.colour, in_legend=True))
    for index, truth, chances in (1, problem.coef != 0, fit.inclusion), (2, problem.groups_on, group_chances):
        panels.add(index, _bars(np.where(truth, 1.05, 0), "truth", FAINT, showlegend=False, hoverinfo="skip", width=1))
        panels.add(index, _bars(chances, "P(on)", card.colour, showlegend=False, width=0.6))

    def table() -> pd.DataFrame:
        groups = {"group": problem.groups.names, "truth": problem.groups_on.astype(float), "P(on)": group_chances}
        return stacked("panel", {"variables": _table(fit).assign(**{"P(on)": fit.inclusion}), "groups": groups})

    return panels.figure(table, barmode="overlay", bargap=0.1)


def designs(card: Card, sequential: Sequence[Stage], random: Sequence[Stage]) -> Figure:
    """The latest fit under each design, over the history of its error and of its intervals."""
    runs = {"sequential": sequential, "random": random}
    latest = {name: stages[-1] for name, stages in runs.items()}
    titles = [f"<b>{name.title()}</b>, n = {len(at.rows)}: error {at.fit.error:.3f}" for name, at in latest.items()]
    y_axis = _coefficient_axis(sequential[0].fit.truth)
    panels = Panels(
        [*titles, "<b>Error</b>", "<b>Uncertainty</b>"],
        _VARIABLE,
        y_axis,
        height=470,
        columns=2,
        shared=False,
        aspect=2.2,
        opening=2,
    )
    across = {"title": "measurements, n", "range": [FIRST - 1, LAST + 1]}
    n_rows = [len(each.rows) for each in sequential]
    for index, title, measure in (2, "relative error", "error"), (3, "interval width", "width"):
        histories = {name: [getattr(each.fit, measure) for each in stages] for name, stages in runs.items()}
        panels.axes(index, across, {"title": title, "range": [0, 1.15 * max(map(max, histories.values()))]})
        for (name, history), dash in zip(histories.items(), ("solid", "dash"), strict=True):
            panels.add(index, line(n_rows, history, name, card.colour, dash))
            panels.add(index, scatter(n_rows[-1:], history[-1:], {"color": card.colour, "size": 9}, showlegend=False))
        label_curves(panels, index)
    gap = 1 - sequential[-1].fit.width / random[-1].fit.width
    if gap > 0.01:
        side = 30 if n_rows[-1] < (FIRST + LAST) / 2 else -30
        note(panels, 3, n_rows[-1], sequential[-1].fit.width, f"intervals {gap:.0%} narrower", side, -44)
    for index, stage in enumerate(latest.values()):
        panels.add(index, *_estimate(stage.fit, card.colour, in_legend=not index))

    def table(stages: Sequence[Stage]) -> pd.DataFrame:
        so_far = [
            {"n": len(each.rows), "relative error": each.fit.error, "interval width": each.fit.width} for each in stages
        ]
        return stacked("panel", {"estimate": _table(stages[-1].fit).assign(n=len(stages[-1].rows)), "history": so_far})

    return panels.figure(lambda: stacked("design", {name: table(each) for name, each in runs.items()}), bargap=0.1)
