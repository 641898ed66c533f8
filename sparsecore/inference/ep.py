"""Expectation propagation (Minka, 2001) for a linear model under a binary prior.

The prior is replaced by a Gaussian site for each coefficient. An iteration has two halves:

1. ``gaussian`` solves the linear model under the sites. Dividing a coefficient's marginal by its own site leaves its
   cavity: what the data and all the other sites say about it.
2. ``prior_update`` multiplies the cavities by the true prior, and finds the mean and variance of each coefficient under
   that tilted distribution.

Each site is then set so that cavity × site has those moments: 1 / site variance = 1 / tilted variance − cavity
precision. Hyperparameters that are not given take one EM step per iteration.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.prior_update import FIRST_STEP, Damping, PriorUpdate
from sparsecore.inference.probit import LabelSites
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

# Site variances are bounded by multiples of the slab, so that the fit does not depend on units.
WIDEST_SITE = 10.0
TIGHTEST_SITE = 1e-10
SWEEPS = 3


def expectation_propagation(
    problem: Regression,
    model: SupportModel,
    *,
    max_iter: int,
    tol: float,
    step: float = FIRST_STEP,
    sites: tuple[Floats, Floats] | None = None,
) -> Iterator[Posterior]:
    """Yield the posterior after each iteration, learning whatever is None along the way.

    ``converged`` is judged on the undamped update, so heavy damping cannot pass for convergence. ``sites`` are
    the means and variances to start from, in place of the prior's.
    """
    data, noise, damping = problem.data, problem.noise_prior.median, Damping(step)
    half = PriorUpdate.before_data(problem, model)
    labels = LabelSites.first(data) if problem.probit else None
    site_mean, site_var = sites or (half.mean, half.variance)

    for n_iter in range(1, max_iter + 1):
        cavities = (labels.as_data() if labels else data).cavities(site_mean, site_var, noise)
        half = half.given(cavities.precision, cavities.shift, damping.step, SWEEPS)
        slab, next_noise, label_change = half.slab, noise, 0.0
        if problem.noise_var is None:
            misfit = float(np.sum((data.y - data.X @ cavities.mean) ** 2))
            next_noise = problem.likeliest_noise(misfit + noise * cavities.n_determined)
        if labels:
            labels, label_change = labels.refined(cavities, damping.step)

        moved = np.max(np.abs(half.mean - cavities.mean) / np.sqrt(slab))
        residual = float(max(moved, half.change, abs(np.log(next_noise / noise)) / 10, label_change / 10))
        # Bounded sites understate a two-peaked marginal's variance; put the shortfall back.
        shortfall = np.maximum(half.variance - cavities.covariance.variances, 0)
        covariance = replace(cavities.covariance, diagonal=cavities.covariance.diagonal + shortfall)
        yield half.posterior(covariance, noise, n_iter, residual, tol)
        if residual < tol or problem.has_diverged(half.mean):
            return

        # Move the Gaussian's marginals part of the way to the tilted ones, then solve for the sites.
        damping = damping.after(residual)
        current_var = site_var / (1 + site_var * cavities.precision)
        wanted_mean = cavities.mean + damping.step * (half.mean - cavities.mean)
        wanted_var = current_var + damping.step * (half.variance - current_var)
        site_precision = 1 / np.maximum(wanted_var, TIGHTEST_SITE * slab) - cavities.precision
        site_var = 1 / np.maximum(site_precision, 1 / (WIDEST_SITE * slab))
        site_mean = wanted_mean + site_var * (cavities.precision * wanted_mean - cavities.shift)
        half, noise = half.learned(damping.step), noise + damping.step * (next_noise - noise)
