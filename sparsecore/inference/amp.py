"""Approximate message passing (Donoho, Maleki and Montanari, 2009; for the probit, Rangan, 2011).

It is EP for a design of independent entries. There every row has about the same predictive variance τ, so no matrix
needs factorising, and an iteration is two products with X:

    score = (y − Xm + τ · last score) / (τ + noise)
    β_i has the likelihood N(m_i + x_iᵀscore / λ_i, 1 / λ_i), where λ_i = ‖x_i‖² / (τ + noise)

m is the posterior mean so far. The term in the last score is the Onsager correction: it takes a row's own influence
out of its prediction. ``prior_update`` then turns these likelihoods into the next m and τ.
"""

from collections.abc import Iterator

import numpy as np

from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.prior_update import Damping, PriorUpdate
from sparsecore.inference.probit import label_score
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

_FIRST_STEP, _LARGEST_PRIOR_STEP, _PATIENCE, _SWEEPS = 0.9, 0.8, 40, 2


def message_passing(problem: Regression, model: SupportModel, *, max_iter: int, tol: float) -> Iterator[Posterior]:
    """Yield the posterior after each iteration. It stops early, unconverged, if the design makes it diverge."""
    y, n_free, power = problem.data.y, max(problem.data.n_free, 1), problem.column_power
    # Unit columns and a unit response keep single precision far from overflow, whatever the units were.
    unit, column_scale, y_scale = problem.unit_columns, np.sqrt(power), problem.power**0.5
    half, noise = PriorUpdate.before_data(problem, model, in_turn=True), problem.noise_prior.median
    damping = Damping(_FIRST_STEP, _PATIENCE)
    mean, fitted, score, centre = half.mean, np.zeros_like(y), np.zeros_like(y), half.mean
    row_var, information = float(power @ np.minimum(half.variance, problem.power / power)), 0.0

    for n_iter in range(1, max_iter + 1):
        step = damping.step if n_iter > 1 else 1.0
        # The Onsager correction leaves what would be predicted for each row had it not been seen.
        left_out = fitted - row_var * score
        if problem.probit:
            next_score, per_row = label_score(y, left_out, row_var)
            next_information = float(per_row.sum())
        else:
            next_score, next_information = (y - left_out) / (row_var + noise), len(y) / (row_var + noise)
        score, information = score + step * (next_score - score), information + step * (next_information - information)
        centre = centre + step * (mean - centre)
        gradient = column_scale * ((score * y_scale).astype(np.float32) @ unit) / y_scale
        precision = information * power
        half = half.given(precision, precision * centre + gradient, min(damping.step, _LARGEST_PRIOR_STEP), _SWEEPS)

        next_noise = noise
        if problem.noise_var is None:
            # MacKay's update has EM's fixed point, and does not crawl while τ exceeds the noise.
            next_noise = problem.likeliest_noise(noise * (row_var + noise) * (score @ score))
        moved = np.max(np.abs(half.mean - centre) / np.sqrt(half.slab))
        residual = float(max(moved, half.change, abs(np.log(next_noise / noise)) / 10))
        yield half.posterior(Covariance(half.variance, np.empty((0, len(mean)))), noise, n_iter, residual, tol)
        if residual < tol or problem.has_diverged(half.mean):
            return

        damping = damping.after(residual)
        mean, row_var = half.mean, float(power @ half.variance) * len(y) / n_free
        fitted = y_scale * (unit @ (column_scale * mean / y_scale).astype(np.float32)).astype(float)
        half, noise = half.learned(damping.step), noise + damping.step * (next_noise - noise)
