"""A signal along its index, with estimates of it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from sparsecore.experiments.problems import Problem
from sparsecore.experiments.recovery import Recovery
from sparsecore.figures.frame import FAINT, GREY, Panels, compact, line
from sparsecore.priors.base import Card


def estimates(problem: Problem, fits: Mapping[Card, Recovery]) -> go.Figure:
    titles = [f"<b>{'With' if card.takes_groups else 'Without'} groups</b>: {card.title.lower()}" for card in fits]
    panels = Panels(titles, {"title": "variable"}, {"title": "coefficient β"}, height=310)
    index = np.arange(len(problem.coef)) + 1
    floor = min(problem.coef.min(), *(fit.coef.min() for fit in fits.values())) - 0.5
    for panel, (card, fit) in enumerate(fits.items()):
        truth = {"type": "bar", "name": "truth", "marker": {"color": FAINT}, "showlegend": not panel}
        estimate = {
            "type": "scatter",
            "mode": "markers",
            "name": f"{card.short} estimate",
            "marker": {"color": card.colour},
        }
        panels.add(
            panel,
            truth | {"x": index, "y": compact(problem.coef)},
            estimate | {"x": index, "y": compact(fit.coef)},
        )
        if card.takes_groups:
            ends = [end for group in problem.groups for end in (min(group) + 1, max(group) + 1, np.nan)]
            heights = np.repeat(floor - 0.18 * (np.arange(len(problem.groups)) % 2), 3)
            panels.add(panel, line(ends, heights, "groups", GREY, hoverinfo="skip"))
    return panels.figure(bargap=0.1)
