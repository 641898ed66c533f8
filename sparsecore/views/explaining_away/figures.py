"""The probabilities of groups and variables, and how they move with one observation."""

from collections.abc import Mapping

import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import Structure
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import (
    DASHES,
    FAINT,
    Panels,
    literal,
    named_ticks,
    shortened,
    stacked,
)
from sparsecore.plots.structure import prior_bars
from sparsecore.plots.traces import line


def probabilities(structure: Structure, groups: Mapping[Card, Floats], variables: Mapping[Card, Floats]) -> Figure:
    """P(on) under each prior. A prior that takes no groups has an empty array for them."""
    titles = ["<b>P(group on | y)</b>", "<b>P(variable on | y)</b>"]
    named = {"group": structure.group_names, "variable": structure.labels}
    ticks = [named_ticks(names, 50) for names in named.values()]
    height = 270 + max((6 * max(map(len, each["ticktext"])) for each in ticks if each["tickangle"]), default=0)
    panels = Panels(titles, {}, {"range": [0, 1], "title": "probability"}, height=height, shared=False, gap=0.09)
    for index, title in enumerate(named):
        panels.axes(index, {"title": title, **ticks[index]})
    for card in variables:
        if len(groups[card]):
            panels.add(0, prior_bars(card, groups[card], structure.group_names, showlegend=False))
        panels.add(1, prior_bars(card, variables[card], structure.labels))

    def table(card: Card) -> pd.DataFrame:
        chances = zip(named.items(), (groups[card], variables[card]), strict=True)
        return stacked("of", {of: {"name": names, "P(on | y)": each} for (of, names), each in chances if len(each)})

    return panels.figure(lambda: stacked("prior", {card.short: table(card) for card in variables}), showlegend=True)


def competition(
    y: Floats, now: float, variable: str, groups: Mapping[str, int], curves: Mapping[Card, Floats]
) -> Figure:
    """A panel for each named group: its probability as one observation moves. Each curve is (y, group)."""
    x_axis = {"title": f"observation of variable {literal(variable)}"}
    y_axis = {"title": "P(group on | y)", "range": [0, 1.02]}
    panels = Panels([shortened(title, 60) for title in groups], x_axis, y_axis, height=290, gap=0.05)
    for index, group in enumerate(groups.values()):
        for dash, (card, along) in zip(DASHES * 5, curves.items(), strict=False):
            curve = line(y, along[:, group], card.short, card.colour, dash, legendgroup=card.key, showlegend=not index)
            panels.add(index, curve)
        panels.add(index, line([now, now], [0, 1], "", FAINT, hoverinfo="skip", showlegend=False))
    return panels.figure()
