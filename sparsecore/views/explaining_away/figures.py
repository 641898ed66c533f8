"""The probabilities of groups and variables, and how they move with one observation."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import Structure
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import (
    DASHES,
    FAINT,
    Panels,
    Spec,
    labelled,
    literal,
    named_ticks,
    stacked,
)
from sparsecore.plots.labels import label_curves, note
from sparsecore.plots.structure import prior_bars
from sparsecore.plots.traces import line, scatter

LEAST_FALL = 0.05  # in a probability, that counts as explaining away


def _ticks(names: Sequence[str]) -> Spec:
    """A few long names, such as those of pathways, are wrapped. Many are turned."""
    if len(names) > 5:
        return named_ticks(names, 50)
    width = max(48 // len(names), 8)
    lines = (textwrap.wrap(name.replace("_", " "), width, max_lines=3, placeholder="…") for name in names)
    return labelled(["<br>".join(map(literal, each)) for each in lines]) | {"tickangle": 0}


def probabilities(
    structure: Structure, groups: Mapping[Card, Floats], variables: Mapping[Card, Floats], shown: Sequence[int]
) -> Figure:
    """P(on) under each prior, for the variables ``shown``. A prior that takes no groups has an empty array for them."""
    named = {"group": structure.group_names, "variable": structure.labels}
    labels = [structure.labels[i] for i in shown]
    y_axis = {"range": [0, 1], "title": "probability of being on"}
    panels = Panels(["<b>Groups</b>", "<b>Variables</b>"], {}, y_axis, height=320, shared=False, gap=0.09)
    for index, (title, names) in enumerate({"group": structure.group_names, "variable": labels}.items()):
        panels.axes(index, {"title": title, **_ticks(names)})
    for card in variables:
        if len(groups[card]):
            panels.add(0, prior_bars(card, groups[card], structure.group_names, showlegend=False))
        panels.add(1, prior_bars(card, variables[card][list(shown)], labels))

    def table(card: Card) -> pd.DataFrame:
        chances = zip(named.items(), (groups[card], variables[card]), strict=True)
        return stacked("of", {of: {"name": names, "P(on | y)": each} for (of, names), each in chances if len(each)})

    return panels.figure(lambda: stacked("prior", {card.title: table(card) for card in variables}), showlegend=True)


def competition(
    y: Floats, now: float, variable: str, groups: Mapping[str, int], curves: Mapping[Card, Floats]
) -> Figure:
    """A panel for each named group: its probability as one observation moves. Each curve is (y, group)."""
    x_axis = {"title": f"observation of variable {literal(variable)}", "range": [y[0] - 0.15, y[-1]]}
    y_axis = {"title": "probability of being on", "range": [-0.08, 1.1], "tickvals": [0, 0.5, 1]}
    panels = Panels(list(groups), x_axis, y_axis, height=340, gap=0.05, opening=len(groups) - 1)
    for index, group in enumerate(groups.values()):
        panels.add(index, line([now, now], [0, 1], "", FAINT, hoverinfo="skip"))
        for dash, (card, along) in zip(DASHES * 5, curves.items(), strict=False):
            panels.add(index, line(y, along[:, group], card.title, card.colour, dash))
            here = np.interp(now, y, along[:, group])
            panels.add(index, scatter([now], [here], {"color": card.colour, "size": 9}, hoverinfo="skip"))
        label_curves(panels, index)
    rival = min((along[:, group] for along in curves.values()), key=lambda each: each[-1] - each[0])
    if len(groups) > 1 and rival[0] - rival[-1] > LEAST_FALL:
        steepest = int(np.diff(rival).argmin())
        note(panels, 1, y[steepest], rival[steepest], "This fall is<br>explaining away", right=40, up=36)
    return panels.figure(showlegend=False)
