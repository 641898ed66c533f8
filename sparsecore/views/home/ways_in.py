"""A small picture of each main page, cut from that page's own opening figure."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sparsecore.plots.figure import Figure
from sparsecore.views import denoising, network, section4
from sparsecore.views.parts import Chart


@dataclass(frozen=True)
class WayIn:
    title: str
    about: str
    page: str
    link: dict[str, str]
    chart: Chart


def _thumbnail(chart: Chart, panel: str = "") -> Chart:
    """One panel, with no words or axes."""
    figure = chart.figure
    data: list[dict[str, Any]] = [
        each | {"xaxis": "x", "yaxis": "y"} for each in figure.data if each["xaxis"] == f"x{panel}"
    ]
    data = [each | {"marker": _smaller(each["marker"])} if each.get("mode") == "markers" else each for each in data]
    axes = {name: figure.layout[name] | {"visible": False, "domain": [0, 1]} for name in ("xaxis", "yaxis")}
    layout = axes | {"height": 130, "margin": dict.fromkeys("lrtb", 0), "showlegend": False, "dragmode": False}
    if "coloraxis" in figure.layout:
        layout["coloraxis"] = figure.layout["coloraxis"] | {"showscale": False}
    return Chart(f"small_{chart.key}", Figure(data, layout | {"annotations": []}), chart.alt)


def _smaller(marker: dict[str, Any]) -> dict[str, Any]:
    return marker | {"size": 0.5 * marker["size"]}


@cache
def ways_in() -> tuple[WayIn, ...]:
    """They are the same for every visitor."""
    priors = section4.view(section4.Settings(), until="joint").charts
    graph = network.view(network.Settings(), until="graph_picture").charts["graph_picture"]
    image = denoising.view(denoising.Settings(rivals=()), until="pictures").charts["pictures"]
    pictures = {
        "Shrinkage profiles": ("Remove the noise, and keep the signal.", "Noise and signal", "profiles"),
        "Explaining away": ("One group can make another needless.", "Explaining away", "explain_away"),
        "Joint densities": ("Which variables shrink together?", "Shrinking together", "joint"),
    }
    return (
        *(
            WayIn(title, about, "section4", {"picture": tab}, _thumbnail(priors[key]))
            for title, (about, tab, key) in pictures.items()
        ),
        WayIn("Denoising", "Clean a photo with a tree of details.", "denoising", {}, _thumbnail(image, "2")),
        WayIn("Network recovery", "Find the nodes that are active.", "network", {}, _thumbnail(graph, "2")),
    )
