"""Show pinned settings beside the present ones, on any chart."""

from collections.abc import Mapping
from dataclasses import replace

from sparsecore.plots.frame import literal
from sparsecore.plots.overlay import PIN_DASHES, can_overlay, on_one_scale, overlaid
from sparsecore.views.parts import Chart
from sparsecore.views.wording import plain

MOST_PINS = len(PIN_DASHES)


def with_pins(chart: Chart, pinned: Mapping[str, Chart]) -> list[Chart]:
    """The chart with its pins laid over it, and then a copy for each pin that cannot be. Pins go by their labels."""
    figure, copies = chart.figure, []
    for number, (label, then) in enumerate(pinned.items()):
        if can_overlay(chart.figure, then.figure):
            figure = overlaid(figure, then.figure, number, literal(label))
        elif then.figure.described() != chart.figure.described():
            key, answer = f"{chart.key}_pin{number + 1}", f"**{plain(label)}.** {then.answer or then.caption}"
            copies.append(Chart(key, then.figure, f"{then.alt}, at {label}", answer=answer))
    charts = [replace(chart, figure=figure), *copies]
    figures = on_one_scale([each.figure for each in charts])
    return [replace(each, figure=scaled) for each, scaled in zip(charts, figures, strict=True)]
