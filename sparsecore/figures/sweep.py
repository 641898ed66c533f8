"""Turn figures of one shape into frames that scrub and play in the browser."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

_AT_ONCE = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}


def animated(figures: Mapping[int, go.Figure] | Mapping[float, go.Figure], symbol: str, start: float) -> go.Figure:
    """Frames for the values of a hyperparameter, opening on the one nearest ``start``."""
    values, shown = list(figures), list(figures.values())
    opening = int(np.abs(np.array(values) - start).argmin())
    figure = go.Figure(shown[opening])
    n_traces = max(len(each.data) for each in figures.values())

    def traces(each: go.Figure) -> list[object]:
        # A frame changes only what it mentions, so it must also hide the traces it lacks.
        hidden = [go.Scatter(visible=False)] * (n_traces - len(each.data))
        return [trace.update(visible=True) for trace in each.data] + hidden

    figure.add_traces(traces(figure)[len(figure.data) :])
    figure.frames = [
        go.Frame(name=f"{value:g}", data=traces(each), layout={"annotations": each.layout.annotations})
        for value, each in figures.items()
    ]
    _hold_axes_still(figure, list(figures.values()))
    steps = [{"label": frame.name, "method": "animate", "args": [[frame.name], _AT_ONCE]} for frame in figure.frames]
    play = {**_AT_ONCE, "frame": {"duration": 450, "redraw": True}}
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, play]},
        {"label": "Pause", "method": "animate", "args": [[None], _AT_ONCE]},
    ]
    above = {"y": 1, "yanchor": "bottom", "pad": {"b": 50}}
    current = {"prefix": f"{symbol} = ", "font": {"size": 15}}
    ink = {"bgcolor": "#E8EAED", "font": {"color": "#222222"}, "showactive": False}
    slider = {**above, "x": 0.2, "len": 0.8, "steps": steps, "active": opening, "currentvalue": current}
    menu = {**above, **ink, "x": 0, "xanchor": "left", "type": "buttons", "direction": "left", "buttons": buttons}
    return figure.update_layout(sliders=[slider], updatemenus=[menu], height=figure.layout.height + 110)


def _hold_axes_still(figure: go.Figure, frames: list[go.Figure]) -> None:
    """Give each vertical axis the range that the tallest frame needs, so that only the curves move."""
    names = [each for each in figure.layout if each.startswith("yaxis")]
    for name in names:
        axis = figure.layout[name]
        if axis.matches or axis.type == "log":
            continue
        if axis.range:
            axis.range = [axis.range[0], max(each.layout[name].range[1] for each in frames)]
            continue
        linked = {other.replace("axis", "") for other in names if figure.layout[other].matches}
        mine = {name.replace("axis", "")} | (linked if name == "yaxis" else set())
        heights = np.concatenate([[0], *(trace.y for each in frames for trace in each.data if trace.yaxis in mine)])
        axis.range = [1.05 * np.nanmin(heights), 1.05 * np.nanmax(heights)]
