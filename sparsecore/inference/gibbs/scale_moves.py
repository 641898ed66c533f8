"""Moves on the slab's variance and the noise's.

With few rows, a group that explains much of y is favoured only once the noise has fallen, and the noise falls only once
the group is on. So the moves on the support can hold the misfit, yᵀK⁻¹y, in place of the scales. Each is then judged
as if both scales were stretched by whatever keeps the misfit as it is. That is a shift of their logs, so its Jacobian
is 1.
"""

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import dot
from sparsecore.inference.gibbs.linear_model import NOISE, SLAB, Data, Gaussian
from sparsecore.inference.gibbs.marginal_likelihood import (
    adopt_factor,
    determinant_and_misfit,
    factorise,
    log_scale_prior,
    stretch_for,
    whole_misfit,
)
from sparsecore.inference.gibbs.metropolis import accepts

# Among more rows, one move changes the noise too little to repay the factorisation that ends a hold.
_MOST_HELD_ROWS = 150


@helper
def log_scale_terms(data: Data, gaussian: Gaussian) -> float:
    """The log priors of the two log scales, and the log likelihood of the rows that compression removed."""
    total = -0.5 * (data.left_over / gaussian.scales[NOISE] + data.left_over_count * np.log(gaussian.scales[NOISE]))
    for which in range(len(gaussian.scales)):
        if data.log_sds[which] > 0:
            total += log_scale_prior(data, which, gaussian.scales[which])
    return total


@helper
def update_scales(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    """A Metropolis step on the log of each scale that is not given. It also factors afresh, shedding rounding error."""
    scales, accepted = gaussian.scales, True
    current = factorise(data, gaussian) + log_scale_terms(data, gaussian)
    for which in range(len(scales)):
        if data.log_sds[which] > 0:
            before = scales[which]
            scales[which] *= np.exp(rng.standard_normal() * np.exp(0.5 - 2 * rng.random()))
            proposed = factorise(data, gaussian) + log_scale_terms(data, gaussian)
            accepted = accepts(proposed - current, rng)
            if accepted:
                current = proposed
            else:
                scales[which] = before
    if not accepted:
        factorise(data, gaussian)
    adopt_factor(gaussian)


@helper
def draw_noise(data: Data, gaussian: Gaussian, residual: Floats, rng: np.random.Generator) -> None:
    """Propose the noise variance from its inverse gamma likelihood given β, and accept by its prior.

    Many rows fix the noise far more tightly than a random walk could find it. The factorisation is left out of date.
    """
    n_free = len(residual) + data.left_over_count
    if data.log_sds[NOISE] > 0 and n_free > 0:
        noise = (dot(residual, residual) + data.left_over) / (2 * rng.standard_gamma(n_free / 2))
        if accepts(log_scale_prior(data, NOISE, noise) - log_scale_prior(data, NOISE, gaussian.scales[NOISE]), rng):
            gaussian.scales[NOISE] = noise


@helper
def hold_misfit(data: Data, gaussian: Gaussian) -> None:
    """All of K must stretch, so nothing is held if a scale or a variance is given."""
    can_stretch = data.log_sds[SLAB] > 0 and data.log_sds[NOISE] > 0 and len(data.always_on) == 0
    if can_stretch and len(gaussian.y) + data.left_over_count <= _MOST_HELD_ROWS:
        gaussian.held_misfit[0] = whole_misfit(data, gaussian, determinant_and_misfit(gaussian)[1])


@helper
def release_misfit(data: Data, gaussian: Gaussian) -> None:
    """Stretch the scales as the accepted moves have assumed."""
    if gaussian.held_misfit[0] > 0:
        stretch = stretch_for(data, gaussian, determinant_and_misfit(gaussian)[1])
        gaussian.scales[SLAB] *= stretch
        gaussian.scales[NOISE] *= stretch
        gaussian.held_misfit[0] = 0.0
        factorise(data, gaussian)
        adopt_factor(gaussian)
