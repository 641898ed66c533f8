"""Expectation propagation: a Gaussian half and a prior half that meet in one vector of log-odds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparsecore.inference.learning import learn
from sparsecore.inference.posterior import Posterior, slab_evidence
from sparsecore.inference.probit import LabelSites
from sparsecore.inference.propagation import propagate
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

# Site variances are bounded by multiples of the slab, so that the fit does not depend on units.
WIDEST_SITE = 10.0
TIGHTEST_SITE = 1e-10
FIRST_STEP = 0.7
SMALLEST_STEP = 0.1
PATIENCE = 12
SWEEPS = 3


def expectation_propagation(
    problem: Regression, model: SupportModel, *, max_iter: int, tol: float
) -> Iterator[Posterior]:
    """Yield the posterior after each iteration, learning whatever is None along the way.

    ``converged`` is judged on the undamped update, so heavy damping cannot pass for convergence.
    """
    data, n_variables, optional = problem.data, len(problem.optional), problem.optional
    slab_var = problem.slab_var
    if slab_var is None:
        slab_var = problem.power / (problem.first_guess_on * float(problem.column_power @ optional))
    noise, slab = problem.noise_prior[0], problem.variances(slab_var)
    labels = LabelSites.first(data) if problem.probit else None

    beliefs = propagate(model.graph, np.zeros(n_variables), sweeps=10, step=0.5)
    site_mean = np.zeros(n_variables)
    site_var = slab * np.maximum(beliefs.marginals[:n_variables], 0.1 * problem.first_guess_on)
    step, best, stalled = FIRST_STEP, np.inf, 0

    for n_iter in range(1, max_iter + 1):
        cavities = (labels.as_data() if labels else data).cavities(site_mean, site_var, noise)
        evidence = slab_evidence(cavities.precision, cavities.shift, slab)
        before = beliefs.marginals
        beliefs = propagate(model.graph, evidence, beliefs, sweeps=SWEEPS, step=step)
        marginals = beliefs.marginals
        inclusion = marginals[:n_variables]
        var_if_on = slab / (1 + slab * cavities.precision)
        mean_if_on = cavities.shift * var_if_on
        mean = inclusion * mean_if_on
        variance = inclusion * (var_if_on + (1 - inclusion) * mean_if_on**2)

        next_slab, next_noise, label_change = slab_var, noise, 0.0
        if problem.slab_var is None:
            next_slab = problem.likeliest_slab(float(inclusion @ optional), float((variance + mean**2) @ optional))
        if problem.noise_var is None:
            misfit = float(np.sum((data.y - data.X @ cavities.mean) ** 2))
            next_noise = (misfit + noise * cavities.n_determined + 1e-10 * problem.power) / max(data.n_free, 1)
        if labels:
            labels, label_change = labels.refined(cavities, step)

        residual = max(
            np.max(np.abs(mean - cavities.mean) / np.sqrt(slab)),
            np.abs(marginals - before).max() / step,
            np.max(np.abs(np.log(next_slab / slab_var))) / 10,
            abs(np.log(next_noise / noise)) / 10,
            label_change / 10,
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
            slab_var=slab_var,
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
        slab_var = slab_var + step * (next_slab - slab_var)
        slab = problem.variances(slab_var)
        noise = noise + step * (next_noise - noise)
