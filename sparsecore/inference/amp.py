"""Approximate message passing: EP for designs of independent entries, at two products with X per iteration."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.prior_half import Damping, PriorHalf
from sparsecore.inference.probit import label_pull
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

_FIRST_STEP, _LARGEST_PRIOR_STEP, _PATIENCE, _SWEEPS = 0.9, 0.8, 40, 2
_DIVERGED = 1e8


def message_passing(problem: Regression, model: SupportModel, *, max_iter: int, tol: float) -> Iterator[Posterior]:
    """Yield the posterior after each iteration. It stops early, unconverged, if the design makes it diverge."""
    y, n_free, power = problem.data.y, max(problem.data.n_free, 1), problem.column_power
    # Unit columns and a unit response keep single precision far from overflow, whatever the units were.
    unit, size, reach = problem.unit_columns, np.sqrt(power), problem.power**0.5
    half, noise = PriorHalf.before_data(problem, model, in_turn=True), problem.noise_prior[0]
    damping = Damping(_FIRST_STEP, _PATIENCE)
    mean, fitted, pull, centre = half.mean, np.zeros_like(y), np.zeros_like(y), half.mean
    doubt, bend = float(power @ np.minimum(half.variance, problem.power / power)), 0.0

    for n_iter in range(1, max_iter + 1):
        step = damping.step if n_iter > 1 else 1.0
        # Taking back the last pull leaves what each row would predict had it not been seen.
        unseen = fitted - doubt * pull
        if problem.probit:
            next_pull, bends = label_pull(y, unseen, doubt)
            next_bend = float(bends.sum())
        else:
            next_pull, next_bend = (y - unseen) / (doubt + noise), len(y) / (doubt + noise)
        pull, bend = pull + step * (next_pull - pull), bend + step * (next_bend - bend)
        centre = centre + step * (mean - centre)
        heard = size * ((pull * reach).astype(np.float32) @ unit) / reach
        half = half.given(bend * power, bend * power * centre + heard, min(damping.step, _LARGEST_PRIOR_STEP), _SWEEPS)

        next_noise = noise
        if problem.noise_var is None:
            # MacKay's update has EM's fixed point, and does not crawl while the doubt exceeds the noise.
            next_noise = problem.likeliest_noise(noise * (doubt + noise) * (pull @ pull))
        moved = np.max(np.abs(half.mean - centre) / np.sqrt(half.slab))
        residual = float(max(moved, half.change, abs(np.log(next_noise / noise)) / 10))
        yield Posterior(
            covariance=Covariance(half.variance, np.empty((0, len(mean)))),
            noise_var=noise,
            n_iter=n_iter,
            residual=residual,
            converged=residual < tol,
            **half.posterior_fields(),
        )
        if residual < tol or not power @ half.mean**2 < _DIVERGED * problem.power:
            return

        damping = damping.after(residual)
        mean, doubt = half.mean, float(power @ half.variance) * len(y) / n_free
        fitted = reach * (unit @ (size * mean / reach).astype(np.float32)).astype(float)
        half, noise = half.learned(damping.step), noise + damping.step * (next_noise - noise)
