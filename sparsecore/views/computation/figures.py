"""EP's iterations and the sampler's chains, beside the exact posterior."""

import numpy as np

from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import AMBER, FAINT, GREY, Panels
from sparsecore.plots.traces import bars, compact, line, scatter
from sparsecore.views.computation.traces import N_STEPS, TOLERANCE, Computation

_EP, _SAMPLER = "#D55E00", "#1F7FCB"
_CHANCE = {"title": "P(on)", "range": [-0.04, 1.06]}


def after(found: Computation, step: int) -> Figure:
    """The chains are followed on the variable that is most in doubt."""
    doubtful, n_iter = int(np.abs(found.exact - 0.5).argmin()), min(step, len(found.iterates))
    titles = [f"<b>EP</b> after iteration {n_iter}", "Its error, and what its own check sees"]
    titles += [f"<b>The sampler</b> after sweep {step}", f"Each chain's mean for variable {doubtful + 1}"]
    across = {"title": "variable", "dtick": 1, "range": [0.4, len(found.exact) + 0.6]}
    panels = Panels(titles, across, _CHANCE, height=450, columns=2, shared=False, gap=0.11, row_gap=0.27)
    panels.reserve_margins(60, 10, 84)
    steps, variables = np.arange(1, step + 1), np.arange(len(found.exact)) + 1
    along = {"range": [0, N_STEPS + 1], "dtick": 10}
    panels.axes(
        1,
        along | {"title": "iteration"},
        {"title": "size", "type": "log", "range": [-5, 0.7], "exponentformat": "power"},
    )
    panels.axes(3, along | {"title": "sweep"})
    means = found.running_means[:, :step]
    for panel, name, colour, chances in (
        (0, "EP", _EP, found.iterates[n_iter - 1]),
        (2, "sampler", _SAMPLER, means[:, -1].mean(axis=0)),
    ):
        panels.add(panel, bars(compact(variables), compact(found.exact), FAINT, name="exact", showlegend=not panel))
        panels.add(panel, scatter(variables, chances, {"color": colour, "size": 11}, name=name))
    panels.add(1, line(steps[:n_iter], np.maximum(found.ep_gaps[:n_iter], 1e-5), "true error", _EP))
    panels.add(1, line(steps[:n_iter], np.maximum(found.residuals[:n_iter], 1e-5), "last change", AMBER, "dash"))
    panels.add(1, line([0, N_STEPS], [TOLERANCE] * 2, "converged below", GREY, "dot"))
    panels.add(3, line([0, N_STEPS], [found.exact[doubtful]] * 2, "exact", FAINT, showlegend=False))
    for number, chain in enumerate(means[..., doubtful], 1):
        panels.add(
            3, line(steps, chain, f"chain {number}", _SAMPLER, showlegend=False, line={"color": _SAMPLER, "width": 1.2})
        )
    return panels.figure()
