"""Expectation propagation: a Gaussian half and a prior half that meet in one vector of log-odds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.inference.gaussian import LinearData
from sparsecore.inference.learning import learn
from sparsecore.inference.posterior import Posterior, slab_evidence
from sparsecore.inference.propagation import propagate
from sparsecore.inference.support import SupportModel

# Site variances are bounded by multiples of the slab, so that the fit does not depend on units.
WIDEST_SITE = 10.0
TIGHTEST_SITE = 1e-10
FIRST_STEP = 0.7
SMALLEST_STEP = 0.1
PATIENCE = 12
SWEEPS = 3


def first_guess_on(data: LinearData) -> float:
    """The fraction of variables presumed on at the start: a number that the rows could identify."""
    return min(0.25, 0.4 * max(data.n_free, 1) / data.X.shape[1])


def expectation_propagation(
    data: LinearData,
    model: SupportModel,
    slab_var: float | Floats | None,
    noise_var: float | None,
    *,
    max_iter: int,
    tol: float,
) -> Iterator[Posterior]:
    """Yield the posterior after each iteration, learning whatever is None along the way.

    ``converged`` is judged on the undamped update, so heavy damping cannot pass for convergence.
    """
    n_variables = data.X.shape[1]
    power = float(data.y @ data.y) / max(data.n_free, 1)
    power = power if power > 0 else 1e-30
    column_power = float(np.einsum("ij,ij->", data.X, data.X)) / len(data.y) or 1.0
    slab_guess = power / (column_power * first_guess_on(data))
    slab = slab_guess if slab_var is None else slab_var
    noise = 0.2 * power if noise_var is None else noise_var

    beliefs = propagate(model.graph, np.zeros(n_variables), sweeps=10, step=0.5)
    site_mean = np.zeros(n_variables)
    site_var = slab * np.maximum(beliefs.marginals[:n_variables], 0.1 * first_guess_on(data))
    step, best, stalled = FIRST_STEP, np.inf, 0

    for n_iter in range(1, max_iter + 1):
        cavities = data.cavities(site_mean, site_var, noise)
        evidence = slab_evidence(cavities.precision, cavities.shift, slab)
        before = beliefs.marginals
        beliefs = propagate(model.graph, evidence, beliefs, sweeps=SWEEPS, step=step)
        marginals = beliefs.marginals
        inclusion = marginals[:n_variables]
        var_if_on = slab / (1 + slab * cavities.precision)
        mean_if_on = cavities.shift * var_if_on
        mean = inclusion * mean_if_on
        variance = inclusion * (var_if_on + (1 - inclusion) * mean_if_on**2)

        next_slab, next_noise = slab, noise
        if slab_var is None:
            # One imagined coefficient of the guessed size stops the slab collapsing onto the spike.
            next_slab = float(((variance + mean**2).sum() + slab_guess) / (inclusion.sum() + 1))
        if noise_var is None:
            misfit = float(np.sum((data.y - data.X @ cavities.mean) ** 2))
            next_noise = (misfit + noise * cavities.n_determined + 1e-10 * power) / max(data.n_free, 1)

        residual = max(
            np.max(np.abs(mean - cavities.mean) / np.sqrt(slab)),
            np.abs(marginals - before).max() / step,
            np.max(np.abs(np.log(next_slab / slab))) / 10,
            abs(np.log(next_noise / noise)) / 10,
        )
        # Bounded sites understate a two-peaked marginal's variance; put the shortfall back.
        shortfall = np.maximum(variance - cavities.covariance.variances, 0)
        yield Posterior(
            mean=mean,
            variance=variance,
            covariance=replace(cavities.covariance, diagonal=cavities.covariance.diagonal + shortfall),
            inclusion=inclusion,
            group_inclusion=marginals[model.graph.groups],
            model=model,
            slab_var=slab,
            noise_var=noise,
            n_iter=n_iter,
            residual=float(residual),
            converged=bool(residual < tol),
        )
        if residual < tol:
            return

        best, stalled = (residual, 0) if residual < best else (best, stalled + 1)
        if stalled >= PATIENCE:
            step, best, stalled = max(0.6 * step, SMALLEST_STEP), np.inf, 0

        # Move the Gaussian's marginals part of the way to the tilted ones, then solve for the sites.
        current_var = site_var / (1 + site_var * cavities.precision)
        wanted_mean = cavities.mean + step * (mean - cavities.mean)
        wanted_var = current_var + step * (variance - current_var)
        site_precision = 1 / np.maximum(wanted_var, TIGHTEST_SITE * slab) - cavities.precision
        site_var = 1 / np.maximum(site_precision, 1 / (WIDEST_SITE * slab))
        site_mean = wanted_mean + site_var * (cavities.precision * wanted_mean - cavities.shift)

        model = learn(model, beliefs, step)
        slab = slab + step * (next_slab - slab)
        noise = noise + step * (next_noise - noise)
