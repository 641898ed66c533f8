"""EP's iterations and the sampler's chains, beside the exact posterior."""

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import AMBER, FAINT, GREY, Panels, tinted
from sparsecore.plots.labels import label, label_curves, note
from sparsecore.plots.traces import bars, compact, line, scatter, stroke
from sparsecore.views.computation.traces import N_STEPS, TOLERANCE, Computation

WRONG = 0.1  # an error in a probability
_EP, _SAMPLER = "#D55E00", "#1F7FCB"
_CHANCE = {"title": "probability of being on", "range": [-0.04, 1.06]}


def after(found: Computation, draws: Floats, step: int) -> Figure:
    """Each method's probabilities, and the plane of the two look-alikes that trouble EP most."""
    n_iter, (one, other) = min(step, len(found.iterates)), found.hardest_pair
    titles = ["<b>Each method's answer</b>", f"<b>Why</b>: variables {one + 1} and {other + 1}"]
    across = {"title": "variable", "dtick": 1, "range": [0.4, len(found.exact) + 0.6]}
    panels = Panels(titles, across, _CHANCE, height=400, shared=False, gap=0.11)
    panels.reserve_margins(60, 10, 76)
    variables, sampled = np.arange(len(found.exact)) + 1, found.running_means[:, step - 1].mean(axis=0)
    panels.add(0, bars(compact(variables), compact(found.exact), FAINT, name="exact"))
    marker = {"color": _EP, "size": 11}
    panels.add(0, scatter(variables - 0.16, found.iterates[n_iter - 1], marker, name="expectation propagation"))
    panels.add(
        0, scatter(variables + 0.16, sampled, {"color": _SAMPLER, "size": 9, "symbol": "square"}, name="sampler")
    )
    if found.ep_gaps[n_iter - 1] > WRONG:
        worst = int(np.abs(found.iterates[n_iter - 1] - found.exact).argmax())
        height = found.iterates[n_iter - 1][worst]
        text = f"off by {found.ep_gaps[n_iter - 1]:.2f}"
        note(panels, 0, worst + 0.84, height, text, 34 if worst < 4 else -34, 30 if height < 0.8 else -30)

    x, y = draws[:, [one, other]].T
    span = [min(x.min(), y.min(), 0) - 0.7, max(x.max(), y.max(), 0) + 0.7]
    panels.axes(1, *({"title": f"coefficient {each + 1}", "range": span, "zeroline": True} for each in (one, other)))
    panels.add(
        1,
        scatter(
            x, y, {"color": tinted(GREY, 0.5), "size": 6}, name="exact posterior", hoverinfo="skip", showlegend=False
        ),
    )
    ellipse = found.ep_ellipse(n_iter)
    panels.add(1, stroke(ellipse, _EP, 2.5, "its one Gaussian", showlegend=False))
    foot = ellipse[ellipse[:, 1].argmin()]
    side = "right" if foot[0] > np.mean(span) else "left"
    label(panels, 1, foot[0], max(foot[1], span[0] + 0.5), "<b>one Gaussian</b>", _EP, xanchor=side, yanchor="top")
    is_split = min(np.mean((x != 0) & (y == 0)), np.mean((x == 0) & (y != 0))) > 0.1
    text = (
        "The exact posterior (dots) says<br>“this one or that one”"
        if is_split
        else "The exact posterior (dots)<br>has one main explanation"
    )
    note(panels, 1, float(np.mean(span)), span[1] - 0.09 * np.ptp(span), text)
    return panels.figure()


def checks(found: Computation) -> Figure:
    """The chains are followed on the variable that is most in doubt."""
    doubtful, along = int(np.abs(found.exact - 0.5).argmin()), {"range": [0, N_STEPS + 1], "dtick": 10}
    titles = ["<b>Expectation propagation</b>", f"<b>The sampler</b>, on variable {doubtful + 1}"]
    panels = Panels(titles, along | {"title": "sweep"}, _CHANCE, height=300, shared=False, gap=0.11)
    size = {"title": "size", "type": "log", "range": [-5, 0.7], "exponentformat": "power"}
    panels.axes(0, along | {"title": "iteration"}, size)
    steps = np.arange(1, N_STEPS + 1)
    iterations = steps[: len(found.iterates)]
    panels.add(0, line(iterations, np.maximum(found.ep_gaps, 1e-5), "true error", _EP))
    panels.add(0, line(iterations, np.maximum(found.residuals, 1e-5), "last change", AMBER, "dash"))
    panels.add(0, line([0, N_STEPS], [TOLERANCE] * 2, "converged below", GREY, "dot"))
    panels.add(1, line([0, N_STEPS], [found.exact[doubtful]] * 2, "exact", GREY, "dot"))
    label_curves(panels, 0)
    label_curves(panels, 1)
    for number, chain in enumerate(found.running_means[..., doubtful], 1):
        panels.add(1, line(steps, chain, f"chain {number}", _SAMPLER, line={"color": _SAMPLER, "width": 1.2}))
    return panels.figure(showlegend=False)
