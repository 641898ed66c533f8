"""The panels of a prior's card. Several priors can share them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsecore.experiments.marginals import REACH, MarginalPrior, likelihood
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import GREY, Panels, Spec
from sparsecore.plots.labels import label, label_curves, note
from sparsecore.plots.traces import band, line

# An even count keeps the nodes off zero, where many of these densities have a pole.
_BETA = np.linspace(-4, 4, 200)
_KAPPA = np.linspace(0.005, 0.995, 150)
_FAR = np.geomspace(0.5, REACH, 80)
_Y = np.linspace(0, 12, 100)
_TRUTH = np.linspace(0, 10, 50)
_BETA_AXIS, _DENSITY_AXIS = {"title": "coefficient β"}, {"title": "density, or chance ●", "range": [0, 1.05]}


@dataclass(frozen=True, eq=False)
class Curve:
    """One prior and the pen that draws it."""

    name: str
    colour: str
    dash: str
    prior: MarginalPrior

    def line(self, x: object, y: object, **more: object) -> Spec:
        style = {"legendgroup": self.name, "showlegend": False}
        return line(np.asarray(x), np.asarray(y), self.name, self.colour, self.dash, **(style | more))

    def stems(self, places: Sequence[float], masses: Sequence[float], what: str) -> Spec:
        """Point masses, as stems whose height is their probability."""
        x = [each for place in places for each in (place, place, np.nan)]
        y = [each for mass in masses for each in (0, mass, np.nan)]
        marker = {"size": [0, 9, 0] * len(places), "opacity": 1, "line": {"width": 0}}
        hover = f"P({what} = %{{x:.2f}}) = %{{y:.3f}}<extra></extra>"
        return self.line(
            x,
            y,
            mode="lines+markers",
            marker=marker,
            hovertemplate=hover,
            meta={"probability": list(masses), "at": list(places)},
        )


def card(curves: Sequence[Curve]) -> Figure:
    titles = ["Belief about β", "Amount removed", "Risk", "Share removed", "Tails"]
    density_panel, shrinkage_panel, risk_panel, kappa_panel, tails_panel = range(len(titles))
    bold = [f"<b>{title}</b>" for title in titles]
    panels = Panels(bold, {}, {}, height=520, columns=3, shared=False, gap=0.08, row_gap=0.24, aspect=1.3, opening=1)
    panels.axes(density_panel, _BETA_AXIS, _DENSITY_AXIS)
    kappa_axis = {"title": "share removed, κ", "range": [-0.03, 1.03]}
    panels.axes(kappa_panel, kappa_axis, _DENSITY_AXIS | {"range": [0, 3.2]})
    log_density = {"title": "density", "type": "log", "range": [-7, 0], "exponentformat": "power"}
    panels.axes(tails_panel, {"title": "β", "type": "log", "tickvals": [1, 3, 10, 30]}, log_density)
    panels.axes(shrinkage_panel, {"title": "observation y"}, {"title": "y − estimate", "rangemode": "tozero"})
    panels.axes(risk_panel, {"title": "true β"}, {"title": "squared error", "rangemode": "tozero"})
    panels.add(risk_panel, line(_TRUTH, np.ones_like(_TRUTH), "no shrinkage", GREY, "dot", showlegend=False))
    label(panels, risk_panel, _TRUTH[-1], 1, "y as it is", GREY, xanchor="right", yanchor="top")
    for curve in curves:
        marginal = curve.prior.marginal
        panels.add(density_panel, curve.line(_BETA, marginal.density(_BETA), showlegend=len(curves) > 2))
        if (density := marginal.kappa_density(_KAPPA)) is not None:
            panels.add(kappa_panel, curve.line(_KAPPA, density))
        elif marginal.scales[0] == 0:
            panels.add(density_panel, curve.stems([0], [marginal.p_zero], "β"))
            panels.add(kappa_panel, curve.stems(list(1 / (1 + marginal.scales)), list(marginal.mass), "κ"))
        panels.add(tails_panel, curve.line(_FAR, np.maximum(marginal.density(_FAR), 1e-30)))
        lost = marginal.shrinkage(_Y)
        if marginal.sampled:
            panels.add(shrinkage_panel, band(_Y, lost.value, 2 * lost.error, curve.colour))
        panels.add(shrinkage_panel, curve.line(_Y, lost.value))
        panels.add(risk_panel, curve.line(_TRUTH, marginal.risk(_TRUTH)))
    if not any(trace["xaxis"] == f"x{panels.number(kappa_panel)}" for trace in panels.traces):
        notice = line([0.5], [1.6], "", GREY, showlegend=False, mode="text", text=["this prior has no κ"])
        panels.add(kappa_panel, notice)
    if len(curves) > 1:
        label_curves(panels, shrinkage_panel)
    else:
        removed = curves[0].prior.marginal.shrinkage(_Y).value
        falls_back = removed[-1] < 0.6 * removed.max()
        fate = "large signals<br>are spared" if falls_back else "large signals<br>lose this too"
        note(panels, shrinkage_panel, _Y[-8], removed[-8], fate, right=-4, up=44 if falls_back else -44)
    return panels.figure()


def bayes_rule(curves: Sequence[Curve], y: float) -> Figure:
    beta = np.linspace(-4, 12, 321) + 0.025
    titles = ["<b>Prior</b>", f"× <b>likelihood</b> of y = {y:g}", "→ <b>posterior</b>, with its mean ▲"]
    panels = Panels(titles, _BETA_AXIS, _DENSITY_AXIS, height=270, opening=2)
    panels.add(1, line(beta, likelihood(y, beta), "likelihood", GREY, showlegend=False))
    for curve in curves:
        prior = curve.prior
        panels.add(0, curve.line(beta, prior.marginal.density(beta), showlegend=len(curves) > 1))
        panels.add(2, curve.line(beta, prior.posterior_density(y, beta)))
        if prior.marginal.p_zero:
            panels.add(0, curve.stems([0], [prior.marginal.p_zero], "β"))
            panels.add(2, curve.stems([0], [prior.posterior_p_zero(y)], "β"))
        mean, marker = prior.posterior_mean(y), {"symbol": "triangle-up", "size": 13}
        panels.add(
            2, curve.line([mean], [0.035], mode="markers", marker=marker, meta={"posterior mean": [mean], "at": [mean]})
        )
    return panels.figure()
