"""Maps of recovery error, on one colour scale from perfect to no better than guessing zero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import Panels, Spec, labelled
from sparsecore.plots.planes import Plane, PlaneAxis
from sparsecore.plots.traces import heatmap
from sparsecore.priors.base import Parameter


@dataclass(frozen=True, eq=False)
class MapAxis:
    """The values that a hyperparameter takes on a map, and the two that are marked."""

    parameter: Parameter
    values: Floats
    learned: float
    implied: float

    @property
    def on_plane(self) -> PlaneAxis:
        label = self.parameter.label
        return PlaneAxis(label, f"{label.lower()}, {self.parameter.symbol}", self.values)


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """``errors`` has a row per value of ``up``, and ``learned_error`` is that of the learned setting."""

    errors: Floats
    across: MapAxis
    up: MapAxis
    learned_error: float


def _axis(title: str, labels: Sequence[str]) -> Spec:
    return {"title": title, "showgrid": False, "range": [-0.5, len(labels) - 0.5], **labelled(labels)}


def _colour_bar(panels: Panels | Plane) -> None:
    panels.colour_bar("relative error", "Viridis_r", 0, 1, tickvals=[0, 0.5, 1], ticktext=["0", "0.5", "≥ 1"])


def over_hyperparameters(result: ErrorMap) -> Figure:
    across, up = result.across, result.up
    plane = Plane("", "relative error", result.errors, across.on_plane, up.on_plane)
    _colour_bar(plane)
    side = 20 if up.learned > up.implied else -20
    plane.landmark(across.learned, up.learned, "learned", "star", -16, side)
    plane.landmark(across.implied, up.implied, "implied by the truth", "diamond", -16, -side)
    return plane.figure()


def over_problems(n_rows: Sequence[int], n_active: Sequence[int], errors: Mapping[str, Floats]) -> Figure:
    titles, columns = [f"<b>{name}</b>" for name in errors], min(len(errors), 3)
    across = _axis("measurements, n", [str(each) for each in n_rows])
    up = _axis("active groups", [str(each) for each in n_active])
    panels = Panels(
        titles, across, up, height=330 * ceil(len(errors) / columns), columns=columns, row_gap=0.16, aspect=1
    )
    _colour_bar(panels)
    for index, each in enumerate(errors.values()):
        panels.add(
            index,
            heatmap(
                each, hovertemplate="error %{z:.3f}<extra></extra>", texttemplate="%{z:.2f}" if columns < 3 else ""
            ),
        )
    return panels.figure()
